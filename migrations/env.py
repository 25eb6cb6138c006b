"""Run by `knarr_pbem.store.schema`, inside its transaction and lock."""

from alembic import context

from knarr_pbem.store.tables import METADATA

context.configure(
    connection=context.config.attributes["connection"], target_metadata=METADATA, render_as_batch=True
)
context.run_migrations()
