import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.estimator_checks import estimator_checks_generator
from support import reference

from mlcourse import Bootstrap, Tuned, data, simulate
from mlcourse.learners import Bagged, ElasticNetLogistic, PrunedTreeRegressor
from mlcourse.learners.pruning import Prunable

ESTIMATORS = [
    PrunedTreeRegressor(cv=3),
    ElasticNetLogistic(),
    Bagged(DecisionTreeClassifier(), 5),
    Bagged(DecisionTreeRegressor(), 5),
    Bagged(LogisticRegression(), 3),
    Tuned(Ridge(), {"alpha": [0.1, 1]}, cv=2, metric="mse"),
    Tuned(LogisticRegression(), {"tol": [0.1, 1e-4]}, cv=2, metric="accuracy"),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "check"),
    [pair for each in ESTIMATORS for pair in estimator_checks_generator(each)],
    ids=lambda part: getattr(getattr(part, "func", None), "__name__", type(part).__name__),
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_pruning_agrees_with_rpart():
    pruning = reference("pruning")
    X, y = np.array(pruning["data"]["X"]), np.array(pruning["data"]["y"])
    case = next(case for case in pruning["cases"] if case["name"] == "large_leaves")
    splits = list(PredefinedSplit(pruning["folds"]).split())
    for pick in case["picks"]:
        tree = PrunedTreeRegressor(pick["se"], case["minsplit"], case["minbucket"], splits).fit(
            X, y
        )
        assert tree.n_leaves_ == pick["n_leaves"]
        assert tree.predict(X[:20]) == pytest.approx(pick["predicted_first20"])
    assert tree.cv_error_[::-1] / y.var() == pytest.approx(case["cptable"]["xerror"])
    assert tree.cv_se_[::-1] / y.var() == pytest.approx(case["cptable"]["xstd"])


@given(st.integers(0, 999), st.floats(1e-4, 0.3))
def test_a_prunable_tree_acts_as_scikit_learn_prunes(seed, alpha):
    X, y = simulate.Noise(3).sample(80, seed)
    grown = DecisionTreeRegressor(random_state=0).fit(X[:60], y[:60]).tree_
    pruned = DecisionTreeRegressor(random_state=0, ccp_alpha=alpha).fit(X[:60], y[:60])
    assert grown.value[Prunable(grown).leaves(X, [alpha])[0], 0, 0] == pytest.approx(
        pruned.predict(X)
    )


def test_bootstrap_copies_do_not_fool_the_pruned_tree():
    X, y = simulate.Noise(3).sample(200)
    leaves = [
        PrunedTreeRegressor().fit(X[t], y[t], copies=t).n_leaves_ for t, _ in Bootstrap(8).split(X)
    ]
    assert max(leaves) <= 3


@pytest.mark.parametrize(
    "case", reference("glmnet")["cases"], ids=lambda c: f"{c['alpha']}-{c['lambda']}"
)
def test_elastic_net_agrees_with_glmnet(case):
    X, y = (np.array(reference("glmnet")["data"][part]) for part in "Xy")
    scaler = StandardScaler(with_mean=case["standardize"], with_std=case["standardize"])
    model = make_pipeline(scaler, ElasticNetLogistic(case["lambda"], case["alpha"])).fit(X, y)
    slopes = model[-1].coef_[0] / (scaler.scale_ if case["standardize"] else 1)
    assert model.predict_proba(X)[:, 1] == pytest.approx(case["probabilities"], abs=1e-6)
    assert slopes == pytest.approx(case["coefficients"], abs=1e-5)


@given(
    st.integers(0, 999),
    st.sampled_from([1e-5, 1e-3, 0.1, 50]),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from([1, 12]),
)
def test_elastic_net_meets_the_optimality_conditions(seed, alpha, l1_ratio, separation):
    X, y = simulate.TwoClouds(4, separation, prevalence=0.4).sample(50, seed)
    X = X * [1, 1000, 0.01, 1] + [0, 5000, 0, -3]
    model = ElasticNetLogistic(alpha, l1_ratio).fit(X, y)
    residual, w = model.predict_proba(X)[:, 1] - y, model.coef_[0]
    pull = (X - X.mean(axis=0)).T @ residual / 50 + alpha * (1 - l1_ratio) * w
    excess = np.where(
        w == 0, np.abs(pull) - alpha * l1_ratio, np.abs(pull + alpha * l1_ratio * np.sign(w))
    )
    assert abs(residual.mean()) < 1e-6
    assert (excess / X.std(axis=0) < 1e-5).all()


def test_elastic_net_points_elsewhere_for_three_classes():
    with pytest.raises(ValueError, match="LogisticRegression"):
        ElasticNetLogistic().fit(*data.load_iris())


def test_each_stage_of_a_bag_is_a_smaller_bag():
    X, y = simulate.Outliers().sample(60)
    model = DecisionTreeClassifier(max_features=1)
    for size, staged in enumerate(Bagged(model, 6).fit(X, y).staged_predict(-X), start=1):
        assert (staged == Bagged(model, size).fit(X, y).predict(-X)).all()


def test_a_bag_of_regressors_is_the_mean_of_bootstrap_fits():
    X, y = simulate.Curve().sample(40)
    bag = Bagged(Ridge(), 7).fit(X, y)
    by_hand = [Ridge().fit(X[rows], y[rows]).predict(X) for rows in bag.samples_]
    assert bag.predict(X) == pytest.approx(np.mean(by_hand, axis=0))


@given(st.integers(0, 999))
def test_a_bag_of_our_lines_votes_as_if_each_checked_its_own_rows(seed):
    X, y = simulate.TwoClouds(3, separation=1).sample(30, seed)
    X, y, model = np.round(3 * X).astype(int), np.array(["no", "yes"])[y], ElasticNetLogistic(0.1)
    quick, plain = (Bagged(each, 4, seed).fit(X, y) for each in (model, make_pipeline(model)))
    assert quick.predict_proba(X).tolist() == plain.predict_proba(X).tolist()
    assert quick.estimators_[-1].predict(X).tolist() == plain.estimators_[-1].predict(X).tolist()


def test_a_bag_of_our_lines_refuses_gaps_and_heeds_a_subclass():
    class Contrary(ElasticNetLogistic):
        def predict(self, X):
            return 1 - super().predict(X)

    X, y = simulate.TwoClouds(separation=8).sample(30)
    assert Bagged(Contrary(), 3).fit(X, y).score(X, y) == 0
    with pytest.raises(ValueError, match="NaN"):
        Bagged(ElasticNetLogistic(), 3).fit(X, y).predict([[0, np.nan]])


def test_a_tied_vote_goes_to_the_first_class():
    X, y = simulate.TwoClouds(separation=0).sample(60)
    bag = Bagged(DecisionTreeClassifier(), 2).fit(X, np.where(y, "a", "b"))
    tied = bag.predict_proba(X)[:, 0] == 0.5
    assert set(bag.predict(X)[tied]) == {"a"}


def test_a_sample_with_one_class_votes_for_it():
    X, y = np.arange(6.0)[:, None], np.array([0, 0, 0, 0, 0, 1])
    bag = Bagged(LinearDiscriminantAnalysis(), 12).fit(X, y)
    lonely = [p for p, rows in zip(bag.member_predictions(X), bag.samples_) if 5 not in rows]
    assert lonely and not np.any(lonely)
