"""Weighing the runs as they come: which scores beat chance, and is another run needed?"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import gammaincc, ndtr, stdtr

Run = dict[str, Any]

# For a whole analysis. It is shared among the scores, and among the looks taken after each run.
FALSE_ALARMS, LOOKS = 0.01, 5
# The least leak worth more runs, as an agreement. It adds 0.05 to the accuracy on two even classes.
SMALL_LEAK = 0.1
MISSES = 0.05  # the share of leaks of that size that may be taken for chance
# Stratified folds of a sorted table are cut by the labels, which lifts even a sound score a little.
HARMLESS = 0.2  # standard deviations of a run. On iris, the lift is about 0.13.
FEWEST_RUNS, MOST_RUNS = 2, 40
OWN_SPREAD = 6  # runs, from which their own spread can be trusted
PATIENCE = 5  # runs in which a line that the real run reached should be reached again

LEAK, BEST, TRAINING, CHANCE = "leak", "best of many", "training score", "at chance"
UNDECIDED, UNREACHED, UNTOUCHED = "undecided", "not reached", "not of this target"
SERIES = "of a series"


@dataclass(eq=False)
class Score:
    """One figure of the analysis, as each placebo run gave it."""

    real: float
    signature: str
    runs: list[dict[str, Any]] = field(default_factory=list)
    beats_chance: bool | None = None

    def __getitem__(self, name: str) -> Any:
        return self.runs[0][name]

    def mean(self, name: str) -> float:
        known = [run[name] for run in self.runs if np.isfinite(run[name])]
        return float(np.mean(known)) if known else np.nan

    def mostly(self, name: str) -> bool:
        return np.mean([run.get(name, False) for run in self.runs]) > 0.5

    @property
    def is_untouched(self) -> bool:
        return all(run["signature"] == self.signature for run in self.runs)

    def evidence(self, clumping: float) -> tuple[float, bool]:
        """The p-value of beating chance, and whether a small leak has been ruled out."""
        k, mean = len(self.runs), self.mean("agreement")
        if k < FEWEST_RUNS:
            return 1.0, False
        spread = float(np.var([run["agreement"] for run in self.runs], ddof=1))
        # The variance of a run, if its rows are independent, and the most if they are in clumps.
        # An analysis that repeats its own test rows can pass that, so the first runs get a margin.
        plain = 1 / max(self.mean("rows") - 1, 1) if self["rows"] else 0
        most = min(clumping * plain, 1) or 1
        excess, variance = mean - HARMLESS * np.sqrt(plain), max(most, spread)
        allowed = max(most * (1 + 1 / k), spread)
        p = _tail(excess / np.sqrt(allowed / k), self.mean("skew") / np.sqrt(k))
        if k >= OWN_SPREAD:
            variance = max(spread, plain / 2, 1e-12)
            p = min(p, stdtr(k - 1, -excess / np.sqrt(variance / k)))
        # Wald's test: how much likelier these runs are with a small leak than with none.
        log_odds = k * SMALL_LEAK * (mean - SMALL_LEAK / 2) / variance
        return float(p), bool(log_odds < np.log(MISSES))


def _tail(z: float, skew: float) -> float:
    """With a rare class, one lucky hit is many standard errors. A gamma tail allows for that."""
    if skew < 0.01:
        return float(ndtr(-z))
    shape = 4 / skew**2
    return float(gammaincc(shape, max(shape + z * np.sqrt(shape), 0)))


def _site(score: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(map(tuple, score["places"])), score["metric"], score["held_out"]


class Trial:
    """The real run of an analysis, and as many placebo runs as the evidence has needed."""

    def __init__(self, real: Run, most_runs: int = MOST_RUNS) -> None:
        self.real, self.most_runs = real, most_runs
        self.runs: list[Run] = []
        self._scores: dict[tuple[Any, ...], Score] = {}
        self.scores: list[Score] = []
        self._leaning = False
        self._real: dict[tuple[Any, ...], dict[str, dict[str, Any]]] = {}
        for each in real["scores"]:
            self._real.setdefault(_site(each), {})[each["part"]] = each

    def position(self, score: Score) -> int:
        """How many other lines the real run had scored at before it came to this one."""
        return list(self._real).index(_site(score.runs[0]))

    @property
    def unreached(self) -> list[dict[str, Any]]:
        seen = {_site(each.runs[0]) for each in self._scores.values() if len(each.runs) > 1}
        return [
            next(iter(parts.values())) for site, parts in self._real.items() if site not in seen
        ]

    def add(self, run: Run) -> None:
        self.runs.append(run)
        for each in run["scores"]:
            if parts := self._real.get(_site(each)):
                twin = parts.get(each["part"])
                value = twin["value"] if twin else np.mean([p["value"] for p in parts.values()])
                new = Score(float(value), next(iter(parts.values()))["signature"])
                self._scores.setdefault((*_site(each), each["part"]), new).runs.append(each)
        every = sorted(self._scores.values(), key=self.position)
        self.scores = [s for s in every if s.mostly("shown") or not s.mostly("only_if_shown")]
        tested = self._tested()
        # A report and a confusion table of the same predictions are one chance to be wrong.
        different = len({round(each.mean("agreement"), 9) for each in tested})
        self._leaning = False
        for score in [each for each in tested if each.beats_chance is None]:
            p, ruled_out = score.evidence(self.real["table"]["clumping"])
            if p < FALSE_ALARMS / LOOKS / different:
                score.beats_chance = True
            elif ruled_out:
                score.beats_chance = False
            else:
                self._leaning |= p < 0.05

    def _tested(self) -> list[Score]:
        held_out = [each for each in self.scores if each["held_out"] and not each.is_untouched]
        return [each for each in held_out if each["part"] != "best" or self._is_claimed(each)]

    @property
    def is_settled(self) -> bool:
        if not self.real["scores"] or len(self.runs) >= self.most_runs:
            return True
        if len(self.runs) < FEWEST_RUNS:
            return False
        if self.alarms:  # the verdict stands, so go on only for a score that may be named too
            return not self._leaning
        patient = len(self.runs) < PATIENCE
        open_ = [each for each in self._tested() if each.beats_chance is None]
        return not (patient and self.unreached or any(len(each.runs) > 1 for each in open_))

    @property
    def alarms(self) -> list[Score]:
        """The held-out scores that beat chance, less the tries that a later test makes harmless."""
        found = [each for each in self.scores if each.beats_chance and not self._of_a_series(each)]
        leaks = [each for each in found if self.finding(each) == LEAK]
        flattered = [each for each in found if each.mean("agreement") >= SMALL_LEAK]
        return [s for s in found if s in leaks or (s in flattered and self._is_claimed(s))]

    def finding(self, score: Score) -> str:
        if score.is_untouched:
            return UNTOUCHED
        if not score["held_out"]:
            return TRAINING
        if score.beats_chance and self._of_a_series(score):
            return SERIES
        if score["part"] == "best" or (score.beats_chance and self._repeats_a_winner(score)):
            return BEST
        return {True: LEAK, False: CHANCE, None: UNDECIDED}[score.beats_chance]

    def _of_a_series(self, score: Score) -> bool:
        """May its labels come from several rows of the target, so that a shuffle proves nothing?"""
        steps = self.real.get("steps", {})
        return any(steps.get(run.get("step")) for run in score.runs) and not score["fitted_on"]

    def earlier_looks(self, score: Score) -> list[Score]:
        """The other lines' held-out scores on the same rows, before this one."""
        before = self.scores[: self.scores.index(score)]
        rows = set(score["labels"])
        same = [each for each in before if each["held_out"] and rows & set(each["labels"])]
        return [each for each in same if each["places"] != score["places"]]

    def _repeats_a_winner(self, score: Score) -> bool:
        """Is it about as good as the best of earlier tries, which were themselves at chance?"""
        earlier = self.earlier_looks(score)
        winners = [each.mean("agreement") for each in earlier if each["part"] == "best"]
        if not winners or any(self.finding(each) == LEAK for each in earlier):
            return False
        return score.mean("agreement") < max(winners) + SMALL_LEAK / 2

    def _is_claimed(self, score: Score) -> bool:
        """A winner's score is the result, if it is printed and no test on other rows follows."""
        if score["part"] == "best" and not score.mostly("shown"):
            return False
        scores, rows = self.scores, set(score["labels"])
        later = [each for each in scores[scores.index(score) + 1 :] if not each.is_untouched]
        tests = [each for each in later if each["held_out"]]
        return not any(rows.isdisjoint(each["labels"]) and not each["is_search"] for each in tests)
