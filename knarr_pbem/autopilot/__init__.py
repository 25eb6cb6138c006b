"""Chooses a seat's moves from that seat's view, for any game (docs/autopilot.md)."""

from knarr_pbem.autopilot.budget import Budget
from knarr_pbem.autopilot.levels import LEVELS, Remark, review, suggest

__all__ = ["LEVELS", "Budget", "Remark", "review", "suggest"]
