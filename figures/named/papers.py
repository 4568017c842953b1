"""The papers' figures, recomputed. Where a text gives no setting, the figure's notes give ours."""

from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.figure import Figure

from ... import numerics
from ...theory import Evidence
from ...theory.exact.decimals import Scalar
from ..drawing import style
from ..drawing.series import Series, line, note
from .experiments import TRIALS, against_n

_CHANNELS = ("testing:0.5,0.1", "testing:0.5,0.2")
_INFINITE = "The graph is infinite, where the paper's is finite."
_LAST_DISTANCE, _TERMS = 6, 40


def _sridhar_poor(
    summary: str, *, on: str, ns: Sequence[int], minimax: str, source: str, notes: Sequence[str]
) -> Callable[..., Figure]:
    """Make the function that draws one of their figures. `minimax` names the MSPRT that it uses."""

    def draw(
        *,
        alpha: Scalar = "0.1",
        trials: Scalar = TRIALS,
        seed: Scalar = 0,
        workers: Scalar | None = None,
    ) -> Figure:
        plan = {"alpha": alpha, "source": source, "trials": trials, "seed": seed}
        rules, keys = (minimax, "bayes"), ("time", "affected")
        figure = against_n(on, _CHANNELS, ns, rules, keys, workers=workers, **plan)
        note(figure.axes[0], f"The paper gives no alpha; ours is {alpha}.", *notes)
        return figure

    draw.__doc__ = summary
    return draw


sridhar_poor_4 = _sridhar_poor(
    "Their Figure 4: stopping time and number affected on the square lattice.",
    on="lattice:2",
    ns=range(100, 2001, 100),
    minimax="msprt-levels",
    source="center",
    notes=[_INFINITE],
)
sridhar_poor_5 = _sridhar_poor(
    "Their Figure 5: the same on the 3-regular tree.",
    on="tree:3",
    ns=range(1000, 16_001, 1000),
    minimax="msprt",
    source="center",
    notes=[_INFINITE, "The paper's text lists no sizes; ours end near the size of its tree."],
)
sridhar_poor_6 = _sridhar_poor(
    "Their Figure 6: the same on Erdos-Renyi graphs of mean degree 5.",
    on="er:n,5",
    ns=(100, 200, 500, 1000, 1500, 2000),
    minimax="msprt",
    source="uniform",
    notes=[
        "The paper's text names no source, and of the sizes only 100 and 2,000.",
        "n counts the graph's vertices, and the candidates are its largest component.",
        "Our means are over the trials that stop. The paper's leave out every trial in which the "
        "cascade filled the graph first.",
    ],
)


def matsuta_uyematsu_1() -> Figure:
    """Their Figure 1: the limiting law of the distance, at degrees 3 and 6."""
    return _limiting_laws((3, 6), with_tails=False)


def matsuta_uyematsu_2() -> Figure:
    """Their Figure 2: the same at further degrees."""
    return _limiting_laws((3, 4, 5, 6, 10, 100), with_tails=True)


def _limiting_laws(degrees: tuple[int, ...], with_tails: bool) -> Figure:
    from ...numerics.studies.curves import printed_cdf

    grid = style.panels(1, 1 + with_tails, width=style.PAGE if with_tails else style.COLUMN)
    distances = range(_LAST_DISTANCE + 1)
    for i, degree in enumerate(degrees):
        curves: list[Any] = [printed_cdf(degree, _LAST_DISTANCE, _TERMS)]
        if with_tails:
            curves.append(numerics.distance_law(degree, None, _LAST_DISTANCE).tail)
        for axes, y in zip(grid, curves, strict=True):
            series = Series(f"degree {degree}", Evidence.VERIFIED, distances, y)
            line(axes, series, markerfacecolor="none", **style.look(i))
    title = f"Sums of f(l) or g(degree, l, {_TERMS}) (verified)"
    quantity = style.typeset("limit of P(distance <= d), to 1e-6")
    style.legend(style.label(grid[0], title, "distance d", quantity)).set_ylim(0, 1.04)
    note(
        grid[0],
        "A sum of f is the limit. A sum of g is below it by at most d epsilon_40, about d 1e-7.",
        "The paper's text does not give the range of d.",
    )
    if with_tails:
        style.label(grid[1], "The exact tails (verified)", "distance d", "limit of P(distance > d)")
        grid[1].set_yscale("log")
        note(
            grid[1], "The degrees are our choice. We added the second panel to separate the curves."
        )
    return style.one_legend(style.whole(grid[0]))
