"""Questions on this lesson for ``mlcourse exam``."""

import numpy as np
from numpy.random import Generator

from mlcourse.classroom.exam import (
    Number,
    number_from,
)

from . import exercises


def error_at_another_mix(rng: Generator) -> Number:
    wrong, mix = rng.integers([5, 9], [16, 17]), rng.integers(5, 9) / 10
    mistaken = np.r_[np.arange(200) < wrong[0], np.arange(40) < wrong[1]]
    return number_from(
        exercises.error_at_mix,
        mistaken,
        np.repeat(["young", "old"], [200, 40]),
        {"young": 1 - mix, "old": mix},
        text=f"A model is wrong on {wrong[0]} of 200 young patients, and on {wrong[1]} of 40 old ones. It is to be used in a clinic where {mix:.0%} are old. What error rate do you expect there, from 0 to 1?",
        why=f"{1 - mix:.1f} × {wrong[0]}/200 + {mix} × {wrong[1]}/40.",
        digits=3,
        reworded={
            "the shares in `mix`": "the clinic's shares",
            "by `mix`": "by the clinic's shares",
            "the table's own mix": "the tested patients' own mix",
        },
    )


def forced_false_alarm_rate(rng: Generator) -> Number:
    ill, found, precision = rng.integers([15, 65, 50], [35, 90, 75])
    return number_from(
        exercises.forced_false_alarms,
        ill / 100,
        found / 100,
        precision / 100,
        text=f"In one district {ill}% are ill. A model has a sensitivity of {found}% and a precision of {precision}% there. What share of the well does it flag, from 0 to 1?",
        why=f"Of 100 people, {ill * found / 100:g} are ill and flagged. The well who are flagged number {100 - precision}/{precision} of that. Divide by the {100 - ill} who are well.",
        digits=3,
    )
