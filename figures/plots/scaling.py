"""Simulated stopping rules against n, beside the heuristic and the brackets on the optimum."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes

from ...numerics.networks.random_graphs import ErdosRenyi
from ...numerics.simulation.result import Simulation
from ...numerics.studies.sweep import Sweep
from ...theory import Evidence, InputError, Topology, Undecided
from ...theory.exact.inputs import choice
from ..drawing import style
from ..drawing.series import Series, band, brackets, line, note, run_means

QUANTITIES = {
    "time": "mean stopping time T",
    "affected": "mean number affected at T",
    "cost": "mean of T + error",
}
_MOST_BRACKETS = 6
_LOG_SCALE_FROM = 25
_NAMELESS_RULES = ("function:<lambda>", "function:partial")


def plot_scaling(
    runs: Iterable[Simulation], axes: Axes | None = None, quantity: str = "time"
) -> Axes:
    """Draw a simulated mean against n for each rule, with the heuristic and the brackets.

    Parameters
    ----------
    runs
        Results of `simulate` or `sweep`, all with the same topology, channel and source.
        Rules are told apart by their names, so the runs of a lambda must come as one sweep.
    axes
        Where to draw. By default a new figure is made.
    quantity
        "time" for the stopping time T, "affected" for the number of affected vertices at T, or
        "cost" for T + error.

    Returns
    -------
    Axes
    """
    key, listed = choice(quantity, "the quantity", QUANTITIES), one_setting(runs)
    if not isinstance(runs, Sweep):  # A sweep has a single rule.
        _refuse_nameless_rules(listed)
    axes = style.own_or_new(axes, height=3.8)
    draw_scaling(listed, {key: axes})
    return axes


def _refuse_nameless_rules(runs: Sequence[Simulation]) -> None:
    """Runs that share such a name may be of different rules, and must not become one curve."""
    for name in _NAMELESS_RULES:
        if sum(run.estimator == name for run in runs) > 1:
            raise InputError(
                f"several runs have the rule {name}, and may be of different functions; define "
                "each rule with def and a name of its own, or draw the whole result of one sweep"
            )


def one_setting(runs: Iterable[Simulation]) -> list[Simulation]:
    """Check that the runs share a topology, channel and source, and sort them by n."""
    listed = list(runs) if isinstance(runs, Iterable) else [runs]
    if not listed or not all(isinstance(run, Simulation) for run in listed):
        raise InputError("this plot takes results of `simulate`, or a `sweep` with a channel")
    settings = {setting(run) for run in listed}
    # The last run of a sweep within one random graph may take all of it.
    if len(settings) > 1 and len({(str(r.topology), str(r.channel), r.source) for r in listed}) > 1:
        raise InputError(f"one plot shows one setting, not {' and '.join(sorted(settings)[:2])}")
    return sorted(listed, key=lambda run: run.n)


def setting(run: Simulation) -> str:
    graph = run.topology
    if _whole_random_graph(run):
        graph = f"er:n,{graph.mean_degree:.15g}"
    source = "uniform source" if run.source == "uniform" else "source at the centre"
    return f"{graph}, {run.channel}, {source}"


def draw_scaling(runs: Sequence[Simulation], panels: dict[str, Axes]) -> None:
    """Draw each quantity on its own axes. The theory is computed once for all of them."""
    from ...numerics.channels.samplers import sampler

    def rule(run: Simulation) -> tuple[str, float]:
        return run.estimator, run.alpha or 0

    curves = [list(group) for _, group in groupby(sorted(runs, key=rule), key=rule)]
    if all(run.se_time is None for run in runs):
        raise InputError(
            f"on {setting(runs[0])} too few trials stopped to draw; `simulate` says why"
        )
    if "cost" in panels and any(run.time_cost != "T" for run in runs):
        raise InputError("the cost is drawn for the time cost T only")
    for key, axes in panels.items():
        for i, curve in enumerate(curves):
            series = run_means(f"{_name(curve)} (95% band)", [run.n for run in curve], curve, key)
            band(axes, series, **style.look(i) | {"linestyle": "-"})
        if worst := max(run.unfinished / run.trials for run in runs):
            share = f"up to {100 * worst:.3g}% of a point's trials did not stop"
            note(axes, f"With {runs[0].channel}, {share}, and its mean leaves them out.")
        if caveat := sampler(runs[0].channel).caveat:
            note(axes, caveat)
    _draw_heuristic(list({run.n: run for run in runs}.values()), panels)
    _draw_brackets(curves[-1], panels)
    for key, axes in panels.items():
        if runs[-1].n >= _LOG_SCALE_FROM * runs[0].n:
            axes.set_xscale("log")
        else:
            axes.locator_params("x", nbins=5, integer=True)
        axes.set_ylim(0, 1.1 * max(axes.dataLim.ymax, 1))
        counted = "vertices" if _whole_random_graph(runs[0]) else "candidates"
        style.legend(style.label(axes, setting(runs[0]), f"number of {counted} n", QUANTITIES[key]))


def _draw_heuristic(runs: Sequence[Simulation], panels: dict[str, Axes]) -> None:
    from ...numerics.studies.theory_curves import heuristic, heuristic_basis

    if not (shown := {key: axes for key, axes in panels.items() if key != "cost"}):
        return
    try:
        values, basis = list(map(heuristic, runs)), heuristic_basis(runs[0].topology)
    except (InputError, Undecided) as error:
        note(next(iter(shown.values())), f"No heuristic: {error}.")
        return
    name = "heuristic for the Bayes rule: T = F(log n / KL)"
    if basis:
        name += f", {basis}"
    for key, axes in shown.items():
        series = Series(name, Evidence.UNDECIDED, [r.n for r in runs], [v[key] for v in values])
        line(axes, series, color=style.GREY, linestyle="--", marker="_", zorder=1)


def _draw_brackets(curve: Sequence[Simulation], panels: dict[str, Axes]) -> None:
    from ...numerics.studies.theory_curves import optimal_values

    first = next(iter(panels.values()))
    if not isinstance(curve[0].topology, Topology):
        note(first, "No brackets: they are proved on infinite graphs only.")
        return
    picked = np.unique(np.linspace(0, len(curve) - 1, _MOST_BRACKETS).round().astype(int))
    runs = [curve[i] for i in picked if curve[i].n > 1]
    try:
        found = list(map(optimal_values, runs))
    except (InputError, Undecided) as error:
        note(first, f"No brackets: {error}.")
        return
    for key, axes in panels.items():
        if found and key in found[0][0]:
            evidence = found[0][1]
            sense = "uniform source" if key == "cost" else "worst source" + _at_level(runs[0].alpha)
            ends = {e: [getattr(each[key], e) for each, _ in found] for e in ("lower", "upper")}
            name = f"bracket on the optimum, {sense} ({evidence})"
            series = Series(name, evidence, [run.n for run in runs], **ends)
            # Broad and pale, so that nobody takes them for a curve's error bars.
            fill = style.PALE_BLUE if key == "cost" else style.PALE_ORANGE
            brackets(axes, series, color=fill, linewidth=6, zorder=0.5)
            note(axes, "A bracket holds the optimal value, and not that of a simulated rule.")


def _name(curve: Sequence[Simulation]) -> str:
    """The legend's name for one rule's runs, with alpha if the rule is proved to keep to it."""
    if len({run.n for run in curve}) < len(curve):
        raise InputError(f"two runs of {curve[0].estimator} have the same n; draw them apart")
    alpha = curve[0].alpha
    # A user's own thresholds need not keep to alpha. The bound is rounded up to three digits.
    kept = alpha and all(
        (run.error_bound or math.inf) <= 1.01 * alpha for run in curve if run.n > 1
    )
    return curve[0].rule_title + (_at_level(alpha) if kept else "")


def _whole_random_graph(run: Simulation) -> bool:
    return isinstance(run.topology, ErdosRenyi) and run.topology.size == run.n


def _at_level(alpha: float | None) -> str:
    return "" if alpha is None else f", \N{GREEK SMALL LETTER ALPHA} = {alpha:g}"
