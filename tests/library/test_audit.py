"""The audit acts on what is certain, asks about the rest, and leaves ordinary tables alone."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from mlcourse import data, evaluate
from mlcourse.data.cleaning import WORD


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.uniform(1, 9, (200, 3)), columns=["a", "b", "price"])
    return numbers.assign(sold=np.repeat(["No", "Yes"], 100), shop=rng.choice(["p", "q"], 200))


def asked(audit, kind):
    return [name for q in audit.questions if kind in q.kind for name in q.columns]


@pytest.mark.parametrize(
    ("name", "target", "task"),
    [
        ("penguins", "species", "classes"),
        ("iris", "species", "classes"),
        ("boston", "medv", "numbers"),
    ],
)
def test_a_clean_table_loses_nothing(name, target, task):
    table = data.read_table(data.path_of(name))
    audit = data.audit(table, target)
    assert audit.rows.X.equals(table.drop(columns=target)) and audit.task == task
    assert task in audit.findings[0] and len(audit.questions) <= 1


@pytest.mark.parametrize(
    ("target", "name", "make"),
    [
        ("price", "x", lambda t: np.random.default_rng(0).permutation(200) + 1000),
        ("price", "OrderID", lambda t: (t.a * 1e8).astype(int)),
        ("sold", "Unnamed: 0", lambda t: np.arange(200)),
        ("sold", "x", lambda t: [f"name {i}" for i in t.index]),
        ("sold", "x", lambda t: 7),
        ("sold", "x", lambda t: np.nan),
    ],
)
def test_labels_and_constants_are_left_out_unless_kept(table, target, name, make):
    table[name] = make(table)
    audit = data.audit(table, target)
    assert list(audit.left_out) == [name] and name not in audit.rows.X and not audit.questions
    assert f"Left out {name!r}" in repr(audit)
    assert name in data.audit(table, target, keep=name).rows.X


@pytest.mark.parametrize(
    ("target", "make"),
    [
        ("sold", lambda t: t.sold == "Yes"),
        ("sold", lambda t: t.sold.map({"No": 0, "Yes": 1}).mask(t.index % 9 == 0)),
        ("sold", lambda t: t.sold.mask(t.index == 3, "Yes")),
        ("sold", lambda t: t.a.where(t.sold == "Yes")),
        ("sold", lambda t: t.a * ((t.sold == "Yes") & (t.index % 40 > 0))),
        ("price", lambda t: -np.log(t.price)),
        ("price", lambda t: t.price.round()),
        ("price", lambda t: pd.cut(t.price, 3, labels=["low", "middle", "high"])),
    ],
)
def test_a_column_that_gives_the_target_away_is_asked_about(table, target, make):
    table["x"] = make(table)
    assert "x" in asked(data.audit(table, target, group=False), "leak")
    assert not data.audit(table, target, drop="x").questions
    kept = data.audit(table, target, keep=["a", "b", "x"])
    assert not kept.questions and "x" in kept.rows.X


def test_a_wide_table_gets_one_short_question_and_its_telling_columns_come_first():
    rng = np.random.default_rng(0)
    delay = rng.exponential(20, 3000)
    flights = pd.DataFrame({"day": np.arange(3000) // 100, "dep_delay": delay})
    flights["arr_delay"] = delay + rng.normal(0, 10, 3000)
    for i in range(12):
        flights[f"gate {i} id"] = rng.integers(40, size=3000)
    audit = data.audit(flights.assign(late=flights.arr_delay > 15), "late")
    (question,) = audit.questions
    assert len(question.text.split()) < 70 and len(question.answers) <= 8
    assert "'dep_delay'" in question.text and question.kind == "leak or group or time"
    assert list(audit.columns.index[:3]) == ["late", "arr_delay", "dep_delay"]
    assert not data.audit(audit.table, "late", **list(question.answers.values())[-1]).questions


@pytest.mark.parametrize("share", [0.2, 0.5, 0.8])
def test_what_a_column_tells_alone_is_the_share_of_variance_that_it_explains(share):
    x, noise, other = np.random.default_rng(0).normal(size=(3, 5000))
    table = pd.DataFrame({"x": x, "other": other, "y": share**0.5 * x + (1 - share) ** 0.5 * noise})
    tells = data.audit(table, "y").columns["tells alone"]
    assert tells["x"] == pytest.approx(share, abs=0.06) and tells["other"] == 0


@pytest.mark.parametrize("name", ["clinic", "k"])
def test_visits_in_date_order_are_asked_about_their_clinic_and_their_date(name):
    rng = np.random.default_rng(0)
    clinic, days = rng.integers(1, 13, 600), np.sort(rng.integers(100, size=600))
    table = pd.DataFrame({name: clinic, "date": pd.Timestamp("2024") + pd.to_timedelta(days, "D")})
    table = table.assign(
        x=rng.random(600), y=rng.random(600) < np.linspace(0.32, 0.74, 12)[clinic - 1]
    )
    offered = list(data.audit(table, "y").questions[0].answers.values())
    assert {"group": name} in offered and {"time": "date"} in offered
    assert {"group": "date"} not in offered
    assert asked(data.audit(table, "y", time="date"), "group") == [name]
    for group in (name, "date"):
        assert asked(data.audit(table, "y", group=group), "time") == ["date"]
    assert data.audit(table, "y", group="date", time="date").rows.settled().times.name == "date"


def test_a_group_may_be_made_of_several_columns(table):
    table = table.assign(cement=table.index % 4, water=table.index % 5)
    rows = data.audit(table, "price", group=["cement", "water"], time=False).rows.settled()
    assert (rows.groups.nunique(), rows.groups.name) == (20, "cement and water")
    assert rows.groups.groupby([table.cement, table.water]).nunique().max() == 1


@pytest.mark.parametrize("fine", [True, False])
def test_copies_that_top_up_a_rare_class_are_left_out_or_asked_about(fine):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(50, 9, (600, 4)).round(6 if fine else 0)).add_prefix("x")
    table["ill"] = rng.permutation(600) < 120
    plain = {"group": False, "time": False}
    topped_up = pd.concat([table, *[table[table.ill]] * 4])
    audit = data.audit(topped_up, "ill", **plain)
    if not fine:
        (question,) = audit.questions
        assert len(data.audit(topped_up, "ill", **plain, repeats="keep").rows.settled()) == 1080
        audit = data.audit(topped_up, "ill", **plain, **question.answers["They are copies"])
    assert audit.rows.settled().y.equals(table.ill)


def test_any_recurring_number_far_from_the_rest_of_the_target_is_a_question(table):
    table["price"] = np.where(table.index % 7 == 0, -200, 2 + table.price / 2)
    (question,) = data.audit(table, "price").questions
    assert data.audit(table, "price", **question.answers["Not known"]).rows.y.min() > 2
    assert not data.audit(
        table.replace(-200, -100).assign(price=lambda t: t.price + 100), "price"
    ).questions


def test_sentences_with_no_spaces_are_offered_as_free_text_and_names_are_not(table):
    table["review"] = [f"这本书我读了{i}遍，还是觉得很好" for i in table.index]
    table["name"] = [f"王小{chr(0x4E00 + i)}" for i in table.index]
    why = data.audit(table, "sold").left_out
    assert "free text" in why["review"] and "names" in why["name"]


def test_words_are_whole_in_scripts_with_spaces():
    assert "|".join(re.findall(WORD, "naïve हिन्दी 좋아요 很好!")) == "naïve|हिन्दी|좋아요|很|好|!"


def test_a_few_quarters_that_were_not_read_raise_the_question_of_time(table):
    quarters = [f"Q{quarter} {year}" for quarter in (1, 2, 3, 4) for year in (2023, 2024)]
    table["period"] = np.random.default_rng(0).choice(quarters, 200)
    assert "period" in asked(data.audit(table, "price"), "time")


def test_dates_that_were_not_read_still_raise_the_question_of_time(table):
    days = pd.Series(pd.date_range("2024", periods=200)).sample(frac=1, random_state=0)
    table = table.sample(frac=1, random_state=1).assign(sent=days.dt.strftime("%d %Bs %Y").array)
    assert asked(data.audit(table, "price"), "time") == ["sent"]
    with pytest.raises(ValueError, match="2024-01-31"):
        data.audit(table, "price", time="sent")


def test_free_text_is_offered_and_dates_give_calendar_features(table):
    table["note"] = [f"a few words on sale {i}" if i else None for i in table.index]
    table["day"] = pd.date_range("2024-01-01", periods=200)
    assert "free text" in data.audit(table, "price").columns.at["note", "signs"]
    rows = data.audit(table, "price", text="note", time="day", calendar=True).rows
    assert rows.text == ("note",) and not rows.X["note"].hasnans
    assert rows.X.filter(like="day:").iloc[31].tolist() == ["February", "Thursday"]


def test_rounded_measurements_and_years_raise_no_question():
    rng = np.random.default_rng(0)
    height = rng.normal(1.7, 0.1, 400).round(2)
    table = pd.DataFrame({"height": height, "shelf": (height * 100).round() % 2})
    assert not data.audit(table.assign(made=rng.integers(1990, 2015, 400)), "made").questions


def test_a_second_key_of_a_sorted_file_is_not_taken_for_a_time():
    table = pd.DataFrame({"sex": np.repeat(["f", "m"], 200), "band": np.arange(400) % 200 // 20})
    table["y"] = np.random.default_rng(0).random(400)
    assert [question.kind for question in data.audit(table, "y").questions] == ["group"]


@pytest.mark.parametrize("n", [30, 100, 1000])
def test_ordinary_tables_seldom_meet_a_question(n):
    counts = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame({"id": range(n), "age": rng.integers(18, 80, n)})
        table = table.assign(rating=rng.integers(1, 11, n), town=rng.choice(list("abcdef"), n))
        table["y"] = table.age / 20 + table.rating / 3 + rng.normal(size=n)
        table["y"] = table.y > table.y.median() if seed % 2 else table.y
        counts.append(len(data.audit(table, "y").questions))
    assert sum(counts) <= 1


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("code", [lambda g: g, lambda g: g * 1.5, lambda g: [f"k{i}" for i in g]])
@pytest.mark.parametrize("classes", [False, True])
def test_a_group_is_found_whatever_its_name_code_and_order(shuffled, code, classes):
    rng = np.random.default_rng(0)
    person = np.repeat(rng.permutation(40), 6)
    y = rng.normal(size=40)[person] + rng.normal(0, 0.7, 240)
    table = pd.DataFrame({"x": rng.random(240), "k": code(person), "y": y > 0 if classes else y})
    table = table.sample(frac=1, random_state=0) if shuffled else table
    (question,) = data.audit(table, "y").questions
    assert question.column == "k" and "x" not in question.columns
    assert {"group": "k"} in question.answers.values()
    rows = data.audit(table, "y", group="k").rows.settled()
    assert rows.groups.nunique() == 40 and list(rows.X) == ["x"]
    assert not asked(data.audit(table, "y", group=False), "group")


@pytest.mark.parametrize(
    ("times", "shuffled"),
    [
        (np.arange(1, 61), False),
        (np.arange(1, 61), True),
        (np.arange(60)[::-1] ** 2, False),
        (1949 + np.arange(60) / 12, False),
        (np.repeat(range(5), 12), False),
        (np.tile(range(6), 10), False),
        (2001 + np.arange(60) // 6, True),
        (pd.date_range("2024", periods=60), True),
        ([f"{2000 + i // 4}-Q{i % 4 + 1}" for i in range(60)], True),
    ],
)
def test_a_time_is_found_whatever_its_name_and_code(times, shuffled):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"k": times, "x": rng.random(60), "y": rng.normal(0.5, 1, 60).cumsum()})
    table = table.sample(frac=1, random_state=0) if shuffled else table
    audit = data.audit(table, "y")
    assert asked(audit, "time") == ["k"]
    with pytest.raises(ValueError, match="'k' is the time"):
        audit.rows.settled()
    assert data.audit(table, "y", time="k", group=False).rows.settled().times.name == "k"
    assert not asked(data.audit(table, "y", time=False), "time")


def test_a_series_with_no_column_for_time_can_take_the_order_of_the_file(table):
    table["level"] = np.random.default_rng(1).normal(size=200).cumsum()
    assert {"time": True} in data.audit(table, "level").questions[0].answers.values()
    assert data.audit(table, "level", time=True).rows.times.tolist() == list(range(1, 201))


def test_a_strong_honest_feature_stays(table):
    table["x"] = table.price + np.random.default_rng(1).normal(0, 0.2, 200)
    assert not data.audit(table, "price").left_out


def test_spellings_merge_but_meaningful_capitals_stay(table):
    table.loc[[150, 151, 152], "sold"] = ["yes", "YES.", "Ｙｅｓ"]
    table["gene"] = np.resize(["AA", "Aa", "aa", "hid", "hId"], 200)
    before = table.copy()
    rows = data.audit(table, "sold").rows
    assert rows.y.value_counts().to_dict() == {"No": 100, "Yes": 100}
    assert rows.X["gene"].nunique() == 5 and table.equals(before)


def test_spoiling_rows_go(table):
    totals = table.sum(numeric_only=True).to_frame().T
    messy = pd.concat([table, table[:30], totals], ignore_index=True)
    messy.loc[230, ["a", "b", "price"]] = messy[:230].sum(numeric_only=True)
    assert data.audit(messy, "price").rows.y.equals(table.price)
    table.loc[:3, "sold"] = [None, "NA", "?", "Maybe"]
    audit = data.audit(table, "sold")
    assert audit.rows.y.equals(table.sold[4:]) and "'Maybe'" in repr(audit)


def test_a_region_called_na_is_a_class(table):
    table["region"] = np.resize(["NA", "EU"], 200)
    assert set(data.audit(table, "region").rows.y) == {"NA", "EU"}


def test_999_becomes_a_gap_but_what_it_tells_is_kept(table):
    table["days"] = table.a.where(table.sold == "Yes", 999)
    X = data.audit(table[["days", "b", "sold"]], "sold", keep="b").rows.X
    assert "days" not in X or X["days"].max() < 10
    table.loc[::10, "days"] = np.where(table.sold[::10] == "Yes", 999, 5)
    rows = data.audit(table, "sold").rows
    assert rows.X["days"].max() < 10
    results = evaluate(
        DecisionTreeClassifier(max_depth=1),
        rows.X[["days is 999"]],
        rows.y,
        cv=5,
        metrics="accuracy",
    )
    assert results.scores["accuracy"].mean() == pytest.approx(0.9)


def test_every_answer_about_a_column_with_999_can_be_given(table):
    table["days"] = table.a.where(table.sold == "Yes", 999)
    (question,) = data.audit(table, "sold").questions
    for answer in question.answers.values():
        assert not data.audit(table, "sold", **answer).questions


def test_999_in_the_target_is_a_question(table):
    table.loc[[7, 90], "price"] = 999
    assert asked(data.audit(table, "price"), "code") == ["price"]
    assert len(data.audit(table, "price", missing=[999]).rows.settled()) == 198
    assert len(data.audit(table, "price", keep="price").rows.settled()) == 200


@pytest.mark.parametrize(("levels", "columns"), [(2, 2), (3, 6), (2, 10)])
def test_coarse_rows_are_never_deleted_and_pasted_ones_stay_together(levels, columns):
    for seed in range(3):
        coarse = pd.DataFrame(np.random.default_rng(seed).integers(levels, size=(500, columns)))
        rows = data.audit(coarse, "0").rows
        assert len(rows) == 500 and rows.groups is None
        if columns > 2:
            labels = data.audit(pd.concat([coarse, coarse]), "0").rows.groups.tolist()
            assert labels[:500] == labels[500:]


def test_rows_with_their_own_ids_and_common_zeros_are_kept(table):
    twins = pd.concat([table, table]).assign(id=range(400))
    rows = data.audit(twins, "price").rows
    assert len(rows) == 400 and rows.groups.nunique() == 200
    table.loc[:50, ["a", "b", "price"]] = 0
    assert len(data.audit(table, "price").rows) == 200


@pytest.mark.parametrize("n", [28, 29, 200])
def test_a_few_whole_numbers_raise_a_question(table, n):
    table = table[:n].assign(grade=np.resize([0, 1, 2, 3], n))
    assert asked(data.audit(table, "grade"), "task") == ["grade"]
    for task in ("classes", "numbers"):
        audit = data.audit(table, "grade", task=task)
        assert audit.task == task and audit.rows.settled().y.equals(table.grade)


@pytest.mark.parametrize("kind", [int, bool])
def test_a_target_of_two_values_is_left_as_it_is(table, kind):
    table["sold"] = (table.sold == "Yes").astype(kind)
    audit = data.audit(table, "sold")
    assert audit.task == "classes" and audit.rows.y.equals(table.sold)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "Price"}, "Did you mean 'price'"),
        ({"target": "sold", "group": "sold"}, "different column"),
        ({"target": "sold", "group": "shop"}, "only 2 different values"),
        ({"target": "sold", "time": "shop"}, "dates or numbers"),
        ({"target": "sold", "horizon": 1}, "needs a time"),
        ({"target": "sold", "time": "a", "horizon": 0}, "1 or more"),
        ({"target": "sold", "time": "a", "horizon": "7 days"}, "number of steps"),
        ({"target": "sold", "task": "numbers"}, "holds words"),
        ({"target": "price", "task": "classes"}, "needs 7 rows"),
        ({"target": "sold", "drop": ["a", "b", "price", "shop"]}, "Too little"),
    ],
)
def test_what_cannot_work_is_refused(table, options, message):
    with pytest.raises(ValueError, match=message):
        data.audit(table, **options)


def test_names_stay_text(table):
    html = data.audit(table.rename(columns={"sold": "<i>$a$"}), "<i>$a$")._repr_html_()
    assert "<i>" not in html and "&lt;i&gt;$a$" in html and "mathjax_ignore" in html
