"""The law of the distance from the source to the rumor centre: exact, simulated and limiting."""

from collections.abc import Iterable
from dataclasses import replace

from matplotlib.axes import Axes

from ...numerics.core.estimates import share_of
from ...numerics.core.intervals import share_interval
from ...numerics.core.results import short
from ...numerics.rumor.distance_law import DistanceLaw
from ...numerics.rumor.snapshot import Snapshot
from ...theory import InputError
from ..drawing import style
from ..drawing.series import Series, line, note, points


def plot_distance(results: Iterable[DistanceLaw | Snapshot], axes: Axes | None = None) -> Axes:
    """Draw the law of the distance from the source to the rumor centre, or to another estimate.

    Parameters
    ----------
    results
        Results of `distance_law`, drawn as lines, and of `snapshot`, drawn as points.
    axes
        Where to draw. By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from cascadelab.numerics import distance_law
    >>> plot_distance([distance_law(3, n=20), distance_law(3)]).get_ylabel()
    'P(distance = d)'
    """
    listed = list(results) if isinstance(results, Iterable) else [results]
    laws = [result for result in listed if isinstance(result, DistanceLaw)]
    runs = [result for result in listed if isinstance(result, Snapshot)]
    if not listed or len(laws) + len(runs) < len(listed):
        raise InputError("this plot takes results of `distance_law` and `snapshot`")
    # Every exact law is the rumor centre's, so any other estimator has to be named.
    only_rumor = all(run.estimator == "rumor" for run in runs)
    axes = style.own_or_new(axes, height=3.3)
    for i, law in enumerate(laws, 1):
        name = style.typeset(f"{law.setting} ({law.evidence})")
        if not only_rumor:
            name = f"rumor centre, {name}"
        series = Series(name, law.evidence, range(len(law.pmf)), list(map(float, law.pmf)))
        line(
            axes,
            series,
            **style.look(i) | {"marker": "", "linestyle": "--" if law.n is None else "-"},
        )
    for i, run in enumerate(runs):
        series = _shares(run)
        if not only_rumor:
            series = replace(series, label=f"{run.title}: {series.label}")
        points(axes, series, color=style.look(3 * i)["color"], marker=style.look(i)["marker"])
        note(axes, *run.notes)
    axes.locator_params("x", integer=True)
    title = "From the source to the " + ("rumor centre" if only_rumor else "estimate")
    style.label(axes, title, "distance d", "P(distance = d)")
    return style.legend(axes)


def _shares(run: "Snapshot") -> Series:
    if (ended := sum(run.counts)) < 2:
        raise InputError(f"too few spreads on {run.topology} reached n = {run.n}; lower n")
    shares = [share_of(k, ended) for k in run.counts]
    y, se = [share.mean for share in shares], [share.error for share in shares]
    lower, upper = zip(*(share_interval(k, ended) for k in run.counts), strict=True)
    name, size = f"{run.topology}, n = {short(run.n)},\nsimulated (95% interval)", len(y)
    counts = [run.trials] * size, [run.unfinished] * size
    return Series(name, run.evidence, range(size), y, se, lower, upper, *counts)
