"""How soon the growth f(t) comes near its asymptote."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ... import numerics
from ...theory import InputError, Topology
from ..drawing import style
from ..drawing.series import Series, line

# A power is approached like 1 / t, and an exponential far sooner.
_LAST_POLYNOMIAL, _LAST_EXPONENTIAL = 300, 12


def plot_growth(topologies: Iterable[Topology | str], axes: Axes | None = None) -> Axes:
    """Draw f(t) divided by its leading term, to show how soon the asymptotic formula is accurate.

    Parameters
    ----------
    topologies
        Topologies or their spellings. Each gets one curve.
    axes
        Where to draw. By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> plot_growth(["tree:3", "tree:4"]).get_title()
    'Exponential growth'
    """
    from ...numerics.studies.curves import growth_over_asymptote

    listed = [topologies] if isinstance(topologies, str | Topology) else topologies
    if not (graphs := list(map(numerics.as_topology, listed))):
        raise InputError("this plot needs at least one topology")
    slow = any(map(is_polynomial, graphs))
    spaced = np.geomspace(1, _LAST_POLYNOMIAL, 40) if slow else np.arange(_LAST_EXPONENTIAL) + 1
    times = np.unique(spaced.round().astype(int)).tolist()
    axes = style.own_or_new(axes, height=3.4)
    for i, graph in enumerate(graphs):
        ratios, evidence = growth_over_asymptote(graph, times), graph.f.evidence
        series = Series(f"{graph} ({evidence})", evidence, times, ratios)
        line(axes, series, markevery=0.12 if slow else 1, **style.look(i))
    axes.axhline(1, color=style.GREY, linewidth=0.5, zorder=1)
    if slow:
        axes.set(xscale="log", yscale="log")
    if slow and axes.dataLim.ymax < 1000:
        axes.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), minor_locator=NullLocator())
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}"))
    kinds = {"Polynomial" if is_polynomial(graph) else "Exponential" for graph in graphs}
    title = f"{kinds.pop()} growth" if len(kinds) == 1 else "Growth"
    return style.legend(style.label(axes, title, "time t", "f(t) over its leading term"))


def is_polynomial(graph: Topology) -> bool:
    return graph.f.lead.rate == 1
