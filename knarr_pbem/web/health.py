"""For a monitor: /healthz, and /metrics where a token is set."""

import hmac

from flask import Blueprint, Response, abort, jsonify
from prometheus_client import generate_latest

from knarr_pbem.ops import health
from knarr_pbem.web.api.routes import bearer
from knarr_pbem.web.context import service

blueprint = Blueprint("health", __name__)

_TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


@blueprint.get("/healthz")
def healthz() -> tuple[Response, int]:
    found = health.checks(service())
    well = set(found.values()) == {"ok"}
    return jsonify(status="ok" if well else "failing", **found), 200 if well else 503


@blueprint.get("/metrics")
def metrics() -> Response:
    wanted = service().config.metrics_token
    if not wanted:
        abort(404)
    # A header's bytes arrive as Latin-1.
    if not hmac.compare_digest(bearer().encode("latin-1", "replace"), wanted.encode()):
        refusal = "Send metrics_token in the header `Authorization: Bearer TOKEN`.\n"
        return Response(refusal, 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/plain")
    return Response(generate_latest(health.Metrics(service())), content_type=_TEXT_FORMAT)
