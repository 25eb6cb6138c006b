"""The map: sailing, pushing ships aside, piles and building sites."""

from collections.abc import Mapping

from knarr_pbem.games.contract import Move
from knarr_pbem.games.karvi.state import Player, without
from knarr_pbem.games.karvi.table import Decision, Table
from knarr_pbem.games.karvi.vocabulary import Step

MAP_OPENS = 4


def has_map(t: Table, player: Player) -> bool:
    by_tiles = max(len(player.trades), len(player.raids)) >= MAP_OPENS
    return by_tiles or any("chart" in t.set.parts[part].powers for part in player.ship)


def distances(t: Table, player: Player) -> Mapping[str, int]:
    return t.map.distances(player.place, has_map(t, player))


def in_the_way(t: Table, place: str) -> list[int]:
    if place == t.map.home:
        return []
    return [seat for seat, other in enumerate(t.state.players) if other.place == place and seat != t.seat]


def tolls(t: Table, how: str = "") -> dict[str, int]:
    """The extra provisions for stopping where other ships are."""
    extra: dict[str, int] = {}
    for other in t.state.players:
        if not how and other is not t.me and other.place != t.map.home and other.strength >= t.me.strength:
            extra[other.place] = extra.get(other.place, 0) + 1
    return extra


def sail_moves(t: Table) -> list[Move]:
    me, moves = t.me, []
    if "sail" not in t.state.marks:
        if me.displaced and visits(t, me.place):
            moves.append(f"sail {me.place}")
        if me.provisions:
            extra = tolls(t)
            reach = distances(t, me).items()
            moves += [f"sail {to}" for to, steps in reach if steps + extra.get(to, 0) <= me.provisions]
    if "voyage" not in t.state.marks and (voyage := t.power("voyage")):
        within = [to for to, steps in distances(t, me).items() if not voyage.value or steps <= voyage.value]
        extra = tolls(t)
        moves += [f"voyage {to}" for to in within if voyage.number + extra.get(to, 0) <= me.provisions]
    return moves


def sail(t: Table, words: list[str]) -> None:
    verb, place = words
    t.mark(verb)
    voyage = t.power("voyage") if verb == "voyage" else None
    _arrive(t, place, voyage.number if voyage else distances(t, t.me).get(place, 0), "")


def can_look(t: Table, place: str) -> bool:
    if not t.state.piles.get(place):
        return False
    kind, me = t.state.kinds[place], t.me
    return all(t.set.kind_of[tile] != kind for tile in me.collected + me.trades + me.raids)


def can_build(t: Table, place: str) -> bool:
    spot, builders = t.map.places[place], t.state.plots.get(place, ())
    return len(builders) < len(spot.plots) and t.seat not in builders and t.me.available(spot.site) > 0


def visits(t: Table, place: str) -> list[Step]:
    """What the seat could do on arriving."""
    return [Step("pile", 0, place)] * can_look(t, place) + [Step("site", 0, place)] * can_build(t, place)


def _arrive(t: Table, place: str, cost: int, how: str) -> None:
    moved = place != t.me.place
    pushed = in_the_way(t, place) if moved and how != "share" else []
    t.tell("sail", place=place, stayed=not moved)
    t.spend("provisions", cost + (tolls(t, how).get(place, 0) if moved else 0))
    t.me.place, t.me.displaced = place, False
    t.push(*(Step("push", seat) for seat in pushed), *visits(t, place))


def _card_options(t: Table, step: Step) -> list[Move]:
    if step.word == "move":
        places = [place for place, steps in distances(t, t.me).items() if steps <= step.number]
    elif step.word == "jump-map":
        places = [key for key, place in t.map.places.items() if place.map_spot]
    else:
        places = sorted({other.place for other in t.state.players})
    extra, me = tolls(t, step.what), t.me
    return [f"sail {to}" for to in places if to != me.place and extra.get(to, 0) <= me.provisions]


def _card_move(t: Table, step: Step, words: list[str]) -> None:
    _arrive(t, words[1], 0, step.what)


def _push_options(t: Table, step: Step) -> list[Move]:
    taken = {player.place for player in t.state.players} - {t.map.home}
    free = {to: steps for to, steps in distances(t, t.state.players[step.number]).items() if to not in taken}
    nearest = min(free.values())
    return [f"push {to}" for to, steps in free.items() if steps == nearest]


def _push(t: Table, step: Step, words: list[str]) -> None:
    other = t.state.players[step.number]
    other.place, other.displaced = words[1], True
    t.tell("push", other=step.number, place=words[1])


def pile(t: Table, step: Step) -> tuple[str, ...]:
    """What a `keep` or `keep-stone` step shows."""
    return (t.state.piles if step.word == "keep" else t.state.stones)[step.what]


def _look_options(t: Table, step: Step) -> list[Move]:
    return ["look"] if step.word == "pile" or t.state.stones[step.what] else []


def _look(t: Table, step: Step, words: list[str]) -> None:
    keep = Step("keep" if step.word == "pile" else "keep-stone", 0, step.what)
    t.tell("look", place=step.what, stones=step.word == "stones", secret={"items": list(pile(t, keep))})
    t.push(keep)


def _keep_options(t: Table, step: Step) -> list[Move]:
    return [f"keep {item}" for item in pile(t, step)]


def _keep_tile(t: Table, step: Step, words: list[str]) -> None:
    t.state.piles[step.what] = without(pile(t, step), words[1])
    t.me.collected += (words[1],)
    t.tell("keep", tile=words[1])


def _keep_stone(t: Table, step: Step, words: list[str]) -> None:
    t.state.stones[step.what] = without(pile(t, step), words[1])
    t.me.stone = words[1]
    t.tell("stone", secret={"stone": words[1]})
    t.push(Step("place"))
    t.start(t.set.stones[words[1]].bonus, "runes")


def _site_options(t: Table, step: Step) -> list[Move]:
    return [f"build {t.map.places[step.what].site}"] if can_build(t, step.what) else []


def _build(t: Table, step: Step, words: list[str]) -> None:
    spot, builders = t.map.places[step.what], t.state.plots.get(step.what, ())
    t.state.plots[step.what] = (*builders, t.seat)
    t.me.towers += spot.site == "tower"
    t.me.posts += spot.site == "post"
    t.tell("building", building=spot.site, place=step.what)
    t.gain("points", spot.plots[len(builders)], "buildings")
    if spot.stones:
        # A stone's bonus can lead here; that stone is then placed first, since only one can be held.
        steps = t.state.steps
        steps.insert(steps.index(Step("place")) if t.me.stone else len(steps), Step("stones", 0, step.what))
    t.trigger(f"after_{spot.site}")


_CARD_MOVE = Decision(_card_options, _card_move, gold_helps=True)
DECISIONS = {
    "move": _CARD_MOVE,
    "jump-map": _CARD_MOVE,
    "jump-ship": _CARD_MOVE,
    "push": Decision(_push_options, _push, optional=False, obvious=True),
    "pile": Decision(_look_options, _look),
    "stones": Decision(_look_options, _look),
    "keep": Decision(_keep_options, _keep_tile, optional=False, obvious=True),
    "keep-stone": Decision(_keep_options, _keep_stone, optional=False, obvious=True),
    "site": Decision(_site_options, _build),
}
