"""The pages of a static report."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlencode

import jinja2

from arena.errors import InputError
from arena.limits import MB
from arena.referee.records import BoardRecord
from arena.report.html.environment import STATIC, TEMPLATES, add_filters
from arena.report.html.replay_files import BoardKey, preferred_boards, write_replays
from arena.report.html.rivals import SMALL_FIELD, rivals_of
from arena.report.html.survey import Survey
from arena.report.html.versions import families_of
from arena.report.text.comparison import findings, headline, parting_shares
from arena.report.text.standings import notes
from arena.results.comparison import Comparison, comparison_of, deal_result
from arena.results.store import Results
from arena.results.table import FolderFit
from arena.rules import FINE, SEATS, SUITS
from arena.text import for_terminal


def write_pages(results: Results, folder: Path, asked: Sequence[BoardKey]) -> None:
    """Fill an empty folder. No template is given the plan, which holds the seed."""
    plan = results.plan
    extra = [_board(results, *key) for key in asked]
    stats, unplayed, fit = results.stats(), results.unplayed(), FolderFit(results)
    standings = fit.standings
    comparison = comparison_of(results) if plan.is_paired else None
    names = [row.name for row in fit.lines]
    line_of = {row.name: (standings.fillers if row.filler and standings.fillers else row).name for row in fit.rows}
    rivals = {name: {} for name in names} if comparison else rivals_of(fit)
    survey = Survey(plan, stats, _counted_chunks(results, unplayed, comparison), line_of)
    featured = [_board(results, 0, each.board) for each in comparison.differed_most] if comparison else []
    replays = write_replays(folder, plan, extra, preferred_boards(survey, featured))

    def replay_url(match: int, board: int, **position: object) -> str | None:
        fragment = urlencode({"match": match, "board": board, **position})
        return f"replays.html#{fragment}" if (match, board) in replays else None

    pages = {name: f"bot-{number}.html" for number, name in enumerate(dict.fromkeys(line_of.values()))}
    env = _environment()
    env.globals.update(
        comparison=comparison,
        limits=plan.limits,
        page_of=lambda row: pages[row.name],
        pages=pages,
        placed=sum(row.rank is not None for row in fit.rows),
        replay_url=replay_url,
        rivals=rivals,
        rules=plan.rules,
        standings=standings,
        survey=survey,
    )

    def write(page: str, template: str, **values: object) -> None:
        env.get_template(f"report/{template}").stream(values).dump(str(folder / page), "utf-8", "backslashreplace")

    if comparison:
        write(
            "index.html",
            "comparison.html",
            headline=headline(comparison),
            findings=findings(comparison),
            partings=parting_shares(comparison),
        )
    else:
        write(
            "index.html",
            "standings.html",
            notes=notes(standings),
            leaders=names[:SMALL_FIELD],
            families=families_of(plan, fit),
        )
    write("replays.html", "replays.html", included=len(replays))
    for row in fit.lines:
        write(pages[row.name], "bot.html", row=row, profile=survey.profiles[row.name])
    # Not `copytree`, which would carry over the modes of a read-only installation.
    (folder / "static").mkdir()
    for asset in STATIC.iterdir():
        shutil.copyfile(asset, folder / "static" / asset.name)


def _environment() -> jinja2.Environment:
    env = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    add_filters(env)
    env.filters.update(printable=for_terminal)
    env.globals.update(static="static/{}".format, deal_result=deal_result, FINE=FINE, MB=MB, SEATS=SEATS, SUITS=SUITS)
    return env


def _board(results: Results, match: int, number: int) -> BoardRecord:
    if found := results.boards_from(match, number):
        return found[0]
    raise InputError(f"{results.folder} has no board {match}:{number}. {results.extent()}")


def _counted_chunks(
    results: Results, unplayed: Sequence[tuple[int, range]], comparison: Comparison | None
) -> Iterator[list[BoardRecord]]:
    """Only the boards that the table or the verdict counted, though a run in progress stores more meanwhile."""
    gaps: dict[int, list[range]] = {}
    for match, gap in unplayed:
        gaps.setdefault(match, []).append(gap)
    for chunk, boards in results.chunks():
        if comparison:
            yield [board for board in boards if board.number < comparison.deals]
        elif not any(chunk.first in gap for gap in gaps.get(chunk.match, ())):
            yield boards
