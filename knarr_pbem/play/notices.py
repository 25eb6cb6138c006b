"""Queue what people must be told, in the transaction that causes it. `mail` words and sends it.

| Kind | Data | When |
|---|---|---|
| start | | the game was dealt |
| turn | spell | the seat must decide |
| reminder, nudge | spell; a nudge has `by`, a seat | the same decision is still open |
| played | seq | time ran out, and the autopilot played that entry |
| away | seq | the same, and the seat is now marked away |
| order | moves, played | a standing order's first choice was dropped; `played` is the fallback or None |
| extended | seq, spell | the seat was given more time |
| paused, resumed, restored | seq | that entry concerns everyone; `turn` replaces `resumed` |
| cancel-asked | by | the host asks to cancel |
| result | | the game finished or was cancelled |
| link | | the seat's current link was asked for |

A notice with a `spell` matters only while the seat's spell is that one.
"""

from knarr_pbem.games.contract import Json
from knarr_pbem.play.service import now
from knarr_pbem.play.table import Table
from knarr_pbem.store import games as store
from knarr_pbem.store.tables.games import SeatRow


def to_seat(table: Table, seat: SeatRow, kind: str, **data: Json) -> None:
    if seat.person_id is not None:
        _queue(table, kind, "mail", seat, seat.person_id, data)


def to_everyone(table: Table, kind: str, **data: Json) -> None:
    """A player who resigned still gets the result, and nothing else."""
    for seat in table.seats:
        if seat.presence != "resigned" or kind == "result":
            to_seat(table, seat, kind, **data)


def turn(table: Table, seat: SeatRow) -> None:
    data = {"spell": seat.spell}
    to_seat(table, seat, "turn", **data)
    person = table.people[seat.number]
    if person and person.webhook:
        _queue(table, "turn", "webhook", seat, person.id, data)
    if table.row.webhook:
        _queue(table, "turn", "webhook", seat, None, data)


def _queue(
    table: Table, kind: str, channel: str, seat: SeatRow, person_id: str | None, data: dict[str, Json]
) -> None:
    store.queue(
        table.connection,
        kind=kind,
        channel=channel,
        game_id=table.id,
        seat=seat.number,
        person_id=person_id,
        data=data,
        created_at=table.now,
        # After the clock steps back, the table's time is ahead of the outbox's.
        next_at=now(),
    )
