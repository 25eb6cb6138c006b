"""Empty databases for tests."""

import secrets
from contextlib import contextmanager

import psycopg


@contextmanager
def empty(folder, postgres_url=None):
    """The URL of a new database: on that PostgreSQL server if one is given, or else a SQLite file."""
    if not postgres_url:
        yield f"sqlite:///{folder / 'knarr-pbem.sqlite3'}"
        return
    name = f"test_{secrets.token_hex(8)}"
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    yield f"{postgres_url.rpartition('/')[0]}/{name}"
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")
