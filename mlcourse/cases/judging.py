"""Judging an answer against a key, and saying why. Nothing here makes a case or fits a model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlcourse.cases.case import Answer, Case, read_answer
from mlcourse.cases.measures import Measure

SHARE_OF_GAIN = 2 / 3  # of a sound analysis's gain over the baseline, which a model must reach
LEAST_GAIN = 0.1  # the share of the baseline's loss that luck alone is unlikely to remove
ROOM = 1.8  # times a sound claim's width: enough for a cautious or a rough standard error


@dataclass(frozen=True)
class Claim:
    """An interval beside the score that it was for, and the loss of the same predictions."""

    low: float
    high: float
    score: float
    loss: float

    @property
    def came_true(self) -> bool:
        return self.low <= self.score <= self.high

    def __str__(self) -> str:
        return f"claimed {self.low:.3f} to {self.high:.3f}, and scored {self.score:.3f}"


@dataclass(frozen=True, repr=False)
class Key:
    """All that judging one case needs. With ``asdict`` it is plain JSON."""

    trap: str
    diagnosis: str
    explanation: str
    measure: Measure
    targets: list[float]
    context: list[float]  # of the new rows, for the measure
    sound: Claim
    baseline: float  # its loss
    needed: float  # the largest loss that passes
    widest: float

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Key":
        measure, sound = Measure(**stored["measure"]), Claim(**stored["sound"])
        return replace(cls(**stored), measure=measure, sound=sound)


def reveal(measure: Measure, targets: Any, context: Any, answer: Answer) -> Claim:
    observed = np.asarray(targets)
    score = measure.scores(observed, answer.predictions, np.asarray(context)).mean
    return Claim(answer.low, answer.high, score, measure.losses(observed, answer.predictions).mean)


@dataclass(frozen=True)
class Verdict:
    key: Key
    claim: Claim
    diagnosis: str | None  # None if none was asked for

    @classmethod
    def of(cls, key: Key, answer: Answer) -> "Verdict":
        return cls(key, reveal(key.measure, key.targets, key.context, answer), answer.diagnosis)

    @property
    def narrow_enough(self) -> bool:
        return self.claim.high - self.claim.low <= self.key.widest * (1 + 1e-9)

    @property
    def unlucky(self) -> bool:
        """Whether the claim missed only through luck that made the sound claim miss too."""
        claim, sound = self.claim, self.key.sound
        luck = sound.score - (sound.low + sound.high) / 2
        both_missed = not claim.came_true and not sound.came_true
        return both_missed and claim.low <= claim.score - luck <= claim.high

    @property
    def claim_passed(self) -> bool:
        return (self.claim.came_true or self.unlucky) and self.narrow_enough

    @property
    def off_level(self) -> bool:
        """Whether bands hold another share than was asked for, by more than luck explains."""
        measure = self.key.measure
        return (
            measure.claim == "band" and abs(self.claim.score - measure.level) > self.key.widest / 2
        )

    @property
    def model_passed(self) -> bool:
        return self.claim.loss <= self.key.needed and not self.off_level

    @property
    def diagnosis_passed(self) -> bool:
        return self.diagnosis in (None, self.key.diagnosis)

    @property
    def learned(self) -> bool:
        return self.model_passed or self.claim.loss <= (1 - LEAST_GAIN) * self.key.baseline

    @property
    def passed(self) -> bool:
        return self.claim_passed and self.model_passed and self.diagnosis_passed

    @property
    def sound_passed(self) -> bool:
        """Whether the sound analysis would itself have passed this case."""
        return replace(self, claim=self.key.sound, diagnosis=None).passed

    @property
    def fault(self) -> str:
        """A few words for the first thing that went wrong, if anything did."""
        if not (self.claim.came_true or self.unlucky):
            too_high = self.claim.score < self.claim.low
            if self.key.measure.claim == "calibration":  # best at 0, so neither side is hopeful
                return "claim too high" if too_high else "claim too low"
            too_hopeful = too_high == self.key.measure.higher_is_better
            return "claim too hopeful" if too_hopeful else "claim too gloomy"
        if not self.model_passed:
            return "weak model"
        if not self.narrow_enough:
            return "claim too wide"
        return "" if self.diagnosis_passed else "wrong diagnosis"

    def paragraphs(self) -> list[str]:
        key, claim = self.key, self.claim
        miss = self.fault.removeprefix("claim ")
        outcome = "It came true." if claim.came_true else f"Your claim was {miss}."
        if self.unlucky:
            outcome = "It missed, but so did the sound claim, in the same way. Bad luck is excused."
        if not self.narrow_enough:
            outcome += (
                f" It was too wide: {claim.high - claim.low:.3f}, where the evidence called for "
                f"about {key.sound.high - key.sound.low:.3f} and {key.widest:.3f} was the limit."
            )
        model = "was good enough:" if self.model_passed else "fell short:"
        if self.off_level:
            model += f" its bands held {claim.score:.0%}, and not {key.measure.level:.0%};"
        diagnosis = f'The diagnosis was "{key.diagnosis}"'
        if self.diagnosis is not None:
            other = (
                f', and you said "{self.diagnosis}"' if self.diagnosis else ", and you left it out"
            )
            diagnosis += ", as you said" if self.diagnosis_passed else other
        about = (
            ""
            if key.measure.claim == "score"
            else f"The brief asked for {key.measure.score_name}. "
        )
        rows = " on all the new rows" if key.measure.claim == "subgroup" else ""
        return [
            f"{about}You {claim}. {outcome}",
            f"Your model {model} its "
            f"{key.measure.loss_name}{rows} was {claim.loss:.3f}, and at most {key.needed:.3f} was "
            f"needed. The baseline had {key.baseline:.3f}. A sound, simple analysis had "
            f"{key.sound.loss:.3f}; it {key.sound}.",
            f"{diagnosis}. {key.explanation}",
        ]


def judge(case: Case, key: Key, answer: Answer) -> Verdict:
    """The verdict on an answer, which must first be in the form that the case asks for."""
    checked = read_answer(case, answer.predictions, (answer.low, answer.high))
    return Verdict.of(key, replace(checked, diagnosis=answer.diagnosis))
