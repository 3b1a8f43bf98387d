"""What `arena tune` prints."""

from dataclasses import asdict
from typing import TextIO

from arena.analysis.tunings import Trial, Tuning
from arena.bots.parameters import write_parameters
from arena.report.figures import counted, interval, signed
from arena.report.text.tables import write_csv, write_json, write_lines, write_table

_TRIALS_SHOWN = 5


def headline(tuning: Tuning) -> str:
    setting = write_parameters(tuning.parameters)
    if not tuning.is_complete:
        return f"The tuning of {tuning.name} is not complete."
    if tuning.verdict == "better":
        return f"{tuning.name} is better with {setting}."
    return f"No gain was shown: keep {tuning.name} as it is."


def findings(tuning: Tuning) -> list[str]:
    if not tuning.deals:
        return ["Nothing has been tried on fresh boards yet."]
    lines = [
        f"On {counted(tuning.deals, 'fresh deal')}, {write_parameters(tuning.parameters)} made a difference of "
        f"{signed(tuning.difference)} chips per 100 deals. 95% interval: {interval(tuning.low, tuning.high)}."
    ]
    if tuning.verdict == "better":
        lines.append(f"Name it as {tuning.tuned}, or set those values under [parameters] in its bot.toml.")
    elif tuning.verdict == "undecided" and tuning.is_complete:
        lines.append("A small gain is still possible. `arena compare` can try it for longer.")
    return lines


def best_trials(tuning: Tuning) -> list[Trial]:
    distinct = {write_parameters(trial.parameters): trial for trial in tuning.trials}
    return sorted(distinct.values(), key=lambda trial: -trial.gain)


def trials_caption(tuning: Tuning) -> str:
    return (
        f"{counted(len(tuning.trials), 'trial')} shared {counted(tuning.trial_deals, 'deal')}, which flatter the best"
    )


def write_tuning(tuning: Tuning, form: str, file: TextIO) -> None:
    if form == "json":
        write_json(asdict(tuning), file)
    elif form == "csv":
        figures = {key: getattr(tuning, key) for key in ("verdict", "difference", "low", "high", "deals")}
        write_csv([{"parameters": write_parameters(tuning.parameters), **figures}], file)
    else:
        write_lines([headline(tuning)], form, file, "bold")
        write_lines(findings(tuning), form, file)
        rows = [
            {"Parameters": write_parameters(trial.parameters), "Gain": signed(trial.gain)}
            | {"95% interval": interval(trial.low, trial.high)}
            for trial in best_trials(tuning)[:_TRIALS_SHOWN]
        ]
        if rows:
            write_lines(["", f"{trials_caption(tuning)}:", ""], form, file)
            write_table(rows, ["Parameters"], form, file)
