"""Warriors: hiring, training, healing and losing them."""

from knarr_pbem.games.contract import Move
from knarr_pbem.games.karvi.state import CREW, MAX_STRENGTH, WARRIORS_OF_A_STRENGTH, without
from knarr_pbem.games.karvi.table import Decision, Effect, Table, again
from knarr_pbem.games.karvi.vocabulary import Step


def token(warrior: int) -> str:
    """`3` is a healthy warrior of strength 3, and `3i` an injured one."""
    return str(warrior) if warrior > 0 else f"{-warrior}i"


def warrior_of(word: str) -> int:
    return -int(word[:-1]) if word.endswith("i") else int(word)


def in_supply(t: Table, strength: int) -> bool:
    used = sum(player.crew.count(strength) + player.crew.count(-strength) for player in t.state.players)
    return used < WARRIORS_OF_A_STRENGTH


def _best(t: Table, wanted: int, floor: int) -> int:
    """The strength due, or the next weaker that the supply has, down to `floor`."""
    return next((n for n in range(min(wanted, MAX_STRENGTH), floor, -1) if in_supply(t, n)), floor)


def _swap(t: Table, old: int, new: int, how: str) -> None:
    """0 stands for no warrior."""
    if old != new:
        crew = without(t.me.crew, old) if old else t.me.crew
        t.me.crew = tuple(sorted((*crew, new))) if new else crew
        t.tell("warrior", how=how, old=old, new=new)


def _strengthen(t: Table, warrior: int, wanted: int) -> None:
    strength = _best(t, wanted, abs(warrior))
    _swap(t, warrior, strength if warrior > 0 else -strength, "train")


def _each(t: Table, verb: str, *, healthy: bool = True, injured: bool = True) -> list[Move]:
    warriors = sorted(set(t.me.crew), key=lambda warrior: (-abs(warrior), warrior))
    return [f"{verb} {token(warrior)}" for warrior in warriors if (healthy if warrior > 0 else injured)]


def _hire(t: Table, step: Step) -> None:
    if len(t.me.crew) < CREW:
        _swap(t, 0, _best(t, step.number, 0), "hire")
    else:
        t.push(Step("replace", step.number))


def _replace(t: Table, step: Step, words: list[str]) -> None:
    _swap(t, warrior_of(words[1]), 0, "dismiss")
    _hire(t, step)


def _boost(t: Table, step: Step) -> None:
    for warrior in sorted(t.me.crew, key=abs, reverse=True):
        if (warrior > 0) == (step.what == "healthy"):
            _strengthen(t, warrior, abs(warrior) + step.number)


def _muster(t: Table, step: Step) -> None:
    t.gain("points", sum(warrior for warrior in t.me.crew[-step.number :] if warrior > 0), step.source)


def _train_options(t: Table, step: Step) -> list[Move]:
    weak = [warrior for warrior in t.me.crew if abs(warrior) < MAX_STRENGTH]
    moves = [
        f"train {token(warrior)} to {strength}"
        for warrior in dict.fromkeys(weak)
        for strength in range(min(abs(warrior) + step.number, MAX_STRENGTH), abs(warrior), -1)
        if in_supply(t, strength)
    ]
    return moves[:1] if len(weak) == 1 else moves


def _train(t: Table, step: Step, words: list[str]) -> None:
    warrior, strength = warrior_of(words[1]), int(words[3])
    _strengthen(t, warrior, strength)
    again(t, step, strength - abs(warrior))


def _heal(t: Table, step: Step, words: list[str]) -> None:
    _swap(t, warrior_of(words[1]), -warrior_of(words[1]), "heal")
    again(t, step)


def _double_options(t: Table, step: Step) -> list[Move]:
    # `what` holds the new strengths of those already doubled, who cannot be doubled again.
    crew = t.me.crew
    fresh = [n for n in dict.fromkeys(reversed(crew)) if n > 0 and crew.count(n) > step.what.count(str(n))]
    return [f"double {n}" for n in fresh if _best(t, 2 * n, n) > n]


def _double(t: Table, step: Step, words: list[str]) -> None:
    warrior = int(words[1])
    again(t, step._replace(what=step.what + str(_best(t, 2 * warrior, warrior))))
    _strengthen(t, warrior, 2 * warrior)


def _sacrifice(t: Table, step: Step, words: list[str]) -> None:
    warrior = int(words[1])
    _swap(t, warrior, -warrior if step.word == "injure" else 0, step.word)
    t.gain(step.what, step.value, step.source)
    again(t, step)


def _damage(t: Table, step: Step) -> None:
    """The owner is asked only while the choice can matter."""
    crew = t.me.crew
    if len(crew) > 1 and step.number < sum(2 if warrior > 0 else 1 for warrior in crew):
        t.push(Step("hit", step.number))
    elif crew:
        _hit(t, step, ["hit", token(crew[0])])


def _hit(t: Table, step: Step, words: list[str]) -> None:
    warrior = warrior_of(words[1])
    if warrior > 0:
        _swap(t, warrior, -warrior, "injure")
    else:
        _swap(t, warrior, 0, "fall")
        t.gain("points", -warrior, "fallen")
        t.mark("death")
    again(t, Step("damage", step.number))


EFFECTS: dict[str, Effect] = {"warrior": _hire, "boost": _boost, "muster": _muster, "damage": _damage}
_SACRIFICE = Decision(lambda t, step: _each(t, step.word, injured=False), _sacrifice)
DECISIONS = {
    "replace": Decision(lambda t, step: _each(t, "dismiss")[::-1], _replace),
    "steps": Decision(_train_options, _train, obvious=True),
    "heal": Decision(lambda t, step: _each(t, "heal", healthy=False), _heal),
    "double": Decision(_double_options, _double),
    "injure": _SACRIFICE,
    "dismiss": _SACRIFICE,
    "hit": Decision(lambda t, step: _each(t, "hit"), _hit, optional=False),
}
