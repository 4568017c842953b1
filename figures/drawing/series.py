"""Functions that draw a series and also record it, so a figure's CSV holds just what it shows."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from ...numerics.core.intervals import mean_interval
from ...numerics.core.results import printable
from ...numerics.files.text import as_cell
from ...theory import Evidence
from .style import BLACK, SMALL

Column = Sequence[Any] | np.ndarray | None


@dataclass(frozen=True)
class Series:
    """The numbers behind one curve or set of points.

    `lower` and `upper` are a 95% interval if there is a standard error `se`, and else a bracket.
    """

    label: str
    evidence: Evidence
    x: Sequence[Any] | np.ndarray
    y: Column = None
    se: Column = None
    lower: Column = None
    upper: Column = None
    trials: Column = None
    unfinished: Column = None
    shape: Column = None
    """The polygon of which (x, y) is a corner."""
    value: Column = None
    """What the colour at (x, y) stands for."""

    def floats(self, column: str) -> np.ndarray:
        return np.array(getattr(self, column), float)


_NUMBERS = [field.name for field in fields(Series)][2:]
_drawn: WeakKeyDictionary[Axes, list[Series]] = WeakKeyDictionary()
_notes: WeakKeyDictionary[Axes, list[str]] = WeakKeyDictionary()


def record(axes: Axes, series: Series) -> None:
    """Keep the series for the figure's CSV, without drawing it."""
    _drawn.setdefault(axes, []).append(series)


def note(axes: Axes, *texts: str) -> None:
    """Keep remarks that the figure's caption should make."""
    _notes.setdefault(axes, []).extend(texts)


def notes(figure: Figure) -> list[str]:
    return list(dict.fromkeys(text for axes in figure.axes for text in _notes.get(axes, ())))


def means(label: str, x: Sequence[float], estimates: Iterable[tuple[Any, Any, int, int]]) -> Series:
    """A series of simulated means, from each one's (mean, error, trials, unfinished trials)."""
    y, se, trials, unfinished = zip(*(rows := list(estimates)), strict=True)
    lower, upper = zip(*(mean_interval(m, s, k - out) for m, s, k, out in rows), strict=True)
    shown = [None if s is None else m for m, s in zip(y, se, strict=True)]
    return Series(label, Evidence.SUPPORTED, x, shown, se, lower, upper, trials, unfinished)


def with_limits(series: Series, limits: Sequence[float | None]) -> Series:
    """Give each mean that the trials left unresolved a band from 0 to its upper limit."""
    at_most = np.array(limits, float)
    resolved = np.isnan(at_most)
    lower = np.where(resolved, series.floats("lower"), 0)
    return replace(series, lower=lower, upper=np.where(resolved, series.floats("upper"), at_most))


def run_means(label: str, x: Sequence[float], runs: Iterable[Any], key: str) -> Series:
    estimates = (
        (getattr(run, f"mean_{key}"), getattr(run, f"se_{key}"), run.trials, run.unfinished)
        for run in runs
    )
    return means(label, x, estimates)


def line(axes: Axes, series: Series, **look: Any) -> None:
    record(axes, series)
    look = {"linewidth": 1.1, "markersize": 3.5} | look
    axes.plot(series.floats("x"), series.floats("y"), label=series.label, **look)


def band(axes: Axes, series: Series, **look: Any) -> None:
    """Draw simulated means with a 95% band. A marker is hollow if some trials did not stop."""
    x, y, lower, upper = map(series.floats, ("x", "y", "lower", "upper"))
    if np.isnan(upper).all():
        series = replace(series, label=f"{series.label}: too few trials stopped")
    line(axes, series, **look)
    axes.fill_between(x, lower, upper, color=look["color"], alpha=0.25, linewidth=0)
    axes.vlines(x, lower, upper, color=look["color"], linewidth=0.6)  # A lone point has no band.
    if (np.isnan(y) & np.isfinite(upper)).any():
        note(axes, "A band with no point runs up to the limit of a mean too small to resolve.")
    lost = series.floats("unfinished") / series.floats("trials")
    if (cut := (lost > 0) & np.isfinite(y)).any():
        name, i = "hollow: omits trials that did not stop, up to the % shown", (lost * cut).argmax()
        # The share runs towards the middle: above the point, unless the curve climbs that way.
        side, beside = ("left", i + 1) if 2 * i < len(x) - 1 else ("right", i - 1)
        lift = -10 if y[beside] > 1.1 * y[i] else 4
        place = {"xytext": (0, lift), "textcoords": "offset points", "ha": side}
        axes.annotate(f"{100 * lost[i]:.3g}%", (x[i], y[i]), size=SMALL, **place)
        hollow = look | {"linestyle": "none", "markersize": 4.5, "markerfacecolor": "white"}
        axes.plot(x[cut], y[cut], label=name, **hollow)


def points(axes: Axes, series: Series, **look: Any) -> None:
    record(axes, series)
    x, y, lower, upper = map(series.floats, ("x", "y", "lower", "upper"))
    look = {"marker": "o", "markersize": 3, "linewidth": 1, "zorder": 4} | look
    axes.errorbar(x, y, [y - lower, upper - y], linestyle="none", label=series.label, **look)


def brackets(axes: Axes, series: Series, **look: Any) -> None:
    """Draw brackets as separate bars, since nothing is proved between them.

    A bracket with no upper end is drawn as an arrow.
    """
    record(axes, series)
    x, lower, upper = map(series.floats, ("x", "lower", "upper"))
    look = {"color": BLACK, "linewidth": 0.8, "zorder": 3} | look
    if (closed := np.isfinite(upper)).any():
        ends = (x[closed], lower[closed], [0 * lower[closed], (upper - lower)[closed]])
        _, caps, _ = axes.errorbar(*ends, fmt="none", capsize=3, label=series.label, **look).lines
        for cap in caps:
            cap.set_markeredgecolor(BLACK)
    if not closed.all():
        name = f"{series.label}: lower end alone"
        axes.plot(x[~closed], lower[~closed], ls="none", marker=10, color=BLACK, label=name)


def polygons(axes: Axes, label: str, evidence: Evidence, corners: Any, **look: Any) -> None:
    """Regions, each given by its four corners."""
    x, y = np.reshape(corners, (-1, 2)).T
    record(axes, Series(label, evidence, x, y, shape=np.arange(len(x)) // 4))
    axes.add_collection(PolyCollection(list(corners), **look))


def as_csv(figure: Figure) -> str:
    """One row for each point. Panels count from 1, row by row."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(["panel", "title", "x_label", "y_label", "series", "evidence", *_NUMBERS])
    for panel, axes in enumerate((axes for axes in figure.axes if axes in _drawn), 1):
        for series in _drawn[axes]:
            words = (axes.get_title(), axes.get_xlabel(), axes.get_ylabel(), series.label)
            start = [
                panel,
                *(as_cell(printable(" ".join(w.split()))) for w in words),
                series.evidence,
            ]
            columns = [getattr(series, name) for name in _NUMBERS]
            for i in range(len(series.x)):
                writer.writerow(start + ["" if c is None else _number(c[i]) for c in columns])
    return text.getvalue()


def _number(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else repr(float(value))
    return "" if value is None else str(value)
