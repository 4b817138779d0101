"""Loaders for the tables that come with the course."""

from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from scipy.special import expit

TABLES = Path(__file__).parent / "tables"
Data = tuple[pd.DataFrame, pd.Series]
CLEAR = 0.5  # a mean rating nearer to neutral than this gives no label worth scoring against


def path_of(name: str) -> Path:
    """The file of a bundled table.

    >>> path_of("penguins").name
    'penguins.csv'
    """
    files = {path.name.partition(".")[0]: path for path in sorted(TABLES.glob("*.csv*"))}
    if name not in files:
        raise ValueError(f"There is no table {name!r}. Choose from {list(files)}.")
    return files[name]


def _load(name: str, target: str) -> Data:
    table = pd.read_csv(path_of(name))
    return table.drop(columns=target), table[target]


def load_iris() -> Data:
    """Four measurements, in cm, of 150 flowers, and which of three species each one is."""
    return _load("iris", "species")


def load_noisy_iris(noise_columns: int = 100, seed: int = 0) -> Data:
    """The 100 versicolor and virginica flowers, with columns of standard normal noise added."""
    X, y = (part.iloc[50:].reset_index(drop=True) for part in load_iris())
    noise = np.random.default_rng(seed).normal(size=(len(y), noise_columns))
    return X.join(pd.DataFrame(noise, columns=[f"noise_{i + 1}" for i in range(noise_columns)])), y


def load_boston() -> Data:
    """Twelve facts about 506 districts of Boston in 1970, and their median home value in $1,000s.

    The original column ``black`` is left out: it built in an assumption about racial segregation.
    """
    return _load("boston", "medv")


def load_biopsy() -> Data:
    """Nine scores from 1 to 10 for 699 breast biopsies, with 16 gaps, and the diagnosis.

    The index is the sample's id. Some ids repeat: there are 645 different ones.
    """
    table = pd.read_csv(path_of("biopsy"), index_col="id")
    return table.drop(columns="diagnosis"), table["diagnosis"]


def load_khan() -> Data:
    """The expression of 2,308 genes in 63 samples of childhood tumours of four kinds."""
    return _load("khan", "tumour")


def load_vowels() -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """Nine features of 990 spoken vowels, which of 11 vowels each is, and which of 15 speakers."""
    X, y = _load("vowels", "vowel")
    return X.drop(columns="speaker"), y, X["speaker"]


def load_co2() -> pd.Series:
    """Weekly CO₂ at Mauna Loa from 1958 to 2001, in parts per million, with 59 weeks missing."""
    return pd.read_csv(path_of("co2"), index_col="date", parse_dates=True)["co2"]


def load_penguins() -> Data:
    """Measurements, island, sex and year of 344 penguins, with gaps, and their species."""
    return _load("penguins", "species")


def _recorded(name: str, log_odds: str) -> pd.DataFrame:
    # Log-odds are stored, since rounding would turn a sure model's probabilities into ties.
    table = pd.read_csv(path_of(name), dtype={"sentence": str}, keep_default_na=False, na_values="")
    return table.assign(**expit(table.filter(regex=log_odds)))


def load_opinions() -> pd.DataFrame:
    """What people and models made of 23,703 sentences from films, products, editorials and posts.

    ``rating`` is the mean of people's ratings, from -4 to 4, and ``positive`` is 1 if it is above
    0. Score models on the rows that are ``clear``. ``distilbert`` and the ``flan_`` columns are
    probabilities of being positive. Sentences of one ``document`` are a group.
    """
    return _opinions().copy()


@cache  # a lesson and each of its explorers ask for it
def _opinions() -> pd.DataFrame:
    table = _recorded("opinions", "^(distilbert|flan_)")
    rating = pd.Series([fmean(map(int, each.split())) for each in table["ratings"]])
    table.insert(1, "document", table["domain"] + " " + table["sentence"].str.split("_").str[0])
    table.insert(4, "rating", rating)
    table.insert(5, "positive", (rating > 0).astype(int))
    table.insert(6, "clear", rating.abs() >= CLEAR)
    return table


def load_answers() -> pd.DataFrame:
    """Four language models' 4,800 answers to a reading test, with a model's verdicts on them.

    Each ``model`` has three attempts at each ``question``, and a ``passage`` has four questions.
    ``right`` is a program's check against the ``key``. The ``judge`` columns are
    probabilities that Flan-T5 calls a first attempt correct.
    """
    return _recorded("answers", "judge")


def load_pairs() -> pd.DataFrame:
    """A model's choices between 400 pairs of the first attempts in ``load_answers``.

    ``a_shown_first`` and ``a_shown_second`` are probabilities that it prefers the answer of the
    model ``a`` to that of the model ``b``.
    """
    return _recorded("pairs", "shown")
