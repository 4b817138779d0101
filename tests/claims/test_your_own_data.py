"""The claims of the lesson on a student's own data, and its cells run on other tables."""

import re
from datetime import UTC, datetime
from html import escape
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from prose import Lesson
from scipy import stats
from sklearn.tree import DecisionTreeClassifier
from support import ROOT, code_cells

from mlcourse import data, evaluate, report, widgets
from mlcourse.topics.your_own_data import baselines, stakes

LESSON = Lesson("your_own_data")
CELLS = code_cells(*(ROOT / "lessons").glob("[0-9][0-9]_your_own_data.ipynb"))


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Run the lesson's own cells, from its settings down to the one that holds `until`."""
    monkeypatch.chdir(tmp_path)

    def study(table, target, group=False, time=False, seed=0, until="report.build", trees=10):
        table.to_csv("mine.csv", index=False)
        answers = {
            "group": group,
            "time": time,
            "task": None,
            "drop": [],
            "keep": [],
            "missing": [],
        }
        names = {"chosen": SimpleNamespace(path="mine.csv", reading={}, target=target, **answers)}
        first, last = (next(i for i, c in enumerate(CELLS) if s in c) for s in ("PATH =", until))
        with mpl.rc_context():
            for cell in [CELLS[0], *CELLS[first : last + 1]]:
                cell = re.sub(r"(RandomForest\w+\()", rf"\g<1>{trees}, ", cell)  # for speed
                cell = re.sub(r"(?m)^(plots\.(?!use)|reliance_bars).*", "", cell)  # and no pictures
                exec(cell.replace("SEED = 0", f"SEED = {seed}"), names)
        return SimpleNamespace(**names)

    return study


def visits(n, seed=0):
    """Noise, but for a level of its own for each person. The rows are in no order."""
    rng = np.random.default_rng(seed)
    person, level = rng.integers(20, size=n), rng.normal(size=20)
    return pd.DataFrame(
        {
            "person": person,
            "day": pd.Timestamp("2024") + pd.to_timedelta(rng.integers(40, size=n), "D"),
            "height": rng.normal(size=20)[person] + rng.normal(0, 0.01, n),
            "town": rng.choice(["a", "b", None], n),
            "size": level[person] + rng.normal(0, 0.5, n),
        }
    )


def test_a_row_number_predicts_sorted_noise_until_the_audit_removes_it():
    tree, scores = DecisionTreeClassifier(), []
    for seed in range(10):
        sheet = pd.DataFrame(np.random.default_rng(seed).normal(size=(200, 3)))
        sheet["number"], y = range(1, 201), np.repeat(["healthy", "ill"], 100)
        audited = data.audit(sheet.assign(state=y), "state", time=False).rows.X
        runs = [evaluate(tree, X, y, cv=5, metrics="accuracy") for X in (sheet.to_numpy(), audited)]
        scores.append([run.scores["accuracy"].mean() for run in runs])
    naive, honest = np.transpose(scores)
    assert naive.min() > 0.97 and abs(honest.mean() - 0.5) < 0.05


def test_on_penguins_both_learners_clear_the_baseline_and_the_bill_matters_most(study):
    penguins = pd.read_csv(data.path_of("penguins"))
    for seed in range(2):
        done = study(penguins, "species", seed=seed, until="results =")
        gains = done.results.compare("accuracy", "baseline")
        for gain in gains["difference"]:
            LESSON.says("both learners gain about {} in accuracy", gain, noise=0.025)
        assert (gains["low"] > 0.45).all()
        model = done.workflows["linear"]
        reliance = report.reliance(model, done.train, cv=done.folds, metric="accuracy")
        assert reliance.idxmax() == "bill_length_mm"


def test_a_flawed_model_can_pass_the_test():
    rows, one_in = LESSON.figure("All {} penguins are"), LESSON.figure("errs on 1 penguin in {}")
    LESSON.says("pass this test about {} of the time", stats.binom.pmf(0, rows, 1 / one_in))


def press(explorer, label):
    (button,) = [button for button in explorer.replies.children if label in button.description]
    button.click()
    assert explorer.error is None


def upload(explorer, content, name="my.csv"):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    explorer.upload.value = (file | {"last_modified": datetime.now(UTC)},)
    assert explorer.error is None


def test_the_explorer_says_what_the_lesson_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer = widgets.upload_and_audit()
    LESSON.says("opens on {} penguins", len(explorer.table))
    explorer.controls["target"].value = "sex"
    assert f"{LESSON.figure('`sex`. {} rows go'):.0f} rows with no" in explorer.caption
    explorer.controls["target"].value = "body_mass_g"
    press(explorer, "at stake")
    assert "neighbouring rows" in explorer.caption and "with shuffled folds" in explorer.caption
    press(explorer, "There is no time")
    assert explorer.time is False and "No question is open" in explorer.caption


def test_an_upload_and_its_answers_outlast_a_restart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer = widgets.upload_and_audit()
    upload(explorer, b"a,a\n1,2\n")
    assert "twice" in explorer.caption and explorer.target is None
    table = visits(100).drop(columns=["day", "height"]).rename(columns={"size": r"$\oops$"})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table[:30].to_excel(book, sheet_name="trial", index=False)
        table.to_excel(book, sheet_name="visits", index=False)
    upload(explorer, (tmp_path / "book.xlsx").read_bytes(), "book.xlsx")
    press(explorer, "visits")
    press(explorer, "'person' is the group")

    again = widgets.upload_and_audit()
    assert (again.path.name, again.reading) == ("book.xlsx", {"sheet": "visits"})
    assert (again.target, again.group) == (r"$\oops$", "person")
    assert "No question is open" in again.caption
    press(again, "Forget")
    assert again.reading == {} and "Question" in again.caption
    again.buttons["Reset"].click()
    assert widgets.upload_and_audit().path == again.path == data.path_of("penguins")


def test_no_score_is_made_while_a_question_is_open(study):
    with pytest.raises(ValueError, match="'person' is the group"):
        study(visits(100), "size", group=None, until="train, test =")


def test_the_stakes_are_measured_on_rows_that_cannot_be_tested(study):
    table = visits(400).drop(columns="height")
    audit = data.audit(table, "size")
    safe = stakes.safe_rows(audit)
    for group in (False, "person"):
        for time in (False, True, "day"):
            done = study(table, "size", group, time, until="train, test =")
            assert len(safe) > 50 and not safe.isin(done.test.y.index).any()
    shuffled, grouped = re.findall(r"\d\.\d+", stakes.at_stake(audit, {"group": "person"}))
    assert float(shuffled) < float(grouped)


def test_a_rare_class_gets_a_metric_and_learners_that_suit_it(study):
    rng = np.random.default_rng(0)
    ill = (rng.random(1500) < 0.03).astype(int)
    table = pd.DataFrame({"x": rng.normal(size=1500) + 1.5 * ill, "ill": ill})
    results = study(table, "ill", until="results =").results
    scores = results.rank("balanced_accuracy")["estimate"]
    assert scores["linear"] == pytest.approx(stats.norm.cdf(0.75), abs=0.07)
    assert scores["forest"] > 0.6


def test_a_wandering_series_is_set_against_its_last_value(study):
    level = np.random.default_rng(0).normal(0.3, 1, 120).cumsum()
    table = pd.DataFrame({"day": range(120), "level": level})
    done = study(table, "level", time="day", until="to_beat =")
    assert done.to_beat == "last value"
    model = done.baselines["last value"].fit(done.train.X, done.train.y)
    assert model.predict(done.test.X) == pytest.approx(level[99])


def test_each_series_of_a_panel_has_its_own_last_value():
    X = pd.DataFrame({"year": [2, 1, 1, 2, 3, 3], "firm": list("aabbac")})
    model = baselines.LastKnown("year").fit(X[:4], [5, 4, 10, 9])
    assert model.predict(X[4:]).tolist() == [5, 7]


@pytest.mark.parametrize(
    ("target", "group", "time"),
    [
        ("big", "person", False),
        ("big", False, "day"),
        ("size", "person", "day"),
    ],
)
def test_the_test_set_and_every_fold_respect_groups_and_time(study, target, group, time):
    table = visits(200)
    if target == "big":
        table["big"] = table.pop("size") > 0
    done = study(table, target, group, time, until="final =", trees=2)
    folds = [*done.results.splits, *done.tuned.results_.splits]
    sides = [(done.train, done.test), *(map(done.train.take, fold) for fold in folds)]
    for fitted, held in sides:
        fitted, held = table.loc[fitted.y.index], table.loc[held.y.index]
        assert not (group and set(fitted[group]) & set(held[group]))
        assert not time or fitted[time].max() < held[time].min()
    assert done.final.low < done.final.score < done.final.high


def test_a_long_table_gets_boosting_in_place_of_the_forest(study):
    done = study(visits(6500)[["height", "size"]], "size", until="workflows =")
    assert list(done.candidates) == ["linear", "boosting"]


def test_the_report_is_whole_keeps_text_as_text_and_replaces_nothing(study, tmp_path):
    table = visits(120).drop(columns="day").assign(**{"<u> id": range(120)})
    table["<u>kind"] = np.where(table.pop("size") > 0, r"$\oops$", "<u>$5")
    table["<u>$late$"] = (table["<u>kind"] == "<u>$5") + np.random.default_rng(1).normal(
        0, 0.4, 120
    )
    done = study(table, "<u>kind", trees=2)
    page = done.page
    assert "<u>$late$" in done.final.relies_on  # too noisy for the audit, but the verdict names it
    assert escape(done.final.condition) in page.html
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]
    assert "<u>" not in page.html and "Left out &#x27;&lt;u&gt; id" in page.html
    for words in ["Seed: 0", "baseline", "95% interval", "scikit-learn 1.", "96 rows", "mine.csv"]:
        assert words in page.html
    assert " at 0x" not in page.html
    assert set(re.findall(r'(?:src|href)="(\w+):', page.html)) == {"data"}
    (tmp_path / page.name).write_text("mine")
    assert page.save().read_text(encoding="utf-8") == page.html
    assert (tmp_path / page.name).read_text() == "mine"
