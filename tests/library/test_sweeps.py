"""Each sweep gives what plain scikit-learn gives, or steps aside."""

import os
from unittest.mock import Mock

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import ensemble, neighbors, svm, tree
from sklearn.base import is_classifier
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from threadpoolctl import threadpool_info, threadpool_limits

from mlcourse import Bootstrap, data, evaluate, grid, simulate
from mlcourse.evaluation.speed import distances, plan, sweeps
from mlcourse.learners import Bagged, ElasticNetLogistic, PrunedTreeRegressor

SIZES = {"n_estimators": [1, 4, 9]}
CASES = [
    (LinearRegression(), {}),
    (tree.DecisionTreeClassifier(), {"ccp_alpha": [0, 0.0031, 0.0213, 1], "max_depth": [2, None]}),
    (tree.DecisionTreeRegressor(), {"ccp_alpha": [0, 0.0513, 1.1, 99]}),
    (svm.SVC(), {"C": [0.5, 10], "gamma": ["scale", "auto", 0.1]}),
    (neighbors.KNeighborsClassifier(), {"n_neighbors": [1, 2, 6, 80]}),
    (neighbors.KNeighborsRegressor(), {"n_neighbors": [1, 2, 6]}),
    (ensemble.RandomForestClassifier(), SIZES),
    (ensemble.RandomForestRegressor(), SIZES),
    (ensemble.ExtraTreesClassifier(), SIZES),
    (ensemble.ExtraTreesRegressor(), SIZES),
    (ensemble.GradientBoostingClassifier(subsample=0.5), SIZES),
    (ensemble.GradientBoostingRegressor(subsample=0.5), SIZES),
    (ensemble.HistGradientBoostingClassifier(max_bins=16, max_features=0.5), {"max_iter": [1, 5]}),
    (ensemble.HistGradientBoostingRegressor(l2_regularization=3), {"max_iter": [1, 5]}),
    (ensemble.AdaBoostClassifier(), SIZES),
    (ElasticNetLogistic(), {"alpha": [0.01, 0.1, 5], "l1_ratio": [0, 0.5, 1]}),
    (PrunedTreeRegressor(cv=3), {"se": [0, 1, 3]}),
]


def scores(workflows, X, y, metrics, *, sweep, **options):
    with pytest.MonkeyPatch.context() as patch:
        if not sweep:
            patch.setattr(sweeps, "SWEEPS", {})
        results = evaluate(workflows, X, y, cv=Bootstrap(3), metrics=metrics, **options)
    return results.scores[metrics].to_numpy()


def test_every_sweep_is_covered():
    covered = {type(model).__name__ for model, _ in CASES}
    assert covered == {name.rpartition(".")[2] for name in sweeps.SWEEPS}


def test_a_sweeps_bug_is_not_hidden(monkeypatch):
    broken = sweeps.Sweep(lambda *_: 1 / 0, (), pays_from=1)
    monkeypatch.setitem(sweeps.SWEEPS, "sklearn.linear_model.LinearRegression", broken)
    with pytest.raises(ZeroDivisionError):
        evaluate(LinearRegression(), *data.load_boston(), cv=2, metrics="mse")


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("model", "values"), CASES, ids=[type(m).__name__ for m, _ in CASES])
def test_on_and_off(model, values, classes, monkeypatch):
    if is_classifier(model):
        X, y = data.load_iris()
        y = y if classes == 3 and not isinstance(model, ElasticNetLogistic) else y == "virginica"
        metrics = ["accuracy", "auc"] + ["log_loss"] * hasattr(model, "predict_proba")
        if isinstance(model, svm.SVC) and classes == 3:  # it serves scores only for two classes
            metrics = metrics[:1]
        options = {"positive": y.iloc[-1]}
    else:
        X, y = (part[: 100 * classes] for part in data.load_boston())
        metrics, options = ["mse", "mae"], {}
    workflows = {
        name: make_pipeline(StandardScaler(), m) for name, m in grid(model, **values).items()
    }
    plain = scores(workflows, X, y, metrics, sweep=False, **options)
    monkeypatch.setattr(plan, "one_by_one", None)  # the sweep may not step aside here
    assert scores(workflows, X, y, metrics, sweep=True, **options) == pytest.approx(
        plain, rel=1e-6, abs=1e-7
    )


@given(st.integers(0, 999), st.integers(2, 5))
def test_neighbours_are_exact_among_many_ties(seed, levels):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(levels, size=(40, 2)), rng.normal(size=40)
    models = grid(neighbors.KNeighborsRegressor(), n_neighbors=[1, 3, 22])
    assert scores(models, X, y, ["mse"], sweep=True) == pytest.approx(
        scores(models, X, y, ["mse"], sweep=False)
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("AGREEMENT_EXAMPLES", 80)) // 10))
def test_an_svm_keeps_the_order_of_rows_that_nearly_tie(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(60, 1 + seed % 8)).round(seed % 3)
    y, models = X[:, 0] > rng.normal(size=60), grid(svm.SVC(), C=[0.1, 10], gamma=[0.01, 1, 30])
    on, off = (scores(models, X, y, ["auc", "accuracy"], sweep=s) for s in (True, False))
    np.testing.assert_equal(on, off)


@pytest.mark.parametrize("classes", [2, 3])
def test_narrow_kernels_and_bootstrap_samples_seldom_need_a_plain_svm(classes, monkeypatch):
    X, y = data.load_boston()
    X, y = scale(X[:200]), np.digitize(y[:200], [18, 27][: classes - 1])
    models = grid(svm.SVC(), C=[0.1, 10], gamma=[0.001, 0.1, 30])
    plain = scores(models, X, y, ["accuracy"], sweep=False)
    monkeypatch.setattr(distances, "plain_fit", refits := Mock(wraps=distances.plain_fit))
    assert np.square(X).sum(axis=1).max() * 30 > distances.REACH
    np.testing.assert_equal(scores(models, X, y, ["accuracy"], sweep=True), plain)
    assert refits.call_count <= 3  # of 18, six of them with the narrow kernel


@pytest.mark.parametrize("offset", [30, 1e4, 1e7])
def test_an_svm_is_exact_far_from_the_origin(offset):
    X, y = simulate.Outliers().sample(80)
    models, X = grid(svm.SVC(), C=[0.1, 10], gamma=[0.1, 3, 300]), X + offset
    on, off = (scores(models, X, y, ["auc", "accuracy"], sweep=s) for s in (True, False))
    np.testing.assert_equal(on, off)


def test_polars_is_swept_if_it_holds_plain_numbers(monkeypatch):
    X, y = simulate.Noise(3).sample(60)
    table = pl.DataFrame(X, list("abc")).cast({"a": pl.Int32})
    models = grid(ensemble.HistGradientBoostingRegressor(min_samples_leaf=3), max_iter=[1, 3])
    with_gaps = table.with_columns(pl.col("a").replace(0, None))
    for rows in (with_gaps, table.cast({"a": pl.String}).cast({"a": pl.Categorical}), table):
        plain = scores(models, rows, y, ["mse"], sweep=False)
        if rows is table:
            monkeypatch.setattr(plan, "one_by_one", None)
        np.testing.assert_equal(scores(models, rows, y, ["mse"], sweep=True), plain)


def test_a_small_booster_is_swept_on_one_thread(monkeypatch):
    kind, seen = ensemble.HistGradientBoostingRegressor, set()
    fit = kind.fit

    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"}

    monkeypatch.setattr(kind, "fit", lambda *given: seen.update(threads()) or fit(*given))
    with threadpool_limits(2, "openmp"):
        scores(grid(kind(), max_iter=[1, 2]), *simulate.Noise(3).sample(60), ["mse"], sweep=True)
        assert (seen, threads()) == ({1}, {2})


def test_poissons_criterion_refuses_a_negative_target():
    X, y = simulate.Noise(3).sample(60)
    model = tree.DecisionTreeRegressor(criterion="poisson")
    for workflows in (grid(model, ccp_alpha=[0.013, 0.13]), Bagged(model)):
        with pytest.raises(ValueError, match="negative"):
            evaluate(workflows, X, y, cv=2, metrics="mse")


@pytest.mark.parametrize("count", [1, 2])
def test_a_workflow_may_overwrite_its_rows(count):
    X, y = simulate.Noise(3).sample(60)
    kept, seen = X.copy(), []

    def wipe(X_train, y_train, X_test):
        seen.append(X_train.all())
        X_train[:] = 0
        return X_test[:, 0]

    evaluate(
        dict.fromkeys("ab"[:count], wipe), X, y, cv=Bootstrap(2), metrics="mse", estimate=".632"
    )
    assert all(seen) and (kept == X).all()


@pytest.mark.parametrize("gap", [0, 1e-9, 1e-6, 1e-3])
def test_least_squares_on_collinear_columns(gap):
    X, y = simulate.Noise(3).sample(60)
    X[:, 2] = X[:, 0] + gap * X[:, 2]
    on, off = (scores(LinearRegression(), X, y, ["mse"], sweep=s) for s in (True, False))
    assert on == pytest.approx(off)


def test_a_bad_candidate_fails_alone():
    models = grid(neighbors.KNeighborsRegressor(), n_neighbors=[-1, 3, 999])
    with pytest.warns(UserWarning, match="n_neighbors=-1 failed"):
        results = evaluate(models, *simulate.Noise().sample(30), cv=3, metrics="mse")
    assert results.summary()["invalid"].tolist() == [3, 0, 3]


def test_a_subclass_is_fitted_plainly():
    class Zero(LinearRegression):
        def predict(self, X):
            return np.zeros(len(X))

    assert (
        not evaluate(Zero(), *data.load_boston(), cv=2, metrics="mse")
        .predictions["predicted"]
        .any()
    )
