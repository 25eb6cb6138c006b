"""Paying for a destination."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from knarr_pbem.games.contract import Move
from knarr_pbem.games.knarr.components import COLOURS, COLUMN, DESTINATIONS, SLOT, Card
from knarr_pbem.games.knarr.state import Pile

# The most vikings that each column may give, as (column, number) with the colours in alphabetical order.
Pattern = tuple[tuple[int, int], ...]


def _patterns(name: str) -> tuple[Pattern, ...]:
    cost = DESTINATIONS[name].cost
    if "same" in cost:
        return tuple(((SLOT[colour], cost["same"]),) for colour in COLOURS)
    if "different" in cost:
        return (tuple((SLOT[colour], 1) for colour in sorted(COLOURS)),)
    return (tuple((SLOT[colour], cost[colour]) for colour in sorted(cost)),)


# A payment is a destination's price in vikings and tokens, with the vikings inside one of its patterns.
PATTERNS = {name: _patterns(name) for name in DESTINATIONS}


def tokens_needed(name: str, crew: Sequence[Pile]) -> int:
    """The fewest recruit tokens with which this crew can pay."""
    most = 0
    for pattern in PATTERNS[name]:
        usable = 0
        for column, limit in pattern:
            height = len(crew[column])
            usable += height if height < limit else limit
        if usable > most:
            most = usable
    price = DESTINATIONS[name].price
    return price - most if price > most else 0


def shortfall(name: str, vikings: Iterable[Card]) -> int:
    """`tokens_needed`, for vikings that are not sorted into columns."""
    crew: list[Pile] = [()] * len(COLOURS)
    for card in vikings:
        crew[COLUMN[card]] += (card,)
    return tokens_needed(name, crew)


@lru_cache(maxsize=4096)
def is_exact(name: str, cards: Pile, tokens: int) -> bool:
    return len(cards) + tokens == DESTINATIONS[name].price and shortfall(name, cards) == tokens


def payments(name: str, crew: Sequence[Pile], tokens: int) -> list[Move]:
    """Every `explore` of this destination that the crew and tokens can pay for."""
    price = DESTINATIONS[name].price
    moves = []
    for pattern in PATTERNS[name]:
        # Column by column: the move so far, and how much of the price is still owed.
        partial = [(f"explore {name} pay", price)]
        for column, limit in pattern:
            if crew[column]:
                picks = _picks(crew[column], limit)
                partial = [
                    (text + more, owed - n) for text, owed in partial for more, n in picks if n <= owed
                ]
        moves += [text + " token" * owed for text, owed in partial if owed <= tokens]
    return moves


@lru_cache(maxsize=4096)
def _picks(column: Pile, limit: int) -> tuple[tuple[str, int], ...]:
    """Each different choice of up to `limit` of these vikings, in notation, with their number."""
    picks = [("", 0)]
    for card in sorted(set(column)):
        copies = range(column.count(card) + 1)
        picks = [
            (text + f" {card}" * more, n + more) for text, n in picks for more in copies if n + more <= limit
        ]
    return tuple(picks)
