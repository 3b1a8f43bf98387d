"""The commands for entering a competition."""

import platform
import sys
import tempfile
import time
from contextlib import suppress
from typing import Any

import click

from arena.cli.options import say
from arena.errors import ArenaError, InputError
from arena.spelling import plain, unknown
from arena.text import for_terminal

_PATIENCE_SECONDS = 120


@click.command()
@click.argument("address", required=False)
@click.option("--username", help="Default: ask.")
@click.option(
    "--token", envvar="ARENA_TOKEN", show_envvar=True, help="From your account's page, in place of a password."
)
@click.option("--allow-http", is_flag=True, help="For a site without TLS, on a network that you trust.")
def login(address: str | None, username: str | None, token: str | None, allow_http: bool) -> None:
    """Sign in to a competition's site, for `arena submit`."""
    from arena.cli.site_client import Site, site_address

    site = Site(site_address(address or click.prompt("The site's address", err=True), allow_http))
    if not token:
        username = username or click.prompt("User name", err=True)
        password = click.prompt("Password", hide_input=sys.stdin.isatty(), err=True)
        credentials = {"username": username, "password": password, "name": f"arena login on {platform.node()}"}
        token = site.ask("POST", "tokens", json=credentials)["token"]
    site.token = token.strip()
    username = site.ask("GET", "me")["username"]
    site.remember()
    say(f"You are logged in to {site.address} as {username}.")


@click.command()
def logout() -> None:
    """Revoke and forget the token that `arena login` keeps."""
    from arena.cli.site_client import Site

    site = Site.remembered()
    site.forget()
    site.ask("DELETE", f"tokens/{site.ask('GET', 'me')['token']}")
    say(f"You are logged out of {site.address}.")


@click.command()
@click.argument("bot")
@click.option("--competition", metavar="NAME", help="Its short name. Needed only if you have a team in several.")
def submit(bot: str, competition: str | None) -> None:
    """Upload a bot, wait for its check and print the verdict."""
    from arena.bots.snapshot import snapshot_named
    from arena.cli.site_client import Site, Unreachable

    site = Site.remembered()
    team = _team(site.ask("GET", "me")["teams"], competition, site.address)
    if team["obstacle"]:
        raise ArenaError(team["obstacle"])
    with tempfile.TemporaryFile() as file:
        snapshot_named(bot, team["bot_mb"]).write_zip(file, with_parameters=True)
        if file.tell() > team["bytes_left"]:
            raise ArenaError("That would pass your team's storage. An organiser can raise it.")
        file.seek(0)
        version = site.ask("POST", f"competitions/{team['competition']}/uploads", files={"file": ("bot.zip", file)})
    say(f"Uploaded as {version['label']}: {site.address}/bots/{version['id']}/")
    if version["status"] != "queued":
        say("The same files were uploaded before, so that version keeps its record.")
    else:
        say("Waiting for its check, which goes on if you stop waiting.")

    last_heard = time.monotonic()
    while version["status"] == "queued":
        time.sleep(1)
        # The site may be restarting.
        with suppress(*[Unreachable] * (time.monotonic() - last_heard < _PATIENCE_SECONDS)):
            version, last_heard = site.ask("GET", f"versions/{version['id']}"), time.monotonic()
    click.echo(for_terminal(site.ask("GET", f"versions/{version['id']}/check")["verdict"]))
    if version["status"] == "failed":
        raise ArenaError(f"{version['label']} failed its check. Your last good version, if any, stays active.")
    if version["benched"]:
        raise ArenaError(f"{version['label']} is benched. {version['benched']}")
    say(f"{version['label']} is now active." if version["is_active"] else "It passed, but a later upload is active.")


def _team(teams: list[dict[str, Any]], competition: str | None, address: str) -> dict[str, Any]:
    if not teams:
        raise ArenaError(f"you have no team yet; start or join one on the competition's Team page, at {address}/")
    names = [team["competition"] for team in teams]
    if competition:
        teams = [team for team in teams if plain(team["competition"]) == plain(competition)]
        if not teams:
            raise InputError(unknown("competition of yours", competition, names))
    if len(teams) > 1:
        raise InputError(f"name one of your competitions with --competition: {', '.join(names)}")
    return teams[0]
