"""Handing groups, and which rows are copies, to models that split their own training rows.

scikit-learn's metadata routing carries them through pipelines and other wrappers.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from sklearn import config_context, get_config
from sklearn.feature_selection import RFECV
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multioutput import ClassifierChain, RegressorChain
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

_fit_takes: Any = cache(has_fit_parameter)  # a bag asks once for each member
NO_ROUTING = (NotImplementedError, RecursionError)  # as AdaBoost and RidgeCV show that they lack it
AUTO_STOPPING_ROWS = 10_000  # above this, early_stopping="auto" holds out random rows


def fit(model: Any, X: Any, y: Any, groups: Any, copies: Any, params: Any = None) -> Any:
    """Fit a model so that its inner folds keep groups, or else copies, whole."""
    call(model, "fit", X, y, groups, copies, params)
    return model


def call(
    model: Any, method: str, X: Any, y: Any, groups: Any, copies: Any, params: Any = None
) -> Any:
    """Call ``fit`` or ``fit_transform`` with ``params``, and with the labels if it wants them."""
    run, params = getattr(model, method), params or {}
    key, labels = ("copies", copies) if groups is None else ("groups", groups)
    if labels is not None and (argument := _argument_for(model, key)):
        return run(X, y, **params, **{argument: labels})
    if labels is None or not _wants(model, key):
        return run(X, y, **params)
    if any(hasattr(part, "fit_resample") for part in parts(model)) and key == "copies":
        return run(X, y, **params)  # a sampler changes the rows, so the labels would not fit them
    if params and not get_config()["enable_metadata_routing"]:
        raise ValueError(
            f"The {key} and {list(params)} can both reach the inner steps only by routing. Call "
            "sklearn.set_config(enable_metadata_routing=True), and ask for them with "
            "set_fit_request."
        )
    _ask_for(model, key)
    if (routed := _is_routed(model, method, key)) is None:
        with config_context(enable_metadata_routing=False):
            return run(X, y, **params, **dict.fromkeys(_addresses(model, key), labels))
    with config_context(enable_metadata_routing=True):
        return run(X, y, **params, **({key: labels} if routed else {}))


def wants_labels(model: Any, groups: Any) -> bool:
    """Would ``fit`` hand on the groups, or with none the copies? Ask once, before many fits."""
    return _wants(model, "copies" if groups is None else "groups")


def _argument_for(model: Any, key: str) -> str | None:
    """Which of its own arguments takes these labels. Copies can be kept whole as groups are."""
    names = (key, "groups") if hasattr(model, "fit") else ()
    return next((name for name in names if _fit_takes(type(model), name)), None)


def _splits_by_group(cv: Any) -> bool:
    return bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def _wants(model: Any, key: str) -> bool:
    """Has any part a use for these labels? Asking the router costs more than many a fit."""
    return any(
        _argument_for(part, key)
        if hasattr(part, "fit")
        else key == "groups" and _splits_by_group(part)
        for part in parts(model)
        if hasattr(part, "fit") or hasattr(part, "get_n_splits")
    )


def _ask_for(model: Any, key: str) -> None:
    """Request the labels for each part whose ``fit`` takes them, unless its owner has spoken."""
    for part in parts(model):
        if hasattr(part, "set_fit_request") and (argument := _argument_for(part, key)):
            request = part.get_metadata_routing()
            if (
                isinstance(request, MetadataRequest)
                and request.fit.requests.get(argument, 0) is None
            ):
                with config_context(enable_metadata_routing=True):
                    part.set_fit_request(**{argument: key})


def _is_routed(model: Any, method: str, key: str) -> bool | None:
    """Does routing carry the labels into this model? None if some part has no routing."""
    try:
        routing = get_routing_for_object(model)
    except NO_ROUTING:
        return None
    if isinstance(routing, MetadataRequest):
        return bool(routing.consumes(method, [key]))
    try:  # a router's own `consumes` overlooks the transformers of a pipeline
        routing.validate_metadata(method=method, params={key: None})
    except TypeError:
        return False
    return True


def _addresses(model: Any, key: str) -> list[str]:
    """The keywords that deliver the labels without routing."""
    if not isinstance(model, Pipeline):
        searches = key == "groups" and isinstance(model, GridSearchCV | RandomizedSearchCV | RFECV)
        argument = key if searches else _argument_for(model, key)
        return [argument] if argument else []
    steps = [(name, step) for name, step in model.steps if _wants(step, key)]
    return [f"{name}__{address}" for name, step in steps for address in _addresses(step, key)]


def parts(value: Any) -> Iterator[Any]:
    """A model, and every model and setting inside it that takes part in fitting."""
    if not isinstance(value, FrozenEstimator | type):
        yield value
        for part in _inside(value):
            yield from parts(part)


def _inside(value: Any) -> Any:
    inside = value.get_params(deep=False) if hasattr(value, "get_params") else value
    if isinstance(inside, Mapping):
        return inside.values()
    return inside if isinstance(inside, list | tuple) else ()


def check_groups_reach(name: str, part: Any, rows: int, reached: bool = True) -> None:
    """Refuse a workflow that would split its training rows with no regard to their groups."""
    if isinstance(part, FrozenEstimator | type):
        return
    if hasattr(part, "get_params"):
        reached = reached and (bool(_argument_for(part, "groups")) or _passes_groups_on(part))
        if remedy := _remedy(part, reached, rows):
            raise ValueError(
                f"{type(part).__name__} in {name} holds out rows of its own, and would "
                f"ignore groups. {remedy}."
            )
    for inner in _inside(part):
        check_groups_reach(name, inner, rows, reached)
        # A sampler makes new rows, and the steps after it cannot know their groups.
        if isinstance(inner, tuple) and any(hasattr(step, "fit_resample") for step in inner):
            reached = False


def _passes_groups_on(model: Any) -> bool:
    if not _wants(model, "groups"):
        return False
    _ask_for(model, "groups")
    method = "fit_transform" if hasattr(model, "fit_transform") else "fit"
    routed = _is_routed(model, method, "groups")
    return bool(_addresses(model, "groups")) if routed is None else routed


def _remedy(model: Any, reached: bool, rows: int) -> str:
    """What to change in a model, if it would divide a group."""
    settings = model.get_params(deep=False)
    if _has_inner_folds(model, settings):
        asks = _argument_for(model, "groups") or _splits_by_group(settings["cv"])
        if not asks:
            return "Give it a splitter such as cv=GroupKFold(), or tune with Tuned"
        if not reached:
            return "scikit-learn cannot route them there. Do any tuning with Tuned outermost"
    stopping = settings.get("early_stopping")
    if stopping is True or (stopping == "auto" and rows > AUTO_STOPPING_ROWS):
        return "Set early_stopping=False, and choose the number of rounds with Tuned"
    if stopping is None and settings.get("n_iter_no_change") and "validation_fraction" in settings:
        return "Set n_iter_no_change=None, and choose the number of rounds with Tuned"
    return "Leave out probability=True" if settings.get("probability") is True else ""


def _has_inner_folds(model: Any, settings: dict[str, Any]) -> bool:
    if "cv" not in settings or isinstance(settings.get("estimator"), FrozenEstimator):
        return False
    if isinstance(model, ClassifierChain | RegressorChain):
        return settings["cv"] is not None
    return not isinstance(settings["cv"], str)  # "prefit"
