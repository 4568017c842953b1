"""What the theory says at the sizes of a sweep: a heuristic on any graph, and brackets on some."""

import math

from ...theory import Channel, Evidence
from ...theory.exact.balls import to_float
from ..brackets.bounds import Bracket, bounds
from ..geometry.kinds import kind_of
from ..inputs.spellings import Graph
from ..simulation.result import Simulation


def signals_needed(channel: Channel, n: int) -> float:
    """log n / KL(Q1||Q0). After this many signals, the source's mean log-likelihood is log n."""
    return math.log(n) / to_float(channel.kl_10)


def heuristic(run: Simulation) -> dict[str, float]:
    """The time F(log n / KL(Q1||Q0)), and the ball at that time. Neither is a bound.

    On a finite graph these are means over up to 64 evenly spaced sources, each with its own f.
    On a random graph they come from the mean degree, or from a few draws.
    """
    signals = signals_needed(run.channel, run.n)
    time, ball = kind_of(run.topology).time_and_ball(signals, run.n, run.source == "uniform")
    return {"time": time, "affected": ball}


def heuristic_basis(graph: Graph) -> str:
    """What the heuristic is worked out from, in words. It is empty if the growth is proved."""
    return kind_of(graph).growth_basis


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
