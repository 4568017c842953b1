"""One cascade on a grid: the signals of some rounds, above the posterior that they lead to."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.image import AxesImage

from ...theory import Evidence, InputError
from ..drawing import style
from ..drawing.series import Series, line, record

if TYPE_CHECKING:
    from ...numerics.location.draw_signals import Trial
    from ...numerics.location.result import Location
    from ...numerics.networks.finite import FiniteGraph

# Both darken steadily, so that they survive greyscale. An untested vertex stays white.
_SIGNALS = LinearSegmentedColormap.from_list("signals", [style.PALE_GREY, style.BLACK])
_POSTERIOR = LinearSegmentedColormap.from_list("posterior", ["white", style.SKY, style.BLUE, "k"])
_FAINTEST = 1e-4
_MOST_CELLS = 10**6


def plot_cascade(trial: "Trial", locations: Sequence["Location"], axes: Any = None) -> list[Axes]:
    """Draw one cascade on a grid: its signals at several times, above the posterior at each.

    Parameters
    ----------
    trial
        A result of `draw_signals`, on a network whose vertices are pairs of integers. These are
        used as coordinates.
    locations
        A `Locator`'s results after some of the trial's rounds. Each gets one column.
    axes
        Two rows of axes. By default a new figure is made.

    Returns
    -------
    list of Axes
        The axes, row by row.
    """
    count = len(locations)
    if not count or not all(0 <= each.time < len(trial.rounds) for each in locations):
        raise InputError("this plot takes a Locator's results after some of the trial's rounds")
    grid = (
        style.panels(2, count, width=style.PAGE, height=3.6) if axes is None else [*np.ravel(axes)]
    )
    if len(grid) != 2 * count:
        raise InputError(f"{count} times need {2 * count} axes, in two rows")
    box = _box(locations[0].network.vertices)
    values = sorted({y for each in locations for y in trial.rounds[each.time].values()}) or [0]
    images = []
    for top, bottom, found in zip(grid[:count], grid[count:], locations, strict=True):
        signals = _cells(
            f"signal at t = {found.time}", Evidence.SUPPORTED, trial.rounds[found.time]
        )
        posterior = _cells(f"posterior at t = {found.time}", found.evidence, found.posterior)
        images = [
            _shade(top, signals, box, cmap=_SIGNALS, norm=Normalize(values[0], values[-1])),
            _shade(bottom, posterior, box, cmap=_POSTERIOR, norm=LogNorm(_FAINTEST, 1)),
        ]
        _outline(top, found.network, trial.source, found.time)
        _mark(bottom, "source", Evidence.SUPPORTED, trial.source, marker="o", markersize=13)
        _mark(bottom, "Bayes estimate", found.evidence, found.estimate, marker="D", markersize=6.5)
        title = f"t = {found.time}"
        if found.stop_time == found.time:
            title += ": the rule stops"
        is_first = top is grid[0]
        style.label(top, title, y="signals" if is_first else "")
        style.label(bottom, "", y="posterior" if is_first else "")
        bottom.spines[:].set_visible(True)
        top.spines[:].set_visible(True)
    ticks = values if len(values) <= 5 else None
    _colour_bar(grid[count - 1], images[0], "signal (white: not tested)", ticks=ticks)
    _colour_bar(grid[-1], images[1], "probability", extend="min")
    for first in grid[::count]:
        style.legend(first, below=False)
    if axes is None:
        style.one_legend(style.whole(grid[0]))
    return grid


def _box(vertices: Sequence[Any]) -> np.ndarray:
    """The least and the greatest of each coordinate."""
    pairs = all(isinstance(v, tuple) and len(v) == 2 for v in vertices)
    if not pairs or (places := np.array(vertices)).dtype.kind != "i":
        raise InputError("this plot needs a network whose vertices are pairs of integers")
    if np.prod(np.ptp(places, axis=0) + 1.0) > _MOST_CELLS:
        raise InputError(f"this plot needs vertices within a box of {_MOST_CELLS:,} cells")
    return np.array([places.min(0), places.max(0)])


def _cells(label: str, evidence: Evidence, values: Mapping[Any, float]) -> Series:
    x, y = np.array(places := sorted(values), int).reshape(-1, 2).T
    return Series(label, evidence, x, y, value=[values[v] for v in places])


def _shade(axes: Axes, series: Series, box: np.ndarray, **look: Any) -> AxesImage:
    record(axes, series)
    (left, low), (right, high) = box
    cells = np.full((high - low + 1, right - left + 1), np.nan)
    rows, columns = series.floats("y") - low, series.floats("x") - left
    cells[rows.astype(int), columns.astype(int)] = series.floats("value")
    axes.set(xticks=[], yticks=[])
    extent = (left - 0.5, right + 0.5, low - 0.5, high + 0.5)
    image = axes.imshow(cells, origin="lower", extent=extent, interpolation="none", **look)
    axes.autoscale(False)
    return image


def _outline(axes: Axes, network: "FiniteGraph", source: Hashable, t: int) -> None:
    """Draw the boundary of the set of vertices that are affected at time t."""
    from ...numerics.networks.adjacency import search

    order, distance = search(network.adjacency, network.number(source))
    affected = {network.vertices[i] for i in order[distance[order] <= t]}
    record(axes, _cells("affected", Evidence.SUPPORTED, dict.fromkeys(affected, 1)))
    sides = [
        [(x + (a - b) / 2, y + (b - a) / 2), (x + (a + b) / 2, y + (b + a) / 2)]
        for x, y in sorted(affected)
        for a, b in ((1, 0), (-1, 0), (0, 1), (0, -1))
        if (x + a, y + b) not in affected
    ]
    axes.add_collection(LineCollection(sides, color=style.VERMILION, lw=1.3, label="affected"))


def _mark(axes: Axes, label: str, evidence: Evidence, place: Any, **look: Any) -> None:
    series = Series(label, evidence, place[:1], place[1:])
    line(axes, series, color=style.VERMILION, linestyle="none", markerfacecolor="none", **look)


def _colour_bar(axes: Axes, image: AxesImage, label: str, **options: Any) -> None:
    style.letter(bar := axes.inset_axes((1.05, 0, 0.06, 1)))
    style.whole(axes).colorbar(image, cax=bar, label=label, **options)
