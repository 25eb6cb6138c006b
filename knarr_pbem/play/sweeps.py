"""What the scheduler does to games. Each sweep is idempotent, and any number of processes may run it."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from knarr_pbem.games.contract import MoveError
from knarr_pbem.play import (
    clock,
    credits,
    decisions,
    delivery,
    moves,
    notices,
    orders,
    reviewing,
    thinking,
    timing,
)
from knarr_pbem.play.service import Service, now
from knarr_pbem.play.table import Table, automatic, writing
from knarr_pbem.store import games as store
from knarr_pbem.store import notices as notice_store
from knarr_pbem.store.database import StoreUnavailable
from knarr_pbem.store.tables.games import SeatRow

log = logging.getLogger(__name__)

_LEASE = timedelta(seconds=15)
_BATCH = 25
_BUSY = 10


def deadlines(service: Service) -> int:
    """Handle one batch of due games: timeouts, bots, orders, reminders, pauses. Gives how many."""
    # An outage must be on record before anyone is timed out.
    credits.beat(service)
    return _sweep(service, "wake_at", _BATCH, lambda game_id, backlog: _wake(service, game_id, backlog))


def spare_time(service: Service) -> int:
    """Suggestions, then reviews. Their searches would slow down a backlog of turns or mail, so they wait."""
    with service.db.read() as tx:
        waiting = store.count_due(tx, "wake_at", now(), _BUSY) + notice_store.backlog(tx, "mail", now())
    return 0 if waiting >= _BUSY else suggestions(service) or reviews(service)


def suggestions(service: Service) -> int:
    """Search for the decisions that no turn mail has brought suggestions for."""
    return _sweep(service, "think_at", 1, lambda game_id, _backlog: _think(service, game_id))


def reviews(service: Service) -> int:
    """Go on with the review of one finished game."""
    return _sweep(
        service, "review_at", 1, lambda game_id, _backlog: reviewing.continue_review(service, game_id)
    )


def _sweep(service: Service, sweep: store.Sweep, most: int, work: Callable[[str, int], None]) -> int:
    with service.db.read() as tx:
        backlog = store.count_due(tx, sweep, now(), 100)
    if not backlog:
        return 0
    with service.db.write() as tx:
        claimed = store.claim_due(tx, sweep, now(), now() + _LEASE, most)
    for game_id in claimed:
        try:
            work(game_id, backlog)
        except StoreUnavailable:
            raise
        except Exception as error:
            with service.db.write() as tx:
                if sweep == "wake_at":
                    log.exception("game %s is set aside; `knarr-pbem audit` says more", game_id)
                    store.set_aside(tx, game_id, f"{type(error).__name__}: {error}"[:300])
                else:
                    # Suggestions and reviews are a comfort, and no reason to stop a game.
                    log.exception("a search failed in game %s, which does without it", game_id)
                    store.call_off(tx, sweep, game_id)
    return len(claimed)


def _think(service: Service, game_id: str) -> None:
    thinking.prepare(service, game_id, service.config.autopilot_seconds)
    with service.db.write() as tx:
        store.call_off(tx, "think_at", game_id)


def _wake(service: Service, game_id: str, backlog: int) -> None:
    with service.db.write() as tx:
        table = Table.load(tx, game_id, lock=True)
        heard = delivery.heard_until(service, table)
        late = _attend(table, heard)
        if late is None:
            table.schedule()
            unheard = [seat.due for seat in table.seats if seat.due and heard < seat.due <= table.now]
            if table.row.wake_at in unheard:
                table.row.wake_at = table.now + timedelta(seconds=service.config.imap_poll_seconds)
            return
        # The lease stays on the game while the autopilot thinks.
        question = thinking.Question.of(table, late)
    turn = thinking.whole_turn(question, thinking.budget(service, backlog))
    credits.beat(service)
    with writing(service, game_id) as table:
        if table.playing and not table.row.damage:
            credits.for_outages(table)
        # A move, an extension or a return may have come in meanwhile. It wins.
        seat = table.seats[question.seat]
        if seat.decision == question.decision and (via := _played_for(table, seat, heard)):
            try:
                moves.submit(table, seat, question.decision, turn, via)
            except MoveError:
                # Only another seat's move in the meantime can excuse this. The next wake thinks again.
                if table.row.head == question.head:
                    raise


def _attend(table: Table, heard: datetime) -> SeatRow | None:
    """Do all that is due and needs no search. Gives a seat that the autopilot must play."""
    if not table.playing or table.row.damage:
        return None
    if table.row.paused_until:
        if table.now < table.row.paused_until:
            return None
        timing.end_pause(table, "clock")
    credits.for_outages(table)
    # A turn that seemed to be over, and so was not mailed, may have got its time back.
    decisions.announce(table)
    for seat in table.deciding:
        if seat.due is None and not automatic(seat):
            raise ValueError(f"seat {seat.number} must decide, but its clock is not running")
        waiting_until = clock.waits_for_mail_until(seat, table.pace)
        if waiting_until and waiting_until <= table.now:
            credits.for_late_mail(table, seat)
            seat.unmailed_since = None
        if table.order_is_waiting(seat):
            orders.check(table, seat)
            return None
        reminder = clock.reminder_at(seat, table.pace)
        if reminder and reminder <= table.now and not seat.unmailed_since:
            seat.reminded = True
            if seat.due and table.now < seat.due:
                notices.to_seat(table, seat, "reminder", spell=seat.spell)
    late = next((seat for seat in table.deciding if _played_for(table, seat, heard)), None)
    if late and late.order and late.order["checked"] and not table.rules.turn(table.state).interrupted:
        orders.play(table, late)
        return None
    return late


def _played_for(table: Table, seat: SeatRow, heard: datetime) -> str | None:
    """Why the autopilot is to make this seat's open decision now, if it is."""
    if table.row.paused_until or table.row.damage:
        return None
    if seat.bot:
        return "bot"
    if seat.presence != "here":
        return seat.presence
    return "timeout" if seat.due and seat.due <= heard and not seat.unmailed_since else None
