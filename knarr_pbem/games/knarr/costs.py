"""Paying for a destination."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from knarr_pbem.games.contract import Move
from knarr_pbem.games.knarr.components import COLOURS, COLUMN, DESTINATIONS, SLOT, Card, viking_deck
from knarr_pbem.games.knarr.state import Pile

# The most vikings that each column may give, as (column, number) with the colours in alphabetical order.
Pattern = tuple[tuple[int, int], ...]
# The same with a crew's own columns. It is all that a payment depends on, so it makes a good cache key.
Offer = tuple[tuple[Pile, int], ...]


def _patterns(name: str) -> tuple[Pattern, ...]:
    cost = DESTINATIONS[name].cost
    if "same" in cost:
        return tuple(((SLOT[colour], cost["same"]),) for colour in COLOURS)
    if "different" in cost:
        return (tuple((SLOT[colour], 1) for colour in sorted(COLOURS)),)
    return (tuple((SLOT[colour], cost[colour]) for colour in sorted(cost)),)


# A payment is a destination's price in vikings and tokens, with the vikings inside one of its patterns.
PATTERNS = {name: _patterns(name) for name in DESTINATIONS}


# The first four places of each column, as bits: no cost takes more. One `&` then counts the usable vikings.
_PLACES = [0b0000, 0b0001, 0b0011, 0b0111] + [0b1111] * len(viking_deck(4))
_MASKS = {
    name: (
        DESTINATIONS[name].price,
        [sum(_PLACES[limit] << 4 * at for at, limit in each) for each in patterns],
    )
    for name, patterns in PATTERNS.items()
}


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
    price, masks = _MASKS[name]
    fewest = price
    for mask in masks:
        short = price - (mask & filled).bit_count()
        if short < fewest:
            fewest = short
    return fewest if fewest > 0 else 0


def tokens_needed(name: str, crew: Sequence[Pile]) -> int:
    """The fewest recruit tokens with which this crew can pay."""
    return lacking(name, places(crew))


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
    moves: list[Move] = []
    for pattern in PATTERNS[name]:
        moves += _payments(name, offer(crew, pattern), tokens)
    return moves


def offer(crew: Sequence[Pile], pattern: Pattern) -> Offer:
    return tuple([(crew[column], limit) for column, limit in pattern if crew[column]])


@lru_cache(maxsize=4096)
def _payments(name: str, offered: Offer, tokens: int) -> tuple[Move, ...]:
    # Column by column: the move so far, and how much of the price is still owed.
    partial = [(f"explore {name} pay", DESTINATIONS[name].price)]
    for column, limit in offered:
        picks = _picks(column, limit)
        partial += [
            (text + more, owed - n) for text, owed in partial if owed for more, n in picks if n <= owed
        ]
    return tuple([text + " token" * owed for text, owed in partial if owed <= tokens])


@lru_cache(maxsize=4096)
def _picks(column: Pile, limit: int) -> tuple[tuple[str, int], ...]:
    """Each different choice of 1 to `limit` of these vikings, in notation, with their number."""
    picks = [("", 0)]
    for card in sorted(set(column)):
        copies = range(column.count(card) + 1)
        picks = [
            (text + f" {card}" * more, n + more) for text, n in picks for more in copies if n + more <= limit
        ]
    return tuple(picks[1:])
