"""The ways a game ends. Each reveals the seed and mails every player once."""

from datetime import timedelta

from knarr_pbem.games.contract import Json, Result
from knarr_pbem.i18n import _
from knarr_pbem.log import entries
from knarr_pbem.play import decisions, limits, notices
from knarr_pbem.play.errors import Refused
from knarr_pbem.play.table import Table
from knarr_pbem.store.tables.games import SeatRow


def finish(table: Table, result: Result) -> None:
    table.row.result = entries.result_field(result)
    table.row.review_at = table.now
    _end(table, "end", result=table.row.result)


def cancel(table: Table, by: str = "operator") -> None:
    if not table.playing:
        raise Refused(_("This game is over."))
    _end(table, "cancel", by=by)


def agree_to_cancel(table: Table, seat: SeatRow) -> None:
    """The host asks first. The game is cancelled once everyone who has not resigned agrees."""
    table.require_playing()
    asked = any(other.wants_cancel for other in table.seats)
    if not asked and not seat.is_host:
        raise Refused(_("Only the host can ask to cancel the game."))
    seat.wants_cancel = True
    cancel_if_agreed(table)
    if table.playing and not asked:
        refusal = _("You can ask to cancel once a day.")
        limits.spend(table.tx, f"cancel:{table.id}", 1, timedelta(days=1), refusal)
        for other in _undecided(table):
            notices.to_seat(table, other, "cancel-asked", by=seat.number)


def cancel_if_agreed(table: Table) -> None:
    if any(seat.wants_cancel for seat in table.seats) and not _undecided(table):
        cancel(table, "host")


def _undecided(table: Table) -> list[SeatRow]:
    return [
        seat
        for seat in table.seats
        if seat.person_id and seat.presence != "resigned" and not seat.wants_cancel
    ]


def refuse_to_cancel(table: Table, seat: SeatRow) -> None:
    if seat.presence == "resigned" and not seat.is_host:
        raise Refused(_("You have resigned, so the autopilot plays this seat."))
    for other in table.seats:
        other.wants_cancel = False


def _end(table: Table, kind: str, **fields: Json) -> None:
    table.append(kind, seed=table.seed().hex(), **fields)
    close(table, kind)


def close(table: Table, kind: str) -> None:
    """By itself, it is only for a game whose log is too damaged to take a last entry."""
    table.row.status, table.row.paused_until = entries.ENDINGS[kind], None
    for seat in table.seats:
        decisions.close(seat)
        seat.order, seat.wants_cancel = None, False
    notices.to_everyone(table, "result")
