"""The audit acts on what is certain, asks about the rest, and leaves ordinary tables alone."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from mlcourse import data, evaluate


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
        ("sold", lambda t: t.a.where((t.sold == "Yes") & (t.index % 4 == 0))),
        ("sold", lambda t: t.a * ((t.sold == "Yes") & (t.index % 40 > 0))),
        ("sold", lambda t: 10 * t.a + 3 * (t.sold == "Yes") + t.b / 10),
        ("sold", lambda t: t.a.where((t.sold == "No") | (t.index % 3 > 0))),
        ("sold", lambda t: np.where((t.sold == "Yes") & (t.index % 3 == 0), "sent", "no")),
        ("sold", lambda t: t.b * ((t.sold == "Yes") | (t.index % 5 > 1))),
        ("price", lambda t: t.a.where((t.price > 5) & (t.index % 6 == 0))),
        ("price", lambda t: -np.log(t.price)),
        ("price", lambda t: t.price.round()),
        ("price", lambda t: pd.cut(t.price, 3, labels=["low", "middle", "high"])),
        ("price", lambda t: t.price + 50 * t.a),
        ("price", lambda t: t.price * t.a / t.b),
    ],
)
def test_a_column_that_gives_the_target_away_is_asked_about(table, target, make):
    table["x"] = make(table)
    assert "x" in asked(data.audit(table, target, group=False), "leak")
    assert not data.audit(table, target, drop="x").questions
    kept = data.audit(table, target, keep=["a", "b", "x"])
    assert not kept.questions and "x" in kept.rows.X


def patients(seed=0):
    """600 patients in no order, of whom 80 had the event."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.normal(60, 9, 600), "event": np.arange(600) < 80})
    return table.sample(frac=1, random_state=seed)


def test_a_column_filled_in_for_a_few_unusual_rows_is_asked_about_with_the_evidence():
    table = patients()
    table["grade"] = pd.Series(1.0, index=range(70, 97))  # 10 with the event, and 17 without
    (question,) = data.audit(table, "event").questions
    assert (question.kind, question.columns) == ("leak", ["grade"])
    assert "in 27 rows, and 'event' is True in 37% of those, against 12%" in question.text


def test_sparse_columns_that_say_nothing_seldom_raise_a_question():
    counts = []
    for seed in range(5):
        noise = pd.DataFrame(np.random.default_rng(seed).random((600, 20))).add_prefix("x")
        table = patients(seed).join(noise.where(noise < 0.05))
        counts.append(len(data.audit(table, "event").questions))
    assert sum(counts) <= 1


@pytest.mark.parametrize("name", ["futime", "TimeToRelapse", "follow_up", "days in hospital"])
def test_a_length_of_follow_up_is_asked_about_only_if_it_follows_the_outcome(name):
    table = patients()
    table[name] = np.random.default_rng(1).exponential(size=600)
    assert not data.audit(table, "event").questions
    table[name] *= np.where(table.event, 0.3, 1)
    assert asked(data.audit(table, "event"), "leak") == [name]


def test_a_rating_that_is_0_for_those_who_never_came_is_asked_about():
    rng = np.random.default_rng(0)
    trips = rng.geometric(0.05, 300) * (rng.random(300) < 0.4)
    rating = rng.integers(1, 6, 300) * ((trips > 0) | (rng.random(300) < 0.2))
    table = pd.DataFrame({"trips": trips, "rating": rating, "x": rng.random(300)})
    assert asked(data.audit(table, "trips"), "leak") == ["rating"]


@pytest.mark.parametrize("task", ["numbers", "classes"])
def test_one_answer_settles_every_harmless_doubt(task):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"region": np.repeat(list("abcdef"), 50), "y": rng.integers(4, size=300)})
    table["born"] = rng.integers(1950, 2000, 300)
    table["pets"] = np.where((table.y == 1) & (table.index % 2), 1, np.nan)
    (question,) = data.audit(table, "y").questions
    assert question.kind == "leak or group or time or task"
    assert question.columns == ["pets", "region", "born", "y"]
    answer = {"keep": ["pets"], "group": False, "time": False, "task": task}
    assert answer in question.answers.values() and not data.audit(table, "y", **answer).questions
    assert data.audit(table, "y", group="region").questions[0].kind == "leak or time or task"


def test_rounded_measurements_and_years_raise_no_question():
    rng = np.random.default_rng(0)
    height = rng.normal(1.7, 0.1, 400).round(2)
    table = pd.DataFrame({"height": height, "shelf": (height * 100).round() % 2})
    assert not data.audit(table.assign(made=rng.integers(1990, 2015, 400)), "made").questions


def test_a_second_key_of_a_sorted_file_is_not_taken_for_a_time():
    table = pd.DataFrame({"sex": np.repeat(["f", "m"], 200), "band": np.arange(400) % 200 // 20})
    table["y"] = np.random.default_rng(0).random(400)
    assert [question.kind for question in data.audit(table, "y").questions] == ["group"]


def test_all_the_parts_of_a_total_are_named():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 12))).add_prefix("item")
    table["total"] = table.iloc[:, :8].sum(axis=1)
    assert sorted(asked(data.audit(table, "total"), "leak")) == list(table)[:8]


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
        ({"target": "sold", "group": "sold"}, "different columns"),
        ({"target": "sold", "group": "shop"}, "only 2 different values"),
        ({"target": "sold", "time": "shop"}, "dates or numbers"),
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


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 8)), min_size=20), st.booleans())
def test_forward_splits_respect_time_and_groups(rows, grouped):
    times, groups = np.array([*rows, (0, 9), (7, 10), (15, 11)]).T
    splits = data.forward_splits(times, 5, groups if grouped else None)
    assert splits and times[splits[-1][1]].max() == 15
    for train, test in splits:
        assert times[train].max() < times[test].min()
        assert not (grouped and set(groups[train]) & set(groups[test]))


def test_a_small_table_with_groups_and_time_gets_a_usable_test_set():
    rng = np.random.default_rng(0)
    train, test = data.forward_splits(rng.integers(365, size=200), 5, np.arange(200) // 5)[-1]
    assert len(test) >= 25 and len(train) >= 60
