"""Showing a recorded deal, and putting one of its turns to a bot again."""

import dataclasses
import sys
from pathlib import Path
from typing import Any

import click

from arena.bots.failures import BotFailure
from arena.cli.conversions import machine_from, ready_bots
from arena.errors import InputError
from arena.referee.seated import seated
from arena.referee.table import DealtBoard, Table
from arena.report.text.position import position_lines
from arena.report.text.transcript import transcript
from arena.results.export import replayed
from arena.results.plan import Plan
from arena.results.store import Results
from arena.rules import Move
from arena.sandbox.attached import is_loopback_address
from arena.text import for_terminal
from arena.tournament import Machine


def show_replay(
    folder: Path, match: int, board: int, rotation: int, move: int | None, ask: str | None, **options: Any
) -> None:
    if ask and move is None:
        raise InputError("--ask needs --move; `arena replay` without either numbers the moves")
    with Results(folder) as results:
        plan, found = results.plan, results.boards_from(match, board)
        if not found or rotation >= plan.rotations:
            raise InputError(f"{folder} has no such deal. {results.extent()}, in rotations 0 to {plan.rotations - 1}")
    record, deals = found[0].deals[rotation], replayed(plan, found[0], rotation)
    table = Table(DealtBoard(plan.boards(match, [board])[0], plan.rules), rotation)
    where = f"Match {match}, board {board}, rotation {rotation}"
    if move is None:
        _show(where, *transcript(deals, record, table.seated))
        return
    if move >= len(record.moves):
        raise InputError(f"that deal has moves 0 to {len(record.moves) - 1}")
    table.follow(record.moves[:move])
    view = table.deal.view()
    played = _named(view.legal, record.moves[move])
    _show(f"{where}, move {move}", *position_lines(view), "")
    is_substituted = any(fault.move == move and fault.substituted for fault in record.faults)
    mover = f"the substitute for {table.seated[view.seat]}" if is_substituted else table.seated[view.seat]
    _show(f"In the run, {mover} chose {played}{_note(dict(record.notes).get(move))}")
    if ask and len(view.legal) == 1:
        _show("The move was forced, and a bot is never asked for such a move.")
    elif ask:
        _ask(ask, table, plan, machine_from(options | {"show_output": True}))


def _ask(bot: str, table: Table, plan: Plan, machine: Machine) -> None:
    # An attached bot is likely to be stopped in a debugger.
    limits = dataclasses.replace(plan.limits, clock=plan.limits.clock and not is_loopback_address(bot))
    settings = plan.settings._replace(limits=limits)
    ready = ready_bots([bot], settings, machine)
    legal = table.deal.legal
    failures: list[BotFailure] = []
    with seated(*ready, lambda _, failure: failures.append(failure)) as players:
        ((name, player),) = players.items()
        player.move(table.deal.phase, [table])
    if failures:
        _show(f"Now {name} {failures[0].summary} ({failures[0].kind}).", failures[0].evidence.rstrip())
        sys.exit(1)
    record = table.record()
    _show(f"Now {name} chooses {_named(legal, record.moves[-1])}{_note(record.notes[0][1] if record.notes else None)}")


def _named(legal: tuple[Move, ...], move: int) -> Move:
    return next(each for each in legal if each == move)


def _note(text: str | None) -> str:
    return f", with the note {text!r}." if text else "."


def _show(*lines: str) -> None:
    click.echo(for_terminal("\n".join(lines)))
