"""Mail going out and coming in."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from knarr_pbem.store.tables.base import json_field, new_id


class Notice(SQLModel, table=True):
    """Something that someone must be told. It is put into words when it is sent."""

    __tablename__ = "notice"

    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(default_factory=lambda: new_id(16), unique=True)  # unlike ids, never used again
    kind: str
    channel: str = "mail"  # or webhook
    game_id: str | None = Field(default=None, index=True)
    seat: int | None = None
    # None for a table's webhook.
    person_id: str | None = Field(default=None, index=True)
    data: dict[str, Any] = json_field(default_factory=dict, nullable=False)
    created_at: datetime

    status: str = "pending"  # pending, sent, dropped or failed
    next_at: datetime | None = Field(default=None, index=True)  # set while it is pending
    attempts: int = 0
    sent_at: datetime | None = None
    error: str = ""
