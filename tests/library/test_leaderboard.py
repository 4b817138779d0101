"""Leaderboards, the logs that they are read from, and scores from a judge."""

import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.contingency_tables import mcnemar
from support import ROOT, reference

from benchmarks import luck
from mlcourse import data, report

FLAN, SMOL = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def logs(tmp_path):
    shutil.copytree(ROOT / "tests" / "reference" / "harness_logs", tmp_path, dirs_exist_ok=True)
    (packed,) = tmp_path.glob("inspect/*.gz")
    packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return tmp_path


@pytest.fixture
def marks():
    return pd.DataFrame({"old": [0] * 4 + [1] * 26, "new": [1] * 30})


def test_a_saturated_test_still_has_doubt(marks):
    board = report.leaderboard(marks, baseline="old")
    assert board.loc["new", ["score", "low", "high"]].tolist() == pytest.approx(
        [1, 0.8843, 1], 1e-4
    )
    assert mcnemar([[26, 0], [4, 0]]).pvalue == 0.125 and board.loc["new", "gain_low"] < 0
    assert board[["best_rank", "worst_rank"]].to_numpy().tolist() == [[1, 2], [1, 2]]


def test_clear_leads_fix_the_ranks_and_gains_are_from_the_top_by_default():
    chances = np.random.default_rng(0).random((400, 1))
    board = report.leaderboard(pd.DataFrame(chances < [0.3, 0.8, 0.302, 0.55], columns=[*"abcd"]))
    assert board.index[:2].tolist() == ["b", "d"] and board["gain"].iloc[0] == 0
    assert board["best_rank"].tolist() == [1, 2, 3, 3] and board["worst_rank"].tolist() == [
        1,
        2,
        4,
        4,
    ]


@pytest.mark.parametrize(
    "name", ["ranks, 3 models near 0.95, 30 questions", "ranks, 2 models, 12 passages"]
)
def test_the_ranges_of_ranks_hold(name):
    assert luck.rate(name, 60) >= 0.93


@pytest.mark.parametrize(
    "ids",
    [
        {"id": range(30)},
        {"n": np.random.default_rng(0).permutation(30) + 1},
        {"doc_id": np.arange(30) * 7},
        {"prompt": [f"What is {i} + 1?" for i in range(30)]},
    ],
)
@pytest.mark.parametrize("scale", [(0, 1), (0, 1000)])
def test_an_id_is_never_ranked(marks, ids, scale):
    assert list(report.leaderboard(marks.assign(**ids), scale=scale).index) == ["new", "old"]


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"passage": np.arange(30) // 3}, "pass group='passage'"),
        ({"question_id": np.arange(30) % 2}, "pass group='question_id'"),
        ({"third": ["right", "wrong"] * 15}, "values such as 'right'"),
        ({"third": [85.5, 20] * 15}, "scale="),
        ({"third": [np.nan] + [1] * 29}, "'third' has no answer to 1 of the 30"),
    ],
)
def test_a_doubtful_column_is_refused(marks, extra, message):
    with pytest.raises(ValueError, match=message):
        report.leaderboard(marks.assign(**extra))


def test_a_skipped_question_is_counted_as_asked(marks):
    marks = marks.astype("Int64").mask(np.arange(60).reshape(30, 2) == 1)
    assert report.leaderboard(marks, missing="wrong")["score"].tolist() == [29 / 30, 26 / 30]
    assert report.leaderboard(marks, missing="drop")["score"].tolist() == [1, 26 / 29]


def test_repeating_every_try_adds_no_certainty(marks):
    tries = pd.concat([marks] * 4).rename_axis("question")
    with pytest.raises(ValueError, match="group='question'"):
        report.leaderboard(tries)
    once, often = report.leaderboard(marks), report.leaderboard(tries, group="question")
    assert often["low"].tolist() == pytest.approx(once["low"].tolist(), abs=0.02)


@pytest.mark.parametrize("metric", ["acc", "acc_norm"])
def test_the_harness_logs_give_the_scores_that_the_harness_reported(logs, metric):
    table = data.read_results(*logs.glob("lm_eval/*/samples_capitals*"), metric=metric)
    assert table.shape == (24, 2) and table.columns.name == metric
    for summary in logs.glob("lm_eval/*/results*"):
        told = json.loads(summary.read_text())
        assert table[told["model_name"]].mean() == told["results"]["capitals"][f"{metric},none"]


def test_a_folder_gives_each_question_once_whatever_its_filters(logs):
    table = data.read_results(logs / "lm_eval")
    assert table.groupby("task").size().to_dict() == {"capitals": 24, "small_sums": 12}
    assert table.columns.name == "acc and exact_match,strict-match"
    assert report.leaderboard(table).loc[FLAN, "best_rank"] == 2


def test_packed_logs_in_a_folder_are_read_or_refused_and_never_passed_over(logs):
    plain = {folder: data.read_results(folder) for folder in (logs / "lm_eval", logs / "inspect")}
    for log in [*logs.glob("lm_eval/*/samples_capitals*"), *logs.glob("inspect/*.eval")]:
        log.with_name(f"{log.name}.gz").write_bytes(gzip.compress(log.read_bytes()))
        log.unlink()
    next(logs.glob("inspect/*.json")).unlink()
    for folder, table in plain.items():
        pd.testing.assert_frame_equal(data.read_results(folder), table)
    packed = next(logs.glob("lm_eval/*/*.gz"))
    packed.write_bytes(packed.read_bytes()[:500])
    for log in (packed, packed.with_suffix(".xz")):
        packed.rename(log)
        with pytest.raises(ValueError, match=f"{log.name} is not a whole log"):
            data.read_results(logs / "lm_eval")


def test_tasks_with_different_marks_each_get_the_first_that_is_asked_for(logs):
    table = data.read_results(logs / "lm_eval", metric=["acc_norm", "acc", "exact_match"])
    assert table.columns.name == "acc_norm and exact_match,strict-match"


def test_both_of_inspects_formats_give_its_scores_with_the_epochs_averaged(logs):
    table = data.read_results(logs / "inspect")
    assert table.mean().round(3).tolist() == [0.458, 0.167]  # as Inspect printed
    assert len(table) == 12 and table.loc["capitals", "Chile"].tolist() == [0.5, 0.5]


def test_the_page_says_whether_the_top_model_is_better(logs):
    clear = report.leaderboard_page(data.read_results(logs / "lm_eval")).html
    assert f"{SMOL} is on top" in clear and "clearly better than the other" in clear
    assert "2 tasks are pooled" in clear and "small_sums" in clear and ">0.333<" in clear
    marks = data.read_results(logs / "inspect").set_axis(["a", "<i>"], axis=1)
    assert "not show that it is better than &lt;i&gt;." in report.leaderboard_page(marks).html


def rewrite(log, change):
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    log.write_text("\n".join(map(json.dumps, change(lines))))


def test_questions_are_matched_by_id_and_a_skipped_one_is_a_gap(logs):
    files = sorted(logs.glob("lm_eval/*/samples_capitals*"))
    before = data.read_results(*files, group="country")
    rewrite(files[1], lambda lines: lines[:0:-1])
    after = data.read_results(*files, group="country")
    assert after[1:].equals(before[1:]) and np.isnan(after[FLAN].iloc[0])
    assert after["country"].iloc[0] == "France"
    with pytest.raises(ValueError, match="flan-t5-small' has no answer to 1 of the 24"):
        report.leaderboard(after, group="country")


def test_a_mark_that_is_null_is_a_gap_and_not_a_reason_to_read_another(logs):
    (log,) = logs.glob("lm_eval/google*/samples_capitals*")
    rewrite(log, lambda lines: [lines[0] | {"acc": None}, *lines[1:]])
    table = data.read_results(log)
    assert table.columns.name == "acc" and table[FLAN].isna().tolist() == [True] + [False] * 23


def test_ids_that_mean_other_questions_are_refused(logs):
    files = sorted(logs.glob("lm_eval/*/samples_capitals*"))
    rewrite(files[1], lambda lines: [a | {"doc_id": 23 - a["doc_id"]} for a in lines])
    with pytest.raises(ValueError, match="changed or shuffled"):
        data.read_results(*files)


def test_two_runs_of_a_model_stay_apart(logs):
    (log,) = logs.glob("lm_eval/google*/samples_capitals*")
    again = shutil.copy(log, log.with_name("samples_capitals_2030-01-01T00-00-00.jsonl"))
    table = data.read_results(log, again)
    assert table.shape == (24, 2) and table.columns[1] == f"{FLAN} (2030-01-01T00-00-00)"


def test_a_try_that_inspect_could_not_mark_is_not_lost_in_silence(logs):
    (log,) = logs.glob("inspect/*.json")
    whole = json.loads(log.read_text())
    whole["samples"][0]["scores"] = {}
    log.write_text(json.dumps(whole))
    with pytest.warns(UserWarning, match="some tries have no mark"):
        data.read_results(log)


def test_what_is_not_a_whole_log_is_named(logs):
    summary, samples = (next(logs.glob(f"lm_eval/*/{start}*")) for start in ("results", "samples"))
    packed = next(logs.glob("inspect/*.eval"))
    with pytest.raises(ValueError, match="no mark called 'f1'"):
        data.read_results(samples, metric="f1")
    with pytest.raises(ValueError, match="share a question"):
        data.read_results(samples, packed)
    for log in (samples, packed):
        log.write_bytes(log.read_bytes()[:5000])
    for log in (summary, samples, packed):
        with pytest.raises(ValueError, match=f"{log.name} is not a whole log"):
            data.read_results(log)


def judged(counts):
    return np.repeat([1, 0, 1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0, np.nan, np.nan], counts)


@pytest.mark.parametrize("case", reference("ppi")["cases"], ids=lambda case: str(case["counts"]))
def test_a_judged_score_agrees_with_ppi_python(case):
    score, low, high = report.judged_score(*judged(case["counts"]))
    width = case["high"] - case["low"]
    assert score == pytest.approx(case["score"], abs=0.02 * width)
    # Ours allows for skew, and for a slip that the checks did not meet. Both fade as they grow.
    slack = sum(case["counts"][:4]) ** -0.5
    assert (low, high) == pytest.approx((case["low"], case["high"]), abs=slack * width)


def test_a_judge_never_widens_the_interval_and_its_scale_does_not_matter():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        right = 1.0 * (rng.random(164) < rng.uniform(0.2, 0.98))
        judge = rng.normal() * right + rng.normal(size=164)
        truth = np.where(np.arange(164) < 40, right, np.nan)
        ours, alone = report.judged_score(judge, truth), report.judged_score(0 * judge, truth)
        assert ours.high - ours.low <= alone.high - alone.low and alone.score == right[:40].mean()
        assert report.judged_score(3 - 10 * judge, truth) == pytest.approx(ours)


@pytest.mark.parametrize("name", [name for name in luck.TRIALS if name.startswith("judged")])
def test_a_judged_score_is_covered(name):
    assert luck.rate(name, 120) >= 0.91


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda judge, truth: (truth, judge), "only truth may have gaps"),
        (lambda judge, truth: (judge, truth[:100]), "Unequal lengths"),
        (lambda judge, truth: (judge, truth * np.nan), "Only 0 answers"),
        (lambda judge, truth: (np.where(judge, "yes", "no"), truth), "For words"),
        (lambda judge, truth: (pd.Series(judge), pd.Series(truth)[::-1]), "another order"),
    ],
)
def test_verdicts_in_the_wrong_form_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        report.judged_score(*change(*judged([57, 3, 10, 30, 43, 21])))
