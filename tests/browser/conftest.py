import pytest

from tests.support.browser import chromium, serving, visitor  # noqa: F401
from tests.support.server import free_port


@pytest.fixture
def service(make_service):
    return make_service(port=free_port())


@pytest.fixture
def site(service):
    with serving(service) as url:
        yield url
