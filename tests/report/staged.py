"""Results folders with deals of a test's choosing, which need no bots."""

from random import Random

from arena.limits import Limits
from arena.referee.records import BoardRecord, Conduct
from arena.referee.table import DealtBoard, Table
from arena.rules import Call, Phase
from arena.tournament.jobs import Outcome
from arena.tournament.plan import Entry, Plan
from arena.tournament.schedule import schedule
from arena.tournament.store import Results
from arena.tournament.stretch import pack

SEED = "the-secret-seed"


def plan_of(names, boards, variants=()):
    entries = tuple(Entry(name, "/private/source", "ab") for name in names)
    return Plan(SEED, tuple(variants), {}, Limits(), "none", entries, schedule(len(names)), boards)


def played(plan, match, number, calls=None, note=None):
    """Cards are random. So are calls, unless `calls` gives those that open each rotation; then the rest pass."""
    dealt, rng, deals = DealtBoard(plan.boards(match, [number])[0], plan.rules), Random(f"{match} {number}"), []
    for rotation in range(plan.rotations):
        table = Table(dealt, rotation)
        script = iter(calls[rotation].split() if calls else ())
        while (seat := table.deal.to_move) is not None:
            if table.deal.phase is Phase.AUCTION and (calls or rng.random() < 0.7):
                table.move(Call.parse(next(script, "pass")))
            else:
                table.move(rng.choice(table.deal.legal_ids))
            if note:
                table.note(f"{seat} {note}")
            table.redeal()
        deals.append(table.record())
    return BoardRecord(match, number, dealt.layout, tuple(deals))


def stored(folder, plan, boards):
    with Results.create(folder, plan) as results:
        results.add(Outcome(list(pack(boards)), {entry.name: Conduct() for entry in plan.entries}, {}))
    return folder
