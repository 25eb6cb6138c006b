"""How long the autopilot may think."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

MAX_PLAYOUTS = 20_000
# In seconds. However small the budget, the turn that is played should make sense.
LEAST_SEARCH = 0.03

Expired = Callable[[], bool]


@dataclass(frozen=True)
class Budget:
    """Thinking stops at whichever limit comes first. Unless time runs out, the choice is repeatable."""

    seconds: float
    playouts: int | None = None
    clock: Callable[[], float] = time.perf_counter

    def search_timer(self) -> Expired:
        """Starts now, and tells when the search for turns must leave the rest to the playouts."""
        return self._timer(max(self.seconds / 2, LEAST_SEARCH))

    def allowance(self) -> Iterator[int]:
        """Starts now, and yields once for each playout that there is room for."""
        expired = self._timer(self.seconds)
        limit = MAX_PLAYOUTS if self.playouts is None else self.playouts
        return takewhile(lambda _playout: not expired(), range(limit))

    def _timer(self, seconds: float) -> Expired:
        end = self.clock() + seconds
        return lambda: self.clock() >= end
