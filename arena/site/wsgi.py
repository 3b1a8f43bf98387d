"""What the web server runs."""

import sys

from django.core.wsgi import get_wsgi_application

_django = get_wsgi_application()

# Before the workers are forked, so that they share it and none is slow to give its first answer.
import arena.site.urls  # noqa: E402, F401
from arena.site.competitions.practice import quick_bots  # noqa: E402
from arena.site.counters import Counters  # noqa: E402

quick_bots()
# A page gives up Python's lock for each row that it reads. Beside a thread that computes, it waits this long each time.
sys.setswitchinterval(0.0005)
application = Counters(_django)
