"""Compares turns by playing on from each, over the same re-deals."""

from collections.abc import Sequence
from random import Random
from typing import Any

from knarr_pbem.autopilot import plans
from knarr_pbem.autopilot.budget import Expired
from knarr_pbem.autopilot.plans import Moves, Plan
from knarr_pbem.games import turns
from knarr_pbem.games.contract import AnyRules

# How many more turns of its own the seat plays before the position is estimated.
HORIZON = 2
MAX_PLAYOUTS = 20_000
_MAX_MOVES = 400


def compare(
    rules: AnyRules, view: Any, entrants: Sequence[Plan], chance: Random, limit: int, expired: Expired
) -> list[Plan]:
    totals = [0.0] * len(entrants)
    deals = 0
    while (deals + 1) * len(entrants) <= limit and not expired():
        seed = chance.getrandbits(32)
        deal = rules.redeal(view, seed)
        for index, plan in enumerate(entrants):
            totals[index] += playout(rules, deal, view["seat"], plan.moves, Random(seed))
        deals += 1
    if not deals:
        return list(entrants)
    return plans.ranked(
        [plan._replace(worth=total / deals) for plan, total in zip(entrants, totals, strict=True)]
    )


def playout(rules: AnyRules, deal: Any, seat: int, moves: Moves, chance: Random) -> float:
    state = rules.copy(deal)
    own_turns = {rules.turn(state).number}
    turns.play(rules, state, seat, moves)
    for _move in range(_MAX_MOVES):
        to_act, turn = rules.to_act(state), rules.turn(state)
        if not to_act or (len(own_turns) > HORIZON and turn.number not in own_turns):
            break
        if turn.seat == seat:
            own_turns.add(turn.number)
        move = rules.quick_move(state, to_act[0], chance)
        if move is None:
            break
        rules.advance(state, to_act[0], move)
    return plans.worth(rules, state, seat)
