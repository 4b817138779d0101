"""Saying what a trial found, what it tested, and what it could not have seen."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

from mlcourse.placebo.causes import CAUSES
from mlcourse.placebo.judging import (
    BEST,
    LEAK,
    SERIES,
    TRAINING,
    UNDECIDED,
    UNREACHED,
    UNTOUCHED,
    Score,
    Trial,
)

NOTHING_FOUND, BEATS_CHANCE, CANNOT_TELL = 0, 1, 2
BEYOND = (
    "A placebo cannot see a column that is filled in only after the outcome (lesson 20), or a "
    "shift between this table and the cases to come (lesson 26)."
)
ADVICE = {
    "FileNotFoundError": "A run sees only the file's own folder. For data outside it, name a "
    "wider one with --folder.",
    "ModuleNotFoundError": "The code runs in the same Python as mlcourse. Install its libraries "
    "there, or install mlcourse in the project's own environment.",
}
NEAR_PERFECT = 0.9  # an agreement that hardly anything but the answer itself gives on noise
MOST_ROWS, MOST_NOTES = 20, 3  # in the text. The page has them all.
WIDTH = 88


class Row(NamedTuple):
    where: str
    score: str
    real: float
    placebo: float
    chance: float
    finding: str


def figure(value: float) -> str:
    if not np.isfinite(value):
        return "-"
    return (
        f"{value:,.0f}"
        if abs(value) >= 1000
        else f"{value:.3f}"
        if 0.01 <= abs(value) < 10 or not value
        else f"{value:.3g}"
    )


@dataclass(repr=False)
class Verdict:
    """``code`` is 1 if a held-out score beats chance, 0 if none does, and 2 if it cannot tell."""

    code: int
    headline: str
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tested: str = ""
    runs: int = 0
    worst: Row | None = None
    at: Any = None  # its label and line
    strength: float = 0  # of the worst alarm, from 0 to 1

    @property
    def scores(self) -> Any:
        """A DataFrame with a row for each score."""
        import pandas as pd  # the command starts sooner without it

        return pd.DataFrame(self.rows, columns=Row._fields)

    @property
    def shown(self) -> list[Row]:
        """As many rows as can be read at a glance, keeping those that matter most."""
        rank = {LEAK: 0, BEST: 1}
        ranked = sorted(range(len(self.rows)), key=lambda i: rank.get(self.rows[i].finding, 2))
        return [self.rows[i] for i in sorted(ranked[:MOST_ROWS])]

    def __repr__(self) -> str:
        lines = [Row._fields, *((*row[:2], *map(figure, row[2:5]), row[5]) for row in self.shown)]
        widths = [max(map(len, column)) for column in zip(*lines)]
        table = [
            "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(line, "<<>>><", widths))
            for line in lines
        ]
        if more := len(self.rows) - len(self.shown):
            table.append(f"and {more} more")
        prose = [*self.notes, f"{self.tested} {BEYOND}"] if self.tested else self.notes
        parts = [fill(self.headline, WIDTH), "\n".join(map(str.rstrip, table)) if self.rows else ""]
        return "\n\n".join(
            filter(None, [*parts, *(fill(each, WIDTH, break_long_words=False) for each in prose)])
        )


def cannot_tell(why: str, notes: list[str] | None = None) -> Verdict:
    return Verdict(CANNOT_TELL, f"Cannot tell. {why}", notes=notes or [])


def place(label: str, line: int) -> str:
    return f"{label}, line {line}" if label else f"line {line}"


def _where(places: list[Any]) -> str:
    if not places:
        return "returned"
    inner, outer = place(*places[0]), place(*places[-1])
    return inner if inner == outer else f"{inner}, from {outer}"


def _row(trial: Trial, score: Score) -> Row:
    part = score["part"] and f", {score['part']}" + f" of {score['tries']}"
    if score["part"] == "mean":
        part = ", a typical try"
    figures = score.real, score.mean("value"), score.mean("chance")
    return Row(_where(score["places"]), score["metric"] + part, *figures, trial.finding(score))


def broken(runs: list[dict[str, Any]]) -> list[str]:
    """A sentence for each place at which the real run broke, and then the placebo runs."""
    found: dict[Any, str] = {}
    for number, run in enumerate(runs):
        for each in run["breaks"]:
            when = "With the target shuffled, it broke" if number else "It broke"
            problem = " ".join(each["problem"].split())[:200].rstrip(".")
            found.setdefault(each["place"][0], f"{when} at {place(*each['place'])}: {problem}.")
    said = list(found.values())
    more = len(said) - MOST_NOTES
    shown = said if more < 2 else [*said[:MOST_NOTES], f"{more} more cells broke."]
    return shown + [advice for error, advice in ADVICE.items() if error in " ".join(said)]


def conclude(trial: Trial) -> Verdict:
    rows = {score: _row(trial, score) for score in trial.scores if len(score.runs) > 1}
    lost = [
        Row(_where(each["places"]), each["metric"], each["value"], np.nan, np.nan, UNREACHED)
        for each in trial.unreached
    ]
    doubt = _doubt(trial, list(rows.values()))
    verdict = cannot_tell(doubt)
    verdict.rows, verdict.runs = [*rows.values(), *lost], len(trial.runs)
    alarms = _before_any_harm(trial, trial.alarms)
    if alarms:
        worst = max(alarms, key=lambda s: (rows[s].finding == LEAK, s.mean("agreement")))
        verdict.code, verdict.worst, verdict.strength = (
            BEATS_CHANCE,
            rows[worst],
            worst.mean("agreement"),
        )
        verdict.headline = _alarm(rows[worst], len(alarms))
        verdict.at = next(iter(worst["places"]), None)
        if rows[worst].finding == LEAK:
            verdict.notes.append(_causes(trial, worst))
    elif not doubt:
        verdict.code = NOTHING_FOUND
        verdict.headline = "No leak was found: no held-out score beats chance on a shuffled target."
        if any(score.beats_chance or row.finding == BEST for score, row in rows.items()):
            verdict.headline = (
                "No leak was found: no held-out score beats chance on a shuffled target, except "
                "by being the best of many tries."
            )
    verdict.notes += [*_remarks(trial, rows), *broken([trial.real, *trial.runs])]
    verdict.tested = _tested(trial) if trial.runs else ""
    return verdict


def _breaks(trial: Trial, *harms: str) -> list[dict[str, Any]]:
    """Those of the real run, and of the placebo runs if too few of them ran to the end."""
    real, *placebos = (
        [b for b in run["breaks"] if any(map(b.get, harms))] for run in [trial.real, *trial.runs]
    )
    mostly = sum(map(bool, placebos)) > len(placebos) / 2
    return real + ([each for run in placebos for each in run] if mostly else [])


def _before_any_harm(trial: Trial, alarms: list[Score]) -> list[Score]:
    """After a cell that failed to change the data, a score is not the one that its author saw."""
    first = min((each["after"] for each in _breaks(trial, "data")), default=np.inf)
    return [score for score in alarms if trial.position(score) < first]


def _doubt(trial: Trial, rows: list[Row]) -> str:
    """Why it would be wrong to say that nothing was found."""
    findings = {row.finding for row in rows}
    if _breaks(trial, "data", "scores"):
        return "The run broke before all its scores were taken."
    if not trial.real["scores"]:
        return "No score was seen. Scores must come from scikit-learn or from mlcourse."
    if not rows:
        return "With the target shuffled, the analysis did not reach its scores."
    if SERIES in findings:
        return (
            "A score beats chance on a shuffled target, but its labels may be worked out from "
            "several rows, as a series' next change is. A sound forecast does that too. Save the "
            "table with the labels as a column, and test the code that reads it."
        )
    if findings == {UNTOUCHED}:
        return "Shuffling the target changed no score. Is it what the models predict?"
    if findings <= {TRAINING, UNTOUCHED}:
        return "Every score was taken on rows that the model was fitted on. None is held out."
    return ""


def _alarm(row: Row, count: int) -> str:
    start = "A leak." if row.finding == LEAK else "The best of many tries is given as the result."
    at = "" if row.where == "returned" else f" at {row.where}"
    others = f" {count - 1} more {'score beats' if count == 2 else 'scores beat'} chance too."
    return (
        f"{start} The {row.score.partition(',')[0]}{at} is {figure(row.real)}. With the target "
        f"shuffled it is still {figure(row.placebo)}, where chance is {figure(row.chance)}."
        f"{others if count > 1 else ''}"
    )


def _causes(trial: Trial, score: Score) -> str:
    """What was measured comes first, and then what the code suggests, nearest the score first."""
    table, found = trial.real["table"], dict[str, str]()
    if score["fitted_on"]:
        found["refit"] = ""
    if score.mean("agreement") > NEAR_PERFECT and table["clumping"] < 2:
        found["answer"] = ""
    if table["groups"]:
        found["groups"] = ""
    if table["copies"] > table["rows"] / 100:
        found["copies"] = f", since {table['copies']:,} of the {table['rows']:,} rows are repeats"
    order = {label: number for number, label in enumerate(trial.real["labels"])}
    end = max(((order.get(label, 0), line) for label, line in score["places"]), default=(np.inf, 0))
    before = [clue for clue in trial.real["clues"] if (order[clue[1]], clue[2]) <= end]
    for cause in CAUSES:
        if places := [(order[label], line, label) for each, label, line in before if each == cause]:
            found.setdefault(cause, f", at {place(max(places)[2], max(places)[1])}")
    if any(each["part"] == "best" for each in trial.earlier_looks(score)):
        found.setdefault("tuning", "")
    named = [
        "{0}{2} ({1}".format(*CAUSES[cause].split(" ("), detail) for cause, detail in found.items()
    ]
    if not named:
        return "Look for a step that uses the target before the split (lesson 6)."
    return f"The likely cause: {'; or '.join(named[:MOST_NOTES])}."


def _remarks(trial: Trial, rows: dict[Score, Row]) -> Iterator[str]:
    findings = {row.finding for row in rows.values()}
    if winners := [score for score, row in rows.items() if row.finding == BEST]:
        row = rows[best := max(winners, key=lambda score: score.mean("agreement"))]
        if LEAK not in findings and np.isfinite(row.chance) and best.mean("agreement") > 0:
            gain, metric = figure(abs(row.placebo - row.chance)), row.score.partition(",")[0]
            yield (
                f"On noise, keeping the best at {row.where} moves the {metric} "
                f"by about {gain}. Report a score from rows that had no part in the choice "
                "(lesson 8, The test set)."
            )
    if TRAINING in findings:
        harmless = "That is harmless, if the held-out score is the one reported"
        end = harmless if findings - {TRAINING, UNTOUCHED} else "Hold some rows out"
        yield f"A training score can beat chance on any labels. {end} (lesson 2, Overfitting)."
    if UNDECIDED in findings:
        yield f"Where it is undecided, {len(trial.runs)} runs could not rule out a small leak."


def _tested(trial: Trial) -> str:
    table = trial.real["table"]
    how = (
        f"between {table['groups']:,} groups" if table["groups"] else f"over {table['rows']:,} rows"
    )
    copies = f", keeping {table['copies']:,} repeated rows with their twins" * bool(table["copies"])
    unnamed = "" if table["groups"] else " It sees groups only if you name them."
    names = " and ".join(map(repr, sorted(table["names"]))) or "the target"
    return f"Tested: {len(trial.runs)} runs with {names} shuffled {how}{copies}.{unnamed}"
