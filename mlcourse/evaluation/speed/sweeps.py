"""Which estimators have a sweep: one fit that serves many candidates."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from mlcourse.evaluation.fitting import Fold, Output
from mlcourse.evaluation.speed import distances, linear, trees


@dataclass(frozen=True)
class Sweep:
    """``run(models, fold, methods)`` gives each model's output, or raises ``StepAside``.

    The models differ only in ``parameters``. The sweep is known to agree with plain fits for
    any value of the ``free`` settings. Every other setting must have its default.
    """

    run: Callable[[list[Any], Fold, tuple[str, ...]], list[Output]]
    parameters: tuple[str, ...]
    free: tuple[str, ...] = ()
    pays_from: int = 2  # with fewer candidates, plain fits are as quick


SHAPE = ("max_depth", "max_features", "max_leaf_nodes", "min_samples_leaf", "min_samples_split")
TREE = (*SHAPE, "criterion", "class_weight", "random_state")
BOOSTER = (*SHAPE, "learning_rate", "subsample", "loss", "random_state", "early_stopping")
BINNED = ("max_bins", "l2_regularization")

PRUNING = Sweep(trees.tree_pruning, ("ccp_alpha",), TREE)
NEIGHBOURS = Sweep(distances.neighbours, ("n_neighbors",))
FOREST = Sweep(trees.forest_sizes, ("n_estimators",), (*TREE, "bootstrap", "max_samples"))
BOOSTING = Sweep(trees.boosting, ("n_estimators", "max_iter"), (*BOOSTER, *BINNED, "estimator"))

# By exact class, since a subclass may fit in its own way. Names spare us the imports.
SWEEPS = {
    "sklearn.linear_model.LinearRegression": Sweep(linear.least_squares, (), pays_from=1),
    "sklearn.tree.DecisionTreeClassifier": PRUNING,
    "sklearn.tree.DecisionTreeRegressor": PRUNING,
    "sklearn.svm.SVC": Sweep(distances.rbf_kernel, ("C", "gamma"), ("random_state",)),
    "sklearn.neighbors.KNeighborsClassifier": NEIGHBOURS,
    "sklearn.neighbors.KNeighborsRegressor": NEIGHBOURS,
    "sklearn.ensemble.RandomForestClassifier": FOREST,
    "sklearn.ensemble.RandomForestRegressor": FOREST,
    "sklearn.ensemble.ExtraTreesClassifier": FOREST,
    "sklearn.ensemble.ExtraTreesRegressor": FOREST,
    "sklearn.ensemble.GradientBoostingClassifier": BOOSTING,
    "sklearn.ensemble.GradientBoostingRegressor": BOOSTING,
    "sklearn.ensemble.HistGradientBoostingClassifier": BOOSTING,
    "sklearn.ensemble.HistGradientBoostingRegressor": BOOSTING,
    "sklearn.ensemble.AdaBoostClassifier": BOOSTING,
    "mlcourse.learners.ElasticNetLogistic": Sweep(linear.elastic_net, ("alpha", "l1_ratio")),
    "mlcourse.learners.PrunedTreeRegressor": Sweep(trees.se_rule, ("se",), (*TREE, "cv")),
}


@cache
def _defaults(kind: Any) -> dict[str, str]:
    return {name: repr(value) for name, value in kind().get_params(deep=False).items()}


def sweep_for(model: Any) -> Sweep | None:
    """The sweep that can serve this model with these settings, if there is one."""
    for path, sweep in SWEEPS.items():
        module, _, name = path.rpartition(".")
        if type(model) is getattr(sys.modules.get(module), name, None):
            settings = model.get_params(deep=False)
            defaults = _defaults(model.__class__)
            fixed = settings.keys() - {*sweep.parameters, *sweep.free}
            known = all(repr(settings[key]) == defaults.get(key) for key in fixed)
            return sweep if known else None
    return None
