"""What the autopilot needs to know of Karvi: the worth of a position, and the moves worth trying."""

from collections.abc import Sequence
from random import Random

from knarr_pbem.games.contract import Move
from knarr_pbem.games.karvi import actions, flow, ring, scoring, sea, vocabulary
from knarr_pbem.games.karvi.state import CREW, HOLD, MAX_BEER, TRACK
from knarr_pbem.games.karvi.table import Table
from knarr_pbem.games.karvi.vocabulary import Action, Step

# In points, beyond what final scoring gives, while there is still time to use the thing.
BEER = 1.6
GOOD = 1.1
PROVISION = 1.0
STRENGTH = 0.6
CARD = 1.8
TRADE_CARD = 3.0
SHIP_TILE = 9.0
BUILDING = 3.0
RAID = 3.0
SPACE = 0.45
_DIE_MOVES = 4
_SAIL_MOVES = 2
_STEP_MOVES = 3
_MAY_DECLINE = ("replace", "injure", "dismiss", "unload", "set-die", "copy-die", "back", "place")


def time_left(t: Table) -> float:
    """The share of the game that this seat's dice still have before them."""
    state, length, dice = t.state, len(t.set.ring) + 1, t.my_dice
    ahead = sum(length - min(max(die.at, 0), length) for die in dice) / (length * len(dice))
    return (len(state.stops) - state.round + ahead) / len(state.stops)


def estimate(t: Table) -> float:
    me = t.me
    if t.state.over:
        return me.score
    left = time_left(t)
    soon = min(1.0, 6 * left)
    goods = me.fur + me.silver + me.gold
    value = me.score + me.strength + len(me.trades) ** 2 + t.count("beer") * (1 + BEER * soon)
    value += (goods + me.gold + me.provisions + len(me.hand)) / 2
    value += soon * (GOOD * _tapering(goods, 5) + PROVISION * _tapering(me.provisions, 4))
    value += soon * (STRENGTH * _tapering(me.strength, 14) + CARD * _tapering(len(me.hand), 2))
    value += soon * (0.4 * t.count("healthy") + _prospects(t))
    value += left * (SHIP_TILE * len(me.ship) + BUILDING * (me.towers + me.posts) + RAID * len(me.raids))
    value += left * (len(me.trades) * (TRACK - len(me.trades) / 2) + me.towers_freed + me.posts_freed)
    value += SPACE * left * len(t.state.stops) * len(t.set.ring) * len(t.my_dice)
    value += sum(_stone_worth(t, stone, left) for stone in me.runes)
    return value + sum(
        0.8 * _effect_appeal(t, step) for step in t.state.steps if t.state.dice[t.state.die].seat == t.seat
    )


def _tapering(count: int, useful: int) -> float:
    return count if count <= useful else useful + (count - useful) * 0.3


def _stone_worth(t: Table, stone: str, left: float) -> float:
    now = scoring.stone_points(t, stone)
    if stone not in t.set.runes:
        return now + 6 * left
    hopes = []
    for needs, points in t.set.runes[stone].goals:
        done = sum(min(1.0, t.count(what) / number) for what, number in needs) / len(needs)
        hopes.append(points * min(1.0, done + left) ** 2 * min(1.0, 4 * left) * (0.5 + 0.4 * done))
    return max(now, *hopes)


def _tile_worth(t: Table, tile: str) -> float:
    """What activating it would bring, less what it takes."""
    if tile in t.set.trade_tiles:
        trade = t.set.trade_tiles[tile]
        cost = sum(number for _what, number in trade.cost) * (0.5 + GOOD)
        return trade.points + TRADE_CARD * trade.cards + 2 * len(t.me.trades) + 3 - cost
    raid = t.set.raid_tiles[tile]
    return _appeal(t, raid.reward) + RAID / 2 - raid.damage


def _readiness(t: Table, tile: str) -> float:
    if tile in t.set.trade_tiles:
        return 1.0 if t.can_pay(t.set.trade_tiles[tile].cost) else 0.7
    return max(
        0.2,
        min(1.0, 1 - (t.set.raid_tiles[tile].shield - t.me.strength + 2) / 16)
        + 0.125 * (t.set.raid_tiles[tile].shield <= t.me.strength),
    )


def _prospects(t: Table) -> float:
    """The tiles beside the board; each further one is less likely to be used."""
    worths = sorted(
        (max(1.0, _tile_worth(t, tile)) * _readiness(t, tile) for tile in t.me.collected), reverse=True
    )
    return sum((1.5 + 0.4 * worth) * 0.85**index for index, worth in enumerate(worths))


def _appeal(t: Table, action: Action) -> float:
    return max(sum(_effect_appeal(t, step) for step in box.effects) for box in action)


def _effect_appeal(t: Table, step: Step) -> float:
    """A rough worth, to rank moves without making them."""
    me, word = t.me, step.word
    if word == "points":
        return t.amount(step)
    if word in ("fur", "silver", "goods", "gold"):
        return step.number * (0.5 + (GOOD if me.fur + me.silver < 5 else 0.3) + 0.5 * (word == "gold"))
    if word in ("provisions", "provisions-action"):
        return min(step.number or actions.provision_value(t), HOLD - me.provisions) * (0.5 + PROVISION)
    if word in ("beer", "beer-action"):
        room = sum(MAX_BEER - die.beer for die in t.my_dice)
        return min(step.number or actions.beer_value(t), room) * (1 + BEER)
    if word in ("warrior", "steps"):
        useful = len(me.crew) < CREW if word == "warrior" else bool(me.crew)
        return step.number * (1 + STRENGTH) * useful
    if word in ("trade-action", "raid-action", "do-trade", "do-raid"):
        moves = actions.trades(t) if "trade" in word else actions.raids(t)
        return 7.0 + len(me.trades if "trade" in word else me.raids) if moves else 0.0
    if word == "income-action":
        return (2 + me.posts + me.towers) * 1.5
    if word in ("choose", "order"):
        return _appeal(t, vocabulary.reread(step.what))
    if word == "plunder":
        return _appeal(t, t.set.raid_tiles[step.what].reward) if step.what in t.set.raid_tiles else 12.0
    return _APPEALS.get(word, 0.0)


_APPEALS = {
    "upgrade-action": 5.0,
    "do-upgrade": 4.0,
    "locked-action": 4.0,
    "trade-card": TRADE_CARD,
    "draw": CARD,
    "pile": 4.0,
    "keep": 4.0,
    "site": 5.0,
    "stones": 6.0,
    "keep-stone": 6.0,
    **dict.fromkeys(("move", "jump-map", "jump-ship", "back", "repeat", "use-empty", "place"), 4.0),
    **dict.fromkeys(("double", "injure", "dismiss", "unload", "set-die", "copy-die"), 3.0),
}


def _ranked_die_moves(t: Table) -> list[Move]:
    die, length = t.state.dice[t.state.die], len(t.set.ring)
    last_lap = t.state.round == len(t.state.stops)

    def worth(move: Move) -> float:
        at = ring.position(t, move.split())
        cost = ring.move_price(t, at) * (1 + BEER * (not last_lap or at < length / 2))
        return _appeal(t, ring.space(t, at).action) - cost - SPACE * (min(at, length + 1) - die.at)

    return sorted(ring.die_moves(t), key=worth, reverse=True)


def _useful(t: Table, moves: list[Move]) -> list[Move]:
    """Voyages that end where there is something to do, the nearest first."""
    return [move for move in moves if sea.visits(t, move.split()[1])]


def candidates(t: Table) -> list[Move]:
    if t.state.steps:
        return _step_candidates(t, t.state.steps[-1])
    me, die, moved = t.me, t.state.dice[t.state.die], "die" in t.state.marks
    free = flow.free_moves(t)
    moves = ["end"] if moved else _ranked_die_moves(t)[:_DIE_MOVES]
    sailing = [move for move in free if move.startswith(("sail", "voyage"))]
    moves += _useful(t, sailing)[: _SAIL_MOVES + moved]
    moves += [move for move in free if move.startswith("play") or (moved and move.startswith("buy"))]
    if me.gold and not moved and die.beer < 2:
        moves.append(f"gold beer {die.letter}")
    if me.gold and moved and not me.provisions and "sail" not in t.state.marks:
        moves.append("gold provision")
    return moves


def _step_candidates(t: Table, step: Step) -> list[Move]:
    decision = flow.DECISIONS[step.word]
    moves = decision.options(t, step)
    if step.word == "jump-map":
        return [*moves, "skip"]
    if step.word in ("move", "jump-ship"):
        return [*_useful(t, moves)[:_STEP_MOVES], "skip"]
    if step.word == "use-empty":
        moves.sort(key=lambda move: -_appeal(t, ring.space(t, ring.position(t, move.split())).action))
        moves = moves[:_STEP_MOVES]
    elif step.word == "beer":
        moves = [min(moves, key=lambda move: _thirst(t, move))]
    elif step.word in ("steps", "heal", "double", "replace"):
        moves = moves[:1]
    elif step.word in ("goods", "pay") and len(moves) > _STEP_MOVES:
        moves = [moves[0], moves[len(moves) // 2], moves[-1]]
    return [*moves, "skip"] if step.word in _MAY_DECLINE or not moves else moves


def _thirst(t: Table, move: Move) -> float:
    """How unevenly this split leaves the dice; one that rests can wait."""
    shares = {share[0]: int(share[1:]) for share in move.split()[1:]}
    return sum(
        (die.beer + shares.get(die.letter, 0) + 2 * (die.at > len(t.set.ring))) ** 2 for die in t.my_dice
    )


def gist(moves: Sequence[Move]) -> frozenset[str]:
    """Two turns are alike if the die and the ship go to the same places."""
    return frozenset(move for move in moves if move.startswith(("die", "rest", "sail"))) or frozenset(moves)


def quick_move(t: Table, chance: Random) -> Move:
    if t.state.steps:
        moves = _step_candidates(t, t.state.steps[-1])
        builds = [move for move in moves if move.startswith("build")]
        return chance.choice(builds or [move for move in moves if move != "skip"] or moves)
    for card in t.me.hand:
        if t.meets(t.set.cards[card].needs) and t.can_pay(t.set.cards[card].cost):
            return f"play {card}"
    if len(t.me.collected) < 4 and (voyages := _useful(t, sea.sail_moves(t))):
        return chance.choice(voyages[:2])
    if "die" in t.state.marks:
        return "end"
    moves = _ranked_die_moves(t)
    return moves[0] if chance.random() < 0.8 else chance.choice(moves[:2])
