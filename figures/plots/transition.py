"""The posterior error over time, which stays near its prior value and then collapses."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from ...theory import Evidence, InputError, Topology
from ..drawing import style
from ..drawing.series import Series, band, line, means, with_limits
from .scaling import one_setting, setting

if TYPE_CHECKING:
    from ...numerics.simulation.result import Simulation


def plot_transition(
    runs: Iterable["Simulation"], axes: Axes | None = None, *, rescaled: bool = False
) -> Axes:
    """Draw the mean posterior error against time, with one curve for each run.

    Parameters
    ----------
    runs
        Results of `simulate` or `sweep` in one setting, all made with `trace`.
    axes
        Where to draw. By default a new figure is made.
    rescaled
        Replace time by f(t) KL(Q1||Q0) / log n, and divide the error by that of always answering
        the centre. The heuristic then predicts that the error falls at 1.

    Returns
    -------
    Axes
    """
    listed = one_setting(runs)
    if not all(run.posterior_error for run in listed):
        raise InputError("the posterior error needs runs made with `trace`")
    if rescaled and not (isinstance(listed[0].topology, Topology) and listed[0].n > 1):
        raise InputError("a rescaled plot needs an infinite graph, and n of at least 2")
    axes = style.own_or_new(axes, height=3.2)
    for i, run in enumerate(listed):
        x, unit = _rescaling(run) if rescaled else (range(len(run.posterior_error)), 1)
        means_and_errors = (_over(run.posterior_error, unit), _over(run.se_posterior_error, unit))
        estimates = ((mean, se, run.trials, 0) for mean, se in zip(*means_and_errors, strict=True))
        series = means(f"n = {run.n:,} (95% band)", x, estimates)
        band(axes, with_limits(series, _over(run.posterior_error_at_most, unit)), **style.look(i))
    if rescaled:
        fall = Series("heuristic: the fall is at 1", Evidence.UNDECIDED, [1, 1], [0, 1])
        line(axes, fall, color=style.GREY, linestyle=":")
        axes.set_xscale("log")
        names = ("f(t) KL / log n", "posterior error / error of the centre")
    else:
        axes.locator_params("x", integer=True)
        names = ("time t", "mean posterior error")
    return style.legend(style.label(axes, setting(listed[0]), *names))


def _over(values: Iterable[float | None], unit: float) -> list[float | None]:
    return [None if value is None else value / unit for value in values]


def _rescaling(run: "Simulation") -> tuple[list[float], float]:
    from ...numerics.studies.theory_curves import signals_needed

    graph, needed = run.topology, signals_needed(run.channel, run.n)
    signals = graph.f.terms(len(run.posterior_error))
    return [count / needed for count in signals], graph.distance_sum(run.n) / run.n
