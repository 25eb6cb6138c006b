"""A seat's page: the table from that seat, and all that is private to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from flask import Response, request

from knarr_pbem.games import turns
from knarr_pbem.games.contract import MoveError
from knarr_pbem.games.guide import Choice
from knarr_pbem.i18n import _
from knarr_pbem.log.entries import BY_A_PERSON
from knarr_pbem.log.story import Told
from knarr_pbem.play import chat, orders, preferences, timing
from knarr_pbem.play.chat import Said
from knarr_pbem.play.pace import DAY, HOUR, MINUTE
from knarr_pbem.play.people import rematch
from knarr_pbem.play.sight import Sight, news, sight
from knarr_pbem.play.table import Table, automatic
from knarr_pbem.store.tables.games import SeatRow
from knarr_pbem.web import public, signin
from knarr_pbem.web.context import Flash, page, service, whole_number
from knarr_pbem.web.visits import Visit

_MOST_NEWS = 40
_SPANS = (5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 3 * DAY, 7 * DAY, 14 * DAY)


@dataclass(frozen=True)
class Desk:
    """What a seat's owner has beside the table."""

    played: Told | None  # the move that this page confirms
    newcomer: bool  # has yet to choose a move at this table
    news: list[Told]
    said: list[Said]
    unread: list[Said]
    notes: str
    order: list[Choice]
    order_when: str
    can_order: bool
    rematch_asked: bool
    can_nudge: bool
    holiday_left: int
    holiday_until: datetime | None
    pause_left: int
    open_seats: dict[int, str]
    mark: str


def render(visit: Visit, status: int = 200, flash: Flash | None = None, done: str | None = None) -> Response:
    """`done` is a message to translate, once the seat's language is known."""
    with visit.reading() as (table, seat):
        seen, desk, zone = sight(table, seat), _desk(table, seat), preferences.owner(table, seat).zone
    flash = Flash("good", [_(done)]) if done else flash
    suggestions = seen.suggestions()
    if seen.decision and (typed := request.args.get("turn")):
        if asked := _asked_turn(seen, typed):
            suggestions = [asked, *(other for other in suggestions if other.moves != asked.moves)]
        else:
            flash = flash or Flash("", [_("The turn in that link cannot be played now. Choose again.")])
    return page(
        "pages/seat.html",
        status,
        visit=visit,
        sight=seen,
        desk=desk,
        zone=zone,
        flash=flash,
        suggestions=suggestions,
        focus=request.args.get("focus", ""),
        typed=request.form,
        spectator_url=service().links.table_url(seen.id),
        spans=_spans,
        limits={"chat": chat.MAX_LINE, "notes": chat.MAX_NOTES, "extension": timing.LONGEST_EXTENSION},
    )


def mark(table: Table, said: Sequence[Said]) -> str:
    """The public mark, then that of the chat, which is for the players alone."""
    return f"{public.mark(table)}.{said[-1].at.timestamp() if said else 0}"


def queued(table: Table, seat: SeatRow) -> list[Choice]:
    """The standing order's choices. One that the table no longer allows is shown as bare notation."""
    if not seat.order:
        return []
    rules = table.rules
    view = orders.imagined(table, seat) or rules.view(table.state, seat.number)
    choices = []
    for moves in (tuple(choice["moves"]) for choice in seat.order["choices"]):
        try:
            turns.check(rules, view, moves)
            choices.append(rules.guide.choice(view, moves))
        except MoveError:
            choices.append(Choice(moves, "; ".join(moves), _("This cannot be played as things stand.")))
    return choices


def _desk(table: Table, seat: SeatRow) -> Desk:
    start = max(seat.last_turn, table.row.length - _MOST_NEWS)
    told, said = news(table, seat, start), chat.said(table)
    own = told[0] if told[0].seat == seat.number and told[0].via in BY_A_PERSON else None
    confirming = own is not None and own.seq == whole_number(request.args.get("played"))
    awaited = [other for other in table.deciding if other.spell and other is not seat]
    return Desk(
        played=own if confirming else None,
        newcomer=not seat.last_turn,
        news=told[1:] if own else told,
        said=said,
        unread=[line for line in said if line.seat != seat.number and line.at >= told[0].at],
        notes=seat.notes,
        order=queued(table, seat),
        order_when=seat.order["when"] if seat.order else "",
        can_order=orders.imagined(table, seat) is not None,
        rematch_asked=not table.playing and rematch.asked(table),
        can_nudge=bool(awaited) and not table.row.paused_until,
        holiday_left=0 if automatic(seat) else seat.holiday_left,
        holiday_until=seat.holiday_until if seat.holiday_until and seat.holiday_until > table.now else None,
        pause_left=int(min(timing.LONGEST_PAUSE, timing.PAUSE_ALLOWANCE - table.row.paused_for)),
        open_seats=signin.open_seats(table),
        mark=mark(table, said),
    )


def _asked_turn(seen: Sight, typed: str) -> Choice | None:
    rules = seen.guide.rules
    try:
        moves = turns.parse(rules, typed)
        turns.check(rules, seen.view, moves)
        return seen.guide.choice(seen.view, moves)
    except MoveError:
        return None


def _spans(most: int, turn: int) -> list[tuple[int, bool]]:
    """The lengths of time to offer, and which is preselected: the longest that is within a turn and a day."""
    offered = sorted({span for span in _SPANS if turn / 48 <= span < most} | {most})
    usual = max((span for span in offered if span <= min(turn, DAY)), default=offered[0])
    return [(span, span == usual) for span in offered]
