"""People, and what they say. All of it is outside the chain, so that it can be erased."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from knarr_pbem.store.tables.base import json_field, new_id


class Person(SQLModel, table=True):
    __tablename__ = "person"

    id: str = Field(default_factory=new_id, primary_key=True)
    address: str
    address_key: str = Field(unique=True)
    name: str
    epoch: str = Field(default_factory=lambda: new_id(6))
    confirmed: bool = False
    language: str
    zone: str | None = None
    # Minutes after local midnight.
    quiet_from: int | None = None
    quiet_to: int | None = None
    webhook: dict[str, str] | None = json_field()


class Suppression(SQLModel, table=True):
    """An address that gets no mail. Only its hash is kept, so the wish outlives an erasure."""

    __tablename__ = "suppression"

    address_hash: str = Field(primary_key=True)
    reason: str  # bounced, complained or blocked
    detail: str = ""
    at: datetime


class ChatLine(SQLModel, table=True):
    __tablename__ = "chat_line"

    id: int | None = Field(default=None, primary_key=True)
    game_id: str = Field(foreign_key="game.id", index=True)
    seat: int
    at: datetime
    text: str
