"""`arena logs` and `arena download`, which fetch what a site has kept of a team's matches."""

from pathlib import Path

import click

from arena.cli.options import VersionNumber, competition_option, say
from arena.cli.site_client import Site, latest_matches, own_team, team_version, team_versions
from arena.errors import ArenaError, InputError
from arena.system import system
from arena.text import for_terminal


@click.command()
@click.argument("match", required=False, type=click.IntRange(1))
@competition_option
@click.option("--version", "number", type=VersionNumber(1), metavar="N", help="Default: your latest.")
def logs(match: int | None, competition: str | None, number: int | None) -> None:
    """Print what your bot printed on the site.

    That is in the ladder's match MATCH, or else in a version's check and in its latest match.
    """
    site, team = own_team(competition)
    if match:
        found, own = site.ask("GET", f"matches/{match}"), {each["id"] for each in team_versions(site, team)}
    else:
        version = team_version(site, team, number)
        check = site.ask("GET", f"versions/{version['id']}/check")
        parts = (check["verdict"] or "It has not been checked yet.", check["bench_evidence"], check["log"])
        click.echo(for_terminal("\n\n".join([f"The check of {version['label']}:", *filter(None, parts)])))
        found, own = next(iter(latest_matches(site, team, version["id"])), None), {version["id"]}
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

    if not match:
        site, team = own_team(competition)
        if not (team["active_id"] and (latest := latest_matches(site, team, team["active_id"]))):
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
