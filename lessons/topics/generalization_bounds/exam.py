"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from numpy.random import Generator

from mlcourse.classroom.exam import Choice, Number, by_situation, number_from, pick

from . import exercises


def rows_for_a_promise(rng: Generator) -> Number:
    gap = pick(rng, [0.04, 0.05, 0.1])
    # Near a whole number, a logarithm kept to three decimals could round to the wrong side.
    rows = {k: np.log(2 * k / 0.05) / (2 * gap**2) for k in range(20, 500, 10)}
    models = pick(rng, [k for k in rows if 0.2 < rows[k] % 1 < 0.8])
    return number_from(
        exercises.rows_for_promise,
        gap,
        models,
        0.05,
        text=f"For one fixed model on n rows, the chance that its measured error is off by more than g is at most 2·exp(−2ng²). You have {models} fixed models. By the union bound, what is the fewest rows that keep the chance of any being off by more than {gap} to at most 0.05?",
        why=f"n = ln(2 × {models} / 0.05) / (2 × {gap}²), rounded up.",
        digits=0,
        reworded={", `np.log`": ""},
    )


def which_bound_applies(rng: Generator) -> Choice:
    many = 10 * rng.integers(2, 30)
    return by_situation(
        rng,
        "Which is the simplest bound that holds for the gap between that error and the true one?",
        {
            "Hoeffding's, for one model": (
                "It covers a model that was fixed before the rows were seen.",
                [
                    f"You measure the error of a colleague's finished model on {many} new rows.",
                    f"You fit a network with {many} weights, and then measure its error on rows that it never met.",
                ],
            ),
            "The union bound": (
                "It covers a choice among models that were all fixed beforehand.",
                [
                    f"You write down {many} rules, then draw the rows, and measure the best rule's error on them.",
                    f"You hold {many} finished models, and measure the winner's error on the new rows that chose it.",
                ],
            ),
            "The VC bound": (
                "It covers a model chosen from an endless family of limited dimension.",
                [
                    f"You choose the best of all straight lines for {many} rows, and measure its error on those rows.",
                    f"You fit the best of all rectangles to {many} rows, and measure its training error.",
                ],
            ),
        },
    )
