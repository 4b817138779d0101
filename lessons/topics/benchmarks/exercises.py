"""The exercises and quiz of the lesson on benchmarks."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import comb

from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import ReadingTest

Array = np.ndarray


@exercise(
    cases=lambda: [(0.5, 0.05), (0.7, 0.036), (0.2, 0.11)],
    hints=[
        "On n independent questions, the standard error is √(score × (1 − score) / n).",
        "Square both sides, and solve for n. Do not round.",
    ],
    reasoning="For Flan-T5 base, our 400 questions are worth about 240 independent ones. A benchmark gains more from "
    "a new passage than from one more question on an old one.",
)
def effective_questions(score: float, se: float) -> float:
    return score * (1 - score) / se**2


@effective_questions.mistake("Square the standard error before you divide by it.")
def _not_squared(score: float, se: float) -> float:
    return score * (1 - score) / se


@exercise(
    cases=lambda: [
        (np.array([2]), 5, 2),
        (np.array([0, 1, 4, 10]), 10, 3),
        (np.array([0, 0, 1, 6, 3]), 6, 6),
        (np.array([1, 3, 8]), 8, 1),
    ],
    hints=[
        "There are `comb(n, k)` ways to pick k tries. How many of them pick only wrong ones?",
        "For each question, take one minus `comb(n - counts, k) / comb(n, k)`. Then average.",
    ],
    reasoning="Averaging over every way to pick k of the n tries is unbiased, and steadier than "
    "using only the first k. With k = 1 it is the ordinary score.",
)
def pass_at_k(counts: Array, n: int, k: int) -> float:
    all_wrong = comb(n - counts, k) / comb(n, k)
    return np.mean(1 - all_wrong)


@pass_at_k.mistake("That lets one try be picked twice, and comes out too low. Count with `comb`.")
def _with_replacement(counts: Array, n: int, k: int) -> float:
    return np.mean(1 - (1 - counts / n) ** k)


@pass_at_k.mistake("You treated all questions as equally hard. Work out each one, then average.")
def _pooled(counts: Array, n: int, k: int) -> float:
    return 1 - (1 - np.mean(counts) / n) ** k


@pass_at_k.mistake("That is pass@n, since it uses all the tries. Only k are allowed.")
def _all_tries(counts: Array, n: int, k: int) -> float:
    return float(np.mean(counts > 0))


_TRIES = 4
# A world for each number of passages.
_TESTS = {
    120: ReadingTest({"old": 0.2, "new": 0.9}, questions=12, knack_spread=1.0),
    150: ReadingTest({"old": 1.0, "new": 0.4}, questions=20, knack_spread=0.7),
    200: ReadingTest({"old": 0.5, "new": 0.5}, questions=5, knack_spread=0.0),
}


def answer_log(passages: int, seed: int) -> pd.DataFrame:
    """A row per try at a question, with whether the old and the new model were right."""
    world, rng = _TESTS[passages], np.random.default_rng(seed)
    chances = np.repeat(world.chances(passages, rng).reshape(-1, 2), _TRIES, axis=0)
    old, new = (rng.random(chances.shape) < chances).astype(int).T
    asked = np.arange(len(chances)) // _TRIES
    passage = asked // world.questions
    table = pd.DataFrame({"passage": passage, "question": asked, "old": old, "new": new})
    if seed % 2:  # a log need not be in order, nor its names be numbers
        table = table.sample(frac=1, random_state=seed, ignore_index=True)
        table["passage"] = "p" + table["passage"].astype(str)
    return table


def _against_new_passages(result: Any, table: pd.DataFrame) -> dict[str, str]:
    low, high = result
    gains = (table["new"] - table["old"]).groupby(table["passage"]).mean()
    margin = 1.96 * gains.sem()
    off_centre = abs((low + high) / 2 - gains.mean()) / margin
    width = (high - low) / 2 / margin
    # A 90% interval has 0.84 of the width. A bootstrap's may be a few per cent out either way.
    if 0.9 < width < 1.15:
        verdict = "wide enough for 95%, and no wider"
    else:
        verdict = f"{width:.1f} times as wide as 95% needs"
    return {
        "the middle of the interval": "the measured gain" if off_centre < 0.12 else "elsewhere",
        "the interval": verdict,
    }


@exercise(
    cases=lambda: [(answer_log(passages, seed),) for seed, passages in enumerate(_TESTS)],
    observe=_against_new_passages,
    hints=[
        "The function pairs the models, and does not count a second try as a new question. What "
        "else do some rows share?",
        "A model may have a knack for a whole passage. Let each passage give one number.",
    ],
    reasoning="Pairing cancels the difficulty that both models feel, but not one model's knack for "
    "a passage. Group by the largest unit that would be drawn afresh.",
)
def gain_interval(table: pd.DataFrame) -> tuple[float, float]:
    gains = (table["new"] - table["old"]).groupby(table["passage"]).mean()
    gain, margin = gains.mean(), 2 * gains.sem()
    return gain - margin, gain + margin


@gain_interval.handed(
    "On some benchmarks, this interval misses the true gain about one time in three."
)
def _by_question(table: pd.DataFrame) -> tuple[float, float]:
    return gain_interval.solution(table.assign(passage=table["question"]))


@gain_interval.mistake(
    "That is wider than it need be. Take the difference first, so that shared difficulty cancels."
)
def _unpaired(table: pd.DataFrame) -> tuple[float, float]:
    scores = table.groupby("passage")[["old", "new"]].mean()
    gain, margin = (scores["new"] - scores["old"]).mean(), 2 * np.hypot(*scores.sem())
    return gain - margin, gain + margin


add_quiz(
    "benchmarks",
    question(
        "Two models sat the same test, and their 95% intervals overlap widely. Is the gap between them within chance?",
        right(
            "The two intervals cannot say.",
            "Take the difference on each question, and put an interval on that.",
        ),
        wrong(
            "Yes, that is what overlap means.",
            "Much of each interval is the luck of the questions, which both models shared.",
        ),
        wrong(
            "No, since the questions were the same.",
            "Sharing questions removes some of the luck, but not all of it.",
        ),
    ),
    question(
        "You can afford four times as many answers. Which use of them narrows the interval for a score most?",
        wrong(
            "Four tries at every question",
            "That can help an erratic model a good deal, but it leaves the luck of the questions as it was.",
        ),
        wrong(
            "Four times as many questions on each passage",
            "The luck of which passages you drew stays as it was.",
        ),
        right("Four times as many passages", "Every part of the standard error is halved."),
    ),
    question(
        "A model is made to give the same answer every time, so its score never varies between runs. What is its standard error?",
        wrong("Zero", "Only if you care about these very questions and no others."),
        right(
            "Above zero, as before",
            "Other questions would still have given another score.",
        ),
        wrong(
            "Unknowable without several runs",
            "One run is enough. It comes from how the scores vary between passages.",
        ),
    ),
    question(
        "A model scores 0.90 on 20,000 questions published before it was trained, and 0.70 on 2,000 written afterwards. What do you conclude?",
        wrong(
            "Trust 0.90, which rests on more questions.",
            "More questions shrink the luck. They do nothing about a leak.",
        ),
        wrong(
            "The gap is within chance.",
            "The two standard errors are near 0.002 and 0.01, or a few times that with groups.",
        ),
        right(
            "It has seen the old ones, or the new ones are harder.",
            "To tell which, see whether other models fall by as much.",
        ),
    ),
    question(
        "A paper's model beats a rival by five points, and the paired interval is 3 to 7. The prompt was tuned for the paper's model. What has been shown?",
        wrong(
            "It is the better model at this task.",
            "Another wording can move a score by far more than five points.",
        ),
        wrong(
            "Nothing, as the gap is luck.",
            "The interval rules luck out, provided that the tuning used other questions.",
        ),
        right(
            "It is better with this prompt.",
            "The interval allows for other questions, and not for other wordings.",
        ),
    ),
)
