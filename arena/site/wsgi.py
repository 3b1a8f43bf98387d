"""The WSGI application that the web server runs."""

import gc

from django.core.wsgi import get_wsgi_application

_django = get_wsgi_application()

# The views and the Play page's bots are loaded before the web workers are forked, so that the workers share them and
# no worker is slow to give its first answer.
import arena.site.urls  # noqa: E402, F401
from arena.site.competitions.practice import quick_bots  # noqa: E402
from arena.site.counters import Counters  # noqa: E402

quick_bots()
application = Counters(_django)
# What is loaded by now stays for good, so the workers need not spend time on looking for garbage in it.
gc.freeze()
