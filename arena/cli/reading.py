"""The commands that read results."""

import io
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from arena.cli.following import site_standings
from arena.cli.options import competition_option, field_options, folder_argument, format_option, say
from arena.cli.waiting import reminders


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@competition_option
@format_option
@click.option("--head-to-head", "in_pairs", is_flag=True, help="Print the difference between each pair instead.")
def standings(folder: Path | None, competition: str | None, form: str, in_pairs: bool) -> None:
    """Print the ratings or the verdict in a results folder.

    With no DIR, print the standings of a competition on the site that you are logged in to.
    """
    if (folder and competition) or (in_pairs and not folder):
        raise click.UsageError("--competition is for a site, and --head-to-head for a results folder")
    if not folder:
        site_standings(competition, form)
        return
    from arena.report.text.comparison import write_comparison
    from arena.report.text.standings import write_head_to_head, write_standings
    from arena.results.run import Run
    from arena.results.store import is_tuning

    run = Run(folder)
    if is_tuning(folder):
        from arena.analysis.tuning.result import TuningFolder
        from arena.report.text.tuning import write_tuning

        write_tuning(TuningFolder(folder).tuning(), form, sys.stdout)
    elif run.is_comparison:
        write_comparison(run.comparison(), form, sys.stdout)
    elif in_pairs:
        write_head_to_head(run.head_to_head(fillers_as_one=form not in ("json", "csv")), form, sys.stdout)
    else:
        with reminders("Working out the ratings"):
            table = run.standings()
        write_standings(table, form, sys.stdout)


@click.command()
@click.argument("path", metavar="DIR|FILE", type=click.Path(path_type=Path))
@click.option("--match", type=click.IntRange(0, 2**31), metavar="N", help="Default: the first.")
@click.option("--board", type=click.IntRange(0, 2**31), metavar="N", help="Default: the first.")
@click.option(
    "--rotation", type=click.IntRange(0, 3), metavar="N", help="Default: the first. In a comparison, 1 is the old bot."
)
@click.option("--move", type=click.IntRange(0), metavar="N", help="Show only the turn for this move.")
@click.option("--ask", metavar="BOT", help="Put that turn to a bot, and show what it prints.")
@field_options
def replay(path: Path, **options: Any) -> None:
    """Show a deal, or put one of its turns to a bot again.

    DIR is a results folder, and FILE has lines from `arena export`.
    """
    from arena.cli.replay import show_replay

    show_replay(path, **options)


@click.command()
@folder_argument
def export(folder: Path) -> None:
    """Print the deals in a results folder as JSON lines."""
    from arena.results.export import exported_bytes
    from arena.results.store import Results
    from arena.sandbox.host import cores

    with Results(folder) as results, reminders("" if sys.stdout.isatty() else "Exporting"):
        if results.unplayed():
            say(f"The run in {folder} is not complete. These are the deals so far.")
        sys.stdout.buffer.writelines(exported_bytes(results, cores()))


@click.command()
@click.argument("path", metavar="DIR|FILE", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option(
    "--hash",
    "hashes",
    multiple=True,
    metavar="HEX",
    help="For a final: the hash of its plan, or of its secret, as its site published it beforehand. Repeatable.",
)
def verify(path: Path, hashes: tuple[str, ...]) -> None:
    """Referee results again, and name the first thing wrong.

    A results folder or a final's zip is also checked against its seed, its schedule and its table. Any other FILE is
    an export, and - is standard input.
    """
    from arena.report.text.final import final_text
    from arena.results.final import unzipped
    from arena.results.lines import verify_lines
    from arena.results.store import Results
    from arena.results.verify_final import is_final, verify_final
    from arena.results.verify_folder import verify_folder
    from arena.sandbox.host import cores

    if path.is_dir() or path.suffix.lower() == ".zip":
        opened = nullcontext(path) if path.is_dir() else unzipped(path)
        with reminders("Verifying"), opened as folder, Results(folder) as results:
            deals = verify_folder(results, cores())
            is_unfinished = bool(results.unplayed())
            final = verify_final(results, hashes) if hashes or is_final(folder) else None
        click.echo(f"Verified {deals:,} deals: the boards, every move and the table.")
        if is_unfinished:
            click.echo("The run was published before its end, so these are the deals so far.")
        if final:
            click.echo(final_text(final))
        return
    if hashes:
        raise click.UsageError("--hash is for a final's zip or folder")
    with click.open_file(path, "rb") as file, reminders("Verifying"):
        text = io.TextIOWrapper(file, encoding="utf-8-sig")
        lines = verify_lines(text, "the input" if path.name == "-" else str(path), cores())
    click.echo(f"Verified {lines:,} {'line' if lines == 1 else 'lines'}: every move and payment.")
