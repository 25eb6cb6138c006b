"""Play again: the same game, options, pace, people and bots."""

import json

from knarr_pbem.i18n import _
from knarr_pbem.links import SeatPass
from knarr_pbem.play import access
from knarr_pbem.play.creating import Setup
from knarr_pbem.play.errors import Refused
from knarr_pbem.play.people import common, mailing
from knarr_pbem.play.people.lobby import Lobby, guest_url
from knarr_pbem.play.service import Service
from knarr_pbem.play.table import Table
from knarr_pbem.store import games as game_store
from knarr_pbem.store.tables.base import new_id
from knarr_pbem.store.tables.games import SeatRow
from knarr_pbem.store.tables.lobbies import Rematch


def asked(table: Table) -> bool:
    """Whether a rematch of this game is waiting for players, or has started."""
    return _standing(table) is not None


def offer(service: Service, claim: SeatPass, client: str, *, lasting: bool = False) -> str:
    """The first to press hosts it, and anyone else who presses accepts. Gives the URL to go on to."""
    with common.changing(service) as tx:
        table = Table.load(tx, claim.game_id, lock=True)
        seat = access.seat_of(table, claim, lasting=lasting)
        if table.playing:
            raise Refused(_("A rematch can start once this game is over."))
        next_id = _standing(table) or _set_up(service, table, seat, client)
        lobby = Lobby.find(tx, next_id)
        if lobby is None:
            return _seat_in(service, Table.load(tx, next_id), seat)
        person = table.people[seat.number]
        assert person is not None  # `seat_of` refuses a seat without one
        guest = lobby.guest_of(person.id) or lobby.add(person, seat.name, "asking")
        if guest.status != "accepted":
            lobby.require_open()
            lobby.seat(guest)
        if service.config.local_mailbox:
            for other in lobby.having("invited"):
                lobby.seat(other)
        return guest_url(service.links, guest)


def _standing(table: Table) -> str | None:
    found = table.tx.get(Rematch, table.id)
    if found is None:
        return None
    if lobby := Lobby.find(table.tx, found.next_id):
        return None if lobby.row.status == "closed" else found.next_id
    return found.next_id if game_store.game(table.tx, found.next_id, lock=False) else None


def _set_up(service: Service, table: Table, asker: SeatRow, client: str) -> str:
    tx, row = table.tx, table.row
    seats = sorted(table.seats, key=lambda seat: seat is not asker)
    # Someone who came to hold two seats gets one.
    players = {person.id: (person, seat.name) for seat in seats if (person := table.people[seat.number])}
    if not any(
        mailing.may_host(service.config, common.address_of(person)) for person, _n in players.values()
    ):
        raise Refused(_("Only addresses that the operator has listed can start a table here."))
    bots = [seat.bot for seat in seats if seat.bot]
    setup = Setup(row.game, json.loads(row.options), table.pace, row.name)
    lobby = Lobby.new(tx, new_id(), setup, len(seats) - len(bots), bots)
    lobby.row.is_rematch = True
    host, *invited = [lobby.add(person, name, "invited") for person, name in players.values()]
    host.status = "asking"
    if service.config.local_mailbox:
        lobby.become("open")
    else:
        mailing.count_request(tx, client)
        mailing.count_client_invitations(tx, client, len(invited))
        lobby.invite_all(host)
    tx.merge(Rematch(game_id=table.id, next_id=lobby.row.id))
    return lobby.row.id


def _seat_in(service: Service, rematch: Table, old: SeatRow) -> str:
    """The oldest pass, as the lobby's link gives: an old game's link must not outlast the new game's."""
    for seat in rematch.seats:
        if seat.person_id == old.person_id:
            return service.links.seat_url(SeatPass(rematch.id, seat.number, seat.epoch, 1))
    return service.links.table_url(rematch.id)
