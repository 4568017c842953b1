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
    """-log P(Z <= (D - x) m) / m against x, for each m. The lemma says that I(x) lies below."""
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
