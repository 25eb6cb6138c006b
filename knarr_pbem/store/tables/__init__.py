"""Every table. Assign a new value to a JSON column: an edit in place is not saved."""

from sqlmodel import SQLModel

from knarr_pbem.store.tables import games, lobbies, mail, people, service

__all__ = ["METADATA", "games", "lobbies", "mail", "people", "service"]

METADATA = SQLModel.metadata
