"""What a misspelt word of a move may have been."""

from collections.abc import Sequence
from difflib import get_close_matches


def candidates(typed: str, known: Sequence[str], cutoff: float) -> list[str]:
    """The words with the same letters, or else the most similar ones, best first."""
    letters = sorted(typed)
    jumbled = [word for word in known if len(word) == len(typed) and sorted(word) == letters]
    return jumbled or get_close_matches(typed, known, cutoff=cutoff)
