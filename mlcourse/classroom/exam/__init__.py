"""An exam whose questions are drawn from a secret. Each topic's are in its ``exam.py``."""

from mlcourse.classroom.exam.questions import (
    Choice,
    Code,
    Number,
    Picture,
    by_situation,
    choice_from,
    number_from,
    pick,
    readings,
    signs,
)

__all__ = [
    "Choice",
    "Code",
    "Number",
    "Picture",
    "by_situation",
    "choice_from",
    "number_from",
    "pick",
    "readings",
    "signs",
]
