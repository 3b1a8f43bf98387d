"""A person at the table, against three bots."""

import sys
from collections.abc import Mapping, Sequence
from itertools import count, islice
from typing import Any

import click

from arena.bots.bundled import HOUSE_BOT
from arena.bots.failures import BotFailure
from arena.cli.conversions import machine_from, ready_bots, settings_from
from arena.referee.boards import board_key, new_seed
from arena.referee.player import Player
from arena.referee.seated import seated
from arena.referee.table import Board, DealtBoard, Table
from arena.report.figures import signed
from arena.report.text.position import contract_text, hand_text
from arena.report.text.transcript import outcome_text
from arena.rules import SEATS, Deal, Move, Phase, RulesError, Seat
from arena.text import for_terminal

_YOU = Seat.S
_VERBS = {Phase.AUCTION: "calls", Phase.TRUMP_CHOICE: "names", Phase.PLAY: "plays"}
_LONGEST_LINE = 200


def play_game(bots: Sequence[str], deals: int | None, seed: str | None, **options: Any) -> None:
    opponents = [*bots, *[HOUSE_BOT] * (3 - len(bots))]
    programs, conditions = ready_bots(opponents, settings_from(options), machine_from(options))
    names = dict(zip((Seat.W, Seat.N, Seat.E), programs, strict=True))
    _tell(f"You are {_YOU}. {', '.join(f'{seat} is {name}' for seat, name in names.items())}.")
    _tell("Type a move, such as pass or SA, or its number. To stop, type quit.")
    seed, totals = seed or new_seed(), [0] * 4
    with seated(programs, conditions, _tell_fault) as by_name:
        players = {seat: by_name[name] for seat, name in names.items()}
        for number in islice(count(), deals):
            board = Board(0, number, board_key(seed, 0, number), ("",) * 4)
            table = Table(DealtBoard(board, conditions.rules), rotation=0)
            _play_deal(table, players)
            while table.redeal():
                _play_deal(table, players)
            totals = [total + table.record().score(seat) for seat, total in enumerate(totals)]
            _tell("Chips so far: " + ", ".join(f"{names.get(seat, 'you')} {signed(totals[seat])}" for seat in SEATS))


def _play_deal(table: Table, players: Mapping[Seat, Player]) -> None:
    deal = table.deal
    title = f"{'Goulash' if deal.thrown_in else 'Deal'} {table.board.number + 1}"
    click.secho(f"\n{title}. {deal.dealer} deals and turns {deal.turned}.", bold=True)
    while (seat := deal.to_move) is not None:
        phase, legal = deal.phase, deal.legal
        if len(legal) == 1:
            table.move(legal[0])
        elif seat is _YOU:
            table.move(_chosen(deal))
        else:
            players[seat].move(phase, [table])
        _tell(f"  {seat} {_VERBS[phase]} {next(move for move in legal if move == deal.move_ids[-1])}")
        if phase is not Phase.PLAY and deal.phase is Phase.PLAY:
            _tell(f"Contract: {contract_text(deal.view(_YOU))}.\n")
        elif phase is Phase.PLAY and not deal.trick:
            winner = deal.tricks_played[-1].winner
            _tell(f"{winner} takes it. Tricks: {', '.join(f'{each} {deal.tricks[each]}' for each in SEATS)}\n")
    _tell(outcome_text(deal))
    for seat, player in players.items():
        player.report([(table, seat)])


def _chosen(deal: Deal) -> Move:
    view = deal.view()
    _tell(f"Your hand: {hand_text(view.hand)}")
    if view.open_hand and _YOU not in view.bidders:
        _tell(f"Open hand: {hand_text(view.open_hand)}")
    choices = {str(number): move for number, move in enumerate(view.legal, 1)}
    while True:
        click.echo("  ".join(f"{number}) {move}" for number, move in choices.items()) + "\n> ", nl=False)
        line = sys.stdin.readline(_LONGEST_LINE)
        if not line or line.strip().lower() in ("q", "quit", "exit"):
            sys.exit(0)
        try:
            move = choices[line.strip()] if line.strip() in choices else type(view.legal[0]).parse(line.strip())
            deal.copy().apply(move)
        except RulesError as error:
            _tell(f"{error}.")
        else:
            return move


def _tell_fault(table: Table, failure: BotFailure) -> None:
    _tell(f"  A bot {failure.summary}, and is fined.")


def _tell(text: str) -> None:
    click.echo(for_terminal(text))
