"""The JSON API of one seat, which a bearer token names. docs/api.md describes it."""

from knarr_pbem.web.api.routes import blueprint

__all__ = ["blueprint"]
