"""`locate`: where a cascade began, from a table of signals or from a list of the infected."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Any

from ...theory import InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..network_files.table_options import Columns, TableOptions, with_options
from .result import Location, confidence

if TYPE_CHECKING:
    from ..inputs.spellings import ChannelLike, GraphLike
    from .infected import RumorCenter


def locate(
    network: "GraphLike",
    signals: Any = None,
    channel: "ChannelLike | None" = None,
    *,
    infected: Any = None,
    vertex: Hashable | None = None,
    n: Scalar | None = None,
    alpha: Scalar | None = None,
    start: date | Scalar | None = None,
    step: Scalar | None = None,
    level: Scalar = "0.95",
    top: Scalar = 10,
    seed: Scalar = 0,
    infected_header: bool | None = None,
    keep: str | Sequence[str] | None = None,
    layout: str | None = None,
    columns: Columns | None = None,
    header: bool | None = None,
    missing: str | None = None,
) -> "Location | RumorCenter":
    """Estimate the source from `signals` and their `channel`, or from the `infected` vertices.

    Parameters
    ----------
    network
        A file, or a graph from Python.
    signals, channel
        A file or a DataFrame with the columns time, vertex and value, or with a column for each
        vertex or each time; or rows of (time, vertex, value). The channel is a spelling, a
        `Channel`, or a pair of frozen scipy.stats distributions.
    infected
        A file, or a collection of labels.
    vertex, n, alpha, seed
        As for `Locator`.
    start, step
        Time 0 of the signals, and the time that one hop takes. With dates, that is a number of
        days, or text such as "6h" or "30min".
    level
        The probability of the credible set, or the coverage of the confidence radius.
    top
        The length of the ranking.
    infected_header
        Whether the first row of the file of the infected is a header, where that is in doubt.
    keep
        Which rows of the signals or of the infected to read: "all", or those with given values
        in a column, as in "run=2" or "state=I,R". For the infected, a column's name alone keeps
        the rows that have a yes or a time there. A list gives several conditions.
    layout, columns, header, missing
        How to read the network's table, as for `read_graph`.

    Returns
    -------
    Location or RumorCenter
        The first from signals, and the second from the infected.

    Examples
    --------
    >>> path = [("a", "b"), ("b", "c")]
    >>> locate(path, [(0, "a", 1), (0, "b", 0), (0, "c", 0)], "bernoulli:0.1,0.9").estimate
    'a'
    """
    from .kept_rows import Keep  # It imports pandas.

    kept = Keep.read(keep)
    network = with_options(network, TableOptions.read(layout, columns, header, missing))
    mass, shown = confidence(level), whole_number(top, "top", 1)
    if (signals is None) == (infected is None):
        raise InputError("give one of --signals, with --channel, and --infected")
    if infected is not None:
        from .infected import rumor_center

        options = {
            "channel": channel,
            "vertex": vertex,
            "n": n,
            "alpha": alpha,
            "start": start,
            "step": step,
        }
        for name, value in options.items():
            if value is not None:
                raise InputError(f"--{name} goes with --signals, and not with --infected")
        return rumor_center(network, infected, infected_header, kept, mass, shown, seed)
    if infected_header is not None:
        raise InputError("--infected-header goes with --infected, and not with --signals")
    if channel is None:
        raise InputError("signals need their --channel, such as testing:0.5,0.1")
    from .locator import Locator
    from .signal_table import read_signals
    from .timestamps import Clock

    error_level = "0.1" if alpha is None else alpha
    locator = Locator(network, channel, vertex=vertex, n=n, alpha=error_level, seed=seed)
    table = read_signals(signals, locator.network, locator.readings, Clock(start, step), kept)
    if len(table.times) and (first := int(table.times[0])) >= max(locator.covering_time, 1):
        raise InputError(
            f"the first signals are at time {first:,}, when a cascade from time 0 has covered the "
            "network from any source; say with --start when it began"
        )
    for t, vertices, values in table.rounds():
        locator.add_round(t, vertices, values)
    return replace(locator.result(level, top), input_notes=table.notes)
