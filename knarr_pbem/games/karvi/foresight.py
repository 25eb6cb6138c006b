"""What moves would do, as far as a view can tell: for previews and standing orders."""

from collections.abc import Sequence
from typing import NamedTuple

from knarr_pbem.games.contract import Event, Json, Move
from knarr_pbem.games.karvi import flow, views
from knarr_pbem.games.karvi.components import Components
from knarr_pbem.games.karvi.table import Table
from knarr_pbem.games.karvi.views import View


class Outlook(NamedTuple):
    events: list[Event]  # without their secrets
    before: list[Table]  # the table before each move that could be foreseen
    after: Table | None  # None once the turn has ended, or something hidden has been seen


def table_of(components: Components, view: View) -> Table:
    return Table(components, views.redeal(components, view, 0), view["seat"])


def foresee(start: Table, moves: Sequence[Move]) -> Outlook:
    """`start` is a re-deal, whose hidden things are made up. So whatever would rest on one is left out."""
    events: list[Event] = []
    before: list[Table] = []
    t, known, looked = start, set(start.me.hand), False
    for move in moves:
        words = move.split()
        if not flow.is_legal(t, move) or (words[0] in ("play", "discard") and words[1] not in known):
            return Outlook(events, before, None)
        before.append(t)
        t = Table(t.set, t.state.copy())
        flow.make(t, move)
        for event in t.events:
            # Which tile is kept, and so whether it can be used, is not known before the pile is seen.
            if "seat" in event and event["type"] not in (("end", "keep", "lapse") if looked else ("end",)):
                events.append({key: value for key, value in event.items() if key != "secret"})
            if event["type"] == "end" or event.get("stones"):
                return Outlook(events, before, None)
            looked = looked or event["type"] == "look"
    return Outlook(events, before, None if looked else t)


def imagine_turn(components: Components, view: View) -> View | None:
    seat = view["seat"]
    if view["over"] or seat in (None, view["actor"]):
        return None
    t = table_of(components, view)
    die = min(t.my_dice, key=lambda die: (die.at, -die.height))
    if die.at > len(components.ring):
        return None
    t.state.steps.clear()
    flow.begin_turn(t, t.die_index(die.letter))
    return views.view(t.state, seat, open_hands=False)


def relies_on(components: Components, view: View, moves: Sequence[Move]) -> Json:
    events, before, after = foresee(table_of(components, view), moves)
    steps = [list(step) for step in after.state.steps] if after else []
    return {"events": events, "moves": len(before), "steps": steps}
