"""A turn from move to move, and the game from turn to turn."""

from collections.abc import Callable

from knarr_pbem.games.contract import Move
from knarr_pbem.games.karvi import actions, cards, crew, ring, scoring, sea
from knarr_pbem.games.karvi.components import STOP_SPACES
from knarr_pbem.games.karvi.state import DISPLAY
from knarr_pbem.games.karvi.table import Table
from knarr_pbem.games.karvi.vocabulary import Step

EFFECTS = ring.EFFECTS | crew.EFFECTS | actions.EFFECTS | cards.EFFECTS
DECISIONS = ring.DECISIONS | sea.DECISIONS | crew.DECISIONS | actions.DECISIONS | cards.DECISIONS


def legal(t: Table) -> list[Move]:
    state = t.state
    if state.steps:
        decision = DECISIONS[state.steps[-1].word]
        return decision.options(t, state.steps[-1]) + ["skip"] * decision.optional + cards.gold_moves(t)
    own = ["end"] if "die" in state.marks else ring.die_moves(t)
    return own + free_moves(t)


def is_legal(t: Table, move: Move) -> bool:
    """As `move in legal(t)`, without listing the moves of other kinds."""
    verb = move.partition(" ")[0]
    if t.state.steps or verb not in FREE:
        return move in legal(t)
    if verb in ("die", "rest", "end"):
        return move == "end" if "die" in t.state.marks else move in ring.die_moves(t)
    return move in free_moves(t)


def free_moves(t: Table) -> list[Move]:
    return sea.sail_moves(t) + cards.card_moves(t) + cards.buy_moves(t) + cards.gold_moves(t)


def make(t: Table, move: Move) -> None:
    """A legal move, and all that follows by itself."""
    state, words = t.state, move.split()
    if words[0] == "gold" or not state.steps:
        FREE[words[0]](t, words)
    elif move == "skip":
        _skip(t, state.steps.pop())
    else:
        step = state.steps.pop()
        DECISIONS[step.word].resolve(t, step, words)
    settle(t)
    # Whether a hand can be played is secret, so a turn never ends by itself while cards are held.
    if not state.steps and "die" in state.marks and not t.me.hand and not free_moves(t):
        _end_turn(t, words)


def settle(t: Table) -> None:
    """Resolve steps until one needs a decision."""
    steps = t.state.steps
    while steps:
        step = steps[-1]
        if step.word in EFFECTS:
            EFFECTS[step.word](t, steps.pop())
            continue
        decision = DECISIONS[step.word]
        options = decision.options(t, step)
        if len(options) == 1 and (decision.obvious or options == ["bonus"]):
            decision.resolve(t, steps.pop(), options[0].split())
        elif options or (decision.gold_helps and t.me.gold):
            return
        else:
            t.tell("lapse", step=steps.pop().word)


def begin_turn(t: Table, die: int) -> None:
    state = t.state
    state.die, state.marks = die, ()
    t.sit(state.dice[die].seat)
    if not t.me.runes:
        t.push(Step("first-rune"))


def _skip(t: Table, step: Step) -> None:
    t.tell("skip", step=step.word)
    if step.word == "place":
        t.me.stone = ""
    elif step.word.startswith("do-"):
        actions.take_bonus(t, step)


def _end_turn(t: Table, words: list[str]) -> None:
    state, length = t.state, len(t.set.ring)
    t.tell("end")
    if fresh := state.trade_deck[: DISPLAY - len(state.display)]:
        state.display, state.trade_deck = state.display + fresh, state.trade_deck[len(fresh) :]
        t.events.append({"type": "display", "cards": list(fresh)})
    if all(die.at > length for die in state.dice):
        if state.round == len(state.stops):
            state.over, state.marks = True, ()
            scoring.score_all(t)
            return
        state.round += 1
        state.dice = [die._replace(at=die.at - length - STOP_SPACES) for die in state.dice]
        t.events.append({"type": "round", "round": state.round, "last": state.round == len(state.stops)})
    state.turn += 1
    begin_turn(t, ring.rearmost(state))


FREE: dict[str, Callable[[Table, list[str]], None]] = {
    "die": ring.move_die,
    "rest": ring.move_die,
    "sail": sea.sail,
    "voyage": sea.sail,
    "play": cards.play,
    "discard": cards.discard_first,
    "gold": cards.spend_gold,
    "buy": cards.buy,
    "end": _end_turn,
}
