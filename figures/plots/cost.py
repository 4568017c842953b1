"""The Bayes cost against n: from simulation at small n into the bracket at astronomical n."""

import math
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ...theory import InputError
from ...theory.exact.balls import to_float
from ..drawing import style
from ..drawing.series import Series, brackets, line, note, points, run_means

if TYPE_CHECKING:
    from ...numerics.brackets.bounds import Bounds
    from ...numerics.studies.analyze import Analysis

_STYLES = {
    "refined": (style.VERMILION, "-"),
    "first_order": (style.GREEN, "--"),
    "early": (style.GREY, ":"),
    "late": (style.GREY, "-."),
}
_LEAST_REACH = 1000
_BRACKETS = 16
_ROUGH_FROM, _FEWER_FROM = 40, 100


def plot_cost(analysis: "Analysis", axes: Axes | None = None) -> Axes:
    """Draw the Bayes cost against n: simulated means, brackets on the optimum, and predictions.

    The horizontal coordinate is log10 n, itself on a logarithmic scale.

    Parameters
    ----------
    analysis
        A result of `analyze` on an infinite graph.
    axes
        Where to draw. By default a new figure is made.

    Returns
    -------
    Axes
    """
    if not (analysis.bounds or analysis.sweep):
        raise InputError("a plot needs numbers for every parameter, and a bracket or a simulation")
    axes = style.own_or_new(axes, width=style.PAGE, height=4.4)
    first = math.log10(min(analysis.sweep[0].n, 10) if analysis.sweep else min(analysis.n, 10))
    last = max(math.log10(analysis.n), _LEAST_REACH)
    if not (analysis.bounds or analysis.predictions):
        last = math.log10(2 * analysis.sweep[-1].n)
    if analysis.sweep:
        x = [math.log10(run.n) for run in analysis.sweep]
        label = "the Bayes rule, simulated\nwith its 95% interval"
        points(axes, run_means(label, x, analysis.sweep, "cost"), color=style.BLUE)
    if analysis.bounds:
        _draw_brackets(axes, analysis.bounds, first, last)
    exponents = np.geomspace(first, last, 400)
    for prediction in analysis.predictions:
        colour, dashes = _STYLES[prediction.key]
        curve = prediction.curve(list(exponents * math.log(10)))
        label = f"{prediction.label}\n{prediction.meaning}"
        line(axes, Series(label, prediction.evidence, exponents, curve), c=colour, ls=dashes)

    if analysis.predictions and analysis.topology.f.lead.rate == 1:
        # Under polynomial growth the cost is a power of log n, so it needs a logarithmic scale.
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
    axes.grid(alpha=0.25)
    note(axes, "In the data, x is log10 n. No line is a bound at a given n.", *analysis.notes)
    title = f"Bayes cost on {analysis.topology} with {analysis.channel}"
    style.label(axes, title, "number of candidates n, spaced by log log n", "mean of T + error")
    return style.legend(axes)


def _draw_brackets(axes: Axes, bounds: "Bounds", first: float, last: float) -> None:
    # The search takes longer as T grows, and at such a scale its last steps hardly show.
    time = bounds.topology.F(math.ceil(_LEAST_REACH / to_float(bounds.channel.bhattacharyya)))
    if rough := time > _ROUGH_FROM:
        note(axes, "The brackets come from a short search; `bounds` may give narrower ones.")
    exponents = np.geomspace(first, last, _BRACKETS // 2 if time > _FEWER_FROM else _BRACKETS)
    found = [bounds.bayes_at(round(x * math.log(10), 6), rough=rough) for x in exponents]
    ends = {end: [getattr(bracket, end) for bracket in found] for end in ("lower", "upper")}
    label = f"the optimal value\nbetween these ends ({bounds.evidence})"
    brackets(axes, Series(label, bounds.evidence, exponents, **ends))


def _size_label(exponent: float) -> str:
    return f"{10**exponent:.0f}" if exponent < 2 else f"$10^{{{exponent:.0f}}}$"
