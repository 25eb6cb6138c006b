"""The die actions: beer, provisions, income, upgrade, trade and raid."""

from knarr_pbem.games.contract import Move
from knarr_pbem.games.karvi import vocabulary
from knarr_pbem.games.karvi.components import SLOT_OF, WITH, in_order
from knarr_pbem.games.karvi.ring import LOCK_OPENS
from knarr_pbem.games.karvi.state import TRACK, without
from knarr_pbem.games.karvi.table import Decision, Effect, Table, again, is_plain
from knarr_pbem.games.karvi.vocabulary import DECKS, Action, Amounts, Step

FRANCIA_COST: Amounts = (("goods", 4),)
FRANCIA_TRADE_POINTS = 8
FRANCIA_SHIELD = 25
FRANCIA_DAMAGE = 3
FRANCIA_REWARD = vocabulary.reread("12 points")
LOCKED_BY_TRADE = vocabulary.reread("1 silver, 1 gold")
LOCKED_BY_RAID = vocabulary.reread("3 steps")


def beer_value(t: Table) -> int:
    return t.set.board.beer_values[(len(t.me.trades) + 1) // 2]


def provision_value(t: Table) -> int:
    return t.set.board.provision_values[(len(t.me.raids) + 1) // 2]


def build_cost(t: Table, item: str) -> Amounts:
    return t.set.board.costs[t.me.dealt.index(item)]


def build_needs(t: Table, item: str) -> Amounts:
    return t.set.parts[item].needs if item in SLOT_OF else t.set.runes[item].needs


def draw_card(t: Table, deck: str) -> None:
    card, t.state.decks[deck] = t.state.decks[deck][0], t.state.decks[deck][1:]
    t.me.hand = in_order((*t.me.hand, card))
    t.tell("draw", deck=deck, secret={"card": card})


def _begin(t: Table, step: Step) -> None:
    """A tile's bonus is noted now, so a tile built by this very action gives none."""
    action = step.word.removesuffix("-action")
    key = f"with_{action}"
    parts = [part for part in t.me.ship if key in t.set.parts[part].bonuses]
    boxes = [box for bonus in t.bonuses(key, parts) for box in bonus]
    at_once = all(is_plain(effect) for box in boxes for effect in box.effects)
    t.push(Step(f"do-{action}", 0, "" if at_once else " ".join(parts)))
    if at_once:
        t.trigger(key, parts)


def _options(t: Table, step: Step) -> list[Move]:
    moves = _CHOICES[step.word](t) if step.word in _CHOICES else ["act"]
    return [*moves, "bonus"] if step.what else moves


def _resolve(t: Table, step: Step, words: list[str]) -> None:
    if words[0] == "bonus":
        t.push(Step(step.word))
    take_bonus(t, step)
    if words[0] == "act":
        _act(t, step.word)
    elif words[0] != "bonus":
        _DEEDS[words[0]](t, words[1])


def take_bonus(t: Table, step: Step) -> None:
    t.trigger(step.word.replace("do-", "with_"), step.what.split())


def _act(t: Table, word: str) -> None:
    if word == "do-beer":
        t.push(Step("beer", beer_value(t)))
    elif word == "do-provisions":
        t.gain("provisions", provision_value(t))
    else:
        t.push(Step("goods", 1 + t.me.posts), Step("steps", 1 + t.me.towers))


def _locked(t: Table, step: Step) -> None:
    by_trade, by_raid = len(t.me.trades) >= LOCK_OPENS, len(t.me.raids) >= LOCK_OPENS
    t.start(LOCKED_BY_TRADE * by_trade + LOCKED_BY_RAID * by_raid, step.source)


def _draws(t: Table) -> list[Move]:
    return [f"draw {deck}" for deck in DECKS if t.state.decks[deck]]


def _upgrades(t: Table) -> list[Move]:
    ready = [
        item for item in t.me.unbuilt if t.meets(build_needs(t, item)) and t.can_pay(build_cost(t, item))
    ]
    return [f"build {item}" for item in ready] + _draws(t)


def _build(t: Table, item: str) -> None:
    me = t.me
    t.tell("build", item=item)
    if item not in SLOT_OF:
        t.push(Step("rune", 0, item))
    elif old := [part for part in me.ship if SLOT_OF[part] == SLOT_OF[item]]:
        me.ship, me.covered = in_order((*without(me.ship, old[0]), item)), (*me.covered, *old)
        t.tell("cover", item=old[0])
    else:
        me.ship = in_order((*me.ship, item))
        t.gain("points", t.set.board.points[SLOT_OF[item]], "ship")
    t.pay(build_cost(t, item))


def _first_rune(t: Table, step: Step, words: list[str]) -> None:
    t.tell("build", item=words[1])
    t.push(Step("rune", 0, words[1]))


def _rune_options(t: Table, step: Step) -> list[Move]:
    if len(t.me.runes) < len(t.set.board.rune_spaces):
        return ["place"]
    return [f"cover {stone}" for stone in t.me.runes]


def _place_rune(t: Table, step: Step, words: list[str]) -> None:
    me, stone = t.me, step.what
    if not stone:
        stone, me.stone = me.stone, ""
        t.tell("placed")
    if words[0] == "place":
        t.gain("points", t.set.board.rune_spaces[len(me.runes)], "runes")
        me.runes += (stone,)
    else:
        old = words[1]
        me.runes, me.covered = tuple(stone if item == old else item for item in me.runes), (*me.covered, old)
        if old[0] == "X":
            t.tell("cover", item="X?", secret={"item": old})
        else:
            t.tell("cover", item=old)


def trades(t: Table) -> list[Move]:
    tiles = t.set.trade_tiles
    moves = [f"trade {tile}" for tile in t.me.collected if tile in tiles and t.can_pay(tiles[tile].cost)]
    return moves + ["trade francia"] * (len(t.me.trades) == TRACK and t.can_pay(FRANCIA_COST))


def _trade(t: Table, key: str) -> None:
    me = t.me
    t.tell("trade", tile=key)
    if key == "francia":
        t.gain("points", FRANCIA_TRADE_POINTS, "trade")
        t.pay(FRANCIA_COST)
        return
    tile = t.set.trade_tiles[key]
    me.collected, me.trades = without(me.collected, key), (*me.trades, key)
    _free(t, "post", max(me.posts_freed, len(me.trades) // 2))
    t.gain("points", tile.points, "trade")
    t.push(Step("trade-card", tile.cards))
    t.pay(tile.cost)


def _pick(t: Table, step: Step, words: list[str]) -> None:
    card = words[1]
    t.state.display, t.me.played = without(t.state.display, card), (*t.me.played, card)
    t.tell("pick", card=card)
    again(t, step)
    t.trigger("after_trade_card")
    t.start(t.set.trade_cards[card], "trade-cards")


def raids(t: Table) -> list[Move]:
    tiles, strength = t.set.raid_tiles, t.me.strength
    moves = [f"raid {tile}" for tile in t.me.collected if tile in tiles and tiles[tile].shield <= strength]
    return moves + ["raid francia"] * (len(t.me.raids) == TRACK and strength >= FRANCIA_SHIELD)


def _raid(t: Table, key: str) -> None:
    damage = FRANCIA_DAMAGE if key == "francia" else t.set.raid_tiles[key].damage
    if armour := t.power("armour"):
        damage = max(0, damage - armour.number)
    t.tell("raid", tile=key, damage=damage)
    t.push(*[Step("damage", damage)] * bool(damage), Step("plunder", 0, key))


def _plunder(t: Table, step: Step) -> None:
    me, reward = t.me, FRANCIA_REWARD
    if step.what != "francia":
        reward = t.set.raid_tiles[step.what].reward
        me.collected, me.raids = without(me.collected, step.what), (*me.raids, step.what)
        _free(t, "tower", max(me.towers_freed, len(me.raids) // 2))
    if "death" in t.state.marks:
        t.state.marks = without(t.state.marks, "death")
        t.trigger("after_death")
    t.trigger("after_raid")
    t.start(_doubled(reward) if t.power("double-raids") else reward, "raid")


def _doubled(reward: Action) -> Action:
    boxes = []
    for box in reward:
        effects = tuple(
            step._replace(number=2 * step.number, value=2 * step.value) if step.word == "points" else step
            for step in box.effects
        )
        boxes.append(box._replace(effects=effects, text=vocabulary.write(effects, box.any_order)))
    return tuple(boxes)


def _free(t: Table, building: str, freed: int) -> None:
    key = f"{building}s_freed"
    if vars(t.me)[key] < freed <= 2:
        vars(t.me)[key] = freed
        t.tell("freed", building=building)


def _draw_options(t: Table, step: Step) -> list[Move]:
    return [f"draw {step.what}"] if step.what and t.state.decks[step.what] else _draws(t)


def _draw(t: Table, step: Step, words: list[str]) -> None:
    draw_card(t, words[1])
    again(t, step)


_CHOICES = {"do-upgrade": _upgrades, "do-trade": trades, "do-raid": raids}
_DEEDS = {"draw": draw_card, "build": _build, "trade": _trade, "raid": _raid}
EFFECTS: dict[str, Effect] = {
    **{f"{action}-action": _begin for action in WITH},
    "locked-action": _locked,
    "plunder": _plunder,
    "free-tower": lambda t, step: _free(t, "tower", t.me.towers_freed + 1),
    "free-post": lambda t, step: _free(t, "post", t.me.posts_freed + 1),
}
DECISIONS = {
    **{f"do-{name}": Decision(_options, _resolve, obvious=f"do-{name}" not in _CHOICES) for name in WITH},
    "first-rune": Decision(
        lambda t, step: [f"build {item}" for item in t.me.dealt[-3:]], _first_rune, optional=False
    ),
    "rune": Decision(_rune_options, _place_rune, optional=False, obvious=True),
    "place": Decision(_rune_options, _place_rune),
    "trade-card": Decision(lambda t, step: [f"pick {card}" for card in t.state.display], _pick),
    "draw": Decision(_draw_options, _draw, obvious=True),
}
