"""What visitors type."""

import dataclasses
from datetime import datetime, timedelta
from typing import Any, ClassVar
from zoneinfo import ZoneInfo, available_timezones

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm
from django.utils import timezone
from django.utils.html import escape

from arena.bots.bundled import LANGUAGES
from arena.bots.python_runtime import pinned
from arena.limits import Limits
from arena.report.wording import spelled
from arena.rules import Contract, Variant
from arena.rules.variants import MAX_VALUE
from arena.site.models import Competition, Team, User, Version

_LIMITS = [limit for limit in dataclasses.fields(Limits) if limit.name not in ("clock", "batch_size", "log_mb")]
_ZONES = sorted(available_timezones() - {"localtime", "Factory"})
_VALUES = {f"value_{contract}": contract for contract in Contract}


def _moment(**options: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(widget=widget, validators=[_plausible], **options)


def _plausible(moment: datetime) -> None:
    if not 2000 <= moment.year < 2200:
        raise forms.ValidationError("Check the year.")


def wall_time(moment: datetime, zone: str) -> datetime:
    return moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None, second=0, microsecond=0)


class SignUpForm(BaseUserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ("username",)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        # Before its length is checked, since folding can make it longer.
        return User.normalize_username(self.cleaned_data["username"])


class SignInForm(forms.Form):
    username = forms.CharField(max_length=100, widget=forms.TextInput({"autocomplete": "username", "autofocus": True}))
    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))


class CompetitionForm(forms.ModelForm):  # type: ignore[type-arg]
    deadline = _moment()
    time_zone = forms.ChoiceField(choices=[(zone, zone) for zone in _ZONES], initial="UTC")
    runtimes = forms.MultipleChoiceField(
        choices=[*((name, name) for name in LANGUAGES), ("system", "system, for prebuilt programs")],
        widget=forms.CheckboxSelectMultiple,
        help_text="Run <code>arena doctor</code> on the server to see which toolchains it has.",
    )
    variants = forms.MultipleChoiceField(
        choices=[(str(variant), str(variant)) for variant in Variant],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    packages = forms.CharField(
        label="Python packages",
        required=False,
        max_length=2000,
        help_text="With exact versions, such as numpy==2.2.6, between spaces. The server fetches them once.",
    )

    GROUPS: ClassVar = {
        "The competition": ["name", "slug", "description", "deadline", "time_zone", "public_source"],
        "Entry": ["is_open", "team_size", "uploads_per_day", "storage_mb", "runtimes", "packages"],
        "Rules": ["variants", *_VALUES],
        "Clock and limits": [limit.name for limit in _LIMITS],
        "Ladder": ["provisional_boards", "settled_boards"],
    }

    class Meta:
        model = Competition
        fields = (
            "name", "slug", "description", "deadline", "time_zone", "public_source", "is_open", "team_size",
            "uploads_per_day", "storage_mb", "provisional_boards", "settled_boards",
        )  # fmt: skip
        widgets: ClassVar = {"description": forms.Textarea({"rows": 3})}
        labels: ClassVar = {
            "slug": "Short name",
            "public_source": "Source of a public value",
            "is_open": "Anyone may enter",
            "storage_mb": "Storage for each team, in MB",
        }
        help_texts: ClassVar = {
            "slug": "For its address, such as spring-2027.",
            "public_source": "Optional. Something drawn after the deadline, such as a named lottery draw. It goes into "
            "the final's seed, so that not even you can know the boards beforehand.",
            "is_open": "Otherwise only those on a class list, which you import next.",
            "provisional_boards": "A rating is provisional until its version has played this many boards.",
            "settled_boards": "The ladder rests once every version has played this many.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        competition = self.instance
        self._had_closed = bool(competition.pk and competition.has_closed)
        for name, contract in _VALUES.items():
            label = f"Value of {spelled(contract)}"
            self.fields[name] = forms.IntegerField(label=label, min_value=1, max_value=MAX_VALUE, required=False)
            self.fields[name].widget.attrs["placeholder"] = "as the rules have it"
            self.initial[name] = competition.values.get(str(contract))
        for limit in _LIMITS:
            kind = forms.FloatField if limit.type is float else forms.IntegerField
            bounds = {"min_value": limit.metadata["least"], "max_value": limit.metadata["most"]}
            self.fields[limit.name] = kind(label=limit.name, help_text=limit.metadata["meaning"], **bounds)
            self.initial[limit.name] = competition.limits.get(limit.name, limit.default)
        deadline = competition.deadline or timezone.now() + timedelta(days=30)
        self.initial["deadline"] = wall_time(deadline, competition.time_zone)
        self.initial["runtimes"] = competition.runtimes or list(LANGUAGES)
        self.initial["variants"], self.initial["packages"] = competition.variants, " ".join(competition.packages)
        for name in self._fixed() if competition.pk else ():
            self.fields[name].disabled = True

    def _fixed(self) -> list[str]:
        """What can no longer change without making results or promises untrue."""
        competition = self.instance
        if competition.has_final:
            return [name for name in self.fields if name not in ("name", "description")]
        has_entries = Version.objects.filter(team__competition=competition, team__is_house=False).exists()
        return [
            "slug",
            *["public_source"] * (competition.has_closed or competition.was_reopened),
            *self.GROUPS["Rules"] * has_entries,
        ]

    def full_clean(self) -> None:
        zone = self.initial["time_zone"] if self.fields["time_zone"].disabled else self.data.get("time_zone")
        with timezone.override(zone if zone in _ZONES else "UTC"):
            super().full_clean()

    def clean_packages(self) -> list[str]:
        try:
            return list(pinned(self.cleaned_data["packages"].replace(",", " ").split()))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None

    def save(self, commit: bool = True) -> Any:
        competition, data = self.instance, self.cleaned_data
        competition.runtimes, competition.variants = data["runtimes"], data["variants"]
        competition.packages = data["packages"]
        competition.was_reopened |= self._had_closed and not competition.has_closed
        competition.values = {str(contract): data[name] for name, contract in _VALUES.items() if data[name]}
        competition.limits = {limit.name: data[limit.name] for limit in _LIMITS}
        return super().save(commit)


class ExtensionForm(forms.Form):
    extension = _moment(required=False, label="Its own deadline", help_text="Leave it empty for no extension.")

    def __init__(self, team: Team, data: Any) -> None:
        self._zone = team.competition.time_zone
        super().__init__(data, initial={"extension": team.extension and wall_time(team.extension, self._zone)})

    def full_clean(self) -> None:
        with timezone.override(self._zone):
            super().full_clean()


class FinalForm(forms.Form):
    finalists = forms.TypedMultipleChoiceField(coerce=int, widget=forms.CheckboxSelectMultiple)
    deals_each = forms.IntegerField(label="Deals for each finalist", min_value=80, max_value=10_000_000, initial=20_000)
    public_value = forms.CharField(max_length=200, required=False)

    def __init__(self, competition: Competition, candidates: list[Version], *args: Any) -> None:
        super().__init__(*args)
        choices = [(each.pk, each.label + " (benched)" * bool(each.benched)) for each in candidates]
        self.fields["finalists"].choices = choices  # type: ignore[attr-defined]
        self.initial["finalists"] = [each.pk for each in candidates if not (each.benched or each.team.is_house)]
        self.fields["public_value"].help_text = escape(f"Exactly as it was published: {competition.public_source}")
        if not competition.public_source:
            del self.fields["public_value"]
