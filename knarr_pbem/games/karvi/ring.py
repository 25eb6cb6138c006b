"""The action ring: dice, their beer, and the cards that move them."""

from knarr_pbem.games.contract import Move
from knarr_pbem.games.karvi.components import STOP_SPACES, Space
from knarr_pbem.games.karvi.state import MAX_BEER, Die, State
from knarr_pbem.games.karvi.table import Decision, Effect, Table
from knarr_pbem.games.karvi.vocabulary import Step

LOCK_OPENS = 2


def rearmost(state: State) -> int:
    return min(range(len(state.dice)), key=lambda index: (state.dice[index].at, -state.dice[index].height))


def stop_number(t: Table, at: int) -> int:
    """Which stop space this is, from the left; 0 on the ring."""
    return at + STOP_SPACES if at <= 0 else max(0, at - len(t.set.ring))


def space(t: Table, at: int) -> Space:
    stop = stop_number(t, at)
    return t.set.stops[t.state.stops[t.state.stops_removed]][stop - 1] if stop else t.set.ring[at - 1]


def is_blocked(t: Table, at: int) -> bool:
    return len(t.state.players) == 2 and 0 < at <= len(t.set.ring) and t.set.ring[at - 1].three_plus


def is_shut(t: Table, where: Space) -> bool:
    return where.locked and max(len(t.me.trades), len(t.me.raids)) < LOCK_OPENS


def price(t: Table, where: Space) -> int:
    thrift = t.power("thrift") if where.cost > 1 else None
    return min(where.cost, thrift.number) if thrift else where.cost


def move_price(t: Table, at: int) -> int:
    """What the turn's own move to this space costs."""
    if "free-move" in t.state.marks or any(die.at == at for die in t.state.dice):
        return 0
    return price(t, space(t, at))


def position(t: Table, words: list[str]) -> int:
    """Where `die 7`, `rest 2`, `use 7` or `use stop 2` points."""
    if words[0] == "rest" or words[1] == "stop":
        return len(t.set.ring) + int(words[1 if words[0] == "rest" else 2])
    return int(words[1])


def die_moves(t: Table) -> list[Move]:
    length = len(t.set.ring)
    spaces = _payable(t) or _ahead(t, may_stack=False)
    return [f"die {at}" if at <= length else f"rest {at - length}" for at in spaces]


def move_die(t: Table, words: list[str]) -> None:
    state, at = t.state, position(t, words)
    t.mark("die")
    if is_stranded(t):
        _put(t, state.die, at, stranded=True)
    else:
        _land(t, state.die, at, move_price(t, at))
    if state.stops_removed < state.round - 1 and all(die.at > 0 for die in state.dice):
        state.stops_removed += 1
        t.events.append({"type": "stop-tile", "tile": state.stops[state.stops_removed]})


def is_stranded(t: Table) -> bool:
    """A die that can pay for no space must still move: it goes anywhere, and does nothing there."""
    return not _payable(t)


def _ahead(t: Table, *, may_stack: bool) -> list[int]:
    length, start = len(t.set.ring), t.state.dice[t.state.die].at
    taken = {die.at for die in t.state.dice if die.at > length or not may_stack}
    last = length if start <= 0 else length + STOP_SPACES
    return [at for at in range(max(start, 0) + 1, last + 1) if at not in taken and not is_blocked(t, at)]


def _payable(t: Table) -> list[int]:
    beer = t.state.dice[t.state.die].beer
    spaces = ((at, space(t, at)) for at in _ahead(t, may_stack="stack" in t.state.marks))
    return [at for at, it in spaces if (it.cost <= beer or move_price(t, at) <= beer) and not is_shut(t, it)]


def _put(t: Table, index: int, at: int, *, stranded: bool = False) -> None:
    die = t.state.dice[index]
    t.state.dice[index] = Die(die.seat, die.letter, at, die.beer, sum(d.at == at for d in t.state.dice))
    stop = stop_number(t, at)
    t.tell("die", die=die.letter, space=stop or at, stop=bool(stop), back=at < die.at, stranded=stranded)


def _land(t: Table, index: int, at: int, cost: int) -> None:
    _put(t, index, at)
    t.change_beer(index, -cost)
    t.start(space(t, at).action, "ring")


def _use(t: Table, at: int) -> None:
    stop = stop_number(t, at)
    t.tell("use", space=stop or at, stop=bool(stop))
    t.start(space(t, at).action, "ring")


def behind(t: Table, die: Die, spaces: int) -> int | None:
    """The space so many free ones back, if a card can move this die there."""
    dice = t.state.dice
    if stop_number(t, die.at) or any(other.at == die.at and other.height > die.height for other in dice):
        return None
    taken = {other.at for other in dice}
    free = [at for at in range(die.at - 1, 0, -1) if at not in taken and not is_blocked(t, at)]
    return free[spaces - 1] if len(free) >= spaces and not is_shut(t, space(t, free[spaces - 1])) else None


def _back_options(t: Table, step: Step) -> list[Move]:
    targets = ((die, behind(t, die, step.number)) for die in t.my_dice)
    return [f"back {d.letter}" for d, at in targets if at and (step.what or price(t, space(t, at)) <= d.beer)]


def _back(t: Table, step: Step, words: list[str]) -> None:
    index = t.die_index(words[1])
    at = behind(t, t.state.dice[index], step.number)
    assert at is not None
    _land(t, index, at, 0 if step.what else price(t, space(t, at)))


def _use_move(t: Table, at: int) -> Move:
    stop = stop_number(t, at)
    return f"use stop {stop}" if stop else f"use {at}"


def _repeat_options(t: Table, step: Step) -> list[Move]:
    return list(dict.fromkeys(_use_move(t, die.at) for die in t.my_dice))


def _empty_options(t: Table, step: Step) -> list[Move]:
    taken = {_use_move(t, die.at) for die in t.state.dice}
    moves = []
    for at in range(1, len(t.set.ring) + STOP_SPACES + 1):
        move, where = _use_move(t, at), space(t, at)
        if move not in taken and not is_blocked(t, at) and not is_shut(t, where):
            cost = 0 if step.what else price(t, where)
            moves += [f"{move} {die.letter}" for die in t.my_dice if die.beer >= cost] if cost else [move]
    return moves


def _use_chosen(t: Table, step: Step, words: list[str]) -> None:
    at = position(t, words)
    _use(t, at)
    if words[-1].isalpha():
        t.change_beer(t.die_index(words[-1]), -price(t, space(t, at)))


def _beer_options(t: Table, step: Step) -> list[Move]:
    first, second = [*(MAX_BEER - die.beer for die in t.my_dice), 0][:2]
    total = min(step.number, first + second)
    splits = ((a, total - a) for a in range(min(total, first), max(0, total - second) - 1, -1))
    return ["beer" + f" A{a}" * bool(a) + f" B{b}" * bool(b) for a, b in splits] if total else []


def _pour(t: Table, step: Step, words: list[str]) -> None:
    for share in words[1:]:
        t.change_beer(t.die_index(share[0]), int(share[1:]))
    if spilt := step.number - sum(int(share[1:]) for share in words[1:]):
        t.tell("lost", what="beer", number=spilt)


def _turn_options(t: Table, step: Step) -> list[Move]:
    faces = [step.number] if step.word == "set-die" else sorted({die.beer for die in t.state.dice})
    return [f"turn {die.letter} {face}" for die in t.my_dice for face in reversed(faces) if face != die.beer]


def _turn_die(t: Table, step: Step, words: list[str]) -> None:
    index = t.die_index(words[1])
    t.change_beer(index, int(words[2]) - t.state.dice[index].beer)


def _drink_options(t: Table, step: Step) -> list[Move]:
    return [f"drink {die.letter}" for die in t.my_dice if die.beer >= step.number]


def _drink(t: Table, step: Step, words: list[str]) -> None:
    t.change_beer(t.die_index(words[1]), -step.number)


EFFECTS: dict[str, Effect] = {
    "free-move": lambda t, step: t.mark(step.word),
    "stack": lambda t, step: t.mark(step.word),
    "use-space": lambda t, step: _use(t, step.number),
}
DECISIONS = {
    "beer": Decision(_beer_options, _pour, obvious=True),
    "drink": Decision(_drink_options, _drink, optional=False, obvious=True),
    "set-die": Decision(_turn_options, _turn_die),
    "copy-die": Decision(_turn_options, _turn_die),
    "back": Decision(_back_options, _back, gold_helps=True),
    "repeat": Decision(_repeat_options, _use_chosen),
    "use-empty": Decision(_empty_options, _use_chosen, gold_helps=True),
}
