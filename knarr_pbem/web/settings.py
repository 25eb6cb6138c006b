"""A player's settings, reached from any of their seats, and the rematch."""

from collections.abc import Callable

from flask import Blueprint, Response, abort, request

from knarr_pbem.i18n import N_, _
from knarr_pbem.mail import webhooks
from knarr_pbem.play import preferences, tokens
from knarr_pbem.play.people import accounts, moving, rematch
from knarr_pbem.play.sight import sight
from knarr_pbem.play.table import Table
from knarr_pbem.store.tables.games import SeatRow
from knarr_pbem.web import errors, signin
from knarr_pbem.web.context import Flash, client_address, field, page, remember_language, see_other, service
from knarr_pbem.web.people.common import go_to
from knarr_pbem.web.visits import Visit, is_about_access, route

blueprint = Blueprint("settings", __name__)

_DONE = {
    "save": N_("Your settings are saved."),
    "webhook": N_("The webhook is saved. It is called from the next turn on."),
    "table-webhook": N_("The webhook is saved. It is called from the next turn on."),
    "no-webhook": N_("The webhook is removed."),
    "no-table-webhook": N_("The webhook is removed."),
    "address": N_("Open the link in the mail to your new address. Until then nothing changes."),
    "revoke": N_("The API token is revoked."),
    "account": N_("A link to your games is on its way."),
}


@route(blueprint, "GET", "settings")
def show(visit: Visit) -> Response:
    return _render(visit)


@route(blueprint, "POST", "settings")
def change(visit: Visit) -> Response:
    name = field("do")
    if name == "sign-out":
        response = see_other(f"{request.script_root}/g/{visit.claim.game_id}")
        signin.sign_out(response, visit.claim)
        return response
    if name == "token":
        with visit.writing() as (table, seat):
            token = tokens.issue(service().links, table, seat)
        return _render(visit, token=token)
    action = _ACTIONS.get(name) or abort(400)
    try:
        with visit.writing() as (table, seat):
            action(table, seat)
    except errors.REFUSALS as refusal:
        if is_about_access(refusal):
            raise
        return _render(visit, refusal)
    return see_other(visit.url("settings", done=name))


@route(blueprint, "POST", "language")
def switch_language(visit: Visit) -> Response:
    with visit.writing() as (table, seat):
        person = preferences.owner(table, seat)
        preferences.set_language(person, field("language"))
    back = field("page")
    response = see_other(visit.url(back if back in ("settings", "order") else ""))
    remember_language(response, person.language)
    return response


@route(blueprint, "POST", "rematch")
def play_again(visit: Visit) -> Response:
    with visit.reading():
        pass  # sets the player's language, for a refusal
    return go_to(rematch.offer(service(), visit.claim, client_address(), lasting=visit.by_cookie))


def _render(visit: Visit, refusal: Exception | None = None, token: str = "") -> Response:
    with visit.reading() as (table, seat):
        seen, kept = sight(table, seat), preferences.of(table, seat)
        signed_in = seat.number in signin.open_seats(table)
    done = _DONE.get(request.args.get("done", ""))
    flash = Flash("bad", [str(refusal)]) if refusal else Flash("good", [_(done)]) if done else None
    return page(
        "pages/settings.html",
        errors.status_of(refusal) if refusal else 200,
        visit=visit,
        sight=seen,
        kept=kept,
        typed=request.form,
        flash=flash,
        zones=preferences.zones(),
        webhooks=webhooks,
        token=token,
        signed_in=signed_in,
    )


def _save(table: Table, seat: SeatRow) -> None:
    person = preferences.owner(table, seat)
    preferences.set_language(person, field("language"))
    preferences.set_zone(person, field("zone"))
    preferences.set_quiet_hours(person, field("quiet_from"), field("quiet_to"))


def _typed_webhook() -> preferences.Webhook:
    return webhooks.parse(service().config, field("url"), field("form"))


_ACTIONS: dict[str, Callable[[Table, SeatRow], None]] = {
    "save": _save,
    "webhook": lambda table, seat: preferences.set_webhook(preferences.owner(table, seat), _typed_webhook()),
    "no-webhook": lambda table, seat: preferences.set_webhook(preferences.owner(table, seat), None),
    "table-webhook": lambda table, seat: preferences.set_table_webhook(table, seat, _typed_webhook()),
    "no-table-webhook": lambda table, seat: preferences.set_table_webhook(table, seat, None),
    "address": lambda table, seat: moving.request_for_seat(table, seat, field("address"), client_address()),
    "revoke": lambda _table, seat: tokens.revoke(seat),
    "account": lambda table, seat: accounts.mail_account_link(table.tx, preferences.owner(table, seat)),
}
