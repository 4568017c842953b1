"""The Bayes cost against n: from simulation at small n into the bracket at astronomical n."""

import math
import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ..theory import InputError

if TYPE_CHECKING:
    from ..numerics import Analysis, Bounds

# Okabe and Ito's colours. The dashes tell the lines apart in print.
_STYLES = {
    "refined": ("#D55E00", "-"),
    "first_order": ("#009E73", "--"),
    "early": ("#666666", ":"),
    "late": ("#666666", "-."),
}
_SIMULATED, _BRACKET = "#0072B2", "#000000"
_Z_95 = 1.96
_LEAST_REACH = 1000
_BRACKETS = 16


def plot_cost(analysis: "Analysis", axes: Axes | None = None) -> Axes:
    """Draw on `axes`, or on a new figure. The horizontal coordinate is log10 n, on a log scale."""
    if not (analysis.bounds or analysis.sweep):
        raise InputError("a plot needs numbers for every parameter, and a bracket or a simulation")
    if axes is None:
        axes = Figure(figsize=(7.6, 5.4), layout="constrained").add_subplot()
    first = math.log10(min(analysis.sweep[0].n, 10) if analysis.sweep else min(analysis.n, 10))
    last = max(math.log10(analysis.n), _LEAST_REACH)
    if not (analysis.bounds or analysis.predictions):
        last = math.log10(2 * analysis.sweep[-1].n)
    if analysis.sweep:
        axes.errorbar(
            [math.log10(run.n) for run in analysis.sweep],
            np.array([run.mean_cost for run in analysis.sweep]),
            _Z_95 * np.array([run.se_cost for run in analysis.sweep]),
            fmt="o",
            color=_SIMULATED,
            markersize=4,
            zorder=4,
            label="the Bayes rule, simulated\nwith its 95% interval",
        )
    if analysis.bounds:
        _draw_brackets(axes, analysis.bounds, np.geomspace(first, last, _BRACKETS))
    exponents = np.geomspace(first, last, 400)
    for prediction in analysis.predictions:
        colour, dashes = _STYLES[prediction.key]
        curve = prediction.curve(list(exponents * math.log(10)))
        label = f"{prediction.label}\n{prediction.meaning}"
        axes.plot(exponents, curve, dashes, color=colour, linewidth=1.1, label=label)

    if (
        analysis.predictions and analysis.topology.f.lead.rate == 1
    ):  # The cost is then a power of log n.
        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}"))
        top = axes.dataLim.ymax
        ticks = [k * 10.0**e for e in range(int(math.log10(top + 1)) + 1) for k in (1, 2, 5)]
        axes.set_yticks([0, *ticks[:: 1 if top < 1e4 else 3]])
        axes.set_ylim(0, 1.2 * top + 0.1)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if last < 10**4 else (1,)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: _size_label(x)))
    axes.set(xlabel="number of candidates n, spaced by log log n", ylabel="mean of T + error")
    title = f"Bayes cost on {analysis.topology} with {analysis.channel}"
    axes.set_title(textwrap.fill(title, 70, max_lines=2, placeholder="..."), parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=3, frameon=False, fontsize=8)
    return axes


def _draw_brackets(axes: Axes, bounds: "Bounds", exponents: np.ndarray) -> None:
    """Bars and not a band, since nothing is proved between them."""
    brackets = [bounds.bayes_at(round(x * math.log(10), 6)) for x in exponents]
    lower = np.array([float(b.lower) for b in brackets])
    upper = np.array([float(b.upper or 0) for b in brackets])
    axes.errorbar(
        *(exponents, lower, [0 * lower, upper - lower]),
        fmt="none",
        color=_BRACKET,
        capsize=4,
        capthick=1.4,
        zorder=3,
        label=f"the optimal value\nbetween these ends ({bounds.evidence})",
    )


def _size_label(exponent: float) -> str:
    return f"{10**exponent:.0f}" if exponent < 2 else f"$10^{{{exponent:.0f}}}$"
