"""`arena submissions`, and the part of `arena standings` that asks a site."""

import sys

import click

from arena.cli.options import VersionNumber, competition_option, format_option, say
from arena.cli.site_client import Site, chosen_competition, latest_matches, own_team, team_version, team_versions
from arena.report.text.entry import write_site_standings, write_versions


@click.command()
@competition_option
@click.option("--activate", type=VersionNumber(1), metavar="N", help="Make this earlier version the one that plays.")
@format_option
def submissions(competition: str | None, activate: int | None, form: str) -> None:
    """List your team's versions and its latest matches."""

    site, team = own_team(competition)
    if activate:
        site.ask("POST", f"versions/{team_version(site, team, activate)['id']}/activate")
        say(f"v{activate} is now active. That cost no upload.")
        site, team = own_team(competition)
    matches = latest_matches(site, team, team["active_id"]) if team["active_id"] else []
    write_versions(team, team_versions(site, team), matches, form, sys.stdout)


def print_site_standings(competition: str | None, form: str) -> None:
    """Print a competition's final table if it has one, and otherwise its ladder."""

    site = Site.remembered()
    slug, _ = chosen_competition(site, competition)
    has_final = site.ask("GET", f"competitions/{slug}")["has_final"]
    final = site.ask("GET", f"competitions/{slug}/final")["standings"] if has_final else []
    write_site_standings(final or site.all_pages(f"competitions/{slug}/standings"), bool(final), form, sys.stdout)
