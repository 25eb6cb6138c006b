"""A table as one viewer may see it. Pages, mail and the API are made from this, never from a `Table`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from knarr_pbem import games
from knarr_pbem.games.contract import Game, Move, Turn
from knarr_pbem.games.guide import Choice, Guide
from knarr_pbem.log import export, receipts, story
from knarr_pbem.log.story import Told
from knarr_pbem.play import clock, thinking
from knarr_pbem.play.pace import Pace
from knarr_pbem.play.table import Table
from knarr_pbem.store.tables.games import SeatRow


@dataclass(frozen=True)
class SeatFacts:
    """What everyone may know of a seat."""

    number: int
    name: str
    bot: str | None
    is_host: bool
    presence: str
    decision: str | None  # set while the seat must decide
    deadline: datetime | None  # None while the table is paused, or the autopilot has the seat
    due: datetime | None  # when the bank is spent too
    bank: float
    points: int
    mail_trouble: str | None
    wants_cancel: bool


@dataclass(frozen=True)
class Sight:
    id: str
    name: str  # the host's name for the table; may be empty
    game: Game
    guide: Guide[Any]
    status: str
    set_aside: bool
    pace: Pace
    paused_until: datetime | None
    now: datetime
    entries: int
    commitment: str
    receipt: str
    turn: Turn
    result: dict[str, list[int]] | None  # scores, ranks and winners
    seats: tuple[SeatFacts, ...]
    names: tuple[str, ...]
    you: SeatFacts | None
    view: Any
    stored_suggestions: tuple[tuple[Move, ...], ...]

    @property
    def to_act(self) -> list[SeatFacts]:
        return [seat for seat in self.seats if seat.decision]

    @property
    def decision(self) -> str | None:
        """The viewer's open decision, which a submission must name."""
        return self.you.decision if self.you and self.you.presence != "resigned" else None

    def suggestions(self) -> list[Choice]:
        """Up to three turns, best first: the searched ones if they are ready, or else quick ones."""
        if self.decision is None:
            return []
        turns = self.stored_suggestions or thinking.quick(self.guide.rules, self.view, self.decision)
        return [self.guide.choice(self.view, turn) for turn in turns]


def sight(table: Table, seat: SeatRow | None) -> Sight:
    """Make it inside the reader's language. It stays good after the transaction."""
    row, rules, names = table.row, table.rules, table.names
    seats = tuple(_facts(table, other, names[other.number]) for other in table.seats)
    return Sight(
        id=row.id,
        name=row.name,
        game=games.find(row.game),
        guide=rules.guide,
        status=row.status,
        set_aside=row.damage is not None,
        pace=table.pace,
        paused_until=row.paused_until,
        now=table.now,
        entries=row.length,
        commitment=row.commitment,
        receipt=receipts.receipt(row.length - 1, row.head),
        turn=rules.turn(table.state),
        result=row.result,
        seats=seats,
        names=tuple(names),
        you=seats[seat.number] if seat else None,
        view=rules.view(table.state, seat.number if seat else None),
        stored_suggestions=tuple(map(tuple, seat.suggestions or ())) if seat else (),
    )


def news(table: Table, seat: SeatRow | None, start: int) -> list[Told]:
    """The entries from number `start`, in words, with only this viewer's secrets."""
    names, viewer = table.names, seat.number if seat else None
    return [story.tell(entry, table.rules.guide, names, viewer) for entry in table.log(start)]


def exported(table: Table) -> str:
    return export.write(table.log(), table.names)


def _facts(table: Table, seat: SeatRow, name: str) -> SeatFacts:
    deadline, due = clock.told(seat, table.pace, table.now)
    return SeatFacts(
        number=seat.number,
        name=name,
        bot=seat.bot,
        is_host=seat.is_host,
        presence=seat.presence,
        decision=seat.decision,
        deadline=deadline,
        due=due,
        bank=clock.bank_left(seat, table.now),
        points=table.rules.standing(table.state, seat.number)[0],
        mail_trouble=seat.mail_trouble,
        wants_cancel=seat.wants_cancel,
    )
