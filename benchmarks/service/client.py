"""Timed requests to the benchmark's own server on loopback."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from benchmarks.service.stocking import Stock
from tests.support import tables
from tests.support.server import Install

ROOT = Path(__file__).parents[2]


class Request(NamedTuple):
    path: str
    form: str | None = None
    status: int = 200


class Client:
    def __init__(self, port: int, pid: int) -> None:
        self.port, self.pid = port, pid

    def send(self, requests: Sequence[Request]) -> list[float]:
        """Each request's seconds, one after another on one connection."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            return [timed(lambda request=request: _ask(connection, request)) for request in requests]

    def body(self, path: str) -> bytes:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            return _ask(connection, Request(path))

    def rate(self, requests: Sequence[Request], clients: int = 4) -> float:
        with ThreadPoolExecutor(clients) as pool:
            shares = [requests[index::clients] for index in range(clients)]
            return len(requests) / timed(lambda: list(pool.map(self.send, shares)))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def _ask(connection: HTTPConnection, request: Request) -> bytes:
    headers = {"Accept-Encoding": "gzip", "Content-Type": "application/x-www-form-urlencoded"}
    connection.request("GET" if request.form is None else "POST", request.path, request.form, headers)
    answer = connection.getresponse()
    body = answer.read()
    # A repeated move is answered with a redirect too, but is not a move accepted.
    if answer.status != request.status or "repeat" in answer.getheader("Location", ""):
        raise RuntimeError(f"answered {answer.status}, not {request.status}")
    return body


@contextmanager
def pages_only(stock: Stock) -> Iterator[Client]:
    install = Install(stock.folder)
    install.env["PYTHONPATH"] = str(ROOT)
    with install.serving(sys.executable, "-m", "benchmarks.service.serving") as process:
        yield Client(install.port, process.pid)


@contextmanager
def whole_service(stock: Stock, smtp_url: str) -> Iterator[Client]:
    """`knarr-pbem serve`, with the default search budget."""
    install = Install(stock.folder, smtp_url=smtp_url, autopilot_seconds="")
    with install.serving() as process:
        yield Client(install.port, process.pid)


def turn_requests(stock: Stock, original: str, copies: Sequence[str]) -> tuple[list[Request], list[Request]]:
    """For each copy of a game: the turn page of the seat that is to act, and its suggested turn."""
    service = stock.service
    seat = tables.see(service, original).to_act[0].number
    seen, claim = tables.see(service, original, seat), tables.seat_pass(service, original, seat)
    form = urlencode({"move": seen.suggestions()[0].value, "decision": seen.decision})
    paths = [f"/s/{service.links.seat_token(replace(claim, game_id=copy))}" for copy in copies]
    return [Request(path) for path in paths], [Request(path, form, 303) for path in paths]


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def p95(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=20, method="inclusive")[-1]
