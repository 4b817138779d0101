"""Every exercise as its lesson poses it, and the checker itself."""

import ast
import re
import sys
import warnings
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from support import LESSONS, ROOT, code_cells

from mlcourse import exercises, topics

WRITTEN = [*LESSONS, *(ROOT / "lessons" / "dropped").glob("*.ipynb")]
POSED = {
    name: (path, cell)
    for path in WRITTEN
    for cell in code_cells(path)
    for name in re.findall(r'^exercises\.check\("(\w+)"', cell, re.MULTILINE)
}


def defined_in_lesson(name, source):
    """The function that `source` defines, given only what the lesson has imported by then."""
    path, own_cell = POSED[name]
    cells = code_cells(path)
    imports = [
        ast.unparse(node)
        for cell in cells[: cells.index(own_cell) + 1]
        for node in ast.parse(cell).body
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    exec("\n".join([*imports, source]), namespace := {})
    return namespace[name]


def test_every_exercise_and_quiz_is_in_a_lesson():
    assert set(POSED) >= set(exercises.EXERCISES)
    cells = "\n".join(cell for path in WRITTEN for cell in code_cells(path))
    assert set(re.findall(r'exercises\.quiz\("(\w+)"', cells)) >= set(exercises.QUIZZES)


def by_topic(kind):
    homes = topics.homes(kind)
    return pytest.mark.parametrize("name", homes, ids=lambda name: f"{homes[name].name}-{name}")


@by_topic("exercise")
def test_a_solution_raises_no_warning(name):
    exercise = exercises.EXERCISES[name]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for case in exercise.inputs:
            exercise.solution(*deepcopy(case))
    assert [str(warning.message) for warning in caught] == []


@by_topic("exercise")
def test_the_solution_passes_and_the_blank_and_each_mistake_fail(name):
    exercise = exercises.EXERCISES[name]
    verdict = exercises.check(name, defined_in_lesson(name, exercises.solution(name).code))
    assert verdict.passed, verdict
    assert len(exercise.inputs) > 1 and len(exercise.hints) > 1 and exercise.mistakes
    for message, mistake in exercise.mistakes.items():
        verdict = exercises.check(name, mistake)
        assert not verdict.passed and verdict.message.startswith(message)
    (blank,) = [n for n in ast.parse(POSED[name][1]).body if getattr(n, "name", "") == name]
    posed = defined_in_lesson(name, ast.unparse(blank))
    heading = "Not mended yet." if exercise.symptom else "Not tried yet."
    assert exercises.check(name, posed).heading == heading


@by_topic("quiz")
def test_a_quiz_explains_each_option_and_gives_nothing_away(name):
    quiz = exercises.quiz(name)
    options = [option for asked in quiz.questions for option in asked.options]
    assert all(o.why and o.text in repr(quiz) and o.why not in repr(quiz) for o in options)
    assert quiz._repr_html_().count("<details") == len(options)
    if len(quiz.questions) > 1:
        places = [[o.is_right for o in asked.options].index(True) for asked in quiz.questions]
        longest = [
            max(asked.options, key=lambda o: len(o.text)).is_right for asked in quiz.questions
        ]
        assert len(set(places)) > 1
        assert sum(longest) <= len(longest) / 2


def test_one_right_letter_does_not_foretell_the_next():
    keys = [
        [
            [o.is_right for o in asked.options].index(True)
            for asked in exercises.quiz(name).questions
        ]
        for name in topics.homes("quiz")
    ]
    steps = np.concatenate([np.diff(places) % 3 for places in keys])
    assert np.bincount(steps).max() < 0.42 * len(steps)


@pytest.fixture
def centre():
    @exercises.exercise(
        cases=lambda: [(np.array([1.0, 3]),), (np.arange(20.0),)], hints=["a", "b"], reasoning="So."
    )
    def centre(x: np.ndarray) -> np.ndarray:
        # Subtract the mean.
        return x - x.mean()

    yield centre
    del exercises.EXERCISES["centre"]


def half_done(x):
    mean = ...
    return x - mean


def misspelt(x):
    mean = np.meen(x)
    return ..., mean


def in_place(x):
    x -= x.mean()
    return x


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (lambda x: list(x - x.mean()), "Right"),
        (lambda x: pd.Series(x - x.mean()), "Right"),
        (in_place, "changes its argument `x`"),
        (lambda x: (value for value in x - x.mean()), "Right"),
        (lambda x: (x - x.mean()).astype(str), "yours is `['-1.0', '1.0']`"),
        (lambda x: x - x.mean() + 2e-5, "should be `[-1, 1]`, but yours is `[-0.99998, 1.00002]`"),
        (misspelt, "The line was `mean = np.meen(x)`"),
        (lambda x: ..., "Not tried yet"),
        (half_done, "Not tried yet"),
        (lambda x: None, "`return` missing"),
        (lambda x: x[..., 99], "IndexError"),
        (lambda: 1, "TypeError"),
        (lambda x: sys.exit(), "stopped"),
        (3.0, "function itself"),
        (
            lambda x: x,
            "For `centre([1, 3])`, the result should be `[-1, 1]`, but yours is `[1, 3]`",
        ),
        (lambda x: [-1, 1], "<20 values>"),
        (lambda x: np.minimum(x - x.mean(), 9), "entry [19] of the result should be `9.5`"),
        (lambda x: 0, "yours is `0`"),
        (lambda x: "<b>", "yours is `'<b>'`"),
    ],
)
def test_verdicts(centre, answer, expected):
    verdict = exercises.check("centre", answer)
    assert expected in repr(verdict)
    assert "<b>" not in verdict._repr_html_()
    assert centre.inputs[0][0].tolist() == [1, 3]


def test_hints_come_one_at_a_time_and_the_solution_reads_as_a_students(centre):
    assert [exercises.hint("centre").message[0] for _ in range(3)] == ["a", "b", "a"]
    assert exercises.solution("centre").code == (
        "def centre(x):\n    # Subtract the mean.\n    return x - x.mean()"
    )


def test_a_failed_cross_validation_is_explained_by_its_cause():
    def with_gaps(*_):
        return cross_val_score(LinearRegression(), [[np.nan]] * 10, range(10))

    assert "Input X contains NaN" in exercises.check("blind_accuracy", with_gaps).message
