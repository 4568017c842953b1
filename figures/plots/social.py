"""The policy and the optimal cost under social learning. Only certified bounds are drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ...numerics.social_learning.bellman import CONTINUE, STOP, UNDECIDED
from ...numerics.social_learning.solver import ACTIONS, Interval, StoppingRule, stopping_rule
from ...theory import Evidence, InputError
from ..drawing import style
from ..drawing.series import Series, note, polygons, record

if TYPE_CHECKING:
    from ...numerics.social_learning.simplex import SimplexSolution
    from ...numerics.social_learning.solution import SocialSolution

_OWN, _CLASSICAL = style.BLUE, style.VERMILION
_FILLS = {STOP: style.PALE_ORANGE, CONTINUE: style.PALE_BLUE, UNDECIDED: style.BLACK}
_CORNERS = np.array([[0.5, 3**0.5 / 2], [0, 0], [1, 0]])


def plot_social_policy(solution: "SocialSolution", axes: Axes | None = None) -> Axes:
    """Draw the optimal cost minus the cost of stopping at once, and shade where to stop.

    Parameters
    ----------
    solution
        A result of `social`.
    axes
        Where to draw. By default a new figure is made.

    Returns
    -------
    Axes
    """
    rule, axes = solution.rule, _axes(axes)
    _draw_value(axes, rule, _OWN, "bounds on the cost", transformed=True)
    for action, spans in ((STOP, rule.stop_intervals), (UNDECIDED, rule.undecided)):
        _record_spans(axes, ACTIONS[action], spans, action != UNDECIDED)
        for i, span in enumerate(spans):
            label = None if i else ACTIONS[action]
            alpha = 0.6 if action == STOP else 0.3
            axes.axvspan(*span, color=_FILLS[action], alpha=alpha, linewidth=0, label=label)
    for threshold in rule.thresholds:
        axes.axvspan(*threshold.bracket, color=style.GREY, linewidth=0.5, zorder=1)
    _record_spans(axes, "threshold", [threshold.bracket for threshold in rule.thresholds])
    count = len(rule.thresholds)
    known = "1 threshold" if count == 1 else f"{count} thresholds"
    if rule.undecided:
        known = f"at least {known}"
    return _finish(axes, rule, f"The optimal policy: {known}", "optimal cost less that of stopping")


def plot_social_cost(solution: "SocialSolution", axes: Axes | None = None) -> Axes:
    """Draw the optimal costs of social learning and of classical detection, with thresholds.

    Parameters
    ----------
    solution
        A result of `social`, for a model without sensing modes.
    axes
        Where to draw. By default a new figure is made.

    Returns
    -------
    Axes
    """
    if solution.classical is None:
        raise InputError("a model with sensing modes has no classical problem to compare with")
    axes = _axes(axes)
    for rule, colour, label, dashes in (
        (solution.rule, _OWN, "social learning", ":"),
        (solution.classical, _CLASSICAL, "classical detection", "--"),
    ):
        _draw_value(axes, rule, colour, label, transformed=False)
        ends = [threshold.bracket for threshold in rule.thresholds]
        _record_spans(axes, f"thresholds, {label}", ends)
        for i, threshold in enumerate(rule.thresholds):
            name = None if i else f"thresholds, {label}"
            axes.axvline(threshold.bracket.lower, c=colour, ls=dashes, lw=0.8, label=name)
    return _finish(axes, solution.rule, "The cost of hearing only decisions", "optimal cost")


def plot_social_simplex(solution: "SimplexSolution", axes: Axes | None = None) -> Axes:
    """Draw the triangle of beliefs of a three-state model, coloured by the optimal action.

    Parameters
    ----------
    solution
        A result of `solve_simplex`.
    axes
        Where to draw. By default a new figure is made.

    Returns
    -------
    Axes
    """
    axes, count = _axes(axes), len(solution.wedges)
    shapes: dict[int, list[np.ndarray]] = {action: [] for action in _FILLS}
    for k, wedge in enumerate(solution.wedges):
        t = np.array([k, k + 1, k + 1, k]) / count
        for action, i, j in wedge.runs():
            p = np.repeat([wedge.x[i, 0], wedge.x[j - 1, 1]], 2)
            shapes[action].append(np.column_stack([1 - p, p * (1 - t), p * t]) @ _CORNERS)
    for action, fill in _FILLS.items():
        seam = 0.1 if action == UNDECIDED else 0.5
        known = Evidence.UNDECIDED if action == UNDECIDED else Evidence.VERIFIED
        polygons(axes, ACTIONS[action], known, shapes[action], color=fill, linewidths=seam)
    names = ("state 1 (changed)", "state 2", "state 3")
    for (x, y), name in zip(_CORNERS, names, strict=True):
        axes.text(x, y + (0.02 if y else -0.06), name, ha="center", size=axes.title.get_fontsize())
    axes.set(xlim=(-0.08, 1.08), ylim=(-0.08, 0.95), aspect="equal")
    style.label(axes, "The stopping region (verified)").set_axis_off()
    note(axes, "The belief pi is drawn at x = pi(1)/2 + pi(3), y = pi(1) sqrt(3)/2.")
    keys = [Patch(color=fill, label=ACTIONS[action]) for action, fill in _FILLS.items()]
    return style.legend(axes, 3, handles=keys)


def _axes(axes: Axes | None) -> Axes:
    return style.own_or_new(axes, height=3.2)


def _record_spans(axes: Axes, label: str, spans: Sequence[Interval], known: bool = True) -> None:
    """Record ranges of p for the CSV. Each is one shape, whose two values of x are its ends."""
    ends = [end for span in spans for end in span]
    evidence = Evidence.VERIFIED if known else Evidence.UNDECIDED
    record(axes, Series(label, evidence, ends, shape=np.arange(len(ends)) // 2))


def _draw_value(axes: Axes, rule: StoppingRule, colour: str, label: str, transformed: bool) -> None:
    """The band between the bounds, cell by cell, so that no line bridges a jump."""
    alarm = float(sum(w * f for w, f in zip(rule.w, rule.model.f[1:], strict=True)))
    fine = f"{min(max(1e-6 * alarm, 1e-12), 1):.0e}"
    cells = stopping_rule(
        rule.model, (0, *rule.w), classical=rule.classical, tolerance=fine, everywhere=True
    ).cells
    top = cells.layer(0)
    wide = np.ptp(cells.x[top], axis=1) > 1e-4
    x, bound = cells.x[top], cells.bound[top, :, :2] * cells.scale * [[1], [-1]]
    shown = wide | (np.ptp(bound, axis=1).max(1) < 1e-3 * alarm)  # A sliver holds a jump.
    ends = bound - transformed * alarm * x[:, None, :]
    bands = np.stack([x[:, [0, 1, 1, 0]], np.hstack([ends[:, 0], ends[:, 1, ::-1]])], axis=-1)
    width = 0.7 if rule.classical else 1.6  # so that the two differ in greyscale
    polygons(axes, label, Evidence.VERIFIED, bands[shown], color=colour, lw=width, zorder=3)
    axes.plot([], [], color=colour, linewidth=width, label=label)
    axes.autoscale_view()


def _finish(axes: Axes, rule: StoppingRule, title: str, quantity: str) -> Axes:
    ray = f", split as ({', '.join(map(str, rule.w))})" if len(rule.w) > 1 else ""
    axes.set_xlim(0, 1)
    style.label(axes, f"{title} (verified)", f"probability of no change{ray}", quantity)
    return style.legend(axes)
