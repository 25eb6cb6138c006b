"""How long the autopilot may think."""

import time
from collections.abc import Callable
from dataclasses import dataclass

Expired = Callable[[], bool]


@dataclass(frozen=True)
class Budget:
    """Thinking stops at whichever limit comes first. Unless time runs out, the choice is repeatable."""

    seconds: float
    playouts: int | None = None
    clock: Callable[[], float] = time.perf_counter

    def timer(self, share: float = 1.0) -> Expired:
        """Starts now, and tells whether that share of the seconds has passed."""
        end = self.clock() + self.seconds * share
        return lambda: self.clock() >= end
