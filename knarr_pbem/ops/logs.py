"""Logs: one JSON object a line on standard error, with tokens and mail addresses taken out."""

import json
import logging
import re
import sys
import threading
from datetime import UTC, datetime

from knarr_pbem.log.entries import timestamp

_WORD = re.compile(r"[^\s<>()\[\]{},;\"]+")
_URL = re.compile(
    r"(?P<scheme>'?[a-z][a-z0-9+]{1,30}://)(?:.*@(?=[^/]*(?:/|$)))?(?P<host>[^/?#]*)(?P<rest>.*)"
)
_AT = re.compile(r"@|%40", re.IGNORECASE)
_LONG_RUN = re.compile(r"[A-Za-z0-9_-]{32,}")
_LONG_NAME = re.compile(r"[a-z]*(?:_[a-z]*)+")
# What libraries say just before a credential or a webhook's path, which need not look like a secret.
_ANNOUNCED = re.compile(r"\b(Bearer |Basic |url: )\S+")


def scrub(text: str) -> str:
    return _WORD.sub(lambda word: _scrub_word(word[0]), _ANNOUNCED.sub(r"\1[hidden]", text))


def _scrub_word(word: str) -> str:
    if url := _URL.fullmatch(word):
        # A link's secret, or a webhook's, is in its path.
        word = f"{url['scheme']}{url['host']}{'/[hidden]' if url['rest'].strip('/.:') else url['rest']}"
    if _AT.search(word):
        return "[address]"
    # A long name in a traceback is lower case with underscores; a signature, key or seed is not.
    if any(not _LONG_NAME.fullmatch(run) for run in _LONG_RUN.findall(word)):
        return "[token]"
    return word


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        try:
            message = record.getMessage()
        except (TypeError, ValueError):
            # Left to itself, `logging` would print the arguments unscrubbed.
            message = str(record.msg)
        line = {
            "at": timestamp(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": scrub(message),
        }
        if record.exc_info:
            line["exception"] = scrub(self.formatException(record.exc_info))
        return json.dumps(line)


class _StandardError(logging.Handler):
    """Looks the stream up for each record, since a server may replace it after we start."""

    def emit(self, record: logging.LogRecord) -> None:
        try:
            sys.stderr.write(self.format(record) + "\n")
            sys.stderr.flush()
        except (OSError, ValueError):
            # A full disk or a closed pipe under the log must not stop a move.
            return


def configure(level: str) -> None:
    """Send every logger's records through the scrubber. Safe to call again."""
    root, handler = logging.getLogger(), _StandardError()
    handler.setFormatter(_Lines())
    root.handlers = [other for other in root.handlers if not isinstance(other, _StandardError)] + [handler]
    # Below this level libraries log whole mails, logins and queries.
    root.setLevel(max(logging.WARNING, logging.getLevelNamesMapping()[level.upper()]))
    logging.getLogger("knarr_pbem").setLevel(level.upper())
    # It warns whenever a request waits for a thread, as a page's own assets do.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # gunicorn keeps handlers of its own, and logs the path of a request.
    for name in ("gunicorn.error", "gunicorn.access"):
        for theirs in logging.getLogger(name).handlers:
            theirs.setFormatter(_Lines())
    logging.captureWarnings(True)
    threading.excepthook = _thread_died


def _thread_died(failure: threading.ExceptHookArgs) -> None:
    if not isinstance(failure.exc_value, SystemExit):
        logging.getLogger(__name__).error("a thread died", exc_info=failure.exc_value)
