import numpy as np
import pytest
from prose import Lesson
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcourse import Tuned, data, evaluate, simulate, widgets
from mlcourse.widgets import Event

LESSON = Lesson("support_vector_machines")
CLOUDS, RING = simulate.TwoClouds(separation=5), simulate.Ring()


def test_the_widest_street_usually_beats_the_average_perfect_line():
    rng, wins = np.random.default_rng(0), []
    angle, b = rng.uniform(0, 2 * np.pi, 30_000), rng.uniform(-3, 3, 30_000)
    w = np.c_[np.cos(angle), np.sin(angle)]
    errors = CLOUDS.linear_error(w, b)
    for seed in range(200):
        X, y = CLOUDS.sample(20, seed)
        nearest = ((2 * y - 1) * (w @ X.T + b[:, None])).min(axis=1)
        if nearest.max() > 0:
            svm = SVC(kernel="linear", C=1e6).fit(X, y)
            assert 1 / np.linalg.norm(svm.coef_) == pytest.approx(nearest.max(), abs=0.06)
            wins.append(errors[nearest.argmax()] < errors[nearest > 0].mean())
    assert LESSON.figure("in more than {} samples of ten") / 10 < np.mean(wins) < 1


def test_the_worked_margin_and_fees():
    X, signs = np.array([(0, 0), (3, 4), (5, 5)]), np.array([-1, 1, 1])
    w = np.array(LESSON.figure("$f(x) = {}x_1 + {}x_2"))
    before, after = X @ w - LESSON.figure("x_2 - {}$"), X @ w + LESSON.figure("to $b = {}$")
    first, second = signs * before / np.hypot(*w), signs * after / np.hypot(*w)
    for row, sign, *figures in zip(X, signs, before, first, after, second):
        LESSON.says(f"| ({row[0]}, {row[1]}) |" + " {} |" * 5, max(sign, 0), *figures)
    LESSON.says("The margin is {}. Sliding", first.min())
    slopes = SVC(kernel="linear", C=1e6).fit(X, signs).coef_[0]
    LESSON.says("$w = ({}, {})$, whose length is {},", *slopes, np.hypot(*slopes))
    LESSON.says("raises it to {}.", 1 / np.hypot(*slopes))
    scores = np.array(LESSON.figure("with scores of {}, {} and {} pay"))
    LESSON.says(" pay {}, {} and {}.", *np.maximum(0, 1 - scores))


def test_the_support_vectors_are_the_rows_in_the_street_and_decide_the_model():
    for seed in range(20):
        X, y = RING.sample(100, seed)
        svm = SVC(C=3, gamma=0.3, tol=1e-8).fit(X, y)
        scores, rows = svm.decision_function(X), svm.support_
        assert set(rows) == set(np.flatnonzero((2 * y - 1) * scores < 1 + 1e-5))
        assert np.abs(svm.dual_coef_).max() <= 3
        assert svm.fit(X[rows], y[rows]).decision_function(X) == pytest.approx(scores, abs=1e-4)


def test_the_best_circle_has_the_rings_lowest_error():
    X, y = RING.sample(200_000)
    radius = np.hypot(*X.T)
    best = min(np.mean((radius > cut) != y) for cut in np.linspace(1, 1.6, 25))
    assert best == pytest.approx(RING.lowest_error, abs=0.002)


def ring_error(n, **settings):
    models = (SVC(**settings).fit(*RING.sample(n, seed)) for seed in range(20))
    return np.mean([RING.true_error(model, 2000) for model in models])


def test_a_kernel_finds_the_ring_if_cost_and_gamma_suit_each_other():
    assert ring_error(200, kernel="linear") > 0.3
    assert ring_error(200, gamma=0.3) < RING.lowest_error + 0.015
    high, low = LESSON.figure("Raise **gamma** to {}."), LESSON.figure("Lower it to {},")
    assert ring_error(50, gamma=high) > 1.7 * ring_error(50, gamma=0.3)
    assert ring_error(50, gamma=low) > 0.3
    assert ring_error(50, gamma=low, C=LESSON.figure("raise **cost** to {},")) < 0.13


def test_penguins_need_scaling_but_show_no_clear_need_for_a_curve():
    birds = data.load_penguins()[0].dropna()
    X, y = birds.filter(regex="_mm|_g").to_numpy(), (birds["sex"] == "female").to_numpy()
    scaled = make_pipeline(StandardScaler(), SVC())
    settings = {"svc__C": [0.1, 10, 1000], "svc__gamma": [0.001, 0.1, 10]}
    rivals = {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "raw": SVC(),
        "tuned": Tuned(scaled, settings, cv=5, metric="accuracy"),
    }
    for seed in range(5):
        results = evaluate(rivals, X, y, cv=5, metrics="accuracy", random_state=seed)
        gaps = results.compare("accuracy", baseline="logistic")
        assert gaps.difference["raw"] < -0.2 and abs(gaps.t["tuned"]) < 2


def test_the_winning_gamma_gives_an_all_but_straight_boundary():
    birds = data.load_penguins()[0].dropna()
    winner = LESSON.figure("gamma of {}, each bump is far wider")

    def straightness(gamma, seed):
        rows = birds.sample(249, random_state=seed)
        X = StandardScaler().fit_transform(rows.filter(regex="_mm|_g"))
        scores = SVC(C=1000, gamma=gamma).fit(X, rows["sex"]).decision_function(X)
        return LinearRegression().fit(X, scores).score(X, scores)

    assert all(straightness(winner, seed) > 0.99 > straightness(1, seed) for seed in range(5))


def test_the_cost_matters_only_once_a_row_pays():
    explorer = widgets.svm_street()
    first = explorer.caption
    explorer.controls["C"].value = LESSON.figure("Down to {}, a wider street")
    assert explorer.caption == first and "No row pays" in first
    explorer.controls["C"].value = LESSON.figure("At {} it is.")
    assert "Some rows pay" in explorer.caption and explorer.caption[:11] != first[:11]


def test_the_sites_menus_make_the_same_points_as_dragging():
    street, margins = widgets.svm_street().on_site(), []
    for move in street.controls["move"].options:
        street.controls["move"].value = move
        margins.append(float(street.caption.split()[1].rstrip(".")))
    unmoved, far_row, support_vector, intruder = margins
    assert intruder < unmoved == far_row < support_vector

    kernel, wrong = widgets.svm_kernel().on_site(), []
    for move in kernel.controls["move"].options:
        kernel.controls["move"].value = move
        wrong.append(int(kernel.caption.splitlines()[0].split()[-1].rstrip(".")))
    unmoved, in_a_corner, among_the_others = wrong
    assert in_a_corner <= unmoved < among_the_others


def drag(explorer, row, to):
    points, ax = explorer.sample.points, explorer.canvas.axes
    for event in (Event("press", ax, *points.xy[row]), Event("drag", ax, *to)):
        explorer.update(lambda event=event: points.respond(event))
    assert points.xy[row] == pytest.approx(to)


def test_only_a_row_in_the_street_moves_it():
    explorer = widgets.svm_street()
    first = explorer.caption

    def margin():
        return float(explorer.caption.split()[1].rstrip("."))

    drag(explorer, 0, (-4, -3))
    assert explorer.caption == first
    drag(explorer, 0, (0.7, 0.6))
    assert margin() < 0.3
    explorer.controls["C"].value = 0.1
    assert margin() > 1


def test_a_stray_row_among_the_other_class_needs_narrow_bumps_to_get_an_island():
    def has_island(place, gamma):
        X, y = RING.sample(50)
        X[np.argmin(y)] = place
        return SVC(gamma=gamma).fit(X, y).predict([place])[0] == 0

    assert all(has_island((across, up), 0.3) for across in (-4, 4) for up in (-3, 3))
    for place in [(2, -1.2), (0, 2.3), (-1, -2.3)]:
        assert has_island(place, 30) and not has_island(place, 0.3)
