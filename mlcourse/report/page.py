"""The report of a student's study. Its words are in ``templates/study.html``."""

import platform
import re
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from mlcourse import Results, Tuned, confusion_report
from mlcourse.data import Audit, Rows
from mlcourse.data.planning import Plan
from mlcourse.plots import final_predictions, scores
from mlcourse.report import pictures, provenance
from mlcourse.report.document import Report, picture, render
from mlcourse.report.final import FinalTest
from mlcourse.report.shuffling import reliance

LIBRARIES = ["mlcourse", "scikit-learn", "pandas", "numpy", "scipy", "matplotlib", "openpyxl"]


def build(
    audit: Audit,
    train: Rows,
    results: Results,
    tuned: Any,
    final: FinalTest,
    *,
    seed: int,
    plan: Plan | None = None,
    name: str = "",
    discussion: str = "",
) -> Report:
    """The report of one study. The first workflow in ``results`` is taken as the baseline.

    ``tuned`` is a fitted ``Tuned``, or a search of scikit-learn's. With a ``plan`` of several
    turns, ``train``, ``results`` and ``tuned`` are those of the first.
    """
    if not hasattr(tuned, "best_estimator_"):
        raise TypeError("tuned must be a fitted Tuned, or a search fitted with refit=True.")
    model, metric = tuned.best_estimator_, results.metric(final.metric)
    provenance.check(audit, train, results, model, final, seed, plan)
    # Measured afresh, so that the page names the columns of this very model.
    relied = reliance(model, train, cv=results.splits, metric=metric, positive=final.positive)
    final = replace(final, reliance=relied)
    test = final.rows if plan is None else plan.rows.take(plan.turns[0][1])
    file, baseline = audit.table.attrs.get("file", "table"), next(iter(results.workflows))
    sides = [[repr(train.take(side)) for side in split] for split in results.splits]
    drawn = {
        "scores": picture("Each workflow's scores by fold.", scores, results, metric.name),
        "reliance": picture("The columns relied on.", pictures.reliance_bars, relied),
        "curve": picture("A learning curve.", pictures.growth, model, train, results, final),
        "predictions": picture("Predicted against observed.", final_predictions, final),
    }
    if hasattr(model, "predict_proba"):
        drawn["reliability"] = picture("A reliability diagram.", pictures.reliability, model, test)
    searched = tuned.model if isinstance(tuned, Tuned) else tuned.estimator
    recipe = " ".join(model.__repr__(N_CHAR_MAX=5000).split())
    tells = audit.columns["tells alone"].map("{:.2f}".format, na_action="ignore").fillna("")
    answers = {key: value for key, value in audit.choices.items() if key != "calendar"}
    return render(
        "study.html",
        f"{Path(file).stem}-report.html",
        file=file,
        name=name,
        discussion=discussion.strip(),
        audit=audit,
        columns=audit.columns.assign(**{"tells alone": tells}),
        answers=_in_words(audit.table.attrs.get("options", {}) | answers),
        plan=plan,
        train=train,
        test=test,
        seed=seed,
        folds=pd.DataFrame(sides, range(1, len(sides) + 1), ["trained on", "scored on"]),
        metric=metric,
        baseline=baseline,
        chosen=next((n for n, w in results.workflows.items() if w is searched), None),
        learner=type(model[-1] if isinstance(model, Pipeline) else model).__name__,
        ranking=results.rank(metric),
        gains=results.compare(metric, baseline)[["difference", "low", "high", "p_adjusted"]],
        settings=_in_words(tuned.best_params_),
        tuning=_tuning(tuned),
        recipe=re.sub(r"<(?:function )?[\w.]*?(\w+)(?: object)? at \w+>", r"\1(…)", recipe),
        weighted=any(v for k, v in model.get_params().items() if k.endswith("class_weight")),
        final=final,
        by_class=_by_class(model, test) if audit.task == "classes" else None,
        pictures=drawn,
        versions=_versions([model, *results.workflows.values()]),
    )


def _in_words(value: Any) -> str:
    """Keywords and their values, without Python's brackets and quotation marks."""
    if isinstance(value, dict):
        pairs = [f"{str(k).split('__')[-1]}: {_in_words(v)}" for k, v in value.items()]
        return "; ".join(pairs)
    if isinstance(value, list | tuple):
        return ", ".join(map(_in_words, value)) or "none"
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def _by_class(model: Any, test: Rows) -> pd.DataFrame | None:
    if test.y.nunique() < 2:
        return None
    table = confusion_report(observed=test.y, predicted=model.predict(test.X)).by_class
    rows = test.y.value_counts().reindex(table.index, fill_value=0)
    return table[["sensitivity", "precision"]].assign(rows=rows)


def _tuning(tuned: Any) -> pd.DataFrame:
    if hasattr(tuned, "results_"):
        return tuned.results_.rank(tuned.metric)[["estimate", "se"]]
    table = pd.DataFrame(tuned.cv_results_)
    return table.filter(regex="^(mean|std)_test_").set_axis(table["params"].map(_in_words))


def _versions(workflows: list[Any]) -> str:
    models = [workflow for workflow in workflows if hasattr(workflow, "get_params")]
    steps = [step for model in models for step in [model, *model.get_params().values()]]
    homes = {type(step).__module__.split(".")[0] for step in steps if hasattr(step, "fit")}
    found = {"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
    for home in sorted(homes - {"sklearn", "mlcourse", "__main__"}):
        found[home] = getattr(sys.modules.get(home), "__version__", "of unknown version")
    return ", ".join(f"{name} {number}" for name, number in found.items())
