"""What `arena review` prints."""

from dataclasses import asdict
from typing import TextIO

from arena.analysis.reviewing.result import HabitLoss, Review
from arena.report.figures import counted, interval, signed
from arena.report.text.failures import failures
from arena.report.text.shares import Share, write_shares
from arena.report.text.tables import write_csv, write_json, write_lines, write_table
from arena.report.wording import spelled

_CONTRACTS_PER_KIND, _HABITS, _DECISIONS = 3, 5, 6
_VERDICTS = {"confirmed": "take it", "refuted": "leave it", "unsure": "unsure"}


def headline(review: Review) -> str:
    """Return the review's loss in a sentence. A loss below zero keeps the sign that it has in the tables."""
    if (loss := review.loss or 0) >= 0:
        return f"{review.name} gives away {loss:,.1f} chips per 100 deals to its coach, {review.coach}."
    return (
        f"{review.name} did better than its coach, {review.coach}, in these deals: "
        f"its loss is {signed(loss)} chips per 100 deals."
    )


def findings(review: Review) -> list[str]:
    """Return the sentences under the headline: the interval, the deals that it rests on, and any warnings."""
    looked_at = review.deals + review.deals_left_out
    of_all = f" of its {review.deals_in_run:,}" if review.deals < review.deals_in_run else ""
    differing = counted(sum(kind.decisions for kind in review.kinds), "decision")
    lines = [
        f"95% interval: {interval(review.low, review.high)}. "
        f"That is from {counted(review.deals, 'deal')}{of_all}, in which the coach differs at {differing}."
    ]
    if review.stand_ins:
        lines.append(f"The boards were played again against stand-ins, since {review.stand_ins}.")
    if review.faults:
        lines.append(f"{failures(review.faults, looked_at)}. Those deals are left out.")
    if review.fresh_faults:
        tried = review.fresh_deals + review.fresh_deals_left_out
        lines.append(f"On fresh boards, {failures(review.fresh_faults, tried)}. Those are left out of the advice.")
    if review.fines:
        lines.append(
            f"{review.name} also paid {review.fines:,.1f} chips per 100 deals in fines. Mend its faults first."
        )
    if not review.habits or (review.high is not None and review.high < 0):
        lines.append("This coach has little to teach it. Name a stronger one with --coach.")
    elif review.low is None or review.low <= 0:
        remedy = "Raise --minutes" if looked_at < review.deals_in_run else "Play a longer match"
        lines.append(f"These deals do not show that the coach is the better. {remedy} for a surer figure.")
    return lines


def advice(review: Review) -> str:
    """Return the sentences that say which habit to change first, or that no advice was confirmed."""
    if review.habits and (tried := review.habits[0].confirmation) and tried.verdict == "confirmed":
        return (
            f"Change this first: {spelled(review.habits[0].habit)}. "
            f"The coach's move gained it {signed(tried.gain)} chips per 100 deals on fresh boards. "
            "That gain lies in when the coach does it, so study the decisions that are listed."
        )
    return f"No advice was shown to pay, in {counted(review.fresh_deals, 'fresh deal')}."


def loss_shares(review: Review, contracts_per_kind: int | None = None) -> list[Share]:
    """Return the rows of the table of losses: each kind of decision, followed by its contracts and roles.

    Any rows of a kind beyond `contracts_per_kind` are added up as "the rest".
    """
    shares = []
    for kind in review.kinds:
        shares.append(Share.of(kind.kind, "", kind.decisions, kind.loss, kind.low, kind.high))
        for each in kind.contracts[:contracts_per_kind]:
            part = f"{each.contract}, as {each.role}" if each.contract else "thrown in"
            shares.append(Share.of(kind.kind, part, each.decisions, each.loss, each.low, each.high))
        if rest := kind.contracts[contracts_per_kind or len(kind.contracts) :]:
            decisions, loss = sum(each.decisions for each in rest), sum(each.loss or 0 for each in rest)
            shares.append(Share("the rest", True, decisions, float(loss), None, None))
    return shares


def habit_row(habit: HabitLoss) -> dict[str, str]:
    """Return a habit's cells in the table of habits, by heading."""
    tried = habit.confirmation
    return {
        "Habit": spelled(habit.habit),
        "Decisions": f"{habit.decisions:,}",
        "Loss": signed(habit.loss),
        "Gain": signed(tried.gain) if tried else "-",
        "Gain's interval": interval(tried.low, tried.high) if tried else "-",
        "Advice": _VERDICTS[tried.verdict] if tried else "not tried",
    }


def gain_caption(review: Review) -> str:
    """Return the caption that explains the table of habits."""
    return (
        "Loss: what the coach wins by taking over the seat at those decisions. "
        f"Gain: on {counted(review.fresh_deals, 'fresh deal')}, from making the coach's move once in a deal and "
        "playing on itself. There is a 95% chance that all these intervals hold."
    )


def write_review(review: Review, form: str, file: TextIO) -> None:
    """Write a review. As CSV, it has only the loss from each kind of decision."""
    if form == "json":
        write_json(asdict(review), file)
        return
    if form == "csv":
        write_csv(
            [{key: value for key, value in asdict(kind).items() if key != "contracts"} for kind in review.kinds], file
        )
        return
    write_lines([headline(review)], form, file, "bold")
    write_lines(findings(review), form, file)
    if not review.habits:
        return
    write_lines([""], form, file)
    write_shares(("Kind of decision", "Decisions", "Loss"), loss_shares(review, _CONTRACTS_PER_KIND), form, file)
    write_lines([""], form, file)
    write_table([habit_row(habit) for habit in review.habits[:_HABITS]], ["Habit", "Advice"], form, file)
    write_lines(["", gain_caption(review), ""], form, file)
    write_lines([advice(review)], form, file, "bold")
    if review.decisions:
        write_lines(["", "Decisions to look at:"], form, file)
    for each in review.decisions[:_DECISIONS]:
        choice = f"it chose {spelled(each.chosen)}, and the coach {spelled(each.advised)}"
        turn = f"With {each.hand}, and {each.turned} turned, {choice}. That lost {counted(each.loss, 'chip')}."
        write_lines(["", turn, f"    {each.command}"], form, file)
