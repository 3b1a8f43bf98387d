"""Making a review: `review` finds the deals and the bots, and `_Reviewer` does the work."""

import time
from collections.abc import Mapping, Sequence
from itertools import islice
from math import ceil
from pathlib import Path

from arena.analysis.brancher import Brancher, fresh_deals, in_rounds
from arena.analysis.faults import FaultCount
from arena.analysis.reviewing.coaching import gains_from_advice, quiz, with_losses
from arena.analysis.reviewing.ledger import Example, Ledger, confirmation, marks_of
from arena.analysis.reviewing.result import Confirmation, Decision, Review, StoredReview, store_review
from arena.analysis.reviewing.subject import Subject, read_exported
from arena.bots.bundled import HOUSE_BOT
from arena.bots.snapshot import Snapshot
from arena.errors import InputError
from arena.execution.settings import Settings
from arena.referee.boards import ROTATIONS
from arena.referee.branches import Branch
from arena.results.habits import Habit
from arena.results.plan import entry_names
from arena.results.store import Results
from arena.rules import SEATS, Rules
from arena.system import system
from arena.tournament.options import Machine, Observer
from arena.tournament.preparing import BotName, field_on, prepared, snapshot_of
from arena.tournament.resuming import machine_for
from arena.tournament.runs import Folder, round_robin

DEFAULT_MINUTES = 0.75
_HABITS_TRIED, _HABITS_SHOWN = 8, 5
_FRESH_DEALS, _FRESH_PER_REVIEWED = 4000, 10
_BOARDS_PLAYED_AGAIN = 250
_MACHINE, _OBSERVER = Machine(), Observer()


def review(
    path: Folder,
    name: str | None = None,
    *,
    coach: BotName = HOUSE_BOT,
    bot: BotName | None = None,
    deals: int | None = None,
    minutes: float | None = None,
    out: Folder | None = None,
    machine: Machine = _MACHINE,
    observer: Observer = _OBSERVER,
) -> Review:
    """Find what the entry `name` gives away to `coach`, in a results folder or a file of export lines.

    The review covers `deals` deals, or as many as there is time for in `minutes`. If the opponents' files are not at
    hand, or `bot` is given, the bot first plays the boards again, with the bundled `steady` standing in for each
    opponent. Those new deals go into the folder `out`, and are reviewed in place of the recorded deals.
    """
    if not all(each is None or each > 0 for each in (deals, minutes)):
        raise InputError("the deals and the minutes must be more than zero")
    path = Path(path)
    most_boards = ceil(deals / ROTATIONS) if deals else _BOARDS_PLAYED_AGAIN
    # The coach is copied first, so that a slip in its name is found before anything is played.
    teacher = snapshot_of(coach, Settings(), observer)
    if path.is_file():
        if not (bot or name):
            raise InputError("name the bot to review")
        boards, settings = read_exported(path, name or "", most_boards)
        player: BotName | None = bot or name
        why: str | None = "export lines hold no bots"
    else:
        with Results(path) as results:
            subject, settings = Subject(results, name), results.plan.settings
            machine = machine_for(results, machine)
            player, why = bot or subject.bots.get(subject.name), _why_play_again(subject, bot)
            if not player:
                raise InputError(f'{path} does not hold the files of "{subject.name}"; say where they are with --bot')
            boards = subject.boards(most_boards) if why else []
    if why and player:
        observer.say(f"The boards are played again against {HOUSE_BOT}, since {why}.")
        run = round_robin([player], boards=boards, out=out, settings=settings, machine=machine, observer=observer)
        path, name = run.folder, None
    with Results(path) as results:
        seconds = 60 * (minutes or DEFAULT_MINUTES)
        reviewer = _Reviewer(results, Subject(results, name), teacher, observer)
        return reviewer.review(deals, seconds, is_timed=bool(minutes or not deals), machine=machine, stand_ins=why)


def _why_play_again(subject: Subject, bot: BotName | None) -> str | None:
    """Return the reason why the recorded deals cannot be reviewed as they are, or None if they can."""
    if missing := subject.missing_opponents:
        return f"the files of {', '.join(missing[:3])}{' and others' if missing[3:] else ''} are not at hand"
    return "--bot names other files than played them" if bot else None


class _Reviewer:
    """A _Reviewer makes one review, in two steps.

    First it puts the bot's recorded turns to the coach, and prices each disagreement, for about half of the time. Then
    it takes the habits that may lose most, and tries the coach's advice for each on fresh boards. The second step
    guards against luck: of many habits measured on the same deals, the worst owes part of its loss to chance.
    """

    def __init__(self, results: Results, subject: Subject, coach: Snapshot, observer: Observer) -> None:
        self._folder, self._plan, self._subject, self._observer = results.folder, results.plan, subject, observer
        self._coach, self._coach_entry = coach, entry_names([*subject.bots, f"{coach.name} (coach)"])[-1]
        self._ledger = Ledger(results.rules)
        self._tables: dict[tuple[str, ...], None] = {}
        """The keys are the seatings of the reviewed deals, in order. The fresh boards use the same opponents."""
        self._first_faults = {name: each.first_fault for name, each in results.stats().items() if each.first_fault}
        self._faults, self._fresh_faults = FaultCount(), FaultCount()
        self._fines = self._fresh_deals = 0

    def review(
        self, deals: int | None, seconds: float, is_timed: bool, machine: Machine, stand_ins: str | None
    ) -> Review:
        """Make the review and store it. Unless `is_timed`, all `deals` are priced however long that takes."""
        subject, ledger, began = self._subject, self._ledger, time.monotonic()
        field = field_on(machine, {**subject.bots, self._coach_entry: self._coach}, self._plan.settings)
        with prepared(field, self._folder, machine, self._observer) as ready:
            self._observer.say(f"Reviewing {subject.name}, with {self._coach.name} as its coach.")
            self._observer.playing(self._folder, None)
            brancher = Brancher(ready, self._observer)
            for batch in in_rounds(islice(subject.deals(), deals), seconds / 2 if is_timed else None):
                self._price(batch, brancher)
            remedy = "Mend it. If it is an opponent, --bot has your bot play the boards again without it."
            self._faults.require_mostly_sound(brancher.first_faults | self._first_faults, remedy)
            confirmations = self._confirm(brancher, max(seconds / 3, seconds - (time.monotonic() - began)))
            self._observer.finished(brancher.deals)
        habits = ledger.habits(confirmations)
        shown = [each for habit in islice(habits, _HABITS_SHOWN) for each in ledger.examples[habit] if each[1].loss > 0]
        found = Review(
            *ledger.loss(),
            ledger.kinds(),
            list(habits.values()),
            [_decision(each, self._folder, subject.as_typed, self._plan.rules) for each in shown],
            subject.name,
            self._coach.name,
            ledger.deals,
            subject.deals_in_run,
            self._fresh_deals,
            100 * self._fines / self._faults.deals,
            stand_ins,
            str(self._folder),
            self._faults.left_out,
            self._faults.by_entry,
            self._fresh_faults.left_out,
            self._fresh_faults.by_entry,
        )
        marks = {*ledger.marks, *(mark for coached, _ in shown for mark in marks_of(coached))}
        store_review(self._folder, StoredReview(found, sorted(marks)))
        return found

    def _price(self, deals: Sequence[Branch], brancher: Brancher) -> None:
        """Add what the bot gave away in these deals to the ledger."""
        self._fines += sum(deal.record.chips[deal.seat] - deal.record.score(deal.seat) for deal in deals)
        coached = quiz(self._faults.sound(deals), self._coach_entry, brancher, self._plan.rules)
        priced = with_losses(coached, self._coach_entry, brancher, self._faults)
        self._ledger.add(priced)
        self._tables.update(dict.fromkeys(each.deal.seated for each in priced))

    def _confirm(self, brancher: Brancher, seconds: float) -> Mapping[Habit, Confirmation]:
        """Try the coach's advice on fresh boards, and return a verdict for each habit that was tried.

        When a disagreement is priced, the coach plays the rest of the deal. But the coach's move may pay only with the
        coach's later play, so here the bot makes that one move and then plays the rest itself.
        """
        gains: dict[Habit, list[int]] = {habit: [] for habit in self._ledger.suspects(_HABITS_TRIED)}
        if not gains:
            return {}
        self._observer.say("Trying the coach's advice on fresh boards.")
        rules, reviewed = self._plan.rules, self._ledger.deals
        fresh = fresh_deals(f"review {self._plan.seed}", self._subject.name, list(self._tables))
        most = max(reviewed, min(_FRESH_DEALS, _FRESH_PER_REVIEWED * reviewed))
        for batch in in_rounds(islice(fresh, most), seconds):
            coached = quiz(self._fresh_faults.sound(brancher.record(batch)), self._coach_entry, brancher, rules)
            for of_deal in gains_from_advice(coached, gains, brancher, self._fresh_faults):
                self._fresh_deals += 1
                for habit, gain in of_deal.items():
                    gains[habit].append(gain)
        return {habit: confirmation(each, self._fresh_deals, len(gains), rules) for habit, each in gains.items()}


def _decision(example: Example, folder: Path, bot: str, rules: Rules) -> Decision:
    """Describe an example for the reader, with the command that puts its turn to `bot` again."""
    (deal, _, _), each = example
    board = deal.board
    position, _ = next(islice(board.cards.positions(board.number, rules, deal.record.moves), each.move, None))
    place = {"match": board.match, "board": board.number, "rotation": deal.rotation, "move": each.move}
    options = [text for key, value in place.items() for text in (f"--{key}", str(value))]
    return Decision(
        habit=each.habit.words("the coach"),
        **place,
        seat=str(SEATS[deal.seat]),
        hand=" ".join(map(str, position.hand(SEATS[deal.seat]))),
        turned=str(position.turned),
        chosen=str(each.chosen),
        advised=str(each.advised),
        loss=each.loss,
        command=system.command_line("arena", "replay", folder, *options, "--ask", bot),
    )
