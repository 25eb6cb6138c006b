import logging
import threading
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner
from freezegun import freeze_time

from knarr_pbem.cli import main
from knarr_pbem.config import Config
from knarr_pbem.play.service import Service
from tests.support import databases


@pytest.fixture
def another(request, tmp_path):
    """`another("sqlite")` or `another("postgresql")` opens a new, empty install."""

    def make(kind="sqlite"):
        folder = tmp_path / f"install-{len(list(tmp_path.glob('install-*')))}"
        folder.mkdir()
        database = databases.empty(
            folder, request.getfixturevalue("postgres_url") if kind != "sqlite" else None
        )
        url = database.__enter__()
        request.addfinalizer(lambda: database.__exit__(None, None, None))
        service = Service(
            Config(data_dir=folder, database_url=url, autopilot_seconds=0, outage_seconds=86400)
        )
        request.addfinalizer(service.close)
        return service

    return make


@pytest.fixture
def frozen():
    with freeze_time(datetime(2027, 3, 24, 12, tzinfo=UTC)) as clock:
        yield clock


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command on a service's install, in this process."""
    monkeypatch.chdir(tmp_path)

    def run(service, *arguments, code=0, stdin=None):
        settings = {"KNARR_DATABASE_URL": service.config.database}
        done = CliRunner().invoke(main, list(map(str, arguments)), stdin, settings, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    return run


@pytest.fixture(autouse=True)
def _logging_as_it_was():
    root, ours = logging.getLogger(), logging.getLogger("knarr_pbem")
    before = root.handlers[:], root.level, ours.level, threading.excepthook
    yield
    root.handlers, root_level, our_level, threading.excepthook = before
    root.setLevel(root_level)
    ours.setLevel(our_level)
    logging.captureWarnings(False)
