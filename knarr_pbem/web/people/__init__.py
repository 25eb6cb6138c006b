"""The front page, lobbies, “My games” and unsubscribing. A link in the URL authorises; no cookie does."""

from flask import Blueprint

from knarr_pbem.web.people import accounts, front, lobbies, mail_settings

blueprint = Blueprint("people", __name__)
for part in (front, lobbies, accounts, mail_settings):
    blueprint.register_blueprint(part.blueprint)
