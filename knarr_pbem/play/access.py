"""Who holds a seat: its link, its cookie or its API token."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from knarr_pbem.i18n import _
from knarr_pbem.links import SeatPass
from knarr_pbem.play import limits, notices
from knarr_pbem.play.errors import DeadLink, ReplacedLink
from knarr_pbem.play.service import Service
from knarr_pbem.play.table import Table, writing
from knarr_pbem.store.tables.games import SeatRow

_LINKS_AN_HOUR = 3


def issue(table: Table, seat: SeatRow) -> SeatPass:
    """The newest pass for a seat. After a restore the log may be shorter than the floor."""
    return SeatPass(table.id, seat.number, seat.epoch, max(seat.link_floor, table.row.length))


def seat_of(table: Table, claim: SeatPass, *, lasting: bool = False) -> SeatRow:
    """`lasting` is for a cookie or a reply, which only a change of address ends."""
    seat = table.seats[claim.seat]
    if seat.epoch != claim.epoch or seat.person_id is None:
        raise DeadLink
    if claim.serial < seat.link_floor and not lasting:
        raise ReplacedLink
    return seat


def used_to_move(seat: SeatRow, claim: SeatPass) -> None:
    seat.link_floor = max(seat.link_floor, claim.serial)


@contextmanager
def seated(service: Service, claim: SeatPass, *, lasting: bool = False) -> Iterator[tuple[Table, SeatRow]]:
    """`writing`, for the holder of a pass."""
    with writing(service, claim.game_id) as table:
        yield table, seat_of(table, claim, lasting=lasting)


def mail_link(table: Table, seat: SeatRow) -> None:
    limits.spend(
        table.tx,
        f"link:{table.id}:{seat.number}",
        _LINKS_AN_HOUR,
        timedelta(hours=1),
        _("Your link was mailed a moment ago. Look in your spam folder, or try again in an hour."),
    )
    notices.to_seat(table, seat, "link")
