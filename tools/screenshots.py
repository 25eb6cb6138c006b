"""Make the README's pictures again: `python -m tools.screenshots`. It needs Chromium."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Browser

from knarr_pbem.config import Config
from knarr_pbem.mail.outbox import Outbox
from knarr_pbem.play import chat
from knarr_pbem.play.pace import PACES
from knarr_pbem.play.service import Service
from knarr_pbem.play.table import writing
from tests.support import browser, tables
from tests.support.pages import link
from tests.support.server import free_port

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
_ENTRIES = 19


def _shoot(chromium: Browser, name: str, url: str, width: int, height: int, theme: str = "light") -> None:
    context = chromium.new_context(viewport={"width": width, "height": height}, color_scheme=theme)
    page = context.new_page()
    answer = page.goto(url)
    if answer is None or not answer.ok:
        sys.exit(f"The page for {name}.png did not open.")
    page.screenshot(path=IMAGES / f"{name}.png")
    context.close()
    print(IMAGES / f"{name}.png")


def _newest_mail(chromium: Browser, service: Service) -> str:
    with closing(Outbox(service)) as outbox:
        while outbox.sweep():
            pass
    with closing(chromium.new_page()) as page:
        page.goto(f"{service.config.url}/mailbox")
        page.locator(".mail-list a").first.click()
        return page.url


def _remake(chromium: Browser, service: Service, site: str) -> None:
    players = (tables.ANN, tables.BO, tables.CY)
    game = tables.start(service, players, pace=PACES["steady"], name="Friday crew", seed=3)
    tables.play_on(service, game, _ENTRIES)
    mover = tables.see(service, game).to_act[0].number
    with writing(service, game) as table:
        chat.say(table, table.seats[mover - 1], "I had my eye on that one!")
    _shoot(chromium, "mail", _newest_mail(chromium, service), 620, 1560)
    _shoot(chromium, "form", site + link(service, game, mover), 1280, 1010)
    tables.play_on(service, game)
    late = tables.see(service, game).entries * 4 // 5
    _shoot(chromium, "replay", f"{site}/g/{game}/replay?step={late}", 1280, 960, "dark")


def main() -> None:
    if browser.program() is None:
        sys.exit("Chromium is not installed, or is not on the PATH.")
    IMAGES.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Service(Config(data_dir=Path(folder), port=free_port()))) as service,
        browser.serving(service) as site,
        browser.launched() as chromium,
    ):
        _remake(chromium, service, site)


if __name__ == "__main__":
    main()
