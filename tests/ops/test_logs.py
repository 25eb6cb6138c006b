import json
import logging
import random
import threading

import pytest

from knarr_pbem.links import Links, SeatPass
from knarr_pbem.ops import logs

LINKS = Links("https://example.com/play", lambda: [b"key"])
TOKEN = LINKS.seat_token(SeatPass("abcdefghijklmnopqrst", 1, "epoch2", 7))
SIGNATURE = TOKEN.rpartition(".")[2]


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"Error handling request /play/s/{TOKEN}?turn=a", SIGNATURE),
        (f"see https://example.com/play/s/{TOKEN}.", SIGNATURE),
        (f"KeyError: '{TOKEN}'", SIGNATURE),
        ("Authorization: Bearer short", "short"),
        ("{'Ann.Lee@example.com': (550, b'5.1.1 <Ann.Lee@example.com>: unknown')}", "Lee"),
        ("to o'hara+tag@example.com, žofie@příklad.example", "hara"),
        ("to žofie@příklad.example", "ofie"),
        ("GET /my?address=ann%40example.com", "ann"),
        ("cannot use smtp://ann%40example.com:hunter2@127.0.0.1:25", "hunter2"),
        ("cannot use 'postgresql+psycopg://pbem:hun@ter2@db/games'", "ter2"),
        ("posting to https://ntfy.example.org/my-topic failed", "my-topic"),
        ("Max retries exceeded with url: /services/T0/B0/hook (Caused by", "hook"),
        ("Subject: Move [abcdefghijklmnop2345qrstuvwxyz67]", "2345"),
        ("Subject: Move [abcdefghijklmnopabcdqrstuvwxyzab]", "abcd"),
        (f"seed {'0f' * 32}", "0f0f"),
    ],
)
def test_no_token_login_or_address_gets_through(text, secret):
    assert secret not in logs.scrub(text)


def test_what_an_operator_needs_is_kept():
    for text in [
        "game abcdefghijklmnopqrst is set aside; `knarr-pbem audit` says more",
        'connection to server at "127.0.0.1", port 5432 failed: Connection refused',
        "Listening at: http://127.0.0.1:8000 (12)",
        "POST /s/<token>: the database cannot be used: database is locked",
        "in _handle_dbapi_exception_noconnection",
    ]:
        assert logs.scrub(text) == text


def test_any_token_is_hidden_whatever_surrounds_it():
    chance = random.Random(1)
    for number in range(2000):
        token = LINKS.sign("seat", number)
        before, after = ("".join(chance.choices("ab1/:'\"<>()[]=?&. \n\\", k=4)) for _side in range(2))
        assert token.rpartition(".")[2] not in logs.scrub(
            before + chance.choice(["", "http://"]) + token + after
        )


def test_every_logger_gives_one_scrubbed_json_line_a_record(capsys):
    logs.configure("debug")
    logs.configure("debug")
    logging.getLogger("imapclient").debug("a whole mail")
    logging.getLogger("waitress.queue").warning("Task queue depth is 1")
    logging.getLogger("knarr_pbem.mail").debug("to %s\nforged line", "ann@example.com")
    logging.getLogger("waitress").error("serving /s/%s", TOKEN, exc_info=ValueError("bo@example.com"))
    dying = threading.Thread(target=lambda: {}[TOKEN])
    dying.start()
    dying.join()
    output = capsys.readouterr().err
    ours, theirs, died = map(json.loads, output.splitlines())
    assert (ours["level"], ours["message"]) == ("debug", "to [address]\nforged line")
    assert (theirs["logger"], theirs["exception"]) == ("waitress", "ValueError: [address]")
    assert "KeyError" in died["exception"] and SIGNATURE not in output
