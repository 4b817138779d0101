"""Matplotlib functions that take ``ax=`` and return it, and the look of the course."""

from mlcourse.plots.final import final_predictions
from mlcourse.plots.measures import bar_axes, bars, classes, confusion, predicted_observed, scores
from mlcourse.plots.picture import show
from mlcourse.plots.resampling import ROLES, folds, profile, role_tiles
from mlcourse.plots.style import (
    BLUE,
    COLOURS,
    GOLD,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PURPLE,
    SKY,
    TEST,
    TRAIN,
    TRUTH,
    dot,
    legend,
    use_style,
)
from mlcourse.plots.surfaces import boundary_lines, mesh, regions, surface
from mlcourse.topics import offer

__all__ = [
    "BLUE",
    "COLOURS",
    "GOLD",
    "GREEN",
    "GREY",
    "INK",
    "MARKERS",
    "ORANGE",
    "PURPLE",
    "ROLES",
    "SKY",
    "TEST",
    "TRAIN",
    "TRUTH",
    "bar_axes",
    "bars",
    "boundary_lines",
    "classes",
    "confusion",
    "dot",
    "final_predictions",
    "folds",
    "legend",
    "mesh",
    "predicted_observed",
    "profile",
    "regions",
    "role_tiles",
    "scores",
    "show",
    "surface",
    "use_style",
]
__getattr__, __dir__ = offer(
    globals(),
    {
        "boosting.pictures": ["loss_by_round", "partial_dependence"],
        "comparing_models.pictures": ["critical_difference", "differences"],
        "support_vector_machines.pictures": ["STREET", "street"],
        "test_set.pictures": ["NESTED_ROLES", "nested_folds"],
        "tuning.pictures": ["coefficient_paths"],
        "vc_dimension.tiles": ["labelings"],
    },
)
