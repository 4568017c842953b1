"""The rate function I(x) of Lemma 7.4, against the exponents of the exact tails."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from ... import numerics
from ...theory import InputError
from ..drawing import style
from ..drawing.series import Series, line, note

if TYPE_CHECKING:
    from ...numerics.channels.tails import Tail


def plot_tails(tails: Iterable["Tail"], axes: Axes | None = None) -> Axes:
    """Draw the decay rate -log P(Z <= (D - x) m) / m of exact tails against x, with I(x).

    Sridhar and Poor's Lemma 7.4 says that I(x) lies below these rates for every m.

    Parameters
    ----------
    tails
        Results of `tail`, all for one channel. Each number m of signals gets one set of points.
    axes
        Where to draw. By default a new figure is made.

    Returns
    -------
    Axes

    Examples
    --------
    >>> tails = [numerics.tail("gaussian:0,1", 25, x) for x in ("0.25", "0.5")]
    >>> plot_tails(tails).get_xlabel()
    'shortfall x'
    """
    from ...numerics.studies.curves import exponent

    listed = sorted(tails, key=lambda tail: float(numerics.certify(tail.x)))
    if len({str(tail.channel) for tail in listed}) != 1:
        raise InputError("this plot takes results of `tail`, all for one channel")
    axes, channel = style.own_or_new(axes, height=3.3), listed[0].channel
    place = {tail.x: float(numerics.certify(tail.x)) for tail in listed}
    for i, m in enumerate(sorted({tail.signals for tail in listed})):
        own = [tail for tail in listed if tail.signals == m]
        note(axes, *(f"No exact tail at m = {m:,}: {t.reason}." for t in own if t.exact is None))
        if known := {place[tail.x]: tail.exact for tail in own if tail.exact}:
            evidence = next(iter(known.values())).evidence
            y = [exponent(value, m) for value in known.values()]
            series = Series(f"exact, m = {m:,} ({evidence})", evidence, list(known), y)
            line(axes, series, **style.look(i) | {"linestyle": "none", "markersize": 2.5})
    rates = [numerics.certify(channel.I(x)) for x in place]
    evidence = rates[-1].evidence
    series = Series(f"I(x), a lower bound ({evidence})", evidence, [*place.values()], rates)
    line(axes, series, color=style.BLACK, zorder=1)
    title, quantity = f"Lower tails of Z with {channel}", "-log P(Z <= (D - x) m) / m"
    return style.legend(style.label(axes, title, "shortfall x", style.typeset(quantity)))
