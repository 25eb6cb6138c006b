"""Queries on people."""

from sqlmodel import select

from knarr_pbem.addresses import Address
from knarr_pbem.store.database import Tx, insert_into
from knarr_pbem.store.tables.people import Person


def by_address(tx: Tx, address: Address) -> Person | None:
    return tx.exec(select(Person).where(Person.address_key == address.key)).first()


def ensure(tx: Tx, address: Address, name: str, language: str) -> Person:
    """The person with this address. The name and language are used only for a new one."""
    new = Person(address=address.text, address_key=address.key, name=name, language=language)
    tx.exec(insert_into(tx, Person).values(new.model_dump()).on_conflict_do_nothing())
    return tx.exec(select(Person).where(Person.address_key == address.key)).one()
