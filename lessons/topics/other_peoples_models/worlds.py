"""Files of a real network's predictions, as a vendor might send them."""

import numpy as np
import pandas as pd

from mlcourse import data


def everything(domain: str = "products", clear: bool = True) -> pd.DataFrame:
    """Every sentence of one kind that people found clearly positive or negative, or the rest."""
    rows = data.load_opinions()
    rows = rows[(rows["domain"] == domain) & (rows["clear"] == clear)]
    return pd.DataFrame(
        {
            "review": pd.factorize(rows["document"])[0] + 1,
            "words": rows["words"].to_numpy(int),
            "positive": rows["positive"].to_numpy(),
            "network": rows["distilbert"].to_numpy(),
            "word_list": (rows["vader"] > 0).to_numpy(int),
        }
    )


def trial(reviews: int, seed: int, domain: str = "products") -> pd.DataFrame:
    """The sentences of so many reviews, picked at random."""
    rows = everything(domain)
    picked = np.random.default_rng(seed).choice(rows["review"].unique(), reviews, replace=False)
    return rows[rows["review"].isin(picked)].reset_index(drop=True)
