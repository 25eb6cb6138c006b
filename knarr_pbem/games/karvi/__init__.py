"""Karvi, a dice-rondel game by Torgeir Tjong. Its components are data (docs/karvi-components.md)."""

from knarr_pbem.games.karvi.game import Karvi

GAME = Karvi()
