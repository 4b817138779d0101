"""Questions on this lesson for ``mlcourse exam``."""

import pandas as pd
from numpy.random import Generator

from mlcourse.classroom.exam import (
    Choice,
    Number,
    by_situation,
    number_from,
    pick,
)

from . import exercises


def precision_of_a_screen(rng: Generator) -> Number:
    found, cleared, ill = rng.integers(70, 96), rng.integers(85, 97), rng.integers(2, 13)
    true, false = found * ill / 100, (100 - cleared) * (100 - ill) / 100
    return number_from(
        exercises.precision_of_test,
        found / 100,
        cleared / 100,
        ill / 100,
        text=f"A test has a sensitivity of {found}% and a specificity of {cleared}%. It is given to people of whom {ill}% are ill. What share of those whom it flags are ill, from 0 to 1?",
        why=f"Of 100 people, it flags {true:g} ill and {false:g} well: {true:g} / ({true:g} + {false:g}).",
        reworded={"`1 - specificity`": "1 − specificity"},
    )


def read_a_confusion_table(rng: Generator) -> Number:
    found, missed, alarms, cleared = rng.integers([30, 5, 35, 150], [70, 25, 80, 300])
    rates = {
        "sensitivity": (found, missed, "the faulty parts that were flagged"),
        "specificity": (cleared, alarms, "the sound parts that were passed"),
        "precision": (found, alarms, "the flagged parts that are faulty"),
    }
    part, rest, meaning = rates[asked := pick(rng, rates)]
    table = {"flagged": [found, alarms], "passed": [missed, cleared]}
    return Number(
        f"A model flags parts that it takes to be faulty, the positive class. What is its {asked}, from 0 to 1?",
        part / (part + rest),
        f"It is the share of {meaning}: {part} / ({part} + {rest}).",
        mistakes={a / (a + b): f"That is the {name}." for name, (a, b, _) in rates.items()},
        shown=pd.DataFrame(table, ["faulty", "sound"]),
    )


def which_metric(rng: Generator) -> Choice:
    return by_situation(
        rng,
        "Which metric says most about what matters here?",
        {
            "Mean absolute error": (
                "It suits a cost that grows in step with the miss.",
                [
                    "A bakery loses the same sum on each loaf that its forecast is out by.",
                    "A courier pays the same refund for each minute by which its estimate is wrong.",
                ],
            ),
            "Root mean squared error": (
                "It suits a cost that grows faster than the miss.",
                [
                    "A grid operator finds one miss of 20 megawatts far worse than two misses of 10.",
                    "In predicting a drug's dose, doubling a miss does about four times the harm.",
                ],
            ),
            "Sensitivity": (
                "It is the share of the real cases that are found.",
                [
                    "A clinic will call back a fifth of its patients in any case, and asks how many of the ill will be among them.",
                    "An airline will inspect a tenth of its engines, and asks what share of the cracked ones it will find.",
                ],
            ),
            "Precision": (
                "It is the share of the flagged cases that are real.",
                [
                    "A bank freezes each card that is flagged, and asks how many of those were really stolen.",
                    "An editor reads each essay that is flagged as copied, and asks how often the flag is right.",
                ],
            ),
        },
    )
