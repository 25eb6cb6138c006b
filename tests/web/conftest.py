import pytest

from knarr_pbem.web import create_app


@pytest.fixture
def app(service):
    return create_app(service)


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def plain(app):
    """An HTTP client that keeps no cookies."""
    return app.test_client(use_cookies=False)
