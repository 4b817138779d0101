"""The exercises and quiz of the lesson on cases."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from mlcourse.exercises import add_quiz, exercise, question, right, wrong


@exercise(
    cases=lambda: [(0.75, 0.02, 1000), (0.6, 0.045, 2000), (0.9, 0.01, 100)],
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


def _old_and_new() -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    """Pairs of tables in which the column that moves most is neither the widest nor the highest."""
    pairs: list[tuple[pd.DataFrame, pd.DataFrame]] = []
    for moved, step in (("a", -1.0), ("b", 1.0), ("c", -1.0)):
        rng = np.random.default_rng(len(pairs))
        table, new = (
            pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd")) for _ in range(2)
        )
        new[moved] += step
        new["d"] += 0.4
        units = pd.Series({"a": 1, "b": 0.1, "c": 5, "d": 100})
        pairs.append((table * units + 50, new * units + 50))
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


def _shop(rng: np.random.Generator, orders: int, distance: float) -> pd.DataFrame:
    returned = rng.integers(2, size=orders)
    price, weight = rng.normal(size=(2, orders)) + distance * returned / np.sqrt(2)
    refund = 10.0 * returned * (rng.random(orders) < 0.9)
    return pd.DataFrame({"price": price, "weight": weight, "refund": refund, "returned": returned})


def _shops() -> list[tuple[Any, pd.DataFrame]]:
    """Each order is listed six times, under different numbers.

    The second shop pays no refunds, and the last model gains nothing from copies. Each of the two
    shows one flaw alone, so that half a repair can be told from none.
    """
    cases = []
    shops = [
        (KNeighborsClassifier(1), 1.0, True),
        (KNeighborsClassifier(3), 2.2, False),
        (DummyClassifier(), 2.2, True),
        (LogisticRegression(), 1.0, True),
    ]
    for seed, (model, distance, pays_refunds) in enumerate(shops):
        rng = np.random.default_rng(seed)
        table = pd.concat([_shop(rng, 700, distance)] * 6).sample(frac=1, random_state=seed)
        table = table.reset_index(drop=True)
        table.insert(0, "line", [f"L{number}" for number in table.index])
        table["refund"] *= pays_refunds
        table.attrs["distance"] = distance
        cases.append((model, table))
    return cases


def _miss(estimate: float, model: Any, table: pd.DataFrame) -> dict[str, str]:
    rng, known = np.random.default_rng(9), ["price", "weight"]
    seen, new = table.drop_duplicates(known), _shop(rng, 3000, table.attrs["distance"])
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


@forecast_returns.handed("The forecast is far above the accuracy on new orders.")
def _as_handed(model: Any, table: pd.DataFrame) -> float:
    return _shuffled_score(model, table, ["price", "weight", "refund"])


@forecast_returns.mistake(
    "Dropping `refund` was right, but some forecasts are still too high. Is every test row new "
    "to the model?"
)
def _copies_kept(model: Any, table: pd.DataFrame) -> float:
    return _shuffled_score(model, table, ["price", "weight"])


@forecast_returns.mistake(
    "Dealing with the copies was right, but some forecasts are still too high. When is each "
    "column filled in?"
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
        right("About 0.72", "Only those folds test what use will test: patients never seen."),
        wrong(
            "About 0.95, as the final model learns from every patient",
            "A few more patients help a little. The 0.95 came from recognising old ones.",
        ),
    ),
    question(
        "Shuffled folds, folds by site and forward splits all give 0.97. What could still be wrong?",
        wrong("The rule may have changed halfway through the table.", "Forward splits show that."),
        wrong("The model may be recognising the site.", "Folds by site show that."),
        right(
            "A column may be filled in after the outcome.",
            "It would help in every split alike. Only asking when it is known reveals it.",
        ),
    ),
    question(
        "You made twenty careful 95% claims, and one did not come true. What follows?",
        right("Nothing much", "One miss in twenty is what 95% promises."),
        wrong(
            "That case must have held a trap that you overlooked.",
            "It may have, if the miss was large. A near miss is expected now and then.",
        ),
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
