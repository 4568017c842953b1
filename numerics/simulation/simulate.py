"""`simulate`: the noisy cascade of Sridhar and Poor, under a stopping rule."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import sympy as sp
from flint import arb

from ...theory import Channel, InputError
from ...theory.errors import quoted
from ...theory.exact.balls import enclose
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import exact
from ...theory.exact.inputs import choice, whole_number
from ...theory.exact.precision import working_precision
from ..channels.samplers import sampler
from ..core.runner import Plan, Run, run_trials
from ..estimators.registry import read_estimator
from ..estimators.user_rule import RuleFunction
from ..geometry.kinds import kind_of
from ..inputs.graphs import as_graph
from ..inputs.spellings import ChannelLike, GraphLike, as_channel
from .cost_estimates import Effort
from .result import Simulation, summarise
from .trials import Cascades

MAX_TRIAL_WORK = 2 * 10**11
MAX_TIME = 10**7
MAX_TRACE = 10**4


def simulate(
    topology: GraphLike,
    channel: ChannelLike,
    n: Scalar | None = None,
    *,
    estimator: str | RuleFunction = "bayes",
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
    """Run a stopping rule on noisy cascades, and estimate its mean time, error and cost.

    Parameters
    ----------
    topology
        The graph: a spelling such as "tree:3", a topology, a network or a random graph.
    channel
        The laws of the signals before and after the cascade arrives: a spelling such as
        "gaussian:0,1", a channel, or a pair (Q0, Q1) of frozen scipy.stats distributions.
    n
        The number of candidates, V_n. On a finite graph it defaults to the centre's component.
    estimator
        "bayes", "msprt", "msprt-levels", "threshold", or your own rule as a function of `now`.
        `now.t` is the time, and `now.posterior` and `now.log_likelihood` have the shape (trials,
        candidates). The function returns for each trial the column of its answer, or -1 to go on.
        It must treat each row on its own, since the trials change from one call to the next.
    alpha
        The MSPRTs and the threshold procedure keep the mean error at most this.
    source
        "uniform" on V_n, or "center".
    vertex
        The centre of V_n.
    time_cost
        h(T) in the Bayes cost, as a formula in T or a function.
    trace
        Record the mean posterior error at each time up to this one.
    max_time
        A trial that has not stopped by this time is unfinished.
    tau, gamma, K, horizon
        These replace a built-in rule's defaults.
    save_signals, force
        On a finite network, a file for the signals of one more trial, as `locate` reads them.
        `force` replaces that file whatever it holds.
    trials, se
        The run ends after `trials`, or once the mean time's standard error is at most `se`.
        Ctrl-C ends it with a result that is marked partial.
    seed, workers, scheduler, progress
        The result depends on the seed, and not on the number of workers or the Dask scheduler.
        `progress` shows a bar on long runs.

    Returns
    -------
    Simulation
        The means with their standard errors, and the counts of the times and the errors.

    Examples
    --------
    >>> import numpy as np
    >>> def at_time_two(now):
    ...     return np.where(now.t == 2, now.posterior.argmax(axis=1), -1)
    >>> simulate("tree:3", "gaussian:0,1", 50, estimator=at_time_two, trials=100).time_counts
    (0, 0, 100)
    """
    plan = Plan.read(trials, seed, se, workers, scheduler, progress)
    study = CascadeStudy.read(
        topology,
        channel,
        n,
        estimator=estimator,
        alpha=alpha,
        source=source,
        vertex=vertex,
        time_cost=time_cost,
        trace=trace,
        max_time=max_time,
        tau=tau,
        gamma=gamma,
        K=K,
        horizon=horizon,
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
        topology: GraphLike,
        channel: ChannelLike,
        n: Scalar | None = None,
        *,
        estimator: str | RuleFunction = "bayes",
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
        law.require_unchanged()
        kind = kind_of(graph)
        size, draws = kind.candidates(n), sampler(law)
        chosen = read_estimator(estimator, law, alpha, tau=tau, gamma=gamma, K=K, horizon=horizon)
        uniform = choice(source, "the source", ["uniform", "center"]) == "uniform"
        limit = kind.usual_time_limit(size) if max_time is None else max_time
        last = whole_number(limit, "the time limit", most=MAX_TIME)
        steps = -1 if trace is None else whole_number(trace, "the trace's last time", 0, MAX_TRACE)

        effort = Effort(graph, law, draws, chosen, last, steps)
        if max_time is None and not chosen.is_predictable:
            last = int(min(last, kind.patient_time_limit(size, effort)))
            effort = replace(effort, max_time=last)
        fit = kind.most_workers(size, effort)
        if (work := kind.work(size, effort)) > MAX_TRIAL_WORK:
            raise InputError(
                "one trial would take many minutes; "
                "use a stronger channel, a smaller n or a time limit"
            )
        job = Cascades(
            kind=kind,
            n=size,
            n_is_given=n is not None,
            sampler=draws,
            estimator=chosen,
            uniform=uniform,
            max_time=last,
            trace=steps,
            work=work,
            most_workers=fit,
        )
        return cls(job, law, *_time_cost(time_cost))

    def settings(self) -> dict[str, Any]:
        """All that the law of a trial depends on."""
        job = self.job
        return {
            "model": "simulate",
            "topology": job.kind.fingerprint(),
            "n": job.n,
            "channel": str(self.channel),
            "uniform": job.uniform,
            **job.estimator.settings(),
            "max_time": job.max_time,
            "trace": job.trace,
        }

    def result(self, plan: Plan, run: Run) -> Simulation:
        return summarise(self.job, self.channel, self.time_cost, self.h, plan, run)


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
