"""What the web server runs."""

from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()

# Before the workers are forked, so that they share it and none is slow to give its first answer.
import arena.site.urls  # noqa: E402, F401
from arena.site.competitions.practice import quick_bots  # noqa: E402

quick_bots()
