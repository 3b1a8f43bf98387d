"""Limits on how often something may be tried. They are in the database, so all processes share them."""

import hashlib
import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from http import HTTPStatus
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from arena.site.models import Attempt
from arena.site.refusal import Refused


class Try:
    """One try at a password."""

    has_failed = False


class Throttle(NamedTuple):
    """A limit on how often one person or address may try something."""

    what: str
    most: int
    minutes: int

    def spend(self, *who: object) -> Attempt:
        """Count one try, or raise `Refused`."""
        key, now = hashlib.sha256(repr((self, who)).encode()).hexdigest(), timezone.now()
        live = Attempt.objects.filter(key=key, expires__gt=now)
        if live.count() < self.most:
            # Counted again once this one is in, so that tries at the same instant cannot all slip through.
            with transaction.atomic():
                attempt = Attempt.objects.create(key=key, expires=now + timedelta(minutes=self.minutes))
            if live.count() <= self.most:
                return attempt
            attempt.delete()
        raise Refused(f"Too many {self.what}. Try again in {self.minutes} minutes.", HTTPStatus.TOO_MANY_REQUESTS)

    @contextmanager
    def refunded_unless_failed(self, *who: object) -> Iterator[Try]:
        """It counts while it lasts, so that guesses which are sent together cannot all slip through."""
        attempt, outcome = self.spend(*who), Try()
        try:
            yield outcome
        finally:
            if not outcome.has_failed:
                attempt.delete()


# A whole class may share one address, and nobody should be able to lock another out from their own.
SIGN_INS_AS_ONE_USER = Throttle("failed sign-ins", 10, 15)
SIGN_INS_FROM_ONE_ADDRESS = Throttle("failed sign-ins", 100, 15)
SIGN_UPS = Throttle("sign-ups from your address", 30, 10)
CODES = Throttle("tries at a code", 20, 10)
UPLOADS = Throttle("uploads", 20, 10)


def address_of(request: HttpRequest) -> str:
    address = str(request.META.get("REMOTE_ADDR", ""))
    if settings.PUBLIC_URL:
        # The last is the one that our own proxy added.
        address = request.headers.get("X-Forwarded-For", address).rpartition(",")[2].strip()
    with suppress(ValueError):
        # One subscriber has a whole IPv6 network.
        if (six := ipaddress.IPv6Address(address)).ipv4_mapped is None:
            return str(ipaddress.ip_network((six, 64), strict=False))
    return address
