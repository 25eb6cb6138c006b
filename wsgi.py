"""The pages, for gunicorn: `gunicorn wsgi:app`. Run `knarr-pbem worker` beside it for mail and deadlines."""

import sys

from knarr_pbem import config, web
from knarr_pbem.ops import logs
from knarr_pbem.play.service import Service
from knarr_pbem.store.database import StoreUnavailable

try:
    _config = config.load()
    _config.check_servable()
    logs.configure(_config.log_level)
    _service = Service(_config)
except (config.ConfigError, StoreUnavailable) as error:
    sys.exit(f"Error: {error}")

app = application = web.create_app(_service)
# With --preload, forked workers must not share a connection. The pool opens new ones as needed.
_service.db.close()
