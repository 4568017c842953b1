"""What the theory says at the sizes of a sweep: a heuristic on any graph, and brackets on some."""

import math
from typing import Any

import numpy as np

from ...theory import Channel, Evidence, Topology
from ...theory.exact.balls import to_float
from ..brackets.bounds import Bracket, bounds
from ..inputs.graphs import ErdosRenyi
from ..networks.adjacency import search
from ..networks.finite import FiniteGraph
from ..simulation.result import Simulation

_SOURCES = 64


def signals_needed(channel: Channel, n: int) -> float:
    """log n / KL(Q1||Q0): with so many, the source's expected log-likelihood is log n."""
    return math.log(n) / to_float(channel.kl_10)


def heuristic(run: Simulation) -> dict[str, float]:
    """The time F(log n / KL(Q1||Q0)), and the ball at that time. Neither is a bound.

    On a finite graph these are means over up to 64 evenly spaced sources, each with its own f.
    On a random graph, a sphere is taken to hold the mean degree times as many as the last.
    """
    graph, level = run.topology, signals_needed(run.channel, run.n)
    if isinstance(graph, Topology):
        t = graph.F(max(math.ceil(level), 1))
        return {"time": t, "affected": graph.ball.integer_at(t)}
    if isinstance(graph, ErdosRenyi):
        balls = [np.minimum(np.cumsum(_spheres(graph)), graph.size)]
    else:
        count = min(run.n, _SOURCES) if run.source == "uniform" else 1
        sources = graph.component[np.linspace(0, run.n - 1, count).astype(int)]
        balls = [_balls(graph, v) for v in sources]
    time, affected = np.mean([_reach(each, level) for each in balls], axis=0)
    return {"time": float(time), "affected": float(affected)}


def heuristic_basis(graph: Any) -> str:
    if isinstance(graph, Topology):
        return "from a fitted f" if graph.f.evidence is Evidence.FITTED else ""
    return "from the mean degree" if isinstance(graph, ErdosRenyi) else "from the graph's balls"


def optimal_values(run: Simulation) -> tuple[dict[str, Bracket], Evidence]:
    """Brackets on the best that any rule can do in the run's setting, not on the run's own rule.

    The cost is for a uniform source. The time and the number affected are for the worst source,
    with a mean error of at most the run's alpha, so a run of the Bayes rule has neither.
    """
    found = bounds(run.topology, run.channel, run.n, alpha=run.alpha or "0.1")
    values = {"cost": found.bayes} if run.source == "uniform" and run.time_cost == "T" else {}
    if run.alpha is not None:
        values |= {"time": found.minimax, "affected": found.planning["affected"]}
    return values, found.evidence


def _spheres(graph: ErdosRenyi) -> list[float]:
    spheres = [1.0]
    while 1 <= spheres[-1] < graph.size and len(spheres) < 10_000:
        spheres.append(spheres[-1] * graph.mean_degree)
    return spheres


def _balls(graph: FiniteGraph, v: int) -> np.ndarray:
    order, distance = search(graph.adjacency, v)
    return np.cumsum(np.bincount(distance[order]))


def _reach(balls: np.ndarray, level: float) -> tuple[int, float]:
    """The first t with f(t) >= level, and the ball then. The last ball stays for ever."""
    f, last = np.cumsum(balls), len(balls) - 1
    if f[last] < level:
        return last + math.ceil((level - f[last]) / balls[last]), balls[last]
    t = int(np.searchsorted(f, level))
    return t, balls[t]
