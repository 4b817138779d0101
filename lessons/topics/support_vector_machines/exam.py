"""Questions on this lesson for ``mlcourse exam``."""

import pandas as pd
from numpy.random import Generator

from mlcourse.classroom.exam import (
    Choice,
    Number,
    by_situation,
    number_from,
)

from . import exercises


def hinge_loss(rng: Generator) -> Number:
    y = rng.permutation([0, 0, 1, 1, 1])
    margins = rng.permutation(rng.integers([12, 12, 1, 1, -15], [25, 25, 9, 9, -2])) / 10
    scores = margins * (2 * y - 1)
    return number_from(
        exercises.total_hinge_loss,
        scores,
        y,
        text="A support vector machine gives these scores, where a positive score stands for class 1. What is the total hinge loss?",
        why=f"With each score's sign turned for class 0, they are {', '.join(map(str, margins))}. Add up how far each falls short of 1.",
        digits=1,
        shown=pd.DataFrame({"class": y, "score": scores}),
        reworded={"`y` holds": "the classes are"},
    )


def which_setting(rng: Generator) -> Choice:
    return by_situation(
        rng,
        "What would you try first?",
        {
            "Lower gamma": (
                "A lower gamma widens each row's bump, and smooths the boundary.",
                [
                    "With scaled features, an SVM draws a small island around each training row.",
                    "With scaled features, an SVM is perfect on its training rows, and gives nearly every new row the same class.",
                ],
            ),
            "Raise gamma": (
                "A higher gamma narrows each row's bump, and lets the boundary bend.",
                [
                    "With scaled features, an SVM draws a nearly straight boundary through classes that form rings.",
                    "With scaled features and a high cost, an SVM is as poor on its training rows as on new ones.",
                ],
            ),
            "Scale the features": (
                "An SVM works with distances, which the widest feature rules.",
                [
                    "An SVM's boundary depends only on mass in grams, and ignores length in metres.",
                    "An SVM's predictions change when you give one column in cents and not in euros.",
                ],
            ),
            "Calibrate the scores": (
                "An SVM's scores are not probabilities.",
                [
                    "An SVM ranks cases well, but the clinic needs to quote each patient a risk.",
                    "An SVM's labels are good, but you must weigh each case's chance against a cost.",
                ],
            ),
        },
    )
