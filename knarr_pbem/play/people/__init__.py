"""People: lobbies, invitations, accounts, blocked addresses, erasure and the ladder."""

from knarr_pbem.play.people.expiry import sweep

__all__ = ["sweep"]
