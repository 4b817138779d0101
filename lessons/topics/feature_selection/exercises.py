"""The exercises and quiz of the lesson on feature selection."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from sklearn import impute
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from mlcourse import data, simulate
from mlcourse.exercises import add_quiz, exercise, question, right, wrong

from .worlds import Gappy

Array = np.ndarray


def _tables() -> list[tuple[Array, Array, int]]:
    X, y = simulate.Noise(40).sample(30, seed=1)
    in_their_own_units = X * np.geomspace(0.1, 100, 40) + 20
    return [(*simulate.Noise(8).sample(20, seed=1), 3), (in_their_own_units, y + 5, 6)]


@exercise(
    cases=_tables,
    hints=[
        "`np.corrcoef(column, y)[0, 1]` is one correlation. Loop over the columns with `X.T`.",
        "`np.argsort` gives positions from the smallest value to the largest. Sort the absolute values, and take the end.",
    ],
    reasoning="A feature that falls as the target rises is as useful as one that rises with it. "
    "Notice that the function cannot work without `y`: selecting is a kind of learning.",
    observe=lambda kept, *_: {"the sorted list of positions": sorted(int(i) for i in kept)},
)
def strongest_features(X: Array, y: Array, count: int) -> Array:
    correlations = [np.corrcoef(column, y)[0, 1] for column in X.T]
    return np.argsort(np.abs(correlations))[-count:]


@strongest_features.mistake(
    "You passed over the strong negative correlations. Rank by absolute value."
)
def _signed(X: Array, y: Array, count: int) -> Array:
    return np.argsort(simulate.column_correlations(X, y))[-count:]


@strongest_features.mistake("Those are the weakest features. `np.argsort` puts the smallest first.")
def _weakest(X: Array, y: Array, count: int) -> Array:
    return simulate.strongest_first(X, y)[-count:]


@strongest_features.mistake(
    "That is True or False for every column. `np.flatnonzero` turns it into positions."
)
def _mask(X: Array, y: Array, count: int) -> Array:
    return np.isin(np.arange(X.shape[1]), strongest_features.solution(X, y, count))


@strongest_features.mistake(
    "Those look like the correlations themselves. `np.argsort` gives their positions."
)
def _correlations(X: Array, y: Array, count: int) -> Array:
    return np.sort(np.abs(simulate.column_correlations(X, y)))[-count:]


def _studies() -> list[tuple[Any, ...]]:
    genes, tumour = (part.to_numpy() for part in data.load_khan())
    return [
        (*table, count, StratifiedKFold(k, shuffle=True, random_state=0))
        for table, count, k in [
            (simulate.TwoClouds(300, separation=0).sample(40, seed=1), 10, 5),
            (simulate.TwoClouds(50, separation=4).sample(60, seed=1), 15, 3),
            ((genes[:, :80], tumour), 6, 4),  # four unequal classes, named in words
        ]
    ]


@exercise(
    cases=_studies,
    hints=[
        "In each split, the selector must be fitted on the training rows alone. A pipeline does that for you.",
        "Build `make_pipeline(SelectKBest(f_classif, k=count), KNeighborsClassifier(3))`, and score it on all of `X`.",
    ],
    reasoning="The selector is now fitted again in each split, so the held-out rows have no say in which features are kept.",
)
def leak_free_accuracy(X: Array, y: Array, count: int, folds: Any) -> float:
    workflow = make_pipeline(SelectKBest(f_classif, k=count), KNeighborsClassifier(3))
    return cross_val_score(workflow, X, y, cv=folds).mean()


@leak_free_accuracy.mistake(
    "It still leaks: the features were chosen on all the rows. Give the pipeline the whole of `X`, and let it select."
)
def _selected_first(X: Array, y: Array, count: int, folds: Any) -> float:
    kept = SelectKBest(f_classif, k=count).fit_transform(X, y)
    return cross_val_score(KNeighborsClassifier(3), kept, y, cv=folds).mean()


@leak_free_accuracy.mistake("That scores a workflow with no selection. Move the step; keep it.")
def _unselected(X: Array, y: Array, count: int, folds: Any) -> float:
    return cross_val_score(KNeighborsClassifier(3), X, y, cv=folds).mean()


@leak_free_accuracy.mistake("Nothing leaks, but your colleague used three neighbours, not one.")
def _one_neighbour(X: Array, y: Array, count: int, folds: Any) -> float:
    workflow = make_pipeline(SelectKBest(f_classif, k=count), KNeighborsClassifier(1))
    return cross_val_score(workflow, X, y, cv=folds).mean()


@leak_free_accuracy.mistake("Nothing leaks, but those are not the same folds. Pass `cv=folds`.")
def _default_folds(X: Array, y: Array, count: int, folds: Any) -> float:
    return leak_free_accuracy.solution(X, y, count, None)


@exercise(
    cases=_studies,
    hints=[
        "Loop over `folds.split(X, y)`, and fit a selector on `X[train], y[train]`.",
        "A fitted selector's `get_support()` is True for each feature that it keeps.",
        "Stack those masks. `np.all(masks, axis=0)` marks the features that every split kept.",
    ],
    reasoning="A strong signal is found again whichever rows are left out, while most lucky features "
    "depend on a few rows. A few lucky ones do last, because the training sets overlap, so lasting is no proof.",
)
def always_selected(X: Array, y: Array, count: int, folds: Any) -> int:
    masks = [
        SelectKBest(f_classif, k=count).fit(X[train], y[train]).get_support()
        for train, _ in folds.split(X, y)
    ]
    return int(np.all(masks, axis=0).sum())


@always_selected.mistake(
    "Every split kept the same features, so the selector saw all the rows. Fit it on `X[train], y[train]`."
)
def _on_all_rows(X: Array, y: Array, count: int, folds: Any) -> int:
    return count


@always_selected.mistake("You counted the features kept in any split. Count those kept in all.")
def _ever_selected(X: Array, y: Array, count: int, folds: Any) -> int:
    selectors = [SelectKBest(k=count).fit(X[train], y[train]) for train, _ in folds.split(X, y)]
    return int(np.any([selector.get_support() for selector in selectors], axis=0).sum())


PATIENTS = 200
CLINICS = {world.features: world for world in [Gappy(500, shift=0), Gappy(400, shift=1.3)]}


@cache
def true_accuracy(world: Gappy) -> float:
    """How the clinic's selector and learner do on new patients, whose class nobody knows."""
    workflow = make_pipeline(
        impute.SimpleImputer(), SelectKBest(f_classif, k=50), LogisticRegression()
    )
    return 1 - world.true_error(workflow.fit(*world.sample(PATIENTS)), n=2000)


def _beside_the_truth(estimate: float, X: Array, y: Array) -> dict[str, str]:
    truth = true_accuracy(CLINICS[X.shape[1]])
    if abs(estimate - truth) <= 0.12:  # about three standard errors
        verdict = "close"
    else:
        verdict = "too high" if estimate > truth else "too low"
    return {f"the estimate of a true accuracy of {truth:.2f}": verdict}


@contextmanager
def _where_the_filling_came_from(X: Array, y: Array) -> Iterator[dict[str, str]]:
    """Averages of the whole table hardly move the estimate, so look at what the selector gets."""
    of_all_rows = [np.nanmean(X, axis=0), np.nanmedian(X, axis=0)]
    seen: dict[str, str] = {}
    with mock.patch.object(SelectKBest, "fit", autospec=True, side_effect=SelectKBest.fit) as fit:
        yield seen
    tables = [np.asarray(call.args[1]) for call in fit.call_args_list if len(call.args) > 1]
    training = [table for table in tables if len(table) < len(X) and table.shape[1] == X.shape[1]]
    # Half of the values were gaps. By chance, few would equal an average of the whole table.
    leaked = any(np.mean(np.isclose(t, fill)) > 0.4 for t in training for fill in of_all_rows)
    seen["the filling of the gaps"] = "averages of all the rows" if leaked else "free of test rows"


@exercise(
    cases=lambda: [world.sample(PATIENTS, seed) for seed, world in enumerate(CLINICS.values())],
    observe=_beside_the_truth,
    watch=_where_the_filling_came_from,
    hints=[
        "Follow `y` through the function. Which lines read it, and for which rows?",
        "A new patient arrives with gaps and no diagnosis. Could you fill her gaps in this way?",
        "`SimpleImputer()`, from `sklearn.impute`, fills gaps with the means of the training rows. Make it the first step of the pipeline.",
    ],
    reasoning="Filling a gap with the mean of the row's own class writes the answer into the "
    "features. No new patient could be treated so. A step may read the targets of the training "
    "rows while it is fitted, but never the target of a row that it is applied to for a prediction.",
)
def clinic_accuracy(X: Array, y: Array) -> float:
    from sklearn.impute import SimpleImputer  # the lesson has not imported it

    workflow = make_pipeline(SimpleImputer(), SelectKBest(f_classif, k=50), LogisticRegression())
    return cross_val_score(workflow, X, y).mean()


@clinic_accuracy.handed(
    "On a table of pure noise, where the true accuracy is 0.5, it still reports far more."
)
def _filled_by_class(X: Array, y: Array) -> float:
    table = pd.DataFrame(X)
    typical = table.groupby(y).transform("mean")
    filled = np.where(np.isnan(X), typical, X)
    workflow = make_pipeline(SelectKBest(f_classif, k=50), LogisticRegression())
    return cross_val_score(workflow, filled, y).mean()


@clinic_accuracy.mistake(
    "The estimates are now near the truth. But the gaps hold averages of the whole table, test "
    "rows included. That does little harm here, yet it is learning: move it inside the loop."
)
def _filled_before_the_folds(X: Array, y: Array) -> float:
    return clinic_accuracy.solution(impute.SimpleImputer().fit_transform(X), y)


add_quiz(
    "feature_selection",
    question(
        "A team picks the 30 best genes using all 80 patients. It then sets 20 patients aside, trains on the other 60, and tests once. Is the test fair?",
        wrong(
            "Yes, since the learner was never trained on those 20.",
            "The learner was not, but the selector was, and it is part of the workflow.",
        ),
        wrong(
            "No, but cross-validating with those 30 genes would be.",
            "A holdout is one turn of the same loop. Every fold would have helped to choose the genes, too.",
        ),
        right(
            "No, since those 20 helped to choose the genes.",
            "Genes that happened to suit the 20 were more likely to be kept. Split first, and then select.",
        ),
    ),
    question(
        "You keep 50 features of pure noise, chosen outside the loop. Which table will give the most flattering accuracy?",
        right(
            "40 rows and 10,000 features",
            "Few rows make chance correlations large, and many features give plenty of them to pick from.",
        ),
        wrong(
            "4,000 rows and 10,000 features",
            "It leaks, but chance correlations are a tenth as large with a hundred times the rows.",
        ),
        wrong(
            "40 rows and 50 features",
            "Keeping 50 of 50 is no choice at all, so nothing leaks.",
        ),
    ),
    question(
        "With selection inside the loop, your five splits keep five different sets of features. Which set should the final model use?",
        wrong(
            "The set from the split that had the highest score",
            "That split probably had easy test rows, and its selector saw only four fifths of the data.",
        ),
        wrong(
            "None, as the disagreement makes the score invalid",
            "The score already includes the cost of unsteady choices. It is any one list of features that you should doubt.",
        ),
        right(
            "The set from a new fit on all the rows",
            "Cross-validation scored the workflow. Run that same workflow on all that you have.",
        ),
    ),
    question(
        "Two classes are equally common. You shuffle the target many times and rerun your whole analysis. Accuracy averages 0.75. What does that show?",
        wrong(
            "The signal is strong enough to survive shuffling.",
            "No signal survives. Each row now has a target drawn from the others at random.",
        ),
        wrong(
            "The learner is too flexible for so few rows.",
            "An overfitted model that is tested fairly still scores about 0.5 here.",
        ),
        right(
            "Held-out targets are reaching the model.",
            "Only a leak can beat chance, time after time, on a shuffled target.",
        ),
    ),
)
