"""The cases are fair, and no recipe passes them. Set MLCOURSE_SEEDS=100 for a long run."""

import os
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from prose import Lesson
from scipy.stats import binom, sem
from sklearn import metrics
from sklearn.model_selection import GroupKFold, KFold, cross_val_score, train_test_split
from support import ROOT

from benchmarks import cases as benchmark
from mlcourse import exercises, widgets
from mlcourse.cases import analyses
from mlcourse.cases.case import Answer, Malformed, read_predictions
from mlcourse.cases.judging import ROOM, Verdict, judge
from mlcourse.cases.making import KINDS, make_case
from mlcourse.cases.measures import ByRow, Measure
from mlcourse.cases.traps import TRAPS
from mlcourse.course.files import read
from mlcourse.course.site.pages import reworded
from mlcourse.topics.cases import explorers, practice
from mlcourse.topics.cases.orchard import make_orchard

LESSON = Lesson("cases")
SEEDS = range(1000, 1000 + int(os.environ.get("MLCOURSE_SEEDS", "4")))
NOISE = 1 / np.sqrt(len(SEEDS) * len(KINDS))  # two standard errors of a share of those cases


@cache
def made(kind, seed):
    return make_case(kind, seed)


@pytest.mark.parametrize("trap", TRAPS, ids=lambda trap: trap.name)
def test_twins_share_their_tables_and_differ_in_their_briefs(trap):
    for seed in SEEDS:
        (one, key), (other, other_key) = (made(f"{trap.name} {twin}", seed) for twin in (1, 2))
        assert one.table.equals(other.table) and one.new.equals(other.new)
        assert one.form == other.form and one.brief != other.brief
        assert key.diagnosis != other_key.diagnosis
        assert {key.diagnosis, other_key.diagnosis} <= {*trap.diagnoses, "none"}
        assert key.sound.loss < 0.95 * key.baseline


def test_the_long_run_figures():
    pairs = [made(kind, seed) for kind in KINDS for seed in SEEDS]
    verdicts = [judge(case, key, analyses.shuffle_and_validate(case)) for case, key in pairs]
    sound, routine = np.mean([(v.key.sound.came_true, v.passed) for v in verdicts], axis=0)
    print(sound, routine)
    LESSON.says("comes true in about {} of cases", sound, noise=NOISE / 2)
    LESSON.says("and the routine passes about {}", routine, noise=NOISE / 2)
    LESSON.says("up to {} times as wide", ROOM)


def test_no_recipe_passes_and_a_needless_precaution_fails_like_a_missing_one():
    sets = 2 * len(SEEDS)
    named, parts = benchmark.study(sets, rivals=False)
    rates = named.groupby("who").apply(benchmark.rates)
    assert rates.loc["Sound, with a linear model, were bad luck not excused"].min() >= 0.85
    assert rates.loc["The twin's sound analysis", "cases"] <= 0.03
    best = benchmark.search(parts)[["cases", "pass mark"]].max()
    # The best of thousands has had luck, so allow what a true rate of 5% gives one time in 1,000.
    assert best["cases"] <= 0.45 and best["pass mark"] <= binom.isf(0.001, sets, 0.05) / sets


def test_one_width_does_not_serve_all_cases():
    keys = [made(kind, seed)[1] for kind in KINDS for seed in SEEDS]
    widths = np.array([key.widest for key in keys if key.measure.form != "amounts"])
    assert widths.max() > 2 * ROOM * widths.min()


@pytest.mark.parametrize("kind", KINDS)
def test_a_vague_claim_fails_and_so_does_an_honest_baseline(kind):
    key = made(kind, SEEDS[0])[1]
    vague = Verdict(key, replace(key.sound, low=-1e6, high=1e6), key.diagnosis)
    assert vague.fault == "claim too wide" and not vague.passed
    honest = replace(key.sound, low=key.sound.score, high=key.sound.score, loss=key.baseline)
    assert Verdict(key, honest, key.diagnosis).fault == "weak model"


def test_a_miss_is_excused_only_by_the_luck_that_the_sound_claim_had():
    key = made("leak 1", SEEDS[0])[1]
    key = replace(key, measure=Measure(), widest=0.18)

    def fault(sound_score, low, high, score):
        sound = replace(key.sound, low=0.7, high=0.8, score=sound_score)
        own = replace(key.sound, low=low, high=high, score=score)
        return Verdict(replace(key, sound=sound), own, None).fault

    assert fault(0.68, 0.68, 0.78, 0.66) == fault(0.82, 0.68, 0.78, 0.8) == ""
    assert fault(0.71, 0.68, 0.78, 0.66) == fault(0.68, 0.8, 0.9, 0.66) == "claim too hopeful"
    assert fault(0.68, 0.6, 0.7, 0.71) == "claim too gloomy"


def test_a_verdict_names_any_figure_but_the_plain_score():
    key = made("leak 1", SEEDS[0])[1]

    def verdict(measure, low=-0.2, high=-0.1):
        sound = replace(key.sound, low=-0.05, high=0.05, score=0)
        own = replace(sound, low=low, high=high)
        return Verdict(replace(key, measure=measure, sound=sound), own, None)

    claim, model, _ = verdict(Measure("subgroup", True, column="area", member="hills")).paragraphs()
    assert 'mean absolute error on the new rows whose `area` is "hills". You claimed' in claim
    assert "mean absolute error on all the new rows was" in model
    assert verdict(Measure()).paragraphs()[0].startswith("You claimed")
    # Risks that are just right are better than either claim said.
    assert verdict(Measure("calibration")).fault == "claim too low"
    assert verdict(Measure("calibration"), 0.1, 0.2).fault == "claim too high"


def test_bands_must_keep_to_the_level_that_was_asked_for():
    key = replace(made("leak 1", SEEDS[0])[1], measure=Measure("band", True, level=0.9), widest=0.1)
    for held, fault in [(0.87, ""), (0.8, "weak model"), (0.97, "weak model")]:
        verdict = Verdict(key, replace(key.sound, low=held, high=held, score=held), None)
        assert verdict.fault == fault and ("not 90%" in verdict.paragraphs()[1]) == bool(fault)


def test_the_measures_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y, guess, other = rng.integers(2, size=(3, 90))
    risks, amounts, rival = rng.random((3, 90))
    weights, inside, bands = 1 + 9 * y, other == 1, np.c_[risks - 0.2, risks + 0.1]
    accuracy, error = metrics.accuracy_score, metrics.mean_absolute_error
    for measure, given, expected in [
        (Measure(miss_cost=10), (y, guess, []), accuracy(y, guess, sample_weight=weights)),
        (Measure("subgroup"), (y, guess, other), accuracy(y[inside], guess[inside])),
        (Measure("gap"), (y, guess, other), accuracy(y, guess) - accuracy(y, other)),
        (
            Measure("gap", True),
            (amounts, risks, rival),
            error(amounts, rival) - error(amounts, risks),
        ),
        (Measure("calibration"), (y, risks, []), (risks - y)[np.argsort(risks)[60:]].mean()),
        (Measure("band", True), (amounts, bands, []), np.mean(abs(amounts - risks + 0.05) <= 0.15)),
    ]:
        assert measure.scores(*given).mean == pytest.approx(expected)
    brier = Measure("calibration").losses(y, risks).mean
    assert brier == pytest.approx(metrics.brier_score_loss(y, risks))
    ends = [metrics.mean_pinball_loss(amounts, end, alpha=a) for end, a in zip(bands.T, (0.1, 0.9))]
    assert Measure("band", True).losses(amounts, bands).mean == pytest.approx(10 * sum(ends))
    by_group = ByRow(amounts, np.ones(90)).standard_error(np.arange(90) // 3)
    assert by_group == pytest.approx(sem(amounts.reshape(30, 3).mean(axis=1), ddof=0))


def test_the_worked_margin():
    LESSON.says("0.25 / 1000} = {}$", np.sqrt(0.75 * 0.25 / 1000))
    margin = exercises.EXERCISES["claim_margin"].solution(0.75, 0.02, 1000)
    LESSON.says("0.014^2} = {}$, and twice that gives a claim of 0.75 ± {}", margin / 2, margin)


def test_the_orchard_teaches_the_same_on_other_seeds():
    for seed in SEEDS[: len(SEEDS) // 2]:
        other, same = (make_orchard(same_trees, seed) for same_trees in (False, True))
        careful, shuffled = (draft.answer(draft.twin.plan) for draft in (other, same))
        assert careful.high - careful.low > 2 * (shuffled.high - shuffled.low)
        hasty = replace(shuffled, predictions=careful.predictions)
        wary = replace(careful, predictions=shuffled.predictions)
        assert Verdict.of(other.key(careful), hasty).fault == "claim too hopeful"
        assert Verdict.of(same.key(shuffled), wary).fault == "claim too gloomy"


def test_the_explorers_analysts_do_as_the_lesson_says():
    samples = [explorers.Claims(seed) for seed in SEEDS[: len(SEEDS) // 2]]
    hasty, wary, sound = (
        [v for claims in samples for trap in explorers.SHOWN for v in claims.of(who, trap)]
        for who in ("hasty", "wary", "sound")
    )
    faults = [verdict.fault for verdict in hasty]
    print(faults.count("claim too hopeful"), faults.count("claim too gloomy"), len(faults))
    print([np.mean([(v.claim.came_true, v.passed) for v in vs], axis=0) for vs in (wary, sound)])
    assert faults.count("claim too hopeful") > 4 * faults.count("claim too gloomy")
    assert np.mean([verdict.claim.came_true for verdict in wary]) > 0.75
    assert 0.38 < np.mean([verdict.passed for verdict in wary]) <= 0.52
    assert np.mean([verdict.claim.came_true for verdict in sound]) > 0.95 - NOISE
    assert all(verdict.passed and verdict.sound_passed for verdict in sound)


def test_the_first_eight_cases_hold_each_trap_and_ask_for_a_plain_score():
    cases, keys = zip(*(practice._make(number, twin=False) for number in range(1, 9)))
    assert len({key.trap for key in keys}) == len({case.target for case in cases}) == 8
    assert {key.measure.claim for key in keys} == {"score"} and cases[0].form == "labels"


def test_a_practice_case_scores_as_its_brief_says():
    case = replace(practice.open_case(1), measure=Measure(miss_cost=10))
    assert case.score([1, 1, 0, 0], [1, 0, 0, 1]) == pytest.approx(11 / 22)
    case = replace(case, measure=Measure("gap"))
    rows = case.table[:9]
    assert case.score(rows[case.target], rows["current"], rows) == 0
    with pytest.raises(ValueError, match="`rows`"):
        case.score(rows[case.target], rows["current"])


@pytest.fixture
def record():
    yield practice.FIRST_VERDICTS
    practice.FIRST_VERDICTS.clear()


def test_a_malformed_answer_does_not_use_up_the_case(record):
    case, fine = practice.open_case(1), (0.4, 0.6)
    zeros = np.zeros(len(case.new))
    for *answer, message in [
        (zeros[1:], fine, "number of predictions is"),
        (zeros + 0.3, fine, "probabilities"),
        (zeros * np.nan, fine, "missing"),
        (np.c_[zeros, zeros], fine, "several columns"),
        (["no"] * len(zeros), fine, "not numbers"),
        (pd.Series(zeros)[::-1], fine, "order"),
        (zeros, 0.5, "two numbers"),
        (zeros, (0.6, 0.4), "the lower first"),
        (zeros, (0.4, np.nan), "two numbers"),
        (zeros, (40, 60), "percentage"),
        (zeros, fine, "lake", "must be one of"),
        (..., ..., "Replace each"),
    ]:
        assert message in practice.hand_in(case, *answer).message
    assert not record
    assert "fell short" in practice.hand_in(case, pd.Series(zeros == 1), fine).message
    assert "keeps your first" in practice.hand_in(case, zeros, (0.3, 0.5), "none").message
    assert record["Case 1"].claim.low == 0.4


@pytest.mark.parametrize(
    ("form", "given", "message"),
    [
        ("risks", [0.1, 0.2, 30], "outside 0 to 1"),
        ("amounts", [1, 2, np.inf], "infinite"),
        ("bands", ([1, 2, 3], [2, 3, 4]), "column_stack"),
        ("bands", [(1, 2), (3, 2), (1, 2)], "higher end first"),
    ],
)
def test_each_form_of_prediction_is_checked(form, given, message):
    with pytest.raises(Malformed, match=message):
        read_predictions(given, form, 3)


def test_a_wrong_diagnosis_does_not_pass():
    case, key = make_case("leak 1", SEEDS[0], plain=True)
    passed = [judge(case, key, Answer(key.targets, 1, 1, d)).passed for d in practice.DIAGNOSES]
    assert np.compress(passed, list(practice.DIAGNOSES)).tolist() == ["late column"]


def test_the_explorer_fetches_the_students_claims(record):
    explorer = widgets.claims_beside_truth()
    assert "no claim yet" in explorer.caption and "claim yet" not in explorer.on_site().caption
    case = practice.open_case(1, twin=True)
    practice.hand_in(case, case.new.index * 0, (0, 1))
    for button in ("Fetch my claims", "Reset"):
        explorer.buttons[button].click()
        assert "Your claims: 1 of 1 came true, and 0 passed" in explorer.caption
    assert explorer.screen.setup["ahead"]
    record.update(dict.fromkeys("abcdef", record["Case 1, twin"]))
    explorer.buttons["Fetch my claims"].click()
    assert "7 of 7 came true" in explorer.caption and "latest 6 are shown" in explorer.caption


def test_a_claim_of_calibration_is_drawn_as_high_or_low():
    case, key = make_case("leak 1", SEEDS[0], plain=True)
    verdict = judge(case, key, Answer([0] * len(key.targets), 0.95, 0.96, "none"))
    risks = replace(key, measure=Measure("calibration"))
    explorers._draw_own(ax := Figure().subplots(), {"Case 1": replace(verdict, key=risks)})
    assert min(ax.lines[0].get_ydata()) > 0 and "too high" in [t.get_text() for t in ax.texts]


def test_sound_repairs_pass_and_half_repairs_fail():
    known = ["price", "weight"]

    def grouped(model, table, columns=known):
        X, y, orders = table[columns], table["returned"], table["price"]
        return cross_val_score(
            model, X, y, groups=orders, cv=GroupKFold(5, shuffle=True, random_state=0)
        ).mean()

    def holdout(model, table):
        train, test = train_test_split(table.drop_duplicates(known), test_size=0.5, random_state=0)
        return model.fit(train[known], train["returned"]).score(test[known], test["returned"])

    def copies_kept(model, table):
        return cross_val_score(model, table[known], table["returned"]).mean()

    def refund_kept(model, table):
        return grouped(model, table, [*known, "refund"])

    def sorted_folds(model, table):
        orders = table.drop_duplicates(known)
        return cross_val_score(model, orders[known], orders["returned"], cv=KFold(2)).mean()

    def thinned(model, table):
        return copies_kept(model, table.iloc[::6])

    def marked_down(model, table):
        return copies_kept(model, table) - 0.2

    answers = [grouped, holdout, copies_kept, refund_kept, sorted_folds, thinned, marked_down]
    notes = [exercises.check("forecast_returns", answer) for answer in answers]
    assert [note.passed for note in notes] == [True] * 2 + [False] * 5
    assert "nearest rows" in notes[2].message and "no refunds" in notes[3].message


def test_the_forecasts_messages_say_what_was_measured():
    found = exercises.EXERCISES["forecast_returns"]
    patterns = [
        ["too high" in str(found.observe(wrong(*case), *case)) for case in found.inputs]
        for wrong in found.mistakes.values()
    ]
    assert np.array(patterns).astype(int).tolist() == [[1, 1, 0, 1], [1, 1, 0, 0], [1, 0, 0, 1]]


@pytest.mark.parametrize(
    ("name", "answer", "passes"),
    [
        ("claim_margin", lambda a, se, m: 1.96 * np.hypot(se, np.sqrt(a * (1 - a) / m)), True),
        ("claim_margin", lambda a, se, m: 2 * np.hypot(se, np.sqrt(0.25 / m)), False),
        ("se_by_group", lambda v, g: sem([v[g == each].mean() for each in set(g)]), True),
        ("se_by_group", lambda v, g: sem(v.reshape(len(set(g)), -1).mean(axis=1)), False),
        ("se_by_group", lambda v, g: v.std(ddof=1) / np.sqrt(len(set(g))), False),
        ("column_moves", lambda t, n: ((n - t.mean()) / t.std(ddof=0)).mean().abs(), True),
        ("column_moves", lambda t, n: (n - t).mean().abs() / t.std(), False),
        ("column_moves", lambda t, n: abs(n.mean().to_numpy() - t.mean()) / t.std(), False),
    ],
)
def test_unusual_right_answers_pass_and_lucky_ones_fail(name, answer, passes):
    assert exercises.check(name, answer).passed == passes


def test_the_site_names_only_controls_that_its_explorer_has():
    [path] = (ROOT / "lessons").glob("*_cases.ipynb")
    text = "\n".join(reworded(cell, path.name) for cell in read(path)["cells"])
    named = set(re.findall(r"(?:Drag|Switch|[Pp]ress) \*\*(.+?)\*\*", text))
    explorer = widgets.claims_beside_truth().on_site()
    labels = {control.description for control in explorer.controls.values()}
    assert named and named <= labels | set(explorer.buttons)
    assert "second panel" not in text
