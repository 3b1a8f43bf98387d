"""The commands for following one's entry in a competition."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli.options import competition_option, format_option, say
from arena.errors import ArenaError, InputError
from arena.system import system
from arena.text import for_terminal

if TYPE_CHECKING:
    from arena.cli.site_client import Site

_MATCHES_SHOWN = 5


class _VersionNumber(click.IntRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        digits: Any = str(value).lower().removeprefix("v")
        return super().convert(digits, param, ctx)


@click.command()
@competition_option
@click.option("--activate", type=_VersionNumber(1), metavar="N", help="Make this earlier version the one that plays.")
@format_option
def submissions(competition: str | None, activate: int | None, form: str) -> None:
    """List your team's versions and its latest matches."""
    from arena.report.text.entry import write_versions

    site, team = _own_team(competition)
    if activate:
        site.ask("POST", f"versions/{_version(site, team, activate)['id']}/activate")
        say(f"v{activate} is now active. That cost no upload.")
        site, team = _own_team(competition)
    matches = _latest_matches(site, team, team["active_id"]) if team["active_id"] else []
    write_versions(team, _versions(site, team), matches, form, sys.stdout)


@click.command()
@click.argument("match", required=False, type=click.IntRange(1))
@competition_option
@click.option("--version", "number", type=_VersionNumber(1), metavar="N", help="Default: your latest.")
def logs(match: int | None, competition: str | None, number: int | None) -> None:
    """Print what your bot printed on the site.

    That is in the ladder's match MATCH, or else in a version's check and in its latest match.
    """
    site, team = _own_team(competition)
    if match:
        found, own = site.ask("GET", f"matches/{match}"), {each["id"] for each in _versions(site, team)}
    else:
        version = _version(site, team, number)
        check = site.ask("GET", f"versions/{version['id']}/check")
        parts = (check["verdict"] or "It has not been checked yet.", check["bench_evidence"], check["log"])
        click.echo(for_terminal("\n\n".join([f"The check of {version['label']}:", *filter(None, parts)])))
        found, own = next(iter(_latest_matches(site, team, version["id"])), None), {version["id"]}
        if not (found and found["replay_bytes"]):
            return
        click.echo()
    if not (places := [place for place in found["places"] if place["version_id"] in own]):
        raise InputError(f"your team did not play in match {match}; `arena submissions` lists its latest")
    log = site.send("GET", f"matches/{found['id']}/logs/{places[0]['index']}").text
    click.echo(for_terminal(f"{places[0]['name']} in match {found['id']}:\n\n{log.rstrip()}"))


@click.command()
@click.argument("match", required=False, type=click.IntRange(1))
@competition_option
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: match-MATCH.jsonl.")
def download(match: int | None, competition: str | None, out: Path | None) -> None:
    """Save a ladder's match as export lines.

    By default it is the latest of your active version. It has your own notes, and nobody else's.
    """
    from arena.cli.site_client import Site

    if not match:
        site, team = _own_team(competition)
        if not (team["active_id"] and (latest := _latest_matches(site, team, team["active_id"]))):
            raise ArenaError("your team has no active version that has played yet")
        match = latest[0]["id"]
    lines, path = Site.remembered().send("GET", f"matches/{match}/export").content, out or Path(f"match-{match}.jsonl")
    if path.exists() and path.read_bytes() != lines:
        raise InputError(f"{path} already exists; name another file with --out")
    path.write_bytes(lines)
    click.echo(path)
    file = system.command_line(path)
    uses = (f"review {file} BOT", f"replay {file} --board 0 --move 0 --ask BOT", f"match BOT --boards {file}")
    say("".join(f"\n    arena {use}" for use in uses))


def site_standings(competition: str | None, form: str) -> None:
    """The final's table once there is one, and until then the ladder's."""
    from arena.cli.site_client import Site, chosen_competition
    from arena.report.text.entry import write_site_standings

    site = Site.remembered()
    slug, _ = chosen_competition(site, competition)
    has_final = site.ask("GET", f"competitions/{slug}")["has_final"]
    final = site.ask("GET", f"competitions/{slug}/final")["standings"] if has_final else []
    write_site_standings(final or site.all_pages(f"competitions/{slug}/standings"), bool(final), form, sys.stdout)


def _own_team(competition: str | None) -> tuple["Site", dict[str, Any]]:
    from arena.cli.site_client import Site, chosen_competition

    site = Site.remembered()
    slug, team = chosen_competition(site, competition)
    if not team:
        raise ArenaError(f"you have no team in {slug} yet; `arena submit` starts or joins one")
    return site, team


def _versions(site: "Site", team: dict[str, Any]) -> list[dict[str, Any]]:
    return site.all_pages(f"competitions/{team['competition']}/team/versions")


def _version(site: "Site", team: dict[str, Any], number: int | None) -> dict[str, Any]:
    """By default, the latest."""
    versions = _versions(site, team)
    if not (found := [each for each in versions if number in (None, each["number"])]):
        raise InputError(
            f"your team has versions 1 to {len(versions)}" if versions else "your team has uploaded nothing"
        )
    return found[0]


def _latest_matches(site: "Site", team: dict[str, Any], version: int) -> list[dict[str, Any]]:
    query = {"version": version, "page_size": _MATCHES_SHOWN}
    return list(site.ask("GET", f"competitions/{team['competition']}/matches", params=query)["items"])
