"""``report.assess`` and its command: right values, clear refusals, and a page of plain text."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fairlearn.metrics import MetricFrame
from hypothesis import given, settings
from hypothesis import strategies as st
from mapie.metrics.calibration import expected_calibration_error
from scipy.special import expit, softmax
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep

from benchmarks import luck
from mlcourse import Metric, report
from mlcourse.cli import main
from mlcourse.evaluation.metrics import METRICS


def patients(n=600, seed=0):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-1, 2, n)
    return pd.DataFrame(
        {
            "ill": np.where(rng.random(n) < expit(odds), "yes", "no"),
            "good": expit(odds),
            "bold": expit(4 * odds + rng.normal(0, 6, n)),
            "rule": np.where(odds + rng.normal(0, 3, n) > 0, "yes", "no"),
            "ward": rng.choice(["east", "west", "north"], n),
            "age": rng.integers(18, 90, n),
            "clinic": rng.integers(30, size=n),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=n), "D"),
        }
    )


def assess(table=None, predicted="good", **options):
    usual = {"metric": "accuracy", "positive": "yes"}
    return report.assess(
        patients() if table is None else table, "ill", predicted, **usual | options
    )


def animals():
    rng, names = np.random.default_rng(0), np.array(["cat", "dog", "owl"])
    truth = rng.choice(3, 300, p=[0.6, 0.3, 0.1])
    chances = softmax(2 * np.eye(3)[truth] + rng.normal(size=(300, 3)), axis=1)
    return pd.DataFrame(chances, columns=[f"p_{n}" for n in names]).assign(truth=names[truth])


def test_scores_match_scikit_learn():
    table = patients()
    ill = table["ill"] == "yes"
    for name, value in {
        "auc": metrics.roc_auc_score(ill, table["good"]),
        "log_loss": metrics.log_loss(ill, table["good"]),
        "f1": metrics.f1_score(ill, table["good"] > 0.5),
    }.items():
        score, low, high = assess(table, metric=name).scores.loc["good"]
        assert score == pytest.approx(value) and low < score < high
    found = report.assess(table.assign(guess=table["age"] + 2), "age", "guess", metric="r2")
    assert found.scores["score"].item() == pytest.approx(1 - 4 / table["age"].var(ddof=0))
    assert found.baseline == "always the mean"


def test_a_column_for_each_class_is_one_model_in_any_order():
    table = animals()
    chances = table.filter(like="p_")
    labels = chances.idxmax(axis=1).str[2:]
    for name, value in {
        "macro_auc": metrics.roc_auc_score(table["truth"], chances, multi_class="ovr"),
        "macro_f1": metrics.f1_score(table["truth"], labels, average="macro"),
        "log_loss": metrics.log_loss(table["truth"], chances),
    }.items():
        columns = ["p_owl", "p_cat", "p_dog"]
        by_class = {name[2:]: name for name in columns}
        for predicted in (columns, {"p": columns}, {"p": by_class}):
            found = report.assess(table, "truth", predicted, metric=name)
            assert found.scores.loc["p", "score"] == pytest.approx(value)


def test_gains_are_paired_favour_the_better_and_allow_for_their_number():
    two = assess(predicted=["bold", "good"], metric="log_loss", baseline="bold")
    three = assess(predicted=["bold", "good"], metric="log_loss")
    assert two.scores.index.tolist() == ["good", "bold"] and len(three.gains) == 3
    alone, among = (each.gains.loc["good", "bold"] for each in (two, three))
    assert alone.gain == among.gain == pytest.approx(np.ptp(two.scores["score"]))
    assert 0 < among.low < alone.low and "on 'bold' (95%" in repr(three)
    assert repr(three).count("clearly better") == 2
    assert "clearly better than 'bold' and 'rule'" in repr(
        assess(predicted=["good", "bold", "rule"])
    )


def test_slices_match_fairlearn_and_their_gap_matches_statsmodels():
    table = patients(3000).assign(side=lambda t: t["ward"] == "east")
    found = assess(table, "rule", slices=["side"]).slices.loc["rule", "side"]
    peer = MetricFrame(
        metrics=metrics.accuracy_score,
        y_true=table["ill"],
        y_pred=table["rule"],
        sensitive_features=table["side"],
    )
    assert found["score"].tolist() == pytest.approx(peer.by_group.tolist())
    assert abs(found["gap"].iloc[0]) == pytest.approx(peer.difference())
    (a, n), (b, m) = ((round(row.score * row.rows), row.rows) for _, row in found.iterrows())
    newcombe = confint_proportions_2indep(a, n, b, m, method="newcomb")
    assert found.iloc[0][["gap_low", "gap_high"]].tolist() == pytest.approx(newcombe, abs=0.001)


def test_a_weak_slice_is_named_and_gaps_are_a_slice():
    table = patients()
    table.loc[table["ward"] == "west", "good"] = 0.9
    table.loc[:49, "age"] = np.nan
    found = assess(table, slices=["ward", "age"])
    assert "clearly worse where 'ward' is west" in repr(found)
    ages = found.slices.loc["good", "age"]
    assert len(ages) == 5 and ages.loc["(missing)", "rows"] == 50 and ages["rows"].sum() == 600


def test_calibration_matches_mapie_and_tells_a_fault_from_luck():
    table = patients()
    found = assess(table, ["good", "bold"]).calibration
    assert found.eval("error > luck_high").to_dict() == {"good": False, "bold": True}
    ill = (table["ill"] == "yes").to_numpy(int)
    edges = 11  # MAPIE counts the edges of its bins
    peer = expected_calibration_error(ill, table["bold"].to_numpy(), edges, "quantile")
    assert found.loc["bold", "error"] == pytest.approx(peer, abs=1e-4)


@pytest.mark.parametrize("name", ["calibration, 20 groups", "gaps, 8 slices of 20 groups"])
def test_luck_is_rarely_called_a_fault(name):
    assert luck.rate(name, 30) >= 0.9


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_metric_that_a_blind_rule_can_win_is_said_to_be(positive):
    found = assess(predicted="rule", metric="specificity", positive=positive)
    assert found.baseline_score == 1 and "perfect by specificity alone" in repr(found)


def test_the_costs_imply_a_threshold():
    table = patients()
    row = assess(table, costs={"miss": 4, "false_alarm": 1}).thresholds.loc["good"]
    (_, alarms), (misses, _) = metrics.confusion_matrix(table["ill"] == "yes", table["good"] > 0.2)
    assert (row.threshold, row.cost) == pytest.approx((0.2, (4 * misses + alarms) / 600))
    assert row.low < row.cost < row.high and row.cost < row.cost_at_half < row.cost_with_no_model


def test_a_score_that_falls_shows_over_time_and_widens_the_interval():
    table = patients()
    table.loc[table["day"] > "2024-08-01", "good"] = 0.9
    found = assess(table, time="day")
    periods = found.over_time.loc["good"]
    assert periods["rows"].sum() == 600 and periods["high"].iloc[-1] < periods["low"].iloc[0]
    assert found.scores["low"].item() < assess(table).scores["low"].item() - 0.1


def test_copies_in_a_group_add_no_certainty():
    table = patients(200).assign(person=range(200))
    often = assess(pd.concat([table] * 5), group="person").scores
    assert often.to_numpy() == pytest.approx(assess(table).scores.to_numpy(), abs=0.002)


def test_a_metric_of_ones_own_and_other_tables_work():
    table = patients(100)
    own = Metric("hits", lambda y, said: np.mean(y == said), True)
    usual = assess(table).scores.to_numpy()
    assert assess(table, metric=own).scores.to_numpy() == pytest.approx(usual, abs=0.025)
    assert (assess(pl.DataFrame(table[["ill", "good"]].to_dict("list"))).scores == usual).all(
        axis=None
    )


def test_an_answer_that_is_no_class_is_wrong_and_said_to_be():
    table = patients().assign(rule=lambda t: t["ill"].mask(t.index < 60, "I cannot say"))
    for name in ("accuracy", "balanced_accuracy", "macro_f1"):
        found = assess(table, "rule", metric=name)
        assert 0.85 < found.scores["score"].item() < 0.96 and "In 60 rows" in repr(found)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"good": lambda t: 1 * (t["good"] > 0.5)}, {}, "Use the same labels"),
        ({"good": lambda t: t["rule"].str[0]}, {}, "Use the same labels"),
        ({"good": lambda t: t["rule"].astype(object).mask(t.index == 3, 1)}, {}, "mixes words"),
        ({"ill": lambda t: t["ill"].mask(t.index == 3, "Yes")}, {}, "several ways"),
        ({"good": lambda t: t["good"].mask(t.index == 3)}, {}, "1 of 600 rows, first in row 4"),
        ({"good": lambda t: 100 * t["good"]}, {}, "Divide percentages"),
        ({"p_no": 0.5, "p_yes": 0.6}, {"predicted": ["p_no", "p_yes"]}, "sum to 1"),
        ({"clinic": None}, {"group": "clinic"}, "Give every row a group"),
        ({}, {"positive": None}, "Which class is 'good' the probability of"),
        ({}, {"positive": "Yes"}, "not one of the classes"),
        ({}, {"predicted": "rule", "metric": "auc"}, "holds labels"),
        ({}, {"predicted": "god"}, "Did you mean 'good'"),
        ({}, {"predicted": "ill"}, "both as the truth"),
        ({}, {"metric": "rmse"}, "holds words"),
        ({}, {"level": 0.1}, r"Did you mean 0\.9"),
        ({}, {"time": "ward"}, "whose order is unknown"),
        ({"name": lambda t: t.index.astype(str)}, {"slices": "name"}, "too many to slice by"),
        ({}, {"costs": {"miss": 0, "false_alarm": 1}}, "above 0"),
        ({}, {"costs": (10, 1)}, "Write the costs"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, options, message):
    with pytest.raises(ValueError, match=message):
        assess(patients().assign(**change), **options)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.integers(2, 40),
    st.integers(0, 99),
    st.sampled_from(list(METRICS)),
    st.sampled_from([None, "ward", "clinic"]),
    st.sampled_from([None, "day"]),
)
def test_any_small_table_gets_a_verdict_or_a_reason(n, seed, metric, group, time):
    table = patients(n, seed).assign(ill=lambda t: 1 * (t["ill"] == "yes"))
    options = {"metric": metric, "group": group, "time": time, "slices": ["ward", "age"]}
    try:
        found = report.assess(table, "ill", ["good", "bold"], **options)
    except ValueError as error:
        assert "needs two classes" in str(error) or "is undefined" in str(error)
    else:
        assert "nan" not in repr(found)


def test_the_page_has_every_part_and_keeps_users_text_as_text():
    marked = "<b>$x^$"
    table = patients().rename(columns={"good": marked}).replace({"east": marked, "yes": marked})
    options = {"group": "clinic", "time": "day", "slices": "ward", "positive": marked}
    html = assess(table, [marked, "rule"], costs={"miss": 4, "false_alarm": 1}, **options).page.html
    assert "<b>" not in html and "&lt;b&gt;$x^$" in html and "&amp;" not in html
    for part in ["Gains", "Calibration", "When to act", "Slices", "Over time", "cannot show"]:
        assert f"{part}</h2>" in html
    assert html.count("<img") == 5 and 'src="http' not in html


def test_the_verdict_in_a_notebook_keeps_users_text_as_text():
    shown = assess(patients().rename(columns={"good": "<b>"}), "<b>")._repr_html_()
    assert "&lt;b&gt;" in shown and "<b>" not in shown


def test_the_command_reads_a_file_as_people_save_it(tmp_path, capsys):
    table = patients().assign(ill=lambda t: 1 + (t["ill"] == "yes"))
    file, page = tmp_path / "run.csv", tmp_path / "page.html"
    file.write_text("Results of the trial\n\n" + table.to_csv(sep=";", decimal=",", index=False))
    words = ["assess", str(file), "--observed", "ill", "--predicted", "good", "--to", str(page)]
    assert main([*words, "--metric", "auc", "--positive", "2", "--group", "clinic"]) == 0
    expected = repr(assess(metric="auc", group="clinic")).splitlines()[0]
    assert expected in capsys.readouterr().out and "run.csv" in page.read_text(encoding="utf-8")
    assert main([*words, "--metric", "auk"]) == 1 and "Unknown metric" in capsys.readouterr().err


def test_labels_match_whatever_their_case():
    table = patients().assign(rule=lambda t: t["rule"].mask(t.index < 99, t["rule"].str.upper()))
    table["rule"] += " "
    assert repr(assess(table, "rule")) == repr(assess(predicted="rule"))


def test_the_verdict_says_by_how_much_one_of_two_models_leads():
    found = assess(predicted=["bold", "good"], metric="auc")
    assert f"'good' gains {found.gains.loc['good', 'bold'].gain:.3g} on 'bold' (95%" in repr(found)


@pytest.mark.parametrize(
    ("column", "cells", "flags"),
    [
        ("town", ["Besançon"], ["--encoding", "cp1252"]),
        ("day", ["01/02/2024", "03/04/2024"], ["--no-dayfirst"]),
        ("day", ["25/03/55", "26/03/55"], ["--last-year", "2099"]),
        ("ticket", ["7", "07"], ["--text", "ticket"]),
        ("ticket", ["7", "07"], ["--numbers", "ticket"]),
        ("dose", [*"123456789", "lost"], ["--missing", "dose", "lost"]),
        ("dose", [*"123456789", "lost"], ["--text", "dose"]),
    ],
)
def test_the_command_asks_about_a_file_in_its_own_options(tmp_path, capsys, column, cells, flags):
    table = patients(60).assign(ill=lambda t: np.where(t["ill"] == "yes", "TRUE", "FALSE"))
    file = tmp_path / "run.csv"
    table.assign(**{column: np.resize(cells, 60)}).to_csv(file, index=False, encoding="cp1252")
    words = ["assess", str(file), "--observed", "ill", "--predicted", "good", "--metric", "auc"]
    words += ["--positive", "TRUE", "--to", str(tmp_path / "page.html")]
    assert column == "town" or main(words) == 0  # a column that is not used raises no question
    words += ["--slices", column]
    assert main(words) == 1
    asked = capsys.readouterr().err
    assert " ".join(flags) in asked and "=" not in asked
    assert main([*words, *flags]) == 0


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--metric", "AUC"], "Add --positive with one of ['no', 'yes']"),
        (["--metric", "Accuracy"], "Add --positive with one of ['no', 'yes']"),
        (["--metric", "log-loss", "--positive", "ill"], "--positive 'ill' is not"),
        (["--metric", "f1_macro"], "Did you mean macro_f1?"),
        (["--metric", "auc", "--missing", "NA"], "a column and then its texts"),
    ],
)
def test_the_command_speaks_of_options_and_not_of_python(tmp_path, capsys, more, said):
    patients(60).to_csv(file := tmp_path / "run.csv", index=False)
    assert main(["assess", str(file), "--observed", "ill", "--predicted", "good", *more]) == 1
    message = capsys.readouterr().err
    assert said in message and "=" not in message and "Metric(" not in message


@pytest.mark.parametrize(
    ("share", "stated", "said"),
    [
        (0.5, 0.502, "No fault shows"),
        (0.5, 0.52, "the fault may be slight"),
        (0.5, 0.6, "Do not take them at their word"),
        (0.01, 0.03, "Do not take them at their word"),
    ],
)
def test_a_fault_in_probabilities_is_weighed_by_its_size(share, stated, said):
    table = pd.DataFrame({"y": np.arange(20_000) < 20_000 * share, "p": stated})
    assert said in repr(report.assess(table, "y", "p", metric="brier"))
