"""How long work reports to whoever started it."""

from collections.abc import Callable

# Called with how much is done, and how much there is in all.
Progress = Callable[[int, int], None]


def silent(done: int, total: int) -> None:
    """For a caller that shows nothing."""
