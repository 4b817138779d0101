"""The one interval engine: its influences, its agreement with others, and its coverage."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from benchmarks import coverage, luck
from mlcourse.evaluation.metrics import METRICS, bind
from mlcourse.report.influence import mean, statistic
from mlcourse.report.intervals import Scoring, interval, risk_at


def drawn(name, n, seed, count=2, skill=1.0):
    """A bound metric, the truth, and two models' predictions, with ties among the scores."""
    rng, metric = np.random.default_rng(seed), METRICS[name]
    if metric.task == "numbers":
        y = 10 + rng.normal(size=n)
        return metric, y, *(y + rng.normal(size=(2, n)) / skill)
    y, said = rng.permutation(np.arange(n) % count), []
    for _ in range(2):
        chances = np.exp((skill * np.eye(count)[y] + rng.normal(size=(n, count))).round(1))
        chances /= chances.sum(axis=1, keepdims=True)
        forms = {"predictions": chances.argmax(axis=1), "scores": chances[:, 1]}
        said.append(forms.get(metric.uses, chances))
    return bind(metric, np.arange(count), 1), y, *said


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("name", METRICS)
def test_each_metric_has_its_own_value_and_the_influence_of_a_repeated_row(name, count):
    metric, y, said, _ = drawn(name, 600, 0, count)
    value, influence = statistic(metric, y, said, 1).observed()
    assert value == pytest.approx(metric.function(y, said))
    every = np.arange(600)
    twice = [metric.function(y[np.r_[every, i]], said[np.r_[every, i]]) for i in range(12)]
    moved = np.array(twice) - value
    assert influence[:12] == pytest.approx(moved, abs=0.03 * abs(moved).max())


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(METRICS)),
    st.integers(6, 60),
    st.integers(0, 999),
    st.integers(2, 3),
    st.sampled_from([0.01, 1, 30]),
    st.sampled_from([0, 3, 6]),
)
def test_an_interval_holds_its_score_and_grows_with_its_level(name, n, seed, count, skill, groups):
    metric, y, said, rival = drawn(name, n, seed, count, skill)
    scoring = Scoring(metric, y, 1, np.arange(n) % groups if groups else None)
    for find in (lambda r: scoring.score(said, r), lambda r: scoring.gain(said, rival, r)):
        usual, wide = find(0.05), find(0.01)
        if not np.isnan(usual.low):
            ends = [wide.low, usual.low, usual.score, usual.high, wide.high]
            assert (np.diff(ends) >= -1e-12).all()
    if metric.task == "classes" and not groups and np.isfinite(metric.function(y, said)):
        assert scoring.score(said).low < scoring.score(said).high


@pytest.mark.parametrize("name", ["accuracy", "f1", "auc", "log_loss", "rmse", "r2", "macro_f1"])
def test_on_many_rows_it_agrees_with_scipys_bootstrap(name):
    metric, y, said, _ = drawn(name, 2000, 1)
    peer = stats.bootstrap(
        [np.arange(2000)],
        lambda rows: metric.function(y[rows], said[rows]),
        n_resamples=600,
        method="percentile",
        rng=0,
    ).confidence_interval
    ours = Scoring(metric, y, 1).score(said)
    # For squared errors, the harmful end also allows for an error larger than any seen.
    slack = {"rmse": [0.12, 0.3], "r2": [0.3, 0.12]}.get(name, 0.12)
    assert (abs(np.subtract(ours[1:], peer)) <= np.multiply(slack, peer.high - peer.low)).all()


def test_with_many_groups_it_agrees_with_statsmodels_clustered_error():
    rng, groups = np.random.default_rng(0), np.arange(8000) // 8
    values = (rng.normal(size=1000)[groups] + rng.normal(size=8000) > 0) / 2
    fit = sm.OLS(values, np.ones(8000)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    ours = interval(mean(values, (0, 0.5)), [groups])
    assert ours[1:] == pytest.approx(fit.conf_int()[0], abs=0.05 * fit.bse[0] * 1.96)


@pytest.mark.parametrize("hits", [0, 1, 26, 30])
def test_a_share_has_the_exact_interval(hits):
    y = np.ones(30, int)
    ours = Scoring(bind(METRICS["sensitivity"], np.arange(2), 1), y, 1).score(np.arange(30) < hits)
    assert ours[1:] == pytest.approx(proportion_confint(hits, 30, method="beta"))


def test_a_gain_in_accuracy_is_clear_when_mcnemars_exact_test_says_so():
    scoring = Scoring(METRICS["accuracy"], np.resize([0, 1], 200))
    for wins in range(1, 26):
        for losses in range(wins):
            first, second = scoring.y.copy(), scoring.y.copy()
            second[:wins] ^= 1
            first[wins : wins + losses] ^= 1
            p = stats.binomtest(wins, wins + losses).pvalue
            if not 0.035 < p < 0.06:
                assert (scoring.gain(first, second).low > 0) == (p < 0.05), (wins, losses)


def test_the_units_of_a_number_do_not_matter():
    metric, y, said, _ = drawn("rmse", 80, 0)
    usual = np.array(Scoring(metric, y).score(said))
    for scale in (1e-9, 1e9):
        assert Scoring(metric, y * scale).score(said * scale) == pytest.approx(usual * scale)


@pytest.mark.parametrize("name", [name for name in luck.TRIALS if name[:3] in "acc auc mcc"])
def test_few_groups_and_rare_classes_are_covered(name):
    assert luck.rate(name, 150) >= 0.93


def test_one_huge_error_does_not_lift_the_low_end_of_rmse():
    y, errors = np.arange(100.0), np.r_[30, np.random.default_rng(0).normal(size=99)]
    rmse, mse = (Scoring(METRICS[name], y).score(y + errors) for name in ("rmse", "mse"))
    assert rmse.score > 3 and rmse.low < 1.2  # the other 99 errors give about 1
    assert np.square(rmse) == pytest.approx(mse)


def test_r2_is_covered_as_well_as_rmse_when_a_few_errors_are_huge():
    r2, rmse = (luck.rate(f"{m}, 2% of 500 errors ten times larger", 150) for m in ("r2", "rmse"))
    assert r2 >= rmse - 0.02 and rmse >= 0.92


def test_worlds_drawn_at_random_are_covered(monkeypatch):
    monkeypatch.setattr(coverage, "TRUTH_ROWS", 100_000)
    worlds = (coverage.World.drawn(np.random.default_rng(seed)) for seed in range(14))
    found = [coverage.study(world, 60) for world in worlds if world.rows < 1000]
    held = np.array([[each["score"], each["gain"]] for each in found])
    assert len(held) > 5 and held.mean(axis=0).min() >= 0.95 and held.min() >= 0.85


@pytest.mark.parametrize(
    ("level", "meant"), [(0.1, "0.9"), (0.05, "0.95"), (90, "0.9"), (1, "0.95")]
)
def test_a_level_given_the_wrong_way_round_is_refused(level, meant):
    with pytest.raises(ValueError, match=rf"Did you mean {meant}\?"):
        risk_at(level)
