"""The three levels, and the review of a turn that was played."""

import logging
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from knarr_pbem.autopilot import plans, playouts
from knarr_pbem.autopilot.budget import Budget
from knarr_pbem.autopilot.plans import Moves, Plan
from knarr_pbem.games import turns
from knarr_pbem.games.contract import AnyRules, Move

LEVELS = ("easy", "normal", "strong")

_WIDTH = {"easy": 4, "normal": 4, "strong": 12}
_FINALISTS = 6
# In points: how far `easy` misjudges a turn, and the least loss that is worth a remark.
_EASY_ERROR = 2.0
_REMARKABLE = 2.5
_DEALS = 4

log = logging.getLogger(__name__)


class Remark(NamedTuple):
    moves: Moves  # what `strong` would have played
    loss: float  # in points


def suggest(
    rules: AnyRules, view: Any, level: str, *, seed: int, budget: Budget, count: int = 1
) -> list[Moves]:
    """Up to `count` different turns for the viewer, who must be to act. Best first, and never empty."""
    if level not in LEVELS:
        raise ValueError(f"The level must be one of {', '.join(LEVELS)}, not {level!r}.")
    try:
        return _Thinker(rules, view, seed, budget).suggest(level, max(count, 1))
    except Exception:
        legal = rules.legal(rules.redeal(view, seed), view["seat"])
        if not legal:
            raise ValueError("The viewer has no move to make.") from None
        log.exception("The autopilot's search failed, so it plays any legal move")
        closing = rules.closing_move
        return [(closing if closing and closing in legal else Random(seed).choice(legal),)]


def review(rules: AnyRules, view: Any, played: Sequence[Move], *, seed: int, budget: Budget) -> Remark | None:
    """What `strong` would have played from this view, if that is much better than what was played."""
    return _Thinker(rules, view, seed, budget).review(tuple(played))


class _Thinker:
    """One decision. It knows the game only through re-deals of the view."""

    def __init__(self, rules: AnyRules, view: Any, seed: int, budget: Budget) -> None:
        self.expired, self.half_time = budget.timer(), budget.timer(0.5)
        self.limit = playouts.MAX_PLAYOUTS if budget.playouts is None else budget.playouts
        self.rules, self.view, self.seat = rules, view, view["seat"]
        self.chance = Random(seed)
        self.deals = [rules.redeal(view, self.chance.getrandbits(32)) for _deal in range(_DEALS)]

    def suggest(self, level: str, count: int) -> list[Moves]:
        chosen: dict[frozenset[str], Moves] = {}
        for plan in plans.varied(self._ranking(level), count * 2, 1):
            moves = plans.settled(self.rules, self.deals, self.seat, plan.moves)
            chosen.setdefault(plans.gist(moves), moves)
            if len(chosen) == count:
                break
        for moves in chosen.values():
            turns.check(self.rules, self.view, moves)
        return list(chosen.values())

    def review(self, played: Moves) -> Remark | None:
        rivals = [plan for plan in self._search("strong") if plan.moves != played]
        entrants = [Plan(played, 0.0, None), *plans.varied(rivals, 3, 1)]
        ranking = self._compare(entrants)
        loss = ranking[0].worth - next(plan.worth for plan in ranking if plan.moves == played)
        if loss < _REMARKABLE:
            return None
        return Remark(plans.settled(self.rules, self.deals, self.seat, ranking[0].moves), loss)

    def _ranking(self, level: str) -> list[Plan]:
        found = self._search(level)
        if level == "easy":
            found = plans.varied(found, len(found), 1)
            return plans.ranked([p._replace(worth=self.chance.gauss(p.worth, _EASY_ERROR)) for p in found])
        if level == "strong" and len(found) > 1:
            return self._compare(plans.varied(found, _FINALISTS, 2))
        return found

    def _search(self, level: str) -> list[Plan]:
        return plans.search(self.rules, self.deals[0], self.seat, _WIDTH[level], self.half_time)

    def _compare(self, entrants: Sequence[Plan]) -> list[Plan]:
        return playouts.compare(self.rules, self.view, entrants, self.chance, self.limit, self.expired)
