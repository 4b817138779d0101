"""Worlds whose true error is known, and quick experiments in them."""

from mlcourse.simulate.ring import Ring
from mlcourse.simulate.trials import LdaTrials, Trials
from mlcourse.simulate.worlds import Curve, Noise, Outliers, TwoClouds, World
from mlcourse.topics import offer

__all__ = ["Curve", "LdaTrials", "Noise", "Outliers", "Ring", "Trials", "TwoClouds", "World"]
__getattr__, __dir__ = offer(
    globals(),
    {
        "bootstrap.neighbours": ["NeighbourTrials"],
        "comparing_models.rivals": ["rival_scores"],
        "feature_selection.screening": [
            "column_correlations",
            "screened_accuracy",
            "strongest_first",
        ],
        "groups_and_time.worlds": ["Groups", "grouped_accuracies"],
        "neural_networks.network": ["Network"],
        "random_forests.averages": ["Teamwork", "teamwork"],
        "random_forests.worlds": ["Gauges"],
        "test_set.winners": ["expected_winner"],
    },
)
