import pytest
from freezegun import freeze_time

from tests.people.site import Site
from tests.support.smtp import MailServer


@pytest.fixture(scope="package")
def _mail_server():
    with MailServer() as server:
        yield server


@pytest.fixture
def make_site(make_service, _mail_server):
    _mail_server.mails.clear()
    _mail_server.answers.clear()
    made = []

    def make(**settings):
        made.append(Site(make_service(**{"smtp_url": _mail_server.url} | settings), _mail_server))
        return made[-1]

    yield make
    for site in made:
        site.outbox.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def local(make_site):
    """With the local mailbox."""
    return make_site(smtp_url="")


@pytest.fixture
def clock():
    with freeze_time("2027-03-01 12:00", real_asyncio=True, ignore=["_pytest"]) as frozen:
        yield frozen
