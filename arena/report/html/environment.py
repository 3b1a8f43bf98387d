"""What the templates need of a Jinja environment."""

from pathlib import Path

import jinja2

from arena.report.contracts import contract_rows, role_rows
from arena.report.figures import counted, interval, percent, rank_range, signed
from arena.report.html.scale import Scale
from arena.report.wording import spelled

TEMPLATES = Path(__file__).parent / "templates"
STATIC = Path(__file__).parent / "static"


def add_filters(env: jinja2.Environment) -> None:
    """Install all that macros.html uses. The environment must autoescape, and base.html also needs `static(name)`."""
    env.filters.update(counted=counted, percent=percent, share=_share, signed=signed, spelled=spelled, tone=_tone)
    env.globals.update(
        contract_rows=contract_rows, interval=interval, rank_range=rank_range, role_rows=role_rows, scale_of=Scale.of
    )


def _share(part: int, whole: int) -> str:
    """Only all is 100%, and only none is 0%."""
    if not whole:
        return "-"
    return percent(part / whole) if 0 < part < whole else f"{part / whole:.0%}"


def _tone(value: float | None) -> str:
    """The class that colours a figure."""
    return "muted" if not value else "gain" if value > 0 else "loss"
