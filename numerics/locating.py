"""`locate`: where a cascade began, from a table of signals or from a list of the infected."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..theory import Channel, InputError
from ..theory.inputs import Scalar, whole_number
from .location import Location, confidence

if TYPE_CHECKING:
    from .infected import RumorCenter


def locate(
    network: Any,
    signals: Any = None,
    channel: Channel | str | None = None,
    *,
    infected: Any = None,
    vertex: Hashable | None = None,
    n: Scalar | None = None,
    alpha: Scalar | None = None,
    start: Any = None,
    step: Scalar | None = None,
    level: Scalar = "0.95",
    top: Scalar = 10,
    seed: Scalar = 0,
) -> "Location | RumorCenter":
    """Estimate the source from `signals` and their `channel`, or from the `infected` vertices.

    `signals` is a file or a DataFrame with the columns time, vertex and value, or rows of these.
    Time 0 is `start`, and one hop takes `step`. `vertex`, `n` and `alpha` are those of `Locator`.
    `infected` is a file or a collection of labels. `level` is that of the credible set or of the
    confidence radius, and `top` is the length of the ranking.
    """
    mass, shown = confidence(level), whole_number(top, "top", 1)
    if (signals is None) == (infected is None):
        raise InputError("give one of --signals, with --channel, and --infected")
    if infected is not None:
        from .infected import rumor_center

        options = {"channel": channel, "vertex": vertex, "n": n, "alpha": alpha}
        for name, value in (options | {"start": start, "step": step}).items():
            if value is not None:
                raise InputError(f"--{name} goes with --signals, and not with --infected")
        return rumor_center(network, infected, mass, shown, seed)
    if channel is None:
        raise InputError("signals need their --channel, such as testing:0.5,0.1")
    from .clock import Clock
    from .locator import Locator
    from .signal_table import read_signals

    error_level = "0.1" if alpha is None else alpha
    locator = Locator(network, channel, vertex=vertex, n=n, alpha=error_level, seed=seed)
    table = read_signals(signals, locator.network, locator._readings, Clock(start, step))
    if len(table.times) and (first := int(table.times[0])) >= max(locator._geometry.reach, 1):
        raise InputError(
            f"the first signals are at time {first:,}, when a cascade from time 0 has covered the "
            "network from any source; say with --start when it began"
        )
    for t, vertices, values in table.rounds():
        locator._add_round(t, vertices, values)
    return replace(locator.result(level, top), input_notes=table.notes)
