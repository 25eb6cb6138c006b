"""Rate limits, shared by every process through the database."""

from datetime import timedelta

from knarr_pbem.play.errors import TooOften
from knarr_pbem.play.service import now
from knarr_pbem.store import service as store
from knarr_pbem.store.database import Tx


def count(tx: Tx, key: str, window: timedelta) -> int:
    """Count one use, and give the number so far. The window opens with the first."""
    return store.tally(tx, key, now(), window)


def allows(tx: Tx, key: str, most: int, window: timedelta) -> bool:
    return count(tx, key, window) <= most


def spend(tx: Tx, key: str, most: int, window: timedelta, refusal: str) -> None:
    if not allows(tx, key, most, window):
        raise TooOften(refusal)
