"""Why a bot could not be built or started, and what its author can do about it where they are."""

from enum import Enum, auto
from textwrap import indent
from typing import NamedTuple

from arena.errors import ArenaError


class Cause(Enum):
    """What went wrong, as far as the remedy depends on it."""

    OWN_CODE = auto()
    SLOW_START = auto()
    NO_PROGRAM = auto()
    NEVER_SERVED = auto()
    FILE_BESIDE = auto()
    """A file that lies beside a bot which was named as a single file."""
    FILE_ELSEWHERE = auto()
    FILE_LEFT_OUT = auto()
    FILE_MISSING = auto()
    HIDES_MODULE = auto()
    PACKAGE_UNLISTED = auto()
    PACKAGE_NOT_FETCHED = auto()
    UNKNOWN_MODULE = auto()
    BUILD_WANTS_NETWORK = auto()
    LIMIT = auto()


class _Remedy(NamedTuple):
    local: str
    on_site: str = ""
    """If it differs."""


_BRING_IT = (
    "This site installs no packages but those on its Rules page. Ask an organiser to add {}, "
    "or put a copy of its folder beside your bot's own code."
)
_REMEDIES = {
    Cause.OWN_CODE: _Remedy(""),
    Cause.SLOW_START: _Remedy(
        "It was still running. Have it do less before it answers, or allow it more with --start-seconds.",
        "It was still running. Have it do less before it answers.",
    ),
    Cause.NO_PROGRAM: _Remedy("What `run` names is not there. A bot has only the system's programs and its runtime's."),
    Cause.NEVER_SERVED: _Remedy(
        "A bot must serve on $ARENA_ADDRESS until it is ended; in Python, finish with serve(MyBot())."
    ),
    Cause.FILE_BESIDE: _Remedy(
        "A single file is taken alone, without {}. Put the bot in a folder as bot.py, with its helpers, "
        "and name that folder."
    ),
    Cause.FILE_ELSEWHERE: _Remedy("The bot has {}. Names must match exactly, in their folders and their capitals too."),
    Cause.FILE_LEFT_OUT: _Remedy(
        "{} was left out of the bot, as results, secrets and tools' caches always are. Give it another folder or name."
    ),
    Cause.FILE_MISSING: _Remedy(
        "{} is not among the bot's files. Put it in the bot's folder, and open it by its path from there.",
        "{} is not among the bot's files. Upload a zip of a folder that holds it, and open it by its path from there.",
    ),
    Cause.HIDES_MODULE: _Remedy("Your {} hides a module of the same name, which the SDK needs. Rename it."),
    Cause.PACKAGE_UNLISTED: _Remedy(
        "List {} in a requirements.txt in the bot's folder, and run again with --build-network.", _BRING_IT
    ),
    Cause.PACKAGE_NOT_FETCHED: _Remedy(
        "Builds have no network. To fetch {}, run again with --build-network.", _BRING_IT
    ),
    Cause.UNKNOWN_MODULE: _Remedy(
        "The bot has no {0}.py. If you wrote it, put it beside the bot's own code in one folder, and name that folder. "
        "Only if it is someone else's package, list that in requirements.txt and pass --build-network.",
        "The upload has no {0}.py. If you wrote it, upload a zip that holds it beside the bot's own code. "
        "Of other people's packages, this site has only those on its Rules page.",
    ),
    Cause.BUILD_WANTS_NETWORK: _Remedy(
        "Builds have no network. If this one needs to fetch packages, run again with --build-network.",
        "Builds here have no network. Use only the kit's libraries and the packages on the Rules page, "
        "or put a copy of any other in the bot's own folder.",
    ),
    Cause.LIMIT: _Remedy(
        "Have it use less, or allow it more with --{}.", "Have it use less. The Rules page has the limits."
    ),
}


class Diagnosis(NamedTuple):
    """A cause, and the file, package or option that it concerns."""

    cause: Cause
    subject: str = ""

    def remedy(self, is_on_site: bool) -> str:
        remedy = _REMEDIES[self.cause]
        return ((is_on_site and remedy.on_site) or remedy.local).format(self.subject)


class UnfitBot(ArenaError):
    """The bot's own failure, unlike a missing toolchain."""

    def __init__(self, summary: str, diagnosis: Diagnosis, output: str, is_on_site: bool) -> None:
        super().__init__(summary, diagnosis, output, is_on_site)
        self.diagnosis = diagnosis

    def __str__(self) -> str:
        """The reason comes before the output, which may be long."""
        summary, _, output, is_on_site = self.args
        printed = f"Its last output:\n{indent(output, '    ')}" if output else "It printed nothing."
        return "\n".join(filter(None, (f"{summary}.", self.diagnosis.remedy(is_on_site), printed)))


class BadBuild(UnfitBot):
    """It could not be built."""


class BadStart(UnfitBot):
    """It did not answer the handshake."""
