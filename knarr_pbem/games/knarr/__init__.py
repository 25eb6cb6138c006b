"""Knarr, a card game for 2 to 4."""
