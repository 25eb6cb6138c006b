"""The fields that each kind of entry has."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from knarr_pbem.i18n import _
from knarr_pbem.log.entries import VIAS, Entry

Test = Callable[[Any], bool]
_CENTURY = 100 * 365 * 86400


def _count(value: Any) -> bool:
    return type(value) is int and 0 <= value <= _CENTURY


def _text(pattern: str) -> Test:
    matches = re.compile(pattern).fullmatch
    return lambda value: isinstance(value, str) and matches(value) is not None


def _one_of(*values: str) -> Test:
    return lambda value: value in values


def _list_of(test: Test) -> Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _object(**fields: Test) -> Test:
    return lambda value: (
        isinstance(value, dict)
        and value.keys() == fields.keys()
        and all(test(value[key]) for key, test in fields.items())
    )


def _any_object(value: Any) -> bool:
    return isinstance(value, dict)


def _time(value: Any) -> bool:
    try:
        return _time_form(value) and datetime.fromisoformat(value).year in range(1970, 9000)
    except ValueError:
        return False


_time_form = _text(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z")
_hex = _text("[0-9a-f]{64}")
_word = _text("[a-z0-9_-]{1,64}")
_moves = _list_of(_text(r"[^\x00-\x1f;]{1,200}"))
_events = _list_of(_any_object)

_COMMON: dict[str, Test] = {"seq": _count, "prev": _hex, "hash": _hex, "at": _time, "kind": _word}
_FIELDS: dict[str, dict[str, Test]] = {
    "start": {
        "id": _word,
        "game": _word,
        "revision": _count,
        "options": _any_object,
        "seats": _list_of(_object(bot=lambda level: level is None or _word(level))),
        "pace": _object(
            turn=_count, bank=_count, holiday=_count, away_after=_count, quiet=lambda on: type(on) is bool
        ),
        "commitment": _hex,
    },
    "turn": {"seat": _count, "turn": _count, "via": _one_of(*VIAS), "moves": _moves, "events": _events},
    "credit": {"seat": _count, "seconds": _count, "cause": _one_of("outage", "mail", "holiday", "repair")},
    "extend": {"seat": _count, "seconds": _count, "by": _one_of("host", "operator")},
    "pause": {"seconds": _count, "by": _one_of("host", "operator")},
    "resume": {"by": _one_of("host", "operator", "clock")},
    "away": {"seat": _count},
    "back": {"seat": _count},
    "resign": {"seat": _count},
    "address": {"seat": _count, "by": _one_of("player", "operator")},
    "token": {"seat": _count},
    "restore": {},
    "end": {"seed": _hex, "result": _any_object},
    "cancel": {"seed": _hex, "by": _one_of("host", "operator")},
}
_OPTIONAL_IN_A_TURN: dict[str, Test] = {
    "sealed": _hex,
    "opened": _object(salt=_hex, moves=_moves, events=_events),
    "bank": _count,
    "quiet_hours": _count,
}
_REQUIRED = {kind: _COMMON | fields for kind, fields in _FIELDS.items()}
_ALLOWED = _REQUIRED | {"turn": _REQUIRED["turn"] | _OPTIONAL_IN_A_TURN}


def flaw(entry: Entry) -> str | None:
    """What is wrong with the entry's fields, if anything."""
    kind = entry.get("kind")
    if not isinstance(kind, str) or kind not in _FIELDS:
        return _("Its kind is unknown.")
    for key in sorted(_REQUIRED[kind].keys() - entry.keys()):
        return _("The field “%(field)s” is missing.", field=key)
    allowed = _ALLOWED[kind]
    for key, value in entry.items():
        if key not in allowed or not allowed[key](value):
            return _("The field “%(field)s” is unknown, or has a value that it cannot have.", field=key[:40])
    return None
