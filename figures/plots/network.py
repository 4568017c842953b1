"""A finite network: how f_v varies over its vertices, and Conjecture 3.7 beside simulation."""

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from ...theory import Evidence
from ..drawing import style
from ..drawing.series import Series, band, line, run_means

if TYPE_CHECKING:
    from ...numerics.studies.analyze_network import NetworkAnalysis


def plot_network(analysis: "NetworkAnalysis", axes: tuple[Axes, Axes] | None = None) -> list[Axes]:
    """Draw how f_v varies over a finite network, and Conjecture 3.7 beside simulation.

    Parameters
    ----------
    analysis
        A result of `analyze` on a finite network.
    axes
        One axes for each of the two panels. By default a new figure is made.

    Returns
    -------
    list of Axes
    """
    left, right = axes or style.panels(1, 2, width=style.PAGE, height=3.9)
    exact, spread = Evidence.VERIFIED, analysis.growth.spread
    for i, name in enumerate(("most", "median", "least")):
        values = spread[name]
        line(left, Series(f"{name} over V_n", exact, range(len(values)), values), **style.look(i))
    left.set_yscale("log")
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.label(left, f"Growth on {analysis.topology.name}", "time t", "f_v(t)")

    sizes = [side.n for side in analysis.sides]
    if runs := analysis.sweep:
        label = "Bayes rule's T + error, with its 95% band"
        band(right, run_means(label, [run.n for run in runs], runs, "cost"), **style.look(0))
    curves = {
        "mean": ("mean F_v(log n), the conjectured order", exact, style.VERMILION, "--"),
        "largest": ("largest F_v(log n), its minimax order", exact, style.GREEN, "-."),
        "refined": (
            "mean F_v(log n / KL), a heuristic for T",
            Evidence.UNDECIDED,
            style.BLACK,
            ":",
        ),
    }
    for key, (label, known, colour, dashes) in curves.items():
        values = [float(getattr(side, key)) for side in analysis.sides]
        look = {"color": colour, "linestyle": dashes, "marker": "."}
        line(right, Series(label, known, sizes, values), **look)
    right.set_xscale("log")
    right.set_xticks(sizes, [f"{n:,}" for n in sizes])
    right.xaxis.set_minor_locator(NullLocator())
    right.set_ylim(bottom=0)
    style.label(right, f"Cost with {analysis.channel}", "number of candidates n", "rounds")
    return [style.legend(panel, 1) for panel in (left, right)]
