"""Queries on chat."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import col, select

from knarr_pbem.store.database import Tx
from knarr_pbem.store.tables.people import ChatLine


def latest(tx: Tx, game_id: str, since: datetime | None, most: int) -> Sequence[ChatLine]:
    """Newest first."""
    lines = select(ChatLine).where(ChatLine.game_id == game_id)
    if since is not None:
        lines = lines.where(ChatLine.at >= since)
    return tx.exec(lines.order_by(col(ChatLine.id).desc()).limit(most)).all()
