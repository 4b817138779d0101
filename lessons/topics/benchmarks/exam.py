"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from numpy.random import Generator

from mlcourse.classroom.exam import (
    Number,
    number_from,
    pick,
)

from . import exercises


def pass_at_k(rng: Generator) -> Number:
    tries, k = pick(rng, [5, 6, 8]), 2
    counts = rng.permutation(rng.integers([0, 1, 2], [1, 3, tries - 1]))
    return number_from(
        exercises.pass_at_k,
        counts,
        tries,
        k,
        text=f"A model tries each of three questions {tries} times, and is right on {counts[0]}, {counts[1]} and {counts[2]} of the tries. What is the unbiased estimate of pass@{k}?",
        why=f"For each question, take from 1 the share of the {tries * (tries - 1) // 2} pairs of tries in which both are wrong. Then average.",
        digits=3,
        reworded={"Count with `comb`": "Count the ways to pick different tries"},
    )


def questions_in_passages(rng: Generator) -> Number:
    passages, each, score = 10 * rng.integers(3, 12), rng.integers(4, 9), rng.integers(55, 85) / 100
    spread = rng.integers(28, 36) / 100
    return Number(
        f"A benchmark has {passages} passages, with {each} questions on each. A model scores {score}. Its scores on the passages have a sample standard deviation of {spread}. What standard error would you report?",
        spread / np.sqrt(passages),
        f"Questions on one passage are related, so the passage is the unit: {spread} / √{passages}.",
        digits=3,
        mistakes={
            np.sqrt(
                score * (1 - score) / (passages * each)
            ): "That takes the questions as independent.",
            spread
            / np.sqrt(
                passages * each
            ): "The deviation is that of passages, so divide by the root of their number.",
        },
    )
