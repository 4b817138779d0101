import numpy as np
import pytest
from matplotlib.figure import Figure
from prose import Lesson
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.datasets import load_breast_cancer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.naive_bayes import GaussianNB

from mlcourse import exercises
from mlcourse.topics.calibration import diagrams, explorers, worlds

LESSON = Lesson("calibration")
WORLD = worlds.Echoes()
X_NEW, Y_NEW = WORLD.sample(5000, seed=1000)
TRUTH = WORLD.probability(X_NEW)


def probabilities(model, seeds):
    return [model.fit(*WORLD.sample(500, seed)).predict_proba(X_NEW)[:, 1] for seed in range(seeds)]


def test_the_worlds_probabilities_are_calibrated():
    X, y = WORLD.sample(300_000)
    happened, said = calibration_curve(y, WORLD.probability(X), n_bins=10, strategy="uniform")
    assert happened == pytest.approx(said, abs=0.01)


def test_naive_bayes_ranks_as_well_and_breaks_its_promise():
    bayes, logistic = probabilities(GaussianNB(), 30), probabilities(LogisticRegression(), 30)
    for bold, modest in zip(bayes, logistic):
        assert roc_auc_score(Y_NEW, bold) == pytest.approx(roc_auc_score(Y_NEW, modest), abs=0.005)
        assert bold[bold > 0.9].mean() == pytest.approx(0.99, abs=0.005)
        assert TRUTH[modest > 0.9].mean() == pytest.approx(modest[modest > 0.9].mean(), abs=0.04)
        assert TRUTH[abs(bold - 0.5) < 0.3] == pytest.approx(0.5, abs=0.17)
    right = np.mean([TRUTH[p > 0.9].mean() for p in bayes])
    LESSON.says("really means {},", right, noise=0.005)
    assert 0.17 < 1 - right < 1 / LESSON.figure("makes nearly one in {}.")


def test_the_worked_examples():
    LESSON.says("multiplies: {} to 1, or {}.", 3**5, expit(5 * logit(0.75)))
    off = exercises.EXERCISES["standard_errors_off"].solution
    LESSON.says("which here is {}.", off(np.repeat([1, 0], [7, 3]), np.full(10, 0.9)))
    X, y = WORLD.sample(5000, seed=2)
    p = LogisticRegression().fit(*WORLD.sample(500, seed=1)).predict_proba(X)[:, 1]
    LESSON.says("logistic regression, at {}, is", off(y[p > 0.9], p[p > 0.9]))


def test_the_explorers_scores_are_scikit_learns_and_notice_what_the_text_says():
    honest = explorers.scores(Y_NEW, logit(TRUTH))
    for boldness, lean in [(0.2, 0), (3, 0), (1, -2), (1, 1)]:
        bent = boldness * logit(TRUTH) + lean
        p, scores = expit(bent), explorers.scores(Y_NEW, bent)
        wanted = [roc_auc_score(Y_NEW, p), np.mean((p > 0.5) != Y_NEW)]
        assert scores == pytest.approx([*wanted, brier_score_loss(Y_NEW, p), log_loss(Y_NEW, p)])
        assert np.sign(np.subtract(scores, honest)).tolist() == [0, lean != 0, 1, 1]


def test_perfect_probabilities_miss_the_diagonal_but_mostly_stay_on_the_bars():
    errors, on_the_bar, ax = {100: [], 1000: [], 10_000: []}, [], Figure().subplots()
    for n, found in errors.items():
        for seed in range(100):
            X, y = WORLD.sample(n, seed + 100)
            found.append(diagrams.dots_and_bars(ax, y, WORLD.probability(X)))
            low, high = np.array(ax.collections[-1].get_segments())[:, :, 1].T
            dots = ax.lines[-1].get_ydata()
            on_the_bar.append((low <= dots) & (dots <= high))
    LESSON.says("perfection scores about {}.", np.mean(errors[100]), noise=0.005)
    LESSON.says("Luck explains about {} on so many", np.mean(errors[10_000]))
    assert LESSON.figure("would land at least {} of the time") <= np.mean(on_the_bar) < 0.98


def test_both_calibrators_help_and_isotonic_comes_close_to_logistic():
    models = [GaussianNB(), CalibratedClassifierCV(GaussianNB())]
    models += [CalibratedClassifierCV(GaussianNB(), method="isotonic"), LogisticRegression()]
    raw, sigmoid, isotonic, logistic = (
        np.mean((np.array(probabilities(model, 12)) - TRUTH) ** 2, axis=1) for model in models
    )
    assert np.all(sigmoid < raw) and np.all(isotonic < raw)
    assert np.mean(isotonic - logistic) < 0.1 * np.mean(raw - logistic)


def test_naive_bayes_sends_cancers_home_however_the_folds_fall():
    X, benign = load_breast_cancer(return_X_y=True)
    for seed in range(1, 9):
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        raw, mended = (
            cross_val_predict(model, X, 1 - benign, cv=folds, method="predict_proba")[:, 1]
            for model in (GaussianNB(), CalibratedClassifierCV(GaussianNB(), method="isotonic"))
        )
        LESSON.says("among them all. There are {}.", np.sum(1 - benign[raw < 0.01]), noise=3)
        assert raw[raw < 0.01].sum() < 0.15
        assert np.mean(1 - benign[mended < 0.01]) < 0.01


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
@pytest.mark.parametrize("seed", range(3))
def test_sound_repairs_of_the_risks_pass(method, seed):
    def by_folds(model, X, y, X_new):
        folds = StratifiedKFold(3 + seed, shuffle=True, random_state=seed)
        calibrated = CalibratedClassifierCV(model, method=method, cv=folds)
        return calibrated.fit(X, y).predict_proba(X_new)[:, 1]

    def by_holdout(model, X, y, X_new):
        X_fit, X_held, y_fit, y_held = train_test_split(X, y, random_state=seed)
        frozen = FrozenEstimator(model.fit(X_fit, y_fit))
        calibrated = CalibratedClassifierCV(frozen, method=method).fit(X_held, y_held)
        return calibrated.predict_proba(X_new)[:, 1]

    for repair in (by_folds, by_holdout):
        assert exercises.check("risks_to_quote", repair).passed


def test_no_calibrator_or_another_method_on_the_same_rows_fails():
    def raw(model, X, y, X_new):
        return model.fit(X, y).predict_proba(X_new)[:, 1]

    def isotonic(model, X, y, X_new):
        frozen = FrozenEstimator(model.fit(X, y))
        return raw(CalibratedClassifierCV(frozen, method="isotonic"), X, y, X_new)

    for answer in (raw, isotonic):
        assert not exercises.check("risks_to_quote", answer).passed
