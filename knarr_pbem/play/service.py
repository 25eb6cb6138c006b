"""One install: its settings, database and keys."""

from datetime import UTC, datetime

from knarr_pbem.config import Config
from knarr_pbem.links import Links
from knarr_pbem.store import schema
from knarr_pbem.store import service as store
from knarr_pbem.store.database import Database


def now() -> datetime:
    return datetime.now(UTC)


class Service:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.db = Database(config.database)
        schema.migrate(self.db)
        self.links = Links(config.url, self._keys)

    def close(self) -> None:
        self.db.close()

    def _keys(self) -> list[bytes]:
        with self.db.read() as tx:
            return store.keys(tx)
