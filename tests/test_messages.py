"""The catalogues are complete and current. `make messages` updates them."""

import re
from datetime import UTC, datetime

import pytest

from knarr_pbem import i18n
from tools import messages


def placeholders(text):
    return set(re.findall(r"%\(\w+\)[sd]", text))


def keys(catalogue):
    return {(message.context, message.id) for message in catalogue if message.id}


@pytest.mark.parametrize("domain", messages.domains())
def test_no_message_is_missing_stale_or_broken(domain):
    source = keys(messages.extract(domain))
    assert source
    for code in messages.TRANSLATED:
        catalogue = messages.read(code, domain)
        assert keys(catalogue) == source
        assert messages.untranslated(catalogue) == []
        assert "Model-translated" in catalogue.header_comment
        for message in (message for message in catalogue if message.id):
            english, forms = (
                (message.id[1], message.string) if message.pluralizable else (message.id, [message.string])
            )
            assert len(forms) == (catalogue.num_plurals if message.pluralizable else 1)
            # A singular may leave its number out.
            optional = {"%(num)d", "%(num)s"} if message.pluralizable else set()
            for form in forms:
                assert placeholders(form) - optional == placeholders(english) - optional, form
                assert "%" not in re.sub(r"%%|%\(\w+\)[sd]", "", form), form


@pytest.mark.parametrize("code", messages.TRANSLATED)
def test_domains_agree_on_the_messages_that_they_share(code):
    merged = {}
    for domain in messages.domains():
        for message in messages.read(code, domain):
            if message.id:
                assert merged.setdefault((message.context, message.id), message.string) == message.string


def test_czech_has_three_plurals_and_dates_are_in_the_readers_zone():
    with i18n.language("cs"):
        assert [i18n.duration(days * 86400) for days in (1, 2, 5)] == ["1 den", "2 dny", "5 dní"]
        assert i18n.moment(datetime(2027, 3, 27, 23, 30, tzinfo=UTC), "Europe/Prague").endswith(
            "2027, 00:30 CET"
        )
