"""Harm a database as a failing disk or a careless operator would."""

from sqlalchemy import text

from knarr_pbem.store.tables import METADATA


def sql(service, statement, **values):
    with service.db.writing() as connection:
        connection.execute(text(statement), values)


def unguard_the_log(service):
    if service.db.is_sqlite:
        sql(service, "DROP TRIGGER entry_no_update")
        sql(service, "DROP TRIGGER entry_no_delete")
    else:
        sql(service, "DROP TRIGGER entry_is_immutable ON entry")


def everything(service):
    """Every row of every table, to show that nothing changed."""
    with service.db.read() as tx:
        return {
            name: tx.connection().execute(table.select().order_by(*table.primary_key.columns)).all()
            for name, table in METADATA.tables.items()
        }
