"""Chromium on a real server. Import the `chromium` and `visitor` fixtures into a test module or conftest."""

import re
import shutil
import threading
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from werkzeug.serving import WSGIRequestHandler, make_server

from knarr_pbem.web import create_app
from tests.support.server import free_port as free_port

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1366, "height": 860}
# The headless shell draws no browser around the page, which saves more than half of the work.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Words and numbers of an ordinary length that a narrow box has split. Hashes and links may be.
_BROKEN_WORDS = r"""() => {
  const broken = [], range = document.createRange();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest("code, svg, textarea, .visually-hidden")) continue;
    for (const word of text.data.matchAll(/(?<!\S)[\p{L}\d]{2,14}(?![\p{L}\d@-])/gu)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


class _Unlogged(WSGIRequestHandler):
    def log(self, *_arguments):
        pass


@contextmanager
def serving(service):
    """The pages alone, with no scheduler, on the service's `port`. Gives the base URL."""
    app = create_app(service)
    server = make_server("127.0.0.1", service.config.port, app, threaded=True, request_handler=_Unlogged)
    thread = threading.Thread(target=server.serve_forever, args=(0.02,))
    thread.start()
    try:
        yield service.config.url
    finally:
        server.shutdown()
        thread.join()


def program():
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


@contextmanager
def launched():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program(), args=_QUIET)


# Not for the whole run: while Playwright is open, its event loop stops any other in this thread.
@pytest.fixture(scope="module")
def chromium():
    if program() is None:
        pytest.skip("Chromium is not installed")
    with launched() as browser:
        yield browser


@pytest.fixture
def visitor(chromium):
    """Each call is a page in a new phone. A script error or a breach of the CSP fails the test."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(chromium.new_context(**{"viewport": PHONE} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def assert_fits(page):
    overflow = page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
    assert overflow <= 0, f"{page.url} scrolls sideways by {overflow} px"
    broken = page.evaluate(_BROKEN_WORDS)
    assert not broken, f"{page.url} breaks these across lines: {broken}"


def assert_accessible(page):
    """No sideways scroll, and nothing that axe-core calls serious or critical. Needs JavaScript."""
    assert_fits(page)
    # Preloading would fetch the style sheets in a way that the page's policy forbids.
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    serious = [
        (fault["id"], [node["html"][:200] for node in fault["nodes"][:3]])
        for fault in found
        if fault["impact"] in ("serious", "critical")
    ]
    assert not serious, f"{page.url}: {serious}"


def press(page, label=None):
    """Press the button or link with this text, or the suggested turn, and wait for the next page."""
    if label is None:
        target = page.locator("button[name=move]")
    else:
        text = re.compile(rf"^\s*{re.escape(label)}\s*$") if isinstance(label, str) else label
        target = page.locator("button:visible, a:visible").filter(has_text=text)
    with page.expect_navigation():
        target.first.click()
