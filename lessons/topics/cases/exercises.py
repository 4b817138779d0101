"""The exercises and quiz of the lesson on cases."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from mlcourse.exercises import add_quiz, exercise, question, right, wrong


def _two_or_nearly(margin: float, *given: Any) -> float:
    """A margin of 1.96 standard errors is as right as one of 2."""
    exact = claim_margin.solution(*given)
    return exact if np.isclose(margin, 0.98 * exact, rtol=1e-4) else margin


@exercise(
    cases=lambda: [(0.75, 0.02, 1000), (0.6, 0.045, 2000), (0.9, 0.01, 100), (0.35, 0.07, 40)],
    observe=_two_or_nearly,
    hints=[
        "The new rows' standard error is `np.sqrt(accuracy * (1 - accuracy) / new_rows)`.",
        "Independent errors add as squares. Take the root of the sum, and then double it.",
    ],
    reasoning="Your table and the new rows are separate pieces of luck, so their variances add. "
    "The larger one rules: halving the smaller changes little.",
)
def claim_margin(accuracy: float, se: float, new_rows: int) -> float:
    return 2 * np.sqrt(se**2 + accuracy * (1 - accuracy) / new_rows)


@claim_margin.mistake("That covers the true accuracy. The new rows bring luck of their own.")
def _table_only(accuracy: float, se: float, new_rows: int) -> float:
    return 2 * se


@claim_margin.mistake("You added the two standard errors. Add their squares, and take the root.")
def _errors_added(accuracy: float, se: float, new_rows: int) -> float:
    return 2 * (se + np.sqrt(accuracy * (1 - accuracy) / new_rows))


@claim_margin.mistake("That is one standard error. The margin is two.")
def _one_error(accuracy: float, se: float, new_rows: int) -> float:
    return claim_margin.solution(accuracy, se, new_rows) / 2


def _rows_in_groups() -> list[tuple[np.ndarray, np.ndarray]]:
    """Hits and errors, in groups of several sizes and names, sorted and not."""
    rng = np.random.default_rng(0)
    cases: list[tuple[np.ndarray, np.ndarray]] = []
    for count, each, is_sorted in ((12, 5, False), (40, 3, True), (7, 20, False)):
        which = np.repeat(rng.permutation(count), each)
        which = which if is_sorted else rng.permutation(which)
        values = rng.normal(size=count)[which] + 0.5 * rng.normal(size=len(which))
        if is_sorted:
            cases.append((np.abs(9 * values), 3 * which + 100))
        else:
            cases.append(((values > -0.4).astype(int), np.char.add("T", which.astype(str))))
    return cases


@exercise(
    cases=_rows_in_groups,
    hints=[
        "`pd.Series(values).groupby(groups).mean()` gives one number for each group.",
        "Treat those as the sample: their standard deviation, over the root of their number.",
    ],
    reasoning="The groups are the independent pieces of evidence. More rows from the same groups "
    "sharpen each group's mean, and say no more about the groups that you have not met.",
)
def se_by_group(values: np.ndarray, groups: np.ndarray) -> float:
    means = pd.Series(values).groupby(groups).mean()
    return means.std() / np.sqrt(len(means))


@se_by_group.mistake(
    "That is the standard error of independent rows. It takes no note of `groups`."
)
def _by_row(values: np.ndarray, groups: np.ndarray) -> float:
    return pd.Series(values).sem()


@se_by_group.mistake("That is the spread of the groups' means. Divide by the root of their number.")
def _spread(values: np.ndarray, groups: np.ndarray) -> float:
    return pd.Series(values).groupby(groups).mean().std()


@se_by_group.mistake("That divides by the root of the number of rows. Count the groups.")
def _rows_counted(values: np.ndarray, groups: np.ndarray) -> float:
    return _spread(values, groups) / np.sqrt(len(values))


@se_by_group.mistake("A little too small. NumPy's `std` needs `ddof=1` for a sample.")
def _no_correction(values: np.ndarray, groups: np.ndarray) -> float:
    return pd.Series(values).groupby(groups).mean().sem(ddof=0)


def _old_and_new() -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Pairs that differ in their lengths, their spreads and the order of their columns."""
    rng, pairs = np.random.default_rng(0), []
    for names, lengths in (("dbac", (200, 90)), ("zx", (300, 700)), ("qpr", (250, 250))):
        columns, units = list(names), 10 ** rng.uniform(-1, 2, len(names))
        table, new = (rng.normal(size=(rows, len(names))) for rows in lengths)
        steps = rng.uniform(0.2, 1, len(names)) * (-1) ** np.arange(len(names))
        new = new * rng.uniform(0.5, 2, len(names)) + steps
        old_rows, new_rows = (pd.DataFrame(x * units + 50, columns=columns) for x in (table, new))
        pairs.append((old_rows, new_rows[sorted(columns)]))
    return pairs


@exercise(
    cases=_old_and_new,
    observe=lambda moves, table, new: dict(pd.Series(moves)[table.columns].items()),
    tolerance=0.005,
    hints=[
        "`table.mean()` and `table.std()` each give one number for every column.",
        "Subtract the means, take `abs`, and divide by the table's standard deviations.",
    ],
    reasoning="Dividing by the spread puts all the columns in one unit. A large move is a reason to "
    "reread the brief. A small one clears nothing, since a rule can change while no column does.",
)
def column_moves(table: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return abs(new.mean() - table.mean()) / table.std()


@column_moves.mistake("Columns in large units swamp the rest. Divide by each standard deviation.")
def _unscaled(table: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return (new.mean() - table.mean()).abs()


@column_moves.mistake("A fall matters as much as a rise. Take the absolute value.")
def _signed(table: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return (new.mean() - table.mean()) / table.std()


@column_moves.mistake("That divides by the spread of `new`. Use the spread of `table`.")
def _by_new_spread(table: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    return abs(new.mean() - table.mean()) / new.std()


def _shop(rng: np.random.Generator, orders: int, distance: float, share: float) -> pd.DataFrame:
    returned = (rng.random(orders) < share).astype(int)
    price, weight = rng.normal([[12], [6]], size=(2, orders)) + distance * returned / np.sqrt(2)
    refund = 10.0 * returned * (rng.random(orders) < 0.9)
    return pd.DataFrame({"price": price, "weight": weight, "refund": refund, "returned": returned})


def _shops() -> list[tuple[Any, pd.DataFrame]]:
    """Each order is listed several times, under different numbers, and no two shops sort alike.

    The second shop pays no refunds, and the last model gains nothing from copies. Each of the two
    shows one flaw alone, so that half a repair can be told from none.
    """
    cases = []
    shops = [
        (KNeighborsClassifier(1), 1.0, 0.5, True, 10, None),
        (KNeighborsClassifier(1), 1.8, 0.35, False, 4, None),
        (DummyClassifier(), 2.2, 0.15, True, 3, "price"),
        (LogisticRegression(), 1.5, 0.6, True, 5, "returned"),
    ]
    for seed, (model, distance, share, pays_refunds, copies, order) in enumerate(shops):
        rng = np.random.default_rng(seed)
        orders = _shop(rng, 900, distance, share)
        rows = rng.permutation(orders.index.repeat(1 + rng.poisson(copies, len(orders))))
        table = orders.loc[rows].sort_values(order or [], kind="stable").reset_index(drop=True)
        table.insert(0, "line", [f"L{number}" for number in table.index])
        table["refund"] *= pays_refunds
        table.attrs["world"] = distance, share
        cases.append((model, table))
    return cases


def _miss(estimate: float, model: Any, table: pd.DataFrame) -> dict[str, str]:
    rng, known = np.random.default_rng(9), ["price", "weight"]
    seen, new = table.drop_duplicates(known), _shop(rng, 3000, *table.attrs["world"])
    truth = model.fit(seen[known], seen["returned"]).score(new[known], new["returned"])
    miss = float(estimate) - truth
    verdict = "about right" if abs(miss) < 0.06 else "too high" if miss > 0 else "too low"
    return {"your forecast, beside the true accuracy,": verdict}


def _shuffled_score(model: Any, table: pd.DataFrame, columns: list[str]) -> float:
    folds = KFold(5, shuffle=True, random_state=0)
    return cross_val_score(model, table[columns], table["returned"], cv=folds).mean()


@exercise(
    cases=_shops,
    observe=_miss,
    hints=[
        "There are two flaws. Which columns are known when an order is placed?",
        "Count the different rows, leaving `line` aside. What does a test fold hold?",
    ],
    reasoning="`refund` is filled in after the outcome, and each order is listed several times. "
    "Either flaw alone keeps the forecast too high, so finding one is no reason to stop looking.",
)
def forecast_returns(model: Any, table: pd.DataFrame) -> float:
    orders = table.drop_duplicates(["price", "weight"])
    return cross_val_score(model, orders[["price", "weight"]], orders["returned"]).mean()


@forecast_returns.handed("In three of the four shops, the forecast is too high for new orders.")
def _as_handed(model: Any, table: pd.DataFrame) -> float:
    return _shuffled_score(model, table, ["price", "weight", "refund"])


@forecast_returns.mistake(
    "The forecast is too high for the two models that look up the nearest rows, and right for the "
    "others. Is every test row new to the model?"
)
def _copies_kept(model: Any, table: pd.DataFrame) -> float:
    return _shuffled_score(model, table, ["price", "weight"])


@forecast_returns.mistake(
    "The forecast is right in the shop that pays no refunds, and too high in two that do. When is "
    "each column filled in?"
)
def _refund_kept(model: Any, table: pd.DataFrame) -> float:
    orders = table.drop_duplicates(["price", "weight"])
    return _shuffled_score(model, orders, ["price", "weight", "refund"])


add_quiz(
    "cases",
    question(
        "Shuffled folds give 0.95, and folds by patient give 0.72. The model is for new patients. "
        "What do you claim?",
        wrong("About 0.83, between the two", "One estimate answers another question. Drop it."),
        wrong(
            "About 0.95, as the final model learns from every patient",
            "A few more patients help a little. The 0.95 came from recognising old ones.",
        ),
        right("About 0.72", "Only those folds test what use will test: patients never seen."),
    ),
    question(
        "Shuffled folds, folds by site and forward splits all give 0.97, and new rows give 0.70. "
        "What is the likeliest cause?",
        right(
            "A column is filled in too late.",
            "It helps in every split alike, so ask when each column is known.",
        ),
        wrong("The rule changed halfway through the table.", "Forward splits would have fallen."),
        wrong("The model was recognising the table's sites.", "Folds by site would have fallen."),
    ),
    question(
        "One column is far stronger than the rest, and the brief says that it is recorded before "
        "the prediction is due. What do you do?",
        wrong(
            "Leave it out, since a cautious analysis cannot be wrong",
            "The claim would be true, and the client would get a much worse model.",
        ),
        right(
            "Keep it, and claim what the folds say",
            "Its strength raised a question. The brief answered it.",
        ),
        wrong(
            "Keep it, and lower the claim in case it leaks",
            "A claim that is too gloomy is as false as one that is too hopeful.",
        ),
    ),
    question(
        "You made twenty careful 95% claims, and one did not come true. What follows?",
        wrong(
            "That case must have held a trap that you overlooked.",
            "It may have, if the miss was large. A near miss is expected now and then.",
        ),
        right("Nothing much", "One miss in twenty is what 95% promises."),
        wrong("Your intervals should be wider.", "A claim that can never miss says too little."),
    ),
    question(
        "A verdict shows your score. You change the model, hand in again, and pass. What has that "
        "shown?",
        wrong("That you can now make a claim that comes true", "You knew the answer beforehand."),
        right(
            "Less than a pass on a fresh case",
            "The new rows guided your choice, so they are no longer a test set.",
        ),
        wrong("That the first verdict was unlucky", "The same rows judged both answers."),
    ),
)
