"""What the web server runs."""

from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()

# Before the workers are forked, so that they share it and none is slow to give its first answer.
import arena.site.urls  # noqa: E402, F401
