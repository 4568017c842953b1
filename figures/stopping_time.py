"""The Bayes rule's stopping time against n: theory beside simulation."""

import math
import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ..theory import InputError

if TYPE_CHECKING:
    from ..numerics import Analysis

# Okabe and Ito's colours. The dashes tell the lines apart in print.
_STYLES = {
    "refined": ("#D55E00", "-"),
    "first_order": ("#009E73", "--"),
    "early": ("#666666", ":"),
    "late": ("#666666", "-."),
}
_SIMULATED = "#0072B2"
_Z_95 = 1.96


def plot_stopping_time(analysis: "Analysis", axes: Axes | None = None) -> Axes:
    """Draw on `axes`, or on a new figure. The horizontal coordinate is log10 n."""
    if not analysis.predictions:
        raise InputError("a plot needs numbers for every parameter")
    if axes is None:
        axes = Figure(figsize=(7.2, 5), layout="constrained").add_subplot()
    last = math.log10(max(analysis.n, 4))
    first = math.log10(analysis.sweep[0].n if analysis.sweep else 2)
    astronomical = last > 15
    exponents = (np.geomspace if astronomical else np.linspace)(first, last, 400)
    if analysis.sweep:
        axes.errorbar(
            [math.log10(run.n) for run in analysis.sweep],
            np.array([run.mean_time for run in analysis.sweep]),
            _Z_95 * np.array([run.se_time for run in analysis.sweep]),
            fmt="o-",
            color=_SIMULATED,
            markersize=4,
            capsize=3,
            zorder=3,
            label="simulated mean\nwith its 95% interval",
        )
    for prediction in analysis.predictions:
        colour, dashes = _STYLES[prediction.key]
        curve = prediction.curve(list(exponents * math.log(10)))
        label = f"{prediction.label}\n{prediction.meaning}"
        axes.plot(exponents, curve, dashes, color=colour, label=label)

    if astronomical:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if last < 300 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
    elif last - first > 1.5:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        axes.set_xticks(
            [x for n in (2, 3, 5, 10, 20, 50, 100, 200) if first <= (x := math.log10(n)) <= last]
        )
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: _size_label(x, plain=last < 5)))
    spacing = ", spaced by log log n" if astronomical else ""
    axes.set(xlabel=f"number of candidates n{spacing}", ylabel="stopping time T (from 0)")
    title = f"Bayes rule on {analysis.topology} with {analysis.channel}"
    axes.set_title(textwrap.fill(title, 70, max_lines=2, placeholder="..."), parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3, frameon=False, fontsize=8)
    return axes


def _size_label(exponent: float, *, plain: bool) -> str:
    return f"{10**exponent:.0f}" if plain else f"$10^{{{exponent:.0f}}}$"
