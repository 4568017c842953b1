"""The agents' protocol, simulated under any stopping policy."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...theory import Evidence, InputError
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.social.model import Belief, SocialModel, Vector, rational
from ...theory.social.regions import regions
from ..core.estimates import UNSEEN_TRIALS, Estimate, count_mean, sample_mean
from ..core.releases import Releases
from ..core.results import Result, Table, plus_minus, proportion
from ..core.runner import MAX_WORKERS, Plan, Run, Tally, run_notes, run_trials
from .bellman import Floats, Integers
from .model_file import as_social_model
from .solver import StoppingRule, stopping_rule

MAX_TIME = 10**7
_TIE = 1e-12
_FEW_DELAYS = 10
Policy = Callable[[Floats], ArrayLike]
"""It takes an array with one belief in each row, and returns whether to stop at each."""


class Agents:
    """One step of the protocol for many trials at once. Beliefs are floats."""

    def __init__(self, model: SocialModel, classical: bool = False) -> None:
        self.P, polytopes = np.array(model.P, dtype=float), regions(model, classical=classical)
        self.cuts = [(float(region.high), region.has_high) for region in polytopes[:-1]]
        matrices = [model.B or model.modes[region.decisions[0]] for region in polytopes]
        # By polytope, state (changed or not) and observation:
        self.B = np.zeros((len(polytopes), 2, max(len(B[0]) for B in matrices)))
        self.heard = np.zeros_like(self.B)
        for r, (region, B) in enumerate(zip(polytopes, matrices, strict=True)):
            said = np.array(region.decisions if model.B else range(len(B[0])))
            self.B[r, :, : len(said)] = chances = np.array(B[:2], dtype=float)
            self.heard[r, :, : len(said)] = chances @ (said[:, None] == said)

    def step(
        self, state: Integers, beliefs: Floats, rng: np.random.Generator
    ) -> tuple[Integers, Floats]:
        state, predicted = draw(self.P[state], rng), beliefs @ self.P
        q, region = predicted[:, 1:].sum(1), np.zeros(len(state), dtype=np.int64)
        for cut, closed in self.cuts:
            # Without a change, beliefs return to a boundary exactly, and rounding must not decide.
            tie = _TIE * min(cut, 1 - cut)
            region += q > cut + tie if closed else q >= cut - tie
        y = draw(self.B[region, np.minimum(state, 1)], rng)
        predicted[:, 0] *= self.heard[region, 0, y]
        predicted[:, 1:] *= self.heard[region, 1, y][:, None]
        return state, predicted / predicted.sum(1, keepdims=True)


def draw(laws: Floats, rng: np.random.Generator) -> Integers:
    """Draw one index for each row, with the probabilities in that row."""
    totals = laws.cumsum(1)
    return (totals[:, :-1] <= rng.random((len(laws), 1)) * totals[:, -1:]).sum(1)


@dataclass(frozen=True)
class _Job:
    model: SocialModel
    belief: Vector
    agents: Agents
    stops: Callable[[Floats, int], ArrayLike]
    max_time: int
    most_workers: int = MAX_WORKERS

    def chunk(self, trials: int) -> int:
        return min(max(trials // 8, 250), 20_000)

    def warm_up(self) -> None:
        """Nothing here is compiled."""

    def run(self, trials: int, rng: np.random.Generator, cancelled: Event) -> Tally:
        """Count the trials by how they ended, their time, their delay and their last state."""
        beliefs = np.tile(np.array(self.belief, dtype=float), (trials, 1))
        state, delay = draw(beliefs, rng), np.zeros(trials, dtype=np.int64)
        tally: Tally = Counter()
        for time in range(self.max_time + 1):
            stop = np.asarray(self.stops(beliefs, time))
            if stop.shape != state.shape or stop.dtype != bool:
                raise InputError("a policy must return one True or False for each row of beliefs")
            ended = stop | (time == self.max_time)
            outcomes = zip(*(x[ended].tolist() for x in (stop, delay, state)), strict=True)
            tally.update(("stopped" if s else "unfinished", time, k, x) for s, k, x in outcomes)
            if ended.all() or cancelled.is_set():
                break
            delay = (delay + (state == 0))[~ended]
            state, beliefs = self.agents.step(state[~ended], beliefs[~ended], rng)
        return tally

    def sample(self, tally: Tally) -> Iterator[tuple[float, int]]:
        d, rho, f = float(self.model.d), float(self.model.rho), list(map(float, self.model.f))
        for (ending, time, delay, state), count in tally.items():
            waited = -math.expm1(delay * math.log(rho)) / (1 - rho) if 0 < rho < 1 else delay
            waited = min(delay, 1) if rho == 0 else waited
            alarm = rho**time * f[state] * (ending == "stopped")
            yield d * rho ** (time - delay) * waited + alarm, count

    def estimate(self, tally: Tally) -> Estimate:
        """The mean cost, with an error that allows for an unseen false alarm or long delay."""
        d, rho = float(self.model.d), float(self.model.rho)
        earliest = min((time for _, time, _, _ in tally), default=0)
        alarm = rho**earliest * float(max(self.model.f))
        delay = _unseen_delay(tally)
        waited = min(delay, 1 / (1 - rho)) if rho < 1 else delay
        unseen = [(alarm, UNSEEN_TRIALS), (d * waited, UNSEEN_TRIALS)]
        return sample_mean(self.sample(tally), unseen)


def _unseen_delay(tally: Tally) -> int:
    """Until some delays have been seen, a change may go unnoticed for as long as a trial runs."""
    if sum(count for (_, _, delay, _), count in tally.items() if delay) >= _FEW_DELAYS:
        return 0
    return max((time for _, time, _, _ in tally), default=0)


@dataclass(frozen=True, repr=False)
class SocialSimulation(Result):
    """The simulated means of the cost, the delay and the stopping time, with standard errors.

    The delay is max(stopping time - change time, 0). An unfinished trial counts up to the time at
    which it was cut off.
    """

    trials: int
    seed: int
    mean_cost: float | None
    se_cost: float | None
    mean_delay: float | None
    se_delay: float | None
    mean_time: float | None
    se_time: float | None
    false_alarms: int
    unfinished: int
    seconds: float
    partial: bool
    notes: tuple[str, ...]
    releases: Releases = field(hash=False)

    def tables(self) -> list[Table]:
        rows = [
            ("cost", plus_minus(self.mean_cost, self.se_cost)),
            ("delay", plus_minus(self.mean_delay, self.se_delay)),
            ("stopping time", plus_minus(self.mean_time, self.se_time)),
            ("false alarm", proportion(self.false_alarms, self.trials)),
        ]
        how = f"{Evidence.SUPPORTED}: {self.trials:,} trials with seed {self.seed}."
        header = ("quantity", "mean +- standard error")
        return [Table("The agents, simulated", header, rows, [how, *self.notes])]

    def _data(self) -> dict[str, Any]:
        return {**vars(self), "evidence": Evidence.SUPPORTED}


def simulate_social(
    model: SocialModel | str | Path,
    policy: StoppingRule | Policy | Scalar | None = None,
    belief: Belief | None = None,
    *,
    classical: bool | None = None,
    trials: Scalar | None = None,
    seed: Scalar = 0,
    se: Scalar | None = None,
    workers: Scalar | None = None,
    max_time: Scalar = 10_000,
    progress: bool = True,
) -> SocialSimulation:
    """Simulate the agents, and estimate the cost, delay and false alarms of a policy.

    Parameters
    ----------
    model
        A `SocialModel`, or the path of its TOML file.
    policy
        By default, the optimal policy. It may also be a result of `stopping_rule`; a function from
        an array of beliefs, one in each row, to whether to stop at each; or a number, which means
        stopping once the probability of no change is at most that number.
    belief
        The probability of each state at time 0. The default is the solved rule's belief if there
        is one, and otherwise gives the last state probability 1.
    classical
        Whether the observations themselves are public. The default follows the solved rule.
    trials
        The number of trials.
    seed
        The seed of the random numbers.
    se
        Run until the standard error of the mean cost is at most this.
    workers
        The number of parallel workers. It does not affect the result.
    max_time
        The time at which a trial is cut off.
    progress
        Whether to show a progress bar during a long run.

    Returns
    -------
    SocialSimulation

    Examples
    --------
    A threshold of 1 stops at once, before the change, and always pays for a false alarm:

    >>> run = simulate_social("examples/triple_threshold.toml", policy=1, trials=100)
    >>> run.mean_cost, run.false_alarms
    (3.0, 100)
    """
    model, plan = as_social_model(model), Plan.read(trials, seed, se, workers, None, progress)
    limit = whole_number(max_time, "the time limit", 1, MAX_TIME)
    if policy is None:
        policy = stopping_rule(model, belief, classical=bool(classical))
    if isinstance(policy, StoppingRule):
        belief = policy.belief if belief is None else belief
        classical = policy.classical if classical is None else classical
    pi = model.belief(belief)
    job = _Job(model, pi, Agents(model, bool(classical)), _stops(policy, model, pi), limit)
    return _summary(job, plan, run_trials(job, plan))


def _stops(
    policy: StoppingRule | Policy | Scalar, model: SocialModel, pi: Vector
) -> Callable[[Floats, int], ArrayLike]:
    if isinstance(policy, StoppingRule):
        on_ray = pi[1:] == tuple((1 - pi[0]) * x for x in policy.w)
        if not on_ray or (model.states > 2 and model.P != policy.model.P):
            raise InputError("this rule was solved for another P or another ray of beliefs")
        return lambda beliefs, time: policy.cells.stops(beliefs[:, 1:].sum(1), time)
    if callable(policy):
        return lambda beliefs, _: policy(beliefs.copy())
    if not 0 <= (threshold := float(rational(policy, "the threshold"))) <= 1:
        raise InputError("the threshold must be from 0 to 1")
    return lambda beliefs, _: np.minimum(beliefs[:, 1:].sum(1), 1) <= threshold


def _summary(job: _Job, plan: Plan, run: Run) -> SocialSimulation:
    counts = run.tally.items()
    cost, time = job.estimate(run.tally), count_mean((key[1], n) for key, n in counts)
    longest = max(key[2] for key in run.tally)
    beyond = max(_unseen_delay(run.tally) - longest, 0)
    delay = count_mean(((key[2], n) for key, n in counts), beyond)
    alarms = sum(n for key, n in counts if key[0] == "stopped" and key[3] != 0)
    unfinished = sum(n for key, n in counts if key[0] == "unfinished")
    notes = run_notes(plan, run, cost.error)
    if unfinished:
        notes.append(
            f"{unfinished:,} trials had not stopped by time {job.max_time:,}. They count only up "
            "to then, so these means are too low."
        )
    return SocialSimulation(
        trials=run.trials,
        seed=plan.seed,
        mean_cost=cost.mean,
        se_cost=cost.error,
        mean_delay=delay.mean,
        se_delay=delay.error,
        mean_time=time.mean,
        se_time=time.error,
        false_alarms=alarms,
        unfinished=unfinished,
        seconds=run.seconds,
        partial=run.partial,
        notes=tuple(notes),
        releases=run.releases,
    )
