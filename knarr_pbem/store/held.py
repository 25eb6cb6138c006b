"""A locked game's rows, read and saved without an ORM session, which would make a move a third slower."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, Update, bindparam, select, update
from sqlalchemy.orm import class_mapper, make_transient_to_detached
from sqlalchemy.orm.attributes import instance_state
from sqlmodel import SQLModel

from knarr_pbem.store.database import Tx, session_on
from knarr_pbem.store.tables import METADATA
from knarr_pbem.store.tables.games import GameRow, SeatRow
from knarr_pbem.store.tables.people import Person

Row = TypeVar("Row", bound=SQLModel)

_game, _seat, _person = (METADATA.tables[name] for name in ("game", "seat", "person"))
_LOCKED_GAME = select(_game).where(_game.c.id == bindparam("id")).with_for_update(key_share=True)
_SEATS = (
    select(_seat, _person)
    .outerjoin_from(_seat, _person)
    .where(_seat.c.game_id == bindparam("id"))
    .order_by(_seat.c.number)
)


class Held:
    def __init__(self, connection: Connection, game: GameRow) -> None:
        self.connection, self.game = connection, game
        self.seats: list[SeatRow] = []
        self.people: list[Person | None] = []
        self._persons: dict[str, Person] = {}
        self._tx: Tx | None = None
        width = len(_seat.c)
        for values in connection.execute(_SEATS, {"id": game.id}).all():
            self.seats.append(seat := _row(SeatRow, values[:width]))
            if seat.person_id is None:
                self.people.append(None)
            else:
                self.people.append(self._persons.setdefault(seat.person_id, _row(Person, values[width:])))

    @classmethod
    def lock(cls, connection: Connection, game_id: str) -> "Held | None":
        values = connection.execute(_LOCKED_GAME, {"id": game_id}).first()
        return None if values is None else cls(connection, _row(GameRow, values))

    def session(self) -> Tx:
        """For anything beyond an ordinary move. From here on it owns the rows, as if it had loaded them."""
        if self._tx is None:
            self.save()
            self._tx = session_on(self.connection)
            for row in self._rows():
                make_transient_to_detached(row)
                self._tx.add(row)
        return self._tx

    def save(self) -> None:
        if self._tx is not None:
            self._tx.flush()
            return
        for row in self._rows():
            state = instance_state(row)
            if state.modified:
                statement, keys = _update(type(row))
                values = {name: getattr(row, name) for name in set(_columns(type(row))) - state.unmodified}
                self.connection.execute(statement, values | {f"_{key}": getattr(row, key) for key in keys})

    def close(self) -> None:
        if self._tx is not None:
            self._tx.close()

    def _rows(self) -> list[SQLModel]:
        return [self.game, *self.seats, *self._persons.values()]


def _row(model: type[Row], values: Sequence[Any]) -> Row:
    """As the ORM makes one: no validation, no defaults, and nothing marked as changed."""
    row: Row = class_mapper(model).class_manager.new_instance()
    vars(row).update(zip(_columns(model), values, strict=True))
    return row


@cache
def _columns(model: type[SQLModel]) -> list[str]:
    return _table(model).c.keys()


@cache
def _update(model: type[SQLModel]) -> tuple[Update, list[str]]:
    """It sets whichever columns it is given."""
    key = _table(model).primary_key.columns
    return update(_table(model)).where(
        *(column == bindparam(f"_{column.name}") for column in key)
    ), key.keys()


def _table(model: type[SQLModel]) -> Table:
    return METADATA.tables[str(model.__tablename__)]
