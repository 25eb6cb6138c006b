"""Knarr, a card game for 2 to 4. docs/knarr.md has its options, notation, rulings and events."""

from knarr_pbem.games.knarr.game import Knarr

GAME = Knarr()
