"""Who plays a seat: its owner, or the autopilot while they are away or once they have resigned."""

from knarr_pbem.i18n import _
from knarr_pbem.log.entries import Entry
from knarr_pbem.play import clock, decisions, notices
from knarr_pbem.play.errors import Refused
from knarr_pbem.play.table import Table
from knarr_pbem.store.tables.games import SeatRow


def timed_out(table: Table, seat: SeatRow, entry: Entry) -> None:
    seq = entry["seq"]
    # A turn that a forced decision splits takes several entries, but is missed once.
    if not seat.timeouts or not any(
        earlier.get("via") == "timeout" and (earlier["seat"], earlier["turn"]) == (seat.number, entry["turn"])
        for earlier in table.log(seat.last_turn + 1)[:-1]
    ):
        seat.timeouts += 1
    if seat.timeouts < table.pace.away_after:
        notices.to_seat(table, seat, "played", seq=seq)
    else:
        _hand_over(table, seat, "away")
        table.append("away", seat=seat.number)
        notices.to_seat(table, seat, "away", seq=seq)


def come_back(table: Table, seat: SeatRow) -> None:
    table.require_playing()
    if seat.presence == "resigned":
        raise Refused(_("You have resigned, so the autopilot plays this seat."))
    if seat.presence == "away":
        seat.presence, seat.timeouts = "here", 0
        table.append("back", seat=seat.number)
        if seat.decision:
            decisions.wind(table, seat)
            decisions.announce(table)


def resign(table: Table, seat: SeatRow) -> None:
    if seat.presence != "resigned":
        table.require_playing()
        _hand_over(table, seat, "resigned")
        table.append("resign", seat=seat.number)


def _hand_over(table: Table, seat: SeatRow, presence: str) -> None:
    clock.stop(seat, table.now)
    decisions.end_spell(seat)
    seat.presence, seat.order, seat.held = presence, None, None
