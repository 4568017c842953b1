"""`simulate`: the noisy cascade of Sridhar and Poor, under each of their stopping rules."""

import math
from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import sympy as sp
from flint import arb

from ...theory import Channel, InputError, Undecided
from ...theory.errors import quoted
from ...theory.exact.balls import enclose
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import exact
from ...theory.exact.inputs import choice, whole_number
from ...theory.exact.precision import working_precision
from ...theory.topologies.base import MAX_LISTED_VERTICES
from ...theory.topologies.hypotheses import center_has_twin
from ...theory.topologies.parametric import Parametric
from ..channels.samplers import sampler
from ..core.memory import workers_that_fit
from ..core.runner import Plan, Run, run_trials
from ..estimators.thresholds import Design
from ..inputs.graphs import ErdosRenyi, as_graph, candidate_count, fingerprint
from ..inputs.spellings import as_channel
from ..networks.explored_graph import too_many_to_list
from ..networks.finite import FiniteGraph
from .cost_estimates import Effort
from .result import Simulation, summarise
from .trials import Cascades

MAX_TRIAL_WORK = 2 * 10**11
MAX_TIME = 10**7
MAX_TRACE = 10**4
_QUICKLY_LISTED = 200_000


def simulate(
    topology: Any,
    channel: Channel | str,
    n: Scalar | None = None,
    *,
    estimator: str = "bayes",
    alpha: Scalar = "0.1",
    source: str = "uniform",
    vertex: Hashable | None = None,
    time_cost: Scalar | Callable[[int], float] = "T",
    trace: Scalar | None = None,
    max_time: Scalar | None = None,
    tau: Scalar | None = None,
    gamma: Scalar | None = None,
    K: Scalar | None = None,
    horizon: Scalar | None = None,
    save_signals: str | Path | None = None,
    force: bool = False,
    trials: Scalar | None = None,
    se: Scalar | None = None,
    seed: Scalar = 0,
    workers: Scalar | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Simulation:
    """Run a stopping rule on cascades whose source is "uniform" on V_n, or its "center".

    `estimator` is "bayes", "msprt", "msprt-levels" or "threshold". The last three keep the mean
    error at most `alpha`, unless `tau`, `gamma` or `horizon` replaces a default. On a finite graph
    `vertex` picks the centre, and n defaults to its whole component.

    `time_cost` is h(T) in the Bayes cost, as a formula in T or a function. `trace` records the
    posterior error up to that time. A trial that has not stopped by `max_time` is unfinished.
    On a finite network, `save_signals` is a file for one more trial, as `locate` reads it.
    `force` replaces that file whatever it holds.

    The run ends after `trials`, or once the mean time's standard error is at most `se`, or on
    Ctrl-C with a result marked partial. It depends on the seed, and not on the `workers` or on
    the Dask `scheduler`.
    """
    plan = Plan.read(trials, seed, se, workers, scheduler, progress)
    study = CascadeStudy.read(
        *(topology, channel, n, estimator, alpha, source, vertex, time_cost, trace, max_time),
        *(tau, gamma, K, horizon),
    )
    trial = None
    if save_signals is not None:
        from ..location.draw_signals import record_trial

        trial = record_trial(
            study.job, study.channel, plan.seed, Path(save_signals), force=force, inputs=[topology]
        )
    return replace(study.result(plan, run_trials(study.job, plan)), trial=trial)


@dataclass(frozen=True)
class CascadeStudy:
    """The checked inputs of `simulate`."""

    job: Cascades
    channel: Channel
    time_cost: str
    h: Callable[[int], float]

    @classmethod
    def read(
        cls,
        topology: Any,
        channel: Channel | str,
        n: Scalar | None = None,
        estimator: str = "bayes",
        alpha: Scalar = "0.1",
        source: str = "uniform",
        vertex: Hashable | None = None,
        time_cost: Scalar | Callable[[int], float] = "T",
        trace: Scalar | None = None,
        max_time: Scalar | None = None,
        tau: Scalar | None = None,
        gamma: Scalar | None = None,
        K: Scalar | None = None,
        horizon: Scalar | None = None,
    ) -> "CascadeStudy":
        graph, law = as_graph(topology, vertex), as_channel(channel)
        size, draws = _candidates(graph, n), sampler(law)
        design = Design.read(estimator, law, alpha, tau=tau, gamma=gamma, K=K, horizon=horizon)
        uniform = choice(source, "the source", ["uniform", "center"]) == "uniform"
        limit = _usual_time_limit(graph, size) if max_time is None else max_time
        last = whole_number(limit, "the time limit", most=MAX_TIME)
        steps = -1 if trace is None else whole_number(trace, "the trace's last time", 0, MAX_TRACE)

        effort = Effort(graph, law, draws, design, last, steps)
        explored = not isinstance(graph, FiniteGraph | ErdosRenyi | Parametric)
        if explored and effort.fewest_listed(size) > MAX_LISTED_VERTICES:
            raise too_many_to_list(graph)
        if isinstance(graph, ErdosRenyi):
            fit = workers_that_fit(graph.bytes_needed, graph.size, "a number of vertices")
        else:
            fit = workers_that_fit(effort.bytes_needed, size)
        if (work := effort.work(size)) > MAX_TRIAL_WORK:
            raise InputError(
                "one trial would take many minutes; "
                "use a stronger channel, a smaller n or a time limit"
            )
        job = Cascades(graph, size, draws, design, uniform, last, steps, work, fit)
        return cls(job, law, *_time_cost(time_cost))

    def settings(self) -> dict[str, Any]:
        """All that the law of a trial depends on."""
        job = self.job
        design = {key: value for key, value in asdict(job.design).items() if key != "bhattacharyya"}
        return {
            **{"model": "simulate", "topology": fingerprint(job.graph), "n": job.n},
            **{"channel": str(self.channel), "uniform": job.uniform, **design},
            **{"max_time": job.max_time, "trace": job.trace},
        }

    def result(self, plan: Plan, run: Run) -> Simulation:
        return summarise(self.job, self.channel, self.time_cost, self.h, plan, run)


def _usual_time_limit(graph: Any, n: int) -> int:
    """A search costs far more for each round, and twins never part."""
    if isinstance(graph, FiniteGraph | ErdosRenyi | Parametric):
        return 100_000
    if not center_has_twin(graph):
        return 300
    try:  # Some trials will run to the limit, so their balls must be quick to list.
        return min(max(graph.r(_QUICKLY_LISTED) - graph.r(n), 5), 30)
    except Undecided:
        return 30


def _candidates(graph: Any, n: Scalar | None) -> int:
    if isinstance(graph, ErdosRenyi):
        return graph.size if n is None else whole_number(n, f"n on {graph}", 1, graph.size)
    if isinstance(graph, FiniteGraph):
        return candidate_count(graph, n)
    if n is None:
        raise InputError(f"{graph} is infinite, so give the number of candidates with --n")
    return whole_number(n, "a simulation's n", 1, 10**15)


def _time_cost(h: Any) -> tuple[str, Callable[[int], Any]]:
    if not isinstance(h, sp.Expr) and callable(h):
        return "h(T)", h
    formula = exact(h, "the time cost", nonnegative=True)
    if others := {symbol.name for symbol in formula.free_symbols} - {"T", "t"}:
        raise InputError(f"the time cost must be a formula in T, and has {quoted(min(others))}")
    return str(formula), partial(_evaluate, formula)


def _evaluate(formula: Any, t: int) -> float:
    with working_precision(200):
        value = enclose(formula, dict.fromkeys(formula.free_symbols, arb(t)))
    return float(value) if value.is_finite() else math.nan
