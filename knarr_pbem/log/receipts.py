"""Receipts: an entry's number and the start of its hash, which pin the whole log up to it."""

import re
import textwrap
from collections.abc import Sequence

from knarr_pbem.i18n import _, fold
from knarr_pbem.log.entries import Entry

_DIGITS = 24


class BadReceipt(ValueError):
    """The text is not a receipt at all."""


def receipt(seq: int, entry_hash: str) -> str:
    return "-".join([str(seq), *textwrap.wrap(entry_hash[:_DIGITS], 6)])


def parse(text: str) -> tuple[int, str]:
    number, *groups = re.findall(r"[^\W_]+", fold(text[:200])) or [""]
    digits = "".join(groups)
    if not re.fullmatch(r"[0-9]{1,6}", number) or not re.fullmatch(f"[0-9a-f]{{{_DIGITS}}}", digits):
        example = receipt(12, "0123456789abcdef" * 2)
        raise BadReceipt(_("That is not a receipt. One looks like %(example)s.", example=example))
    return int(number), digits


def mismatch(log: Sequence[Entry], text: str) -> str | None:
    """Why a sound log does not extend the one that this receipt was given for; None if it does."""
    seq, digits = parse(text)
    if seq >= len(log):
        return _("The receipt is for entry %(seq)d, but this log ends before that.", seq=seq)
    if not log[seq]["hash"].startswith(digits):
        return _(
            "The receipt does not match entry %(seq)d. Either it is from another game, "
            "or the log was changed after the receipt was mailed.",
            seq=seq,
        )
    return None
