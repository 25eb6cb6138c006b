"""Final scoring."""

from knarr_pbem.games.contract import Result
from knarr_pbem.games.karvi.state import State
from knarr_pbem.games.karvi.table import Table


def stone_points(t: Table, stone: str) -> int:
    if stone in t.set.runes:
        return max((goal.points for goal in t.set.runes[stone].goals if t.meets(goal.needs)), default=0)
    return sum(map(t.amount, t.set.stones[stone].scores))


def final_points(t: Table) -> dict[str, int]:
    """What the seat would add to its score if the game ended now, by source."""
    me = t.me
    return {
        "goals": sum(stone_points(t, stone) for stone in me.runes),
        "strength": me.strength,
        "trade-track": len(me.trades) ** 2,
        "beer": t.count("beer"),
        "leftovers": me.provisions // 2 + me.gold + len(me.hand) // 2 + (me.fur + me.silver) // 2,
    }


def score_all(t: Table) -> None:
    for seat in range(len(t.state.players)):
        t.sit(seat)
        points = final_points(t)
        t.me.score += sum(points.values())
        t.tell("final", points=points, total=t.me.score)


def result(state: State) -> Result:
    """A tie goes to the die furthest left in the stop area, so no rank is shared."""
    scores = tuple(player.score for player in state.players)
    leftmost = [min(die.at for die in state.dice if die.seat == seat) for seat in range(len(scores))]
    order = sorted(range(len(scores)), key=lambda seat: (-scores[seat], leftmost[seat]))
    return Result(scores, tuple(order.index(seat) + 1 for seat in range(len(scores))))
