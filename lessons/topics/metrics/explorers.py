"""The explorers of the lesson on metrics."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

from mlcourse import plots
from mlcourse.evaluation import metrics
from mlcourse.plots.measures import confusion_axes, confusion_cells
from mlcourse.widgets import Explorer, slider


def four_metrics() -> Explorer:
    """Spoil forty predictions in four ways, and see which metrics notice."""

    def sample(seed: int) -> np.ndarray:
        rng = np.random.default_rng(seed)
        return np.array([rng.uniform(-4, 4, 40), rng.normal(size=40)])

    def layout(figure: Figure) -> dict[str, Axes]:
        axes = figure.subplot_mosaic([["points", "size"], ["points", "fit"]])
        axes["points"].axline((0, 0), slope=1, color=plots.GREY, linewidth=1)
        axes["points"].set(xlim=(-4.5, 4.5), ylim=(-18, 18), xlabel="observed", ylabel="predicted")
        axes["points"].set_title("Perfect is on the grey line")
        plots.bar_axes(axes["size"], ["RMSE", "MAE"], (0, 9))
        axes["size"].set_title("Lower is better")
        plots.bar_axes(axes["fit"], ["$R^2$", "squared\ncorrelation"], (-4, 2))
        axes["fit"].set(title="Higher is better", xticks=range(-4, 2))
        return axes

    def draw(
        axes: dict[str, Axes],
        rows: np.ndarray,
        bias: float,
        scale: float,
        noise: float,
        outlier: float,
    ) -> str:
        observed, wobble = rows
        predicted = bias + scale * observed + noise * wobble
        odd_one = np.abs(observed).argmin()
        predicted[odd_one] += outlier
        axes["points"].plot(observed, predicted, **plots.dot(0) | plots.TEST)
        if outlier:
            axes["points"].plot(observed[odd_one], predicted[odd_one], markersize=8, **plots.dot(3))
        rmse, mae, r2, r2_corr = (
            metric(observed, predicted)
            for metric in (metrics.rmse, metrics.mae, metrics.r2, metrics.r2_corr)
        )
        plots.bars(axes["size"], [rmse, mae], plots.GREEN)
        plots.bars(axes["fit"], [r2, r2_corr], plots.GREEN)
        scores = f"RMSE {rmse:.2f}, MAE {mae:.2f}, R² {r2:z.2f}".replace("-", "−")
        if np.isnan(r2_corr):
            return f"{scores}. Constant predictions have no correlation."
        return f"{scores}, squared correlation {r2_corr:.2f}."

    controls = {
        "bias": slider("bias (add this)", np.linspace(-4, 4, 33), 0),
        "scale": slider("scale (multiply by this)", np.linspace(-1, 2, 31), 1),
        "noise": slider("noise", np.linspace(0, 3, 31), 0.5),
        "outlier": slider("one outlier", range(15)),
    }
    alt = "Predicted against observed values, beside bars for RMSE, MAE and the two kinds of R²."
    site_values: dict[str, list[float]] = {
        "bias": [-3, 0, 1, 3],
        "scale": [-1, 0, 0.5, 1, 2],
        "noise": [0, 0.5, 2],
        "outlier": [0, 4, 8, 14],
    }
    return Explorer(layout, draw, controls, sample=sample, alt=alt, site_values=site_values)


def threshold() -> Explorer:
    """One test of fixed quality, used on populations in which the illness is rare or common."""
    patients, edges = 1000, np.linspace(0, 1, 41)

    def layout(figure: Figure) -> list[Axes]:
        spread, table, rates = figure.subplots(1, 3, width_ratios=[1.3, 0.9, 1.1])
        spread.set(xlim=(0, 1), ylim=(0, 90), xlabel="screening score", ylabel="patients")
        spread.set_title("Scores overlap")
        confusion_axes(table, ["well", "ill"])
        table.set_title("Four outcomes")
        names = ["accuracy", "kappa", "sensitivity", "specificity", "precision"]
        plots.bar_axes(rates, names, (0, 1.35))
        rates.set(title="Five summaries", xticks=[0, 0.5, 1])
        well, ill = {"color": plots.BLUE}, {"color": plots.ORANGE, "linewidth": 7, "alpha": 0.7}
        scores: dict[str, Any] = {
            "well": well,
            "ill": ill,
            "threshold": {"color": plots.INK, "ls": ":"},
        }
        tile = {"linewidth": 7, "alpha": 0.45}
        outcomes = {"right": tile | {"color": plots.GREEN}, "wrong": tile | {"color": plots.PURPLE}}
        plots.legend(figure, scores | outcomes)
        return [spread, table, rates]

    def draw(axes: list[Axes], seed: int, prevalence: float, threshold: float) -> str:
        ill = np.arange(patients) < round(prevalence * patients)
        scores = expit(np.random.default_rng(seed).normal(size=patients) + 2 * ill - 1)
        flagged = scores >= threshold
        axes[0].stairs(
            np.histogram(scores[ill], edges)[0], edges, fill=True, color=plots.ORANGE, alpha=0.7
        )
        axes[0].stairs(np.histogram(scores[~ill], edges)[0], edges, color=plots.BLUE, linewidth=2)
        axes[0].axvline(threshold, color=plots.INK, linestyle=":", clip_on=False)
        confusion_cells(axes[1], np.bincount(2 * flagged + ill, minlength=4).reshape(2, 2))
        accuracy, kappa = metrics.accuracy(ill, flagged), metrics.kappa(ill, flagged, [False, True])
        rates = (metrics.sensitivity, metrics.specificity, metrics.precision)
        shares = [rate(ill, flagged, True) for rate in rates]
        plots.bars(axes[2], [accuracy, kappa, *shares], plots.GREY)
        precision = f"{shares[-1]:.2f}" if flagged.any() else "undefined"
        return (
            f"The test flags {flagged.sum():,} of 1,000 patients and finds "
            f"{(ill & flagged).sum()} of the {ill.sum()} who are ill. "
            f"Accuracy {accuracy:.2f}, kappa {kappa:.2f}, precision {precision}. "
            f"Calling everyone well would have accuracy {1 - ill.mean():.2f}."
        )

    controls = {
        "prevalence": slider("prevalence", [0.01, 0.02, *np.linspace(0.05, 0.5, 10)], 0.5),
        "threshold": slider("threshold", np.linspace(0, 1, 41), 0.5),
    }
    alt = "Scores of well and ill patients, the confusion table at a threshold, and five metrics."
    site_values = {"prevalence": [0.01, 0.02, 0.05, 0.1, 0.25, 0.5]}
    return Explorer(layout, draw, controls, alt=alt, site_values=site_values)
