"""Results folders with deals of a test's choosing, which need no bots."""

import dataclasses
from random import Random

from arena.execution.jobs import Outcome
from arena.limits import Limits
from arena.referee.chunks import pack
from arena.referee.live_deal import DealtBoard, LiveDeal
from arena.referee.records import BoardRecord, BotStats
from arena.results.final import Draw, FinalFile, FixedPlan, final_files, final_seed
from arena.results.plan import Entry, Plan
from arena.results.public import public_copy, write_zip
from arena.results.store import Results
from arena.results.table import standings_of
from arena.rules import Call, Phase
from arena.text import hash_of
from arena.tournament.schedule import schedule

SEED = "the-secret-seed"


def plan_of(names, boards, variants=()):
    entries = tuple(Entry(name, "/private/source", "ab") for name in names)
    return Plan(SEED, tuple(variants), {}, Limits(), "none", entries, schedule(len(names)), boards, fit=2)


def played(plan, match, number, calls=None, note=None):
    """Cards are random. So are calls, unless `calls` gives those that open each rotation; then the rest pass."""
    dealt, rng, deals = DealtBoard(plan.boards(match, [number])[0], plan.rules), Random(f"{match} {number}"), []
    for rotation in range(plan.rotations):
        table = LiveDeal(dealt, rotation)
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
    return BoardRecord(match, number, dealt.layout, tuple(deals), plan.seating)


def stored(folder, plan, boards):
    with Results.create(folder, plan) as results:
        results.add(Outcome(list(pack(boards)), {entry.name: BotStats() for entry in plan.entries}, {}))
    return folder


def final_zip(folder, calls=None):
    """A small final with a draw, as a site would publish it."""
    run = plan_of(["ann", "bob", "cat", "dan"], 3, ["goulash"])
    entries = tuple(dataclasses.replace(entry, source="") for entry in run.entries)
    run = dataclasses.replace(run, entries=entries, seed="", sandbox="")
    draw = Draw(source="The raffle", time="2030-01-01T12:00Z")
    text = FixedPlan(secret_hash=hash_of("secret"), draw=draw, run=run).model_dump_json()
    plan = dataclasses.replace(run, seed=final_seed("secret", hash_of(text), "52"))
    boards = [played(plan, 0, number, calls, "private") for number in range(3)]
    with Results(stored(folder / "results", plan, boards)) as results:
        table = [dataclasses.asdict(row) for row in standings_of(results).standings]
        final = FinalFile(
            hash=hash_of("secret"), secret="secret", public_source=draw.source, public_value="52", standings=table
        )
        with public_copy(results, final_files(final, text)) as public:
            write_zip(public, folder / "final.zip", "final")
    return folder / "final.zip"
