import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.svm import SVC

from mlcourse import confusion_report, data, evaluate, grid, plots, simulate
from mlcourse.plots.style import SPARE_FONTS, STYLE

AWKWARD = r"$\frac{ or $"  # matplotlib would fail to read this as a formula


@pytest.fixture
def ax():
    made = Figure().subplots()
    yield made
    made.figure.draw_without_rendering()
    assert not plt.get_fignums(), "a plot that is given axes opens no figure of its own"


def test_a_profile_draws_each_line_in_order_of_x(ax):
    results = evaluate(
        grid(SVC(), C=[9, 1], gamma=[0.1, 9]), *data.load_iris(), cv=3, metrics="kappa"
    )
    estimates = results.summary()["estimate"].to_numpy()
    assert plots.profile(results, "C", by="gamma", ax=ax) is ax
    assert ax.lines[1].get_xydata().tolist() == [[1, estimates[3]], [9, estimates[1]]]
    with pytest.raises(ValueError, match="by="):
        plots.profile(results, "C", ax=ax)


def test_box_plots_mark_the_estimates_under_literal_names(ax):
    results = evaluate({AWKWARD: SVC(), "b": SVC(C=0.01)}, *data.load_iris(), cv=3, metrics="error")
    marks = plots.scores(results, ax=ax).lines[-1]
    assert marks.get_xdata().tolist() == results.summary()["estimate"].tolist()


def test_a_confusion_table_has_predictions_in_its_rows(ax):
    report = confusion_report(observed=[AWKWARD, AWKWARD, "b"], predicted=["b", "b", "b"])
    cells = {text.get_position(): text.get_text() for text in plots.confusion(report, ax).texts}
    assert cells == {(0, 0): "0", (1, 0): "0", (0, 1): "2", (1, 1): "1"}


def test_a_fold_diagram_colours_each_row_once_as_test(ax):
    tiles = plots.folds(KFold(3).split(range(6)), 6, ax).collections[0].get_array()
    assert ((tiles[..., 0] > 0.5) == np.eye(3).repeat(2, axis=1)).all()


def test_a_surface_draws_the_models_boundary(ax):
    X, y = simulate.TwoClouds().sample(50)
    model = LogisticRegression().fit(table := pd.DataFrame(X, columns=["a", AWKWARD]), y)
    boundary = plots.surface(model, table, y, ax).collections[-1].get_paths()[0].vertices
    assert np.abs(boundary @ model.coef_[0] + model.intercept_).max() < 0.1


def test_chinese_labels_are_drawn_with_an_installed_font_and_no_complaint(caplog):
    chinese = {
        name for name in SPARE_FONTS if any(part in name for part in ("Hei", "CJK", "Droid"))
    }
    if not chinese.intersection(get_font_names()):
        pytest.skip("no Chinese font is installed")
    with plt.rc_context(STYLE), warnings.catch_warnings(action="error"):
        figure = Figure()
        figure.subplots().set(title="评价", xlabel="好评")
        figure.draw_without_rendering()
    assert not caplog.records
