"""Upgrade cards, gold, and the small choices that any effect may ask for."""

from knarr_pbem.games.contract import Move
from knarr_pbem.games.karvi import vocabulary
from knarr_pbem.games.karvi.components import DECK_OF
from knarr_pbem.games.karvi.state import HOLD, MAX_BEER, without
from knarr_pbem.games.karvi.table import Decision, Effect, Table
from knarr_pbem.games.karvi.vocabulary import Box, Step


def card_moves(t: Table) -> list[Move]:
    cards, hand = t.set.cards, t.me.hand
    moves = [f"play {card}" for card in hand if t.meets(cards[card].needs) and t.can_pay(cards[card].cost)]
    return moves + _discards(t) if len(hand) > 1 else moves


def play(t: Table, words: list[str]) -> None:
    card = words[1]
    t.me.hand, t.me.played = without(t.me.hand, card), (*t.me.played, card)
    t.tell("play", card=card)
    t.start(t.set.cards[card].action, "cards")
    t.pay(t.set.cards[card].cost)


def discard_first(t: Table, words: list[str]) -> None:
    _put_under(t, words[1])
    t.push(Step("discard"), Step("gold", 1))


def _discards(t: Table) -> list[Move]:
    return [f"discard {card}" for card in t.me.hand]


def _put_under(t: Table, card: str) -> None:
    t.me.hand = without(t.me.hand, card)
    t.state.decks[DECK_OF[card]] += (card,)
    t.tell("discard", deck=DECK_OF[card], secret={"card": card})


def gold_moves(t: Table) -> list[Move]:
    # The gold may be owed: an unfinished payment comes first.
    if not t.me.gold or any(step.word == "pay" for step in t.state.steps):
        return []
    beer = [f"gold beer {die.letter}" for die in t.my_dice if die.beer < MAX_BEER]
    return ["gold fur", "gold silver", *["gold provision"] * (t.me.provisions < HOLD), *beer]


def spend_gold(t: Table, words: list[str]) -> None:
    t.spend("gold", 1)
    if words[1] == "beer":
        t.change_beer(t.die_index(words[2]), 1)
    else:
        t.gain("provisions" if words[1] == "provision" else words[1], 1)


def buy_moves(t: Table) -> list[Move]:
    power = t.power("buy-action")
    if not power or "buy" in t.state.marks:
        return []
    payers = [die.letter for die in t.my_dice if die.beer >= power.number]
    return [f"buy {action} {letter}" for action in ("trade", "raid") for letter in payers]


def buy(t: Table, words: list[str]) -> None:
    power = t.power("buy-action")
    assert power is not None
    t.mark("buy")
    t.change_beer(t.die_index(words[2]), -power.number)
    t.push(Step(f"{words[1]}-action"))


def offered(step: Step) -> list[Box]:
    """What the numbers of a `choose` or `order` step stand for."""
    action = vocabulary.reread(step.what)
    if step.word == "choose":
        return list(action)
    return [Box((effect,), False, vocabulary.write([effect], False)) for effect in action[0].effects]


def _choices(t: Table, step: Step) -> list[Move]:
    return [f"choose {number}" for number in range(1, len(offered(step)) + 1)]


def _choose(t: Table, step: Step, words: list[str]) -> None:
    boxes = offered(step)
    chosen = boxes.pop(int(words[1]) - 1)
    t.tell("choose", box=chosen.text)
    if step.word == "order":
        t.open_box(Box(tuple(box.effects[0] for box in boxes), True, ""), step.source)
    t.open_box(chosen, step.source)


def goods(verb: str, fur: int, silver: int, gold: int = 0) -> Move:
    parts = (
        f" {number} {what}" for what, number in (("fur", fur), ("silver", silver), ("gold", gold)) if number
    )
    return verb + "".join(parts)


def _take_options(t: Table, step: Step) -> list[Move]:
    return [goods("take", fur, step.number - fur) for fur in range(step.number, -1, -1)]


def _pay_options(t: Table, step: Step) -> list[Move]:
    own = min(step.number, t.me.fur + t.me.silver)
    furs = range(min(own, t.me.fur), max(0, own - t.me.silver) - 1, -1)
    return [goods("pay", fur, own - fur, step.number - own) for fur in furs]


def _hand_over(t: Table, step: Step, words: list[str]) -> None:
    for number, what in zip(words[1::2], words[2::2], strict=True):
        (t.gain if words[0] == "take" else t.spend)(what, int(number))


def _unload_options(t: Table, step: Step) -> list[Move]:
    return [f"unload {number}" for number in range(min(step.number, t.me.provisions), 0, -1)]


def _unload(t: Table, step: Step, words: list[str]) -> None:
    t.spend("provisions", int(words[1]))
    t.gain(step.what, step.value * int(words[1]), step.source)


def _gain(t: Table, step: Step) -> None:
    t.gain(step.word, t.amount(step), step.source)


EFFECTS: dict[str, Effect] = dict.fromkeys(("fur", "silver", "gold", "provisions", "points"), _gain)
DECISIONS = {
    "choose": Decision(_choices, _choose),
    "order": Decision(_choices, _choose),
    "goods": Decision(_take_options, _hand_over),
    "pay": Decision(_pay_options, _hand_over, optional=False, obvious=True),
    "unload": Decision(_unload_options, _unload, gold_helps=True),
    "discard": Decision(
        lambda t, step: _discards(t),
        lambda t, step, words: _put_under(t, words[1]),
        optional=False,
        obvious=True,
    ),
}
