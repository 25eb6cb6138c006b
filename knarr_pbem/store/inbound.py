"""Queries for mail that arrives."""

from collections.abc import Iterable

from sqlmodel import col, select

from knarr_pbem.store.database import Tx
from knarr_pbem.store.tables.mail import Notice


def mailed(tx: Tx, keys: Iterable[str]) -> dict[str, Notice]:
    """The notices with these keys that may have gone out. A bounce can come before `sent` is recorded."""
    found = select(Notice).where(col(Notice.key).in_(keys), col(Notice.message_id).is_not(None))
    return {notice.key: notice for notice in tx.exec(found)}
