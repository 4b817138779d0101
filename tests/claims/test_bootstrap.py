import numpy as np
import pytest
from prose import Lesson
from sklearn.impute import KNNImputer
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from support import assert_in_band

from mlcourse import Bootstrap, data, evaluate, exercises, grid, widgets
from mlcourse.evaluation.bootstrap import no_information_loss, point632, point632_plus
from mlcourse.topics.bootstrap.exercises import stubborn_rows
from mlcourse.topics.bootstrap.explorers import CONTESTS, METHODS, all_estimates

LESSON = Lesson("bootstrap")


def contest(learner, n, count=1500):
    """The bias, spread and typical miss of each method."""
    kind, world = CONTESTS[learner]
    trials = kind(world, n, count, seed=1)
    misses = all_estimates(trials, seed=1) - trials.true_error
    measures = misses.mean(axis=1), misses.std(axis=1), np.sqrt(np.mean(misses**2, axis=1))
    return [dict(zip(METHODS, values)) for values in measures]


@pytest.mark.parametrize(
    ("n", "phrase"), [(20, "and {} by twenty"), (1000, "holds about {} of the rows")]
)
def test_the_share_of_rows_drawn(n, phrase):
    drawn = [1 - len(test) / n for _, test in Bootstrap(2000).split(range(n))]
    LESSON.says(phrase, np.mean(drawn), noise=0.004)
    LESSON.says("gives {} for two rows", np.mean([len({a, b}) / 2 for a in (0, 1) for b in (0, 1)]))


def test_with_lda_the_blend_cancels_two_biases():
    bias, spread, typical = contest("LDA", 50)
    expected = [-0.10, 0.02, 0.005, 0.04, -0.01, 0.0]
    assert list(bias.values()) == pytest.approx(expected, abs=0.01)
    assert min(typical, key=typical.get) == ".632"
    assert spread[".632"] < spread[".632+"] < spread["ten-fold"] < spread["70/30 holdout"]
    assert np.ptp(list(contest("LDA", 200, count=500)[2].values())[2:]) < 0.005


@pytest.mark.parametrize("n", [50, 200])
def test_one_neighbour_fools_632_and_partly_fools_632_plus(n):
    bias, _, typical = contest("one neighbour", n, count=300)
    assert -bias[".632"] == pytest.approx(LESSON.figure("flatters by {},"), abs=0.01)
    LESSON.says("keeps a bias near {},", bias[".632+"], noise=0.01)
    assert min(typical, key=typical.get) == "e0"


def test_the_caption_names_the_winner_that_the_lesson_asks_for():
    assert widgets.estimates_against_truth().caption.endswith("by .632.")


def test_on_noise_632_says_0316_and_632_plus_repairs_it():
    bias = contest("one neighbour, on noise", 50)[0]
    LESSON.says(r"0.632 \times 0.5 = {}$", 0.5 + bias[".632"], noise=0.004)
    assert abs(bias["e0"]) < 0.007 and abs(bias[".632+"]) < 0.025


def test_the_six_svms_finish_close_together_on_the_biopsies():
    svm = make_pipeline(StandardScaler(), KNNImputer(), SVC())
    workflows = grid(svm, svc__gamma=[0.01, 0.001], svc__C=[1, 5, 10])
    options = {"metrics": ["accuracy", "sensitivity", "specificity"], "positive": "malignant"}
    X, y = (part.to_numpy() for part in data.load_biopsy())
    runs = [
        evaluate(workflows, X, y, cv=Bootstrap(50, seed), estimate=".632", **options)
        for seed in range(3)
    ]
    accuracy = np.array([run.summary()["estimate"].xs("accuracy", level=1) for run in runs])
    for number, values in enumerate(accuracy.T, start=1):
        # R expanded the nine scores into 81 unscaled indicator columns.
        experiment = "breast_cancer_632_mean_of_100_resampled_from_500"
        assert_in_band(values, experiment, f"acc{number}", slack=0.01)
    LESSON.says("lie within about {} of", np.ptp(np.sort(accuracy)[:, 1:], axis=1).mean())
    assert set(np.round(100 * accuracy).flat) == set(LESSON.figure("right {} or {} times in 100"))
    LESSON.says("would manage {}.", 100 * np.mean(y == "benign"))
    assert len({run.best("accuracy") for run in runs}) > 1
    for run in runs:
        assert run.best("specificity") == run.rank("sensitivity").index[-1]
        first = run.predictions.query("workflow == 'gamma=0.01, C=1'")
        stubborn, mistakes = stubborn_rows.solution(first), first.query("observed != predicted")
        assert len(stubborn) < 30 and mistakes["row"].isin(stubborn).mean() > 0.8


def test_the_worked_example_of_632_plus_is_what_the_library_computes():
    r, e0, ill = LESSON.figure("$r = {}$ and $e_0 = {}$, on a table where {} of the patients")
    flagged = LESSON.figure("it flags {} of them")
    rows = np.arange(100)
    gamma = no_information_loss("error", rows < round(100 * ill), rows < round(100 * flagged))
    LESSON.says("would be {} × {} + {} × {} = {}.", ill, 1 - flagged, 1 - ill, flagged, gamma)
    LESSON.says("beat chance by {} − {} = {}.", gamma, r, gamma - r)
    LESSON.says("gave back {} − {} = {} of", e0, r, e0 - r)
    overfit, blend = (e0 - r) / (gamma - r), point632_plus(r, e0, gamma)
    weight = (blend - r) / (e0 - r)
    LESSON.says("is $R$ = {}.", overfit)
    LESSON.says("(1 − 0.368 × {}) = {}.", overfit, weight)
    LESSON.says("estimate is {} × {} + {} × {} = {},", 1 - weight, r, weight, e0, blend)
    LESSON.says("would have said {}.", point632(r, e0))
    LESSON.says("R is {} and .632+ gives {}.", 0.48 / 0.5, point632_plus(0, 0.48, 0.5))


def test_the_632_estimate_may_use_its_weight_in_full_but_not_two_thirds():
    def blend(weight):
        def answer(model, X, y, splits):
            e0 = 1 - cross_val_score(model, X, y, cv=splits).mean()
            return (1 - weight) * (1 - model.fit(X, y).score(X, y)) + weight * e0

        return answer

    assert exercises.check("error_632", blend(1 - 1 / np.e)).passed
    assert not exercises.check("error_632", blend(2 / 3)).passed


def test_the_632_estimate_must_take_any_labels():
    def by_subtraction(model, X, y, splits):
        e0 = np.mean([np.abs(model.fit(X[a], y[a]).predict(X[b]) - y[b]).mean() for a, b in splits])
        return point632(np.abs(model.fit(X, y).predict(X) - y).mean(), e0)

    assert not exercises.check("error_632", by_subtraction).passed


def test_stubborn_rows_must_read_what_was_observed():
    def assumes_one_class(predictions):
        share = (predictions["predicted"] != "a").groupby(predictions["row"]).mean()
        return list(share.index[share > 0.5])

    assert not exercises.check("stubborn_rows", assumes_one_class).passed


def by_evaluate(**options):
    def repair(model, X, y):
        return evaluate(model, X, y, metrics="error", **options).summary()["estimate"].item()

    return repair


def scored_on_the_whole_table(model, X, y):
    samples = [train for train, _ in Bootstrap(10).split(X)]
    return np.mean([1 - model.fit(X[train], y[train]).score(X, y) for train in samples])


@pytest.mark.parametrize(
    "repair",
    [
        by_evaluate(cv=Bootstrap(10, random_state=5)),
        by_evaluate(cv=Bootstrap(20), estimate=".632+"),
        by_evaluate(cv=10),
    ],
)
def test_sound_bootstraps_pass(repair):
    assert exercises.check("bootstrap_error", repair).passed


def divided_by_0632(*case):
    exercise = exercises.EXERCISES["bootstrap_error"]
    return exercise.mistakes[exercise.symptom](*case) / 0.632


def always_one_neighbour(model, X, y):
    return by_evaluate(cv=5)(KNeighborsClassifier(1), X, y)


@pytest.mark.parametrize("repair", [divided_by_0632, always_one_neighbour, lambda *_: 0.5])
def test_unsound_bootstraps_fail(repair):
    assert exercises.check("bootstrap_error", repair).heading == "Not yet."


@pytest.mark.parametrize(
    "repair", [by_evaluate(cv=Bootstrap(20), estimate=".632"), scored_on_the_whole_table]
)
def test_a_half_repair_is_not_told_what_the_untouched_code_is(repair):
    assert "The estimate has changed" in exercises.check("bootstrap_error", repair).message


def test_for_a_tree_on_few_real_rows_632_plus_flatters_less_than_632():
    opinions = data.load_opinions().query("clear")
    X = opinions[["words", "commas", "vader", "distilbert"]].to_numpy(float)
    y, tree, misses = opinions["positive"].to_numpy(), DecisionTreeClassifier(random_state=0), []
    for seed in range(40):
        few, new = np.split(np.random.default_rng(seed).permutation(len(y))[:2040], [40])
        options = {"cv": Bootstrap(15, seed), "metrics": "error", "estimate": ".632+"}
        found = evaluate(tree, X[few], y[few], **options).summary().iloc[0]
        r, truth = (1 - tree.fit(X[few], y[few]).score(X[rows], y[rows]) for rows in (few, new))
        misses.append(
            np.array([point632(r, found["mean"]), found["estimate"], found["mean"]]) - truth
        )
    plain, plus, e0 = np.mean(misses, axis=0)
    assert plain < plus < 0 < e0
    typical = np.sqrt(np.mean(np.square(misses), axis=0))
    assert typical[1] < typical[0]
