"""Times as people type and read them. What is stored is a moment, which is the same in every time zone."""

import re
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django import forms

_FORMAT = "%Y-%m-%dT%H:%M"


class MomentField(forms.DateTimeField):
    """This field reads a date and a time in the current time zone, unless they are left as they were shown."""

    def __init__(self, **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, _FORMAT)
        super().__init__(widget=widget, validators=[_plausible], **options)
        self.shown: dict[str, datetime] = {}
        """This maps the text that the field showed to the moment that it stood for.

        Parsing it again would move the moment if the zone has changed, and fail in an hour that the clocks repeat.
        """

    def to_python(self, value: Any) -> datetime | None:
        return self.shown.get(value) or super().to_python(value)


def wall_time(moment: datetime, zone: str) -> str:
    """Return the text that a `MomentField` shows for a moment."""
    return moment.astimezone(ZoneInfo(zone)).strftime(_FORMAT)


def zone_label(zone: str) -> str:
    """Return a zone's name for people. The tz database calls UTC-12 "Etc/GMT+12", with the opposite sign."""
    if not (offset := re.fullmatch(r"Etc/GMT([+-][1-9][0-9]?)", zone)):
        return zone
    hours = -int(offset[1])
    return f"UTC{hours:+}" + (" (Anywhere on Earth)" if hours == -12 else "")


def _plausible(moment: datetime) -> None:
    if not 2000 <= moment.year < 2200:
        raise forms.ValidationError("Check the year.")
