"""The explorer of the lesson on cases."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mlcourse import plots
from mlcourse.cases.judging import Verdict
from mlcourse.cases.making import make_twins
from mlcourse.cases.measures import Measure
from mlcourse.cases.stories import STORIES
from mlcourse.cases.traps import TRAPS
from mlcourse.cases.world import Plan, Trap
from mlcourse.widgets import Explorer, choice, slider

from . import practice

# What each brief says, for the traps whose claims can share an axis of accuracy.
TWINS = {
    "subjects": ["new subjects", "same subjects"],
    "leak": ["known too late", "known in time"],
    "revision": ["revision kept", "revision undone"],
    "shortcut": ["habit ends", "habit lasts"],
    "fitted": ["fitted here", "fitted elsewhere"],
    "selection": ["chosen here", "chosen elsewhere"],
    "costs": ["unequal costs", "equal costs"],
}
SHOWN = [trap for trap in TRAPS if trap.name in TWINS]
LABELS = [label for trap in SHOWN for label in TWINS[trap.name]]
FIRST_SEED = 10**9  # far from the seeds of the numbered cases, so that none is given away
MOST_OWN, REACH = 6, 4  # of the student's claims: how many fit, and how many margins either way
PASSED: dict[str, Any] = {"color": plots.ORANGE, "linewidth": 6, "solid_capstyle": "butt"}
FAILED: dict[str, Any] = PASSED | {"color": plots.GREY, "alpha": 0.6}
SCORE: dict[str, Any] = {"color": plots.INK, "marker": "o", "markersize": 4, "linestyle": "none"}
NEEDED: dict[str, Any] = SCORE | {
    "color": plots.BLUE,
    "marker": "|",
    "markersize": 11,
    "markeredgewidth": 1.5,
}


class Claims:
    """Three analysts' verdicts on the twins of each trap, made on demand."""

    def __init__(self, seed: int) -> None:
        self.seed = FIRST_SEED + seed
        self._done: dict[str, dict[str, list[Verdict]]] = {}

    def of(self, analyst: str, trap: Trap) -> list[Verdict]:
        if trap.name not in self._done:
            self._done[trap.name] = self._judge(trap)
        return self._done[trap.name][analyst]

    def _judge(self, trap: Trap) -> dict[str, list[Verdict]]:
        rng = np.random.default_rng([self.seed, TRAPS.index(trap)])
        twins = make_twins(trap, Measure(), STORIES[0], rng)
        sound = [draft.answer(draft.twin.plan) for draft in twins]
        wary, hasty = [sound[0]] * 2, [sound[1]] * 2
        if trap.name == "revision":  # neither twin is right to use every row
            hasty = [twins[0].answer(Plan())] * 2
        if trap.name == "costs":  # each claims the score that the brief names
            hasty[0], wary[1] = twins[0].answer(Plan()), twins[1].answer(twins[0].twin.plan)
        keys = [draft.key(answer) for draft, answer in zip(twins, sound)]
        answers = {"hasty": hasty, "wary": wary, "sound": sound}
        return {who: list(map(Verdict.of, keys, own)) for who, own in answers.items()}


def _tally(verdicts: list[Verdict]) -> str:
    true, passed = sum(v.claim.came_true for v in verdicts), sum(v.passed for v in verdicts)
    return f"{true} of {len(verdicts)} came true, and {passed} passed"


def _draw_analyst(ax: Axes, verdicts: list[Verdict]) -> None:
    lines = np.arange(len(verdicts))
    for line, verdict in zip(lines, verdicts):
        ends = [verdict.claim.low, verdict.claim.high]
        ax.plot(ends, [line, line], **(PASSED if verdict.passed else FAILED))
    ax.plot([1 - verdict.key.needed for verdict in verdicts], lines, **NEEDED)
    ax.plot([verdict.claim.score for verdict in verdicts], lines, **SCORE)
    for passed, mark in ((True, "✓"), (False, "✗")):
        at = [line for line, verdict in zip(lines, verdicts) if verdict.passed == passed]
        ax.plot(
            [1.02] * len(at), at, color=plots.INK, marker=f"${mark}$", markersize=7, linestyle=""
        )


def _draw_own(ax: Axes, own: dict[str, Verdict]) -> str:
    """Claims are in many units, so each is drawn in margins of the sound analysis."""
    if not own:
        words = "Hand in a case, and\npress Fetch my claims."
        ax.text(0.5, 0.7, words, ha="center", fontsize="small", transform=ax.transAxes)
        return "You have made no claim yet."
    for place, (name, verdict) in enumerate(list(own.items())[-MOST_OWN:]):
        claim, key = verdict.claim, verdict.key
        margin = (key.sound.high - key.sound.low) / 2
        if key.measure.claim == "calibration":  # best at 0, so neither side is hopeful
            for height, side in ((REACH - 1, "too high"), (1 - REACH, "too low")):
                ax.text(place + 0.15, height, side, rotation=90, va="center", fontsize="x-small")
        elif not key.measure.higher_is_better:
            margin = -margin
        low, high = np.sort((np.array([claim.low, claim.high]) - claim.score) / margin)
        if low > REACH - 0.3 or high < 0.3 - REACH:
            ax.plot(place, np.sign(low) * (REACH - 0.2), "^" if low > 0 else "v", color=plots.GREY)
        else:
            ends = np.clip([low, high], -REACH, REACH)
            ax.plot([place, place], ends, **(PASSED if verdict.passed else FAILED))
        ax.plot([place], [0], **SCORE)
        label = name.removeprefix("Case ").replace(", ", "\n")
        mark = "✓" if verdict.passed else "✗"
        ax.text(place, -REACH - 0.2, f"{mark}\n{label}", ha="center", va="top", fontsize="small")
    verdicts = list(own.values())
    caption = f"Your claims: {_tally(verdicts)}. The latest: {verdicts[-1].fault or 'passed'}."
    return caption if len(own) <= MOST_OWN else f"{caption} The latest {MOST_OWN} are shown."


def _claims_explorer(own: dict[str, Verdict] | None) -> Explorer:
    """With a second panel for the student's ``own`` verdicts, unless that is None."""

    def layout(figure: Figure) -> list[Axes]:
        ratios = [1] if own is None else [3, 2]
        axes = list(figure.subplots(1, len(ratios), squeeze=False, width_ratios=ratios)[0])
        axes[0].set(title="An analyst's claims", xlabel="accuracy on the new rows")
        axes[0].set(xlim=(0.42, 1.05), ylim=(len(LABELS) - 0.5, -0.5))
        axes[0].set_yticks(range(len(LABELS)), LABELS, fontsize="small")
        axes[0].grid(visible=False)
        for top in range(0, len(LABELS), 4):
            axes[0].axhspan(top - 0.5, top + 1.5, color=plots.GREY, alpha=0.1, linewidth=0)
        if own is not None:
            axes[1].set(title="Your claims", xlabel="your cases", xlim=(-0.6, MOST_OWN - 0.4))
            axes[1].set(xticks=[], ylim=(-REACH - 2, REACH))
            axes[1].set_yticks([-3, 0, 3], ["too\ngloomy", "true\nscore", "too\nhopeful"])
            axes[1].tick_params(labelsize="small")
        entries = {"claim, passed": PASSED, "claim, not passed": FAILED}
        plots.legend(figure, entries | {"true score": SCORE, "score needed": NEEDED})
        return axes

    def draw(axes: list[Axes], claims: Claims, analyst: str, cases: int) -> str:
        shown = [verdict for trap in SHOWN[: cases // 2] for verdict in claims.of(analyst, trap)]
        _draw_analyst(axes[0], shown)
        caption = f"The {analyst} analyst's claims: {_tally(shown)}."
        return caption if own is None else f"{caption}\n{_draw_own(axes[1], own)}"

    def fetch() -> None:
        if own is not None:
            own.clear()
            own.update(practice.FIRST_VERDICTS)

    fetch()
    return Explorer(
        layout,
        draw,
        {
            "analyst": choice("analyst", ["hasty", "wary", "sound"]),
            "cases": slider("cases", range(2, len(LABELS) + 1, 2), 4),
        },
        alt="For each case, the claimed interval as a bar, the true score as a dot, and a tick "
        "or a cross for the verdict.",
        sample=Claims,
        buttons={} if own is None else {"Fetch my claims": fetch},
        on_site=None if own is None else lambda: _claims_explorer(own=None),
        size=(8, 4.4),
    )


def claims_beside_truth() -> Explorer:
    """Claimed intervals beside the scores that came, for three analysts and for the student."""
    return _claims_explorer(own={})
