"""What `arena tune` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

from arena.analysis.tuning.result import Trial, Tuning
from arena.bots.parameters import write_parameters
from arena.report.figures import counted, interval, signed
from arena.report.text.failures import failures
from arena.report.text.tables import write_csv, write_json, write_lines, write_table

_TRIALS_SHOWN = 5


def headline(tuning: Tuning) -> str:
    """Return the outcome of a tuning in a sentence or two."""
    setting = write_parameters(tuning.parameters)
    if not tuning.is_complete:
        return f"The tuning of {tuning.name} is not complete."
    if not tuning.parameters:
        return f"Every trial of {tuning.name} failed, so no setting was chosen."
    if tuning.fails_when_tuned:
        return f"{tuning.name} failed on fresh boards with {setting}. Mend that before you use it."
    if tuning.verdict != "better":
        return f"No gain was shown: keep {tuning.name} as it is."
    if tuning.faults:
        return f"{failures(tuning.faults, tuning.deals)}. Counting fines, {tuning.name} scores more with {setting}."
    return f"{tuning.name} is better with {setting}."


def is_recommended(tuning: Tuning) -> bool:
    """Say whether the best trial went on to gain on fresh boards, without failing there."""
    return tuning.verdict == "better" and not tuning.fails_when_tuned


def findings(tuning: Tuning) -> list[str]:
    """Return the sentences under the headline: what the fresh boards showed, and what to do next."""
    if not tuning.deals:
        return [] if tuning.is_complete else ["Nothing has been tried on fresh boards yet."]
    lines = [
        f"On {counted(tuning.deals, 'fresh deal')}, {write_parameters(tuning.parameters)} made a difference of "
        f"{signed(tuning.difference)} chips per 100 deals. 95% interval: {interval(tuning.low, tuning.high)}."
    ]
    if tuning.faults:
        lines.append(
            f"That counts fines: {failures(tuning.faults, tuning.deals)}. "
            f"The logs are in {Path(tuning.folder, 'confirmation', 'logs')}."
        )
    if is_recommended(tuning):
        lines.append(f"Name it as {tuning.tuned}, or set those values under [parameters] in its bot.toml.")
    elif tuning.verdict == "undecided" and tuning.is_complete and not tuning.fails_when_tuned:
        lines.append("A small gain is still possible. To try it for longer, use arena compare.")
    return lines


def best_trials(tuning: Tuning) -> list[Trial]:
    """List the settings that did not fail, the best first."""
    return sorted((trial for trial in _distinct(tuning) if not trial.failure), key=lambda trial: -(trial.gain or 0))


def failed_trials(tuning: Tuning) -> list[Trial]:
    """List the trials that failed, with each setting only once."""
    return [trial for trial in _distinct(tuning) if trial.failure]


def _distinct(tuning: Tuning) -> list[Trial]:
    return list({write_parameters(trial.parameters): trial for trial in tuning.trials}.values())


def trials_caption(tuning: Tuning) -> str:
    """Return the caption of the table of trials. The gains have no intervals, since the best gain is partly luck."""
    return (
        f"{counted(len(tuning.trials), 'trial')} shared {counted(tuning.trial_deals, 'deal')}, which flatter the best"
    )


def left_out(tuning: Tuning) -> list[str]:
    """Say which of the trials' deals do not count, since a bot failed in them."""
    lines = []
    if tuning.trial_faults:
        lines.append(
            f"Before any trial, {failures(tuning.trial_faults, tuning.trial_deals)}. The trials leave those deals out."
        )
    if most := max((trial.deals_left_out for trial in tuning.trials), default=0):
        lines.append(f"An opponent failed in up to {counted(most, 'deal')} of a trial. That trial leaves them out.")
    return lines


def write_tuning(tuning: Tuning, form: str, file: TextIO) -> None:
    """Write a tuning. As CSV, it is one row, with the best parameters and the verdict on them."""
    if form == "json":
        write_json(asdict(tuning), file)
    elif form == "csv":
        figures = {key: getattr(tuning, key) for key in ("verdict", "difference", "low", "high", "deals")}
        write_csv([{"parameters": write_parameters(tuning.parameters), **figures}], file)
    else:
        write_lines([headline(tuning)], form, file, "bold")
        if lines := findings(tuning):
            write_lines(lines, form, file)
        rows = [
            {"Parameters": write_parameters(trial.parameters), "Gain": signed(trial.gain)}
            for trial in best_trials(tuning)[:_TRIALS_SHOWN]
        ]
        if rows:
            write_lines(["", f"{trials_caption(tuning)}:", ""], form, file)
            write_table(rows, ["Parameters"], form, file)
        if lines := left_out(tuning):
            write_lines(["", *lines], form, file)
        _write_failures(failed_trials(tuning), form, file)


def _write_failures(trials: Sequence[Trial], form: str, file: TextIO) -> None:
    """Give the first failure whole, and only name the rest, which are often the same."""
    if trials:
        first, *others = trials
        write_lines(["", *f"{write_parameters(first.parameters)} failed. {first.failure}".splitlines()], form, file)
        if others:
            write_lines(["", f"So did {'; '.join(write_parameters(each.parameters) for each in others)}."], form, file)
