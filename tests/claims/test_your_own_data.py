"""The claims of the lesson on a student's own data, and its cells run on other tables."""

import re
from datetime import UTC, datetime
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from markupsafe import escape
from prose import Lesson
from scipy import stats
from sklearn.tree import DecisionTreeClassifier
from support import code_cells

from benchmarks import capstone, small_tables
from mlcourse import data, evaluate, exercises, report, widgets
from mlcourse.topics.your_own_data import baselines

LESSON = Lesson("your_own_data")


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Run the lesson's own cells, from its settings down to the one that holds `until`."""
    monkeypatch.chdir(tmp_path)

    def study(table, target, until="page =", **answers):
        table.to_csv("mine.csv", index=False)
        answers = {"group": False, "time": False} | answers
        answers["horizon"] = answers.get("horizon", 1) if answers["time"] else None
        cells = capstone.run_cells("mine.csv", target, quick=True, **answers)
        return SimpleNamespace(**next(names for cell, names in cells if until in cell))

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


def test_rules_of_thumb_beat_a_line_through_carbon_dioxide():
    cells, names = code_cells(capstone.LESSON), {}
    with mpl.rc_context():
        exec(cells[0] + "\n" + next(cell for cell in cells if "def forecast_errors" in cell), names)
    week, year = map(names["forecast_errors"], ["1 week", "1 year"])
    assert week["straight line"] / week["mean"] < LESSON.figure("has under a {} of the mean's")
    LESSON.says("about {} times as accurate", week["straight line"] / week["last value"])
    assert year.idxmin() == "last value plus trend" and year["last value"] > 2 * week["last value"]


def test_where_the_target_has_no_memory_the_mean_is_as_good_as_any_rule(study):
    table = pd.DataFrame({"day": range(600), "y": np.random.default_rng(0).normal(size=600)})
    done = study(table, "y", time="day", until="baselines |=")
    scores = evaluate(done.baselines, done.train.X, done.train.y, cv=done.folds, metrics="rmse")
    errors = scores.rank("rmse")["estimate"]
    assert errors["mean"] < 1.02 * errors.min() < errors["last value"]


def test_on_penguins_both_learners_clear_the_baseline_and_the_bill_matters_most(study):
    done = study(pd.read_csv(data.path_of("penguins")), "species", until="results = compare")
    gains = done.results.compare("accuracy", "commonest class")
    for gain in gains["difference"]:
        LESSON.says("both learners gain about {} in accuracy", gain, noise=0.025)
    assert (gains["low"] > 0.45).all()
    model = done.results.workflows["linear"]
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
    assert "neighbouring rows" in explorer.caption
    press(explorer, "Confirm the columns")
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
    explorer.form.menus["person"].value = "the group"

    again = widgets.upload_and_audit()
    assert (again.path.name, again.reading) == ("book.xlsx", {"sheet": "visits"})
    assert (again.target, again.group) == (r"$\oops$", "person")
    assert "No question is open" in again.caption
    assert again.form.menus["person"].value == "the group"
    press(again, "Forget")
    assert again.reading == {} and "Question" in again.caption
    again.buttons["Reset"].click()
    assert widgets.upload_and_audit().path == again.path == data.path_of("penguins")


def test_marks_in_the_table_of_columns_become_answers_and_no_keyword_is_shown(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    explorer = widgets.upload_and_audit()
    upload(explorer, b"a,b\n01/02/2024,1\n")
    assert "Question" in explorer.caption and "=" not in explorer.caption
    upload(explorer, visits(200).to_csv().encode())
    menus = explorer.form.menus
    assert menus["unnamed 1"].value == "left out" and "=" not in explorer.caption
    menus["height"].value = "the time"
    menus["day"].value, menus["person"].value = "the time", "the group"
    assert menus["height"].value == "known in time"
    menus["height"].value = "comes too late"
    assert "How far ahead" in explorer.caption
    explorer.how_far.value = "soon"
    assert "cannot be 'soon'" in explorer.caption
    explorer.how_far.value = "2 days"
    assert (explorer.group, explorer.time, explorer.drop) == ("person", "day", ["height"])
    assert explorer.horizon == "2 days" and "No question is open" in explorer.caption
    menus["town"].value = "the group"
    assert explorer.group == ["person", "town"]


def test_a_look_at_another_target_loses_no_marks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer = widgets.upload_and_audit()
    upload(explorer, visits(200).to_csv(index=False).encode())
    explorer.form.menus["height"].value = "comes too late"
    explorer.menu.value = "town"
    assert explorer.drop == []
    again = widgets.upload_and_audit()
    again.menu.value = "size"
    assert again.drop == ["height"] and again.form.menus["height"].value == "comes too late"


def test_a_telling_column_is_listed_before_a_page_of_ids(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer, rng = widgets.upload_and_audit(), np.random.default_rng(0)
    table = pd.DataFrame({f"id {i}": rng.permutation(300) for i in range(13)})
    late, noise = rng.normal(size=(2, 300))
    upload(explorer, table.assign(late=late, y=late + 0.7 * noise).to_csv(index=False).encode())
    assert next(iter(explorer.form.menus)) == "late"
    assert "too little to measure" in explorer.form.children[1].children[1].value


def test_no_score_is_made_while_a_question_is_open(study):
    with pytest.raises(ValueError, match="'person' is the group"):
        study(visits(100), "size", group=None, until="plan =")


def test_a_rare_class_gets_a_metric_that_suits_it_and_no_class_weights(study):
    rng = np.random.default_rng(0)
    ill = (rng.random(1500) < 0.03).astype(int)
    table = pd.DataFrame({"x": rng.normal(size=1500) + 1.5 * ill, "ill": ill})
    done = study(table, "ill", until="results = compare")
    scores = done.results.rank("auc")["estimate"]
    assert scores["linear"] == pytest.approx(stats.norm.cdf(1.5 / 2**0.5), abs=0.07)
    assert not any(learner.class_weight for learner, _ in done.candidates.values())


def test_weather_is_set_against_each_citys_own_season(study):
    rng = np.random.default_rng(0)
    months = pd.date_range("2001", periods=120, freq="MS")
    table = pd.MultiIndex.from_product([list("abc"), months], names=["city", "date"]).to_frame(
        False
    )
    usual = rng.normal(60, 15, (3, 12))[table.index // 120, table.date.dt.month - 1]
    table["high"] = usual + rng.normal(0, 3, 360)
    done = study(table, "high", time="date", until="final =")
    assert done.to_beat == "mean for the time of year" and not done.final.clearly_better
    assert done.final.baseline_score == pytest.approx(3, abs=0.6)


def test_a_class_that_drifts_is_set_against_the_recent_majority_and_text_can_beat_it(study):
    rng = np.random.default_rng(0)
    phone = np.where((np.arange(400) < 200) ^ (rng.random(400) < 0.2), "old", "new")
    words = {"old": "sad so very {} !", "new": "join us at {} today"}
    notes = [words[kind].format(rng.integers(10**6)) for kind in phone]
    table = pd.DataFrame({"post": range(400), "text": notes, "phone": phone})
    blind = study(table, "phone", time="post", until="final =")
    assert "majority" in blind.to_beat and blind.final.baseline_score > 0.7
    assert not blind.final.clearly_better
    final = study(table, "phone", time="post", text=["text"], until="final =").final
    assert final.score > 0.95 and final.clearly_better and final.relies_on == ["text"]


def test_a_passing_swing_is_not_carried_into_the_future(study):
    rng = np.random.default_rng(0)
    day, push = np.arange(300), rng.normal(size=300)
    swing = np.interp(day, [0, 40, 300], [-3, 0, 0])  # an early rise, and then no more
    table = pd.DataFrame({"day": day, "push": push, "sold": 2 * push + swing})
    table["sold"] += rng.normal(0, 0.3, 300)
    done = study(table, "sold", time="day", keep=["push"])
    scores = done.results.rank("rmse")["estimate"]
    assert scores["linear, no trend"] < scores["linear"]
    later = done.test.X.assign(day=10_000)
    assert done.model.predict(later) == pytest.approx(done.predicted)
    assert "“linear, no trend”: Ridge" in done.page.html


def test_a_time_that_is_no_feature_still_gets_a_report(study):
    done = study(visits(200).drop(columns="person"), "size", time="day", drop=["day"])
    assert "day" not in done.train.X and set(done.reliance.index) <= set(done.train.X)
    assert done.train.times.max() < done.test.times.min()


def test_the_words_of_chinese_sentences_are_learned_and_the_forest_is_small(study):
    rng = np.random.default_rng(0)
    liked, filler = rng.random(200) < 0.5, rng.integers(0x4E00, 0x4E20, (200, 12))
    reviews = ["".join(map(chr, row)) + "差好"[int(good)] for row, good in zip(filler, liked)]
    table = pd.DataFrame({"review": reviews, "liked": liked})
    done = study(table, "liked", text=["review"], until="final =")
    assert done.final.score > 0.95 and list(done.candidates) == ["linear", "small forest"]


def test_each_series_of_a_panel_has_its_own_last_value():
    X = pd.DataFrame({"year": [2, 1, 1, 2, 3, 3], "firm": list("aabbac")})
    model = baselines.LastKnown("year").fit(X[:4], [5, 4, 10, 9])
    assert model.predict(X[4:]).tolist() == [5, 7]


def test_five_groups_are_enough_for_a_verdict_on_a_good_model(study):
    x, noise = np.random.default_rng(0).normal(size=(2, 150))
    table = pd.DataFrame({"site": np.arange(150) % 5, "x": x, "y": x + noise / 3})
    final = study(table, "y", group="site", keep=["x"], until="final =").final
    assert final.rows.groups.nunique() == 5 and final.clearly_better


@pytest.mark.parametrize("n", [240, 360])
def test_visits_to_a_dozen_clinics_get_a_report(study, n):
    rng = np.random.default_rng(n)
    table = visits(n).assign(person=rng.integers(12, size=n), size=rng.random(n) < 0.15)
    done = study(table, "size", group="person", time="day", until="page =" if n < 300 else "plan =")
    assert done.plan.table["test groups"].sum() == 12
    assert n > 300 or ("cover all the turns" in done.page.html and not done.final.clearly_better)


@pytest.mark.parametrize("seed", range(40))
def test_a_random_small_table_gets_sound_splits_or_a_reason_before_any_fitting(seed):
    small_tables.outcome(seed, until="page =" if seed < 3 else "plan =")


def test_the_report_refuses_an_answer_or_an_upload_that_has_changed(study, tmp_path):
    done = study(visits(60).drop(columns="day"), "size", until="final =")
    parts = done.train, done.results, done.tuned, done.final
    visits(60, seed=1).drop(columns="day").to_csv("other.csv", index=False)
    for name, value in {"drop": ["town"], "group": "person", "path": "other.csv"}.items():
        before = getattr(done.chosen, name)
        setattr(done.chosen, name, value)
        with pytest.raises(ValueError, match="have changed"):
            report.build(done.audited(), *parts, plan=done.plan, seed=0)
        setattr(done.chosen, name, before)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("blind_accuracy", lambda train, test: (test == train.max()).mean()),
        ("blind_accuracy", lambda train, test: (test == train.min()).mean()),
        ("blind_accuracy", lambda train, test: (test == train.iloc[0]).mean()),
        ("blind_accuracy", lambda train, test: (test != test.mode()[0]).mean()),
        ("fill_test_gaps", lambda train, test: test.fillna(train.iloc[1])),
        ("fill_test_gaps", lambda train, test: test.fillna(train.quantile(0.5, "lower"))),
        ("prime_suspect", lambda model, X, y, folds: X.columns[2]),
        ("prime_suspect", lambda m, X, y, f: X.corrwith(y.rank()).abs().idxmax()),
        (
            "last_value_error",
            lambda t, h: t.sort_values("day").sales.diff(h * t.shop.nunique()).abs().mean(),
        ),
    ],
)
def test_a_lucky_answer_is_not_told_that_it_is_right(name, answer):
    assert not exercises.check(name, answer).passed


def test_a_long_table_gets_boosting_in_place_of_the_forest(study):
    done = study(visits(6500)[["height", "size"]], "size", until="len(train) <=")
    assert list(done.candidates) == ["linear", "boosting"]


def test_the_report_is_whole_keeps_text_as_text_and_replaces_nothing(study, tmp_path):
    table = visits(120).drop(columns="day").assign(**{"<u> id": range(120)})
    table["<u>kind"] = np.where(table.pop("size") > 0, r"$\oops$", "<u>$5")
    table["<u>$late$"] = (table["<u>kind"] == "<u>$5") + np.random.default_rng(1).normal(
        0, 0.4, 120
    )
    done = study(table, "<u>kind")
    page = done.page
    assert "<u>$late$" in done.final.relies_on  # too noisy for the audit, but it must be confirmed
    with pytest.raises(ValueError, match="stays shut.*late"):
        done.plan.open_test(done.reliance, known=["height", "person", "town"])
    assert escape(done.final.condition) in page.html
    assert [path.name for path in tmp_path.iterdir()] == ["mine.csv"]
    assert "<u>" not in page.html and "Left out &#39;&lt;u&gt; id" in page.html
    assert "Class weights" not in page.html
    for words in ["Seed: 0", "baseline", "95% interval", "scikit-learn 1.", "96 rows", "mine.csv"]:
        assert words in page.html
    assert " at 0x" not in page.html and "calendar" not in page.html
    assert "The baseline is “commonest class”" in page.html
    assert set(re.findall(r'(?:src|href)="(\w+):', page.html)) == {"data"}
    (tmp_path / page.name).write_text("mine")
    assert page.save().read_text(encoding="utf-8") == page.html
    assert (tmp_path / page.name).read_text() == "mine"
