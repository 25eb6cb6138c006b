"""Paying for a destination. Listing payments is the engine's hottest path."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from knarr_pbem.games.contract import Move
from knarr_pbem.games.knarr.components import (
    COLOURS,
    COLUMN,
    DESTINATIONS,
    MAX_RECRUITS,
    SLOT,
    Card,
    viking_deck,
)
from knarr_pbem.games.knarr.state import Pile

# The most vikings that each column may give, as (column, number) with the colours in alphabetical order.
# A payment is a destination's price in vikings and tokens, with the vikings inside one of its patterns.
Pattern = tuple[tuple[int, int], ...]
# A pattern with a crew's own columns put in. A payment depends on nothing else, so it is a good cache key.
Offer = tuple[tuple[Pile, int], ...]

# By height, a column's first four places as bits; no cost takes more. One `&` finds the usable vikings.
_PLACES = [0b0000, 0b0001, 0b0011, 0b0111] + [0b1111] * len(viking_deck(4))
_TOKENS = [" token" * number for number in range(MAX_RECRUITS + 1)]


def _patterns(name: str) -> list[tuple[Pattern, int]]:
    """Each with the places that it can take vikings from."""
    cost = DESTINATIONS[name].cost
    patterns: list[Pattern]
    if "same" in cost:
        patterns = [((SLOT[colour], cost["same"]),) for colour in COLOURS]
    elif "different" in cost:
        patterns = [tuple((SLOT[colour], 1) for colour in sorted(COLOURS))]
    else:
        patterns = [tuple((SLOT[colour], cost[colour]) for colour in sorted(cost))]
    return [(pattern, sum(_PLACES[limit] << 4 * at for at, limit in pattern)) for pattern in patterns]


_COSTS = {name: (destination.price, _patterns(name)) for name, destination in DESTINATIONS.items()}


def places(crew: Sequence[Pile]) -> int:
    red, yellow, green, blue, purple = crew
    return (
        _PLACES[len(red)]
        | _PLACES[len(yellow)] << 4
        | _PLACES[len(green)] << 8
        | _PLACES[len(blue)] << 12
        | _PLACES[len(purple)] << 16
    )


def lacking(name: str, filled: int) -> int:
    """How many vikings a crew with these `places` filled is short of the cost."""
    price, patterns = _COSTS[name]
    fewest = price
    for _pattern, usable in patterns:
        short = price - (usable & filled).bit_count()
        if short < fewest:
            fewest = short
    return fewest if fewest > 0 else 0


def shortfall(name: str, vikings: Iterable[Card]) -> int:
    """The fewest recruit tokens with which these vikings can pay."""
    crew: list[Pile] = [()] * len(COLOURS)
    for card in vikings:
        crew[COLUMN[card]] += (card,)
    return lacking(name, places(crew))


@lru_cache(maxsize=4096)
def is_exact(name: str, cards: Pile, tokens: int) -> bool:
    return len(cards) + tokens == DESTINATIONS[name].price and shortfall(name, cards) == tokens


def offers(names: Iterable[str | None], crew: Sequence[Pile], tokens: int) -> list[tuple[str, Offer]]:
    """Each way in which the crew and tokens are enough for one of these destinations."""
    filled = places(crew)
    found = []
    for name in filter(None, names):
        price, patterns = _COSTS[name]
        for pattern, usable in patterns:
            if (usable & filled).bit_count() + tokens >= price:
                found.append((name, tuple([(crew[at], limit) for at, limit in pattern if crew[at]])))
    return found


@lru_cache(maxsize=4096)
def payments(name: str, offer: Offer, tokens: int) -> tuple[Move, ...]:
    """Every `explore` that pays from this offer."""
    *earlier, last = [_picks(column, limit) for column, limit in offer] or [_picks((), 0)]
    # Column by column: the move so far, and how much of the price is still owed.
    partial = [(f"explore {name} pay", DESTINATIONS[name].price)]
    for picks in earlier:
        partial = [(text + more, owed - n) for text, owed in partial for more, n in picks if n <= owed]
    moves = [
        text + more + _TOKENS[owed - n]
        for text, owed in partial
        for more, n in last
        if 0 <= owed - n <= tokens
    ]
    return tuple(moves)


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
