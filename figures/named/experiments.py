"""Our own named figures. A function's keywords are the options that its figure takes."""

from collections.abc import Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sympy as sp
from matplotlib.figure import Figure

from ... import numerics
from ...theory import InputError, Lattice, RegularTree, Topology
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import choice
from ...theory.social.examples import THREE_STATES, THREE_THRESHOLDS
from ...theory.social.model import SocialModel
from ..drawing import style
from ..drawing.series import note
from ..plots.cascade import plot_cascade
from ..plots.cost import plot_cost
from ..plots.distance import plot_distance
from ..plots.growth import is_polynomial, plot_growth
from ..plots.scaling import draw_scaling, one_setting
from ..plots.tails import plot_tails
from ..plots.transition import plot_transition
from .options import one, several, sizes, words

if TYPE_CHECKING:
    from ...numerics.estimators.user_rule import RuleFunction
    from ...numerics.inputs.spellings import ChannelLike
    from ...numerics.studies.sweep import Sweep

TRIALS = 1000
"""Ten times as many as Sridhar and Poor ran."""
CHANNEL = "testing:0.5,0.1"
# The grid of the figure `cascade`, its source, and the number of times shown.
_SIDE, _SOURCE, _FRAMES = 21, (12, 8), 4
_TREE_AND_LATTICE = ("tree:3", "lattice:2")
_GROWING = (
    "lattice:2",
    "lattice:3",
    "net:kagome",
    "net:dia",
    "tree:3",
    "biregular:3,4",
    "hyperbolic:4,5",
    "tree:3 x lattice:1",
)


def scaling(
    *,
    on: Any,
    channel: Any,
    n: Any,
    estimator: Any = None,
    alpha: Scalar | None = None,
    source: str = "uniform",
    vertex: Any = None,
    net: str | None = None,
    max_time: Scalar | None = None,
    trials: Scalar = TRIALS,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> Figure:
    """Your own --on, --channel and --n: simulated rules against theory."""
    from ...numerics.estimators.registry import ESTIMATORS

    graph = _graph(one(on, "on"), vertex, net)
    usual = ("bayes", "msprt-levels" if isinstance(graph, Lattice) else "msprt")
    given = words(estimator or usual)
    names = {choice(rule, "the estimator", ESTIMATORS) for rule in given if not callable(rule)}
    rules = [*sorted(names, reverse=True), *filter(callable, given)]
    if alpha is not None and rules == ["bayes"]:
        raise InputError("the Bayes rule has no alpha; leave it out, or add --estimator msprt")
    uniform = choice(source, "the source", ["uniform", "center"]) == "uniform"
    return against_n(
        graph,
        channels=several(channel, "channel", 3),
        ns=sizes(n, 200),
        rules=rules,
        keys=("time", "affected", "cost") if uniform else ("time", "affected"),
        alpha="0.1" if alpha is None else alpha,
        source=source,
        max_time=max_time,
        trials=trials,
        seed=seed,
        workers=workers,
    )


def against_n(
    graph: Any,
    channels: Sequence["ChannelLike"],
    ns: Sequence[int],
    rules: Sequence["str | RuleFunction"],
    keys: tuple[str, ...],
    **options: Any,
) -> Figure:
    """Simulate each rule with each channel, and draw the quantities in `keys` against n.

    There is a column for each channel and a row for each quantity. One channel gets a single row.
    """
    count, laws = len(ns), list(map(numerics.as_channel, channels))
    sweeps = [_complete(numerics.sweep(graph, ns, laws, estimator=r, **options)) for r in rules]
    shape = (len(keys), len(laws)) if len(laws) > 1 else (1, len(keys))
    grid = style.panels(*shape, width=style.PAGE, height=1.1 + 2.1 * shape[0])
    for j in range(len(laws)):
        runs = one_setting(r for sweep in sweeps for r in sweep.results[j * count :][:count])
        draw_scaling(runs, dict(zip(keys, grid[j :: len(laws)], strict=True)))
    for i in range(0, len(grid), len(laws)):  # Channels are compared on one scale.
        row = grid[i : i + len(laws)]
        top = max(axes.get_ylim()[1] for axes in row)
        for axes in row:
            axes.set_ylim(0, top)
    note(grid[0], "T counts from 0. Each band is pointwise, and all points use the same seed.")
    return style.one_legend(style.whole(grid[0]))


def cascade(*, channel: Any = CHANNEL, seed: Scalar = 0) -> Figure:
    """One cascade on a grid, with its signals and the posterior of its source."""
    from ...numerics.channels.samplers import sampler

    law = numerics.as_channel(one(channel, "channel"))
    sampler(law)  # It refuses a channel whose signals floats cannot hold.
    rows = [((x, y), (x + 1, y)) for x in range(_SIDE - 1) for y in range(_SIDE)]
    grid = numerics.FiniteGraph(rows + [(u[::-1], v[::-1]) for u, v in rows], "grid")
    trial = numerics.draw_signals(grid, law, _SIDE, source=_SOURCE, seed=seed)
    locator, found = numerics.Locator(grid, law, seed=seed), []
    for signals in trial.rounds:
        locator.observe(signals)
        found.append(locator.result())
        if len(found) >= _FRAMES and found[-1].stop_time is not None:
            break
    last = len(found) - 1
    drawn = plot_cascade(trial, [found[round(i * last / (_FRAMES - 1))] for i in range(_FRAMES)])
    note(drawn[0], f"One trial on a {_SIDE} by {_SIDE} grid with {law}, and a uniform prior.")
    return style.whole(drawn[0])


def transition(
    *,
    on: Any = None,
    channel: Any = "gaussian:0,0.5",
    n: Any = None,
    trials: Scalar = TRIALS,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> Figure:
    """The sharp fall of the posterior error over time."""
    if on is not None and n is None:
        raise InputError("with --on, give the sizes too, such as --n 30,100,300")
    graphs = [_graph(each) for each in several(_TREE_AND_LATTICE if on is None else on, "on", 2)]
    ns, law = sizes("100,1000,10000" if n is None else n, 6), one(channel, "channel")
    # Only infinite graphs get the second, rescaled row.
    rows = 2 if all(isinstance(graph, Topology) for graph in graphs) else 1
    grid = style.panels(rows, len(graphs), width=_width(graphs), height=0.8 + 2.2 * rows)
    plan = {"seed": seed, "workers": workers}
    for j, graph in enumerate(graphs):
        (pilot,) = _complete(numerics.sweep(graph, ns[-1:], law, trials=100, **plan))
        if pilot.mean_time is None:
            raise InputError(f"on {pilot.topology} the error never fell to 1; `simulate` says why")
        last = round(1.25 * pilot.mean_time) + 2
        runs = _complete(numerics.sweep(graph, ns, law, trace=last, trials=trials, **plan))
        for row, axes in enumerate(grid[j :: len(graphs)]):
            plot_transition(runs, axes, rescaled=bool(row))
    return style.one_legend(style.whole(grid[0]))


def bracket(
    *,
    on: Any = _TREE_AND_LATTICE,
    channel: Any = CHANNEL,
    n: Any = 100_000,
    trials: Scalar = 4 * TRIALS,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> Figure:
    """The Bayes cost: simulated at small n, and certified brackets out to 1e1000."""
    graphs = list(map(numerics.as_topology, several(on, "on", 2)))
    law, size = one(channel, "channel"), one(words(n), "n")
    grid = style.panels(1, len(graphs), width=_width(graphs), height=4.8)
    for graph, axes in zip(graphs, grid, strict=True):
        plot_cost(
            numerics.analyze(graph, law, size, trials=trials, seed=seed, workers=workers), axes
        )
    return style.whole(grid[0])


def tails(*, channel: Any = CHANNEL) -> Figure:
    """The rate function I(x) against the exact tails of the log-likelihood ratio."""
    law = numerics.as_channel(one(channel, "channel"))
    if law.symbols or not law.has_rate_function:
        raise InputError("this figure needs numbers for the channel's parameters, and a finite D")
    steps = [law.D * sp.Rational(i, 24) for i in range(25)]
    found = [numerics.tail(law, m, x) for m in (5, 25, 250) for x in steps]
    return style.whole(plot_tails(found))


def distance(
    *,
    on: Any = "tree:3",
    n: Any = "5,20,200",
    trials: Scalar = 10 * TRIALS,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> Figure:
    """The rumor centre's distance at finite n, against simulation and the limit."""
    tree = _graph(one(on, "on"))
    if not isinstance(tree, RegularTree):
        raise InputError(f"the distance law is known on regular trees, not on {tree}; use tree:3")
    runs = _complete(numerics.sweep(tree, sizes(n, 3), trials=trials, seed=seed, workers=workers))
    last = max(5, *(len(run.counts) - 1 for run in runs))
    limit = numerics.distance_law(tree.degree, None, last)
    grid = style.panels(1, len(runs.results), width=_width(runs.results), height=3.1)
    for run, axes in zip(runs, grid, strict=True):
        plot_distance([numerics.distance_law(tree.degree, run.n, last), limit, run], axes)
        style.label(axes, f"{tree}, n = {run.n:,}", axes.get_xlabel(), axes.get_ylabel())
        if axes is not grid[0]:
            axes.sharey(grid[0])
    grid[0].autoscale(axis="y")
    return style.whole(grid[0])


def growth(*, on: Any = _GROWING) -> Figure:
    """f(t) divided by its leading term, for several topologies."""
    graphs = list(map(numerics.as_topology, several(on, "on", 12)))
    kinds = [[g for g in graphs if is_polynomial(g) == slow] for slow in (True, False)]
    kinds = list(filter(None, kinds))
    height = 2.7 + 0.16 * max(map(len, kinds))
    grid = style.panels(1, len(kinds), width=_width(kinds), height=height)
    for kind, axes in zip(kinds, grid, strict=True):
        plot_growth(kind, axes)
    return style.whole(grid[0])


def social_policy(*, model: SocialModel | str | Path = THREE_THRESHOLDS) -> Figure:
    """Social learning: an optimal policy with three thresholds."""
    from ..plots.social import plot_social_policy

    solution = numerics.social(model)
    close = [threshold.bracket.lower for threshold in solution.rule.thresholds]
    if len(close) < 2:
        return style.whole(plot_social_policy(solution))
    # The range between two thresholds may be too narrow to see, so a second panel enlarges it.
    _, detail = (plot_social_policy(solution, a) for a in style.panels(1, 2, width=style.PAGE))
    margin = (close[-1] - close[0]) / 2
    detail.set_xlim(max(close[0] - margin, 0), min(close[-1] + margin, 1))
    style.label(detail, "Near the thresholds", detail.get_xlabel(), detail.get_ylabel())
    return style.one_legend(style.whole(detail))


def social_cost(*, model: SocialModel | str | Path = THREE_THRESHOLDS) -> Figure:
    """Social learning: its optimal cost against that of classical detection."""
    from ..plots.social import plot_social_cost

    return style.whole(plot_social_cost(numerics.social(model)))


def social_simplex(*, model: SocialModel | str | Path = THREE_STATES) -> Figure:
    """Social learning: the stopping region of a model with three states."""
    from ..plots.social import plot_social_simplex

    return style.whole(plot_social_simplex(numerics.solve_simplex(model)))


def _graph(on: Any, vertex: Any = None, net: str | None = None) -> Any:
    """Read the graph once for all sweeps. "er:n,5" stays as text, since it depends on n."""
    from ...numerics.inputs.graphs import as_graph

    if isinstance(on, str) and "".join(on.lower().split()).startswith("er:n,"):
        if vertex is not None or net is not None:
            raise InputError("a random graph is drawn anew for each trial: drop --vertex and --net")
        return on
    return as_graph(on if net is None else numerics.as_topology(on, net=net), vertex)


def _complete(sweep: "Sweep") -> "Sweep":
    if sweep.partial:  # Ctrl-C must leave no figure that its command would not remake.
        raise KeyboardInterrupt
    return sweep


def _width(columns: Sized) -> float:
    return style.PAGE if len(columns) > 1 else style.COLUMN
