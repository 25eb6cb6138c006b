"""Shuffles from a seed, by an algorithm that never changes (docs/log-format.md)."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from itertools import count
from typing import TypeVar

T = TypeVar("T")
_WORDS = 1 << 32


class Shuffler:
    """A stream of chance for one seed and one label. A game uses each label once."""

    def __init__(self, seed: bytes, label: str) -> None:
        self._words = _words(seed + label.encode() + b"\0")

    def below(self, bound: int) -> int:
        # Words past the last whole multiple would favour small numbers.
        limit = _WORDS - _WORDS % bound
        while (word := next(self._words)) >= limit:
            pass
        return word % bound

    def shuffled(self, items: Iterable[T]) -> list[T]:
        cards = list(items)
        for last in range(len(cards) - 1, 0, -1):
            other = self.below(last + 1)
            cards[last], cards[other] = cards[other], cards[last]
        return cards


def _words(prefix: bytes) -> Iterator[int]:
    for block in count():
        yield from struct.unpack(">8I", hashlib.sha256(prefix + block.to_bytes(4, "big")).digest())
