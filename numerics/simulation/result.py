"""The result of `simulate`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, Context
from typing import Any

from ...theory import Channel, Evidence
from ..core.estimates import Estimate, histogram
from ..core.releases import UNRECORDED, Releases
from ..core.results import Table, TabularResult, plus_minus, proportion
from ..core.runner import Plan, Run, run_notes
from ..estimators.registry import ESTIMATORS
from .means import LARGEST_COST, CascadeMeans, SmallMean
from .trials import Cascades

RULES = {name: kind.title for name, kind in ESTIMATORS.items()}
UNRESOLVED = (
    "Where a mean is unresolved, outcomes too rare for these trials could outweigh those seen. "
    "Its upper limit holds with about 98% confidence, and more trials may resolve it."
)
_MOST_ROWS = 16


@dataclass(frozen=True, repr=False)
class Simulation(TabularResult):
    """Means over the trials that stopped, with their standard errors.

    A mean is None if too few trials stopped. A mean error that the trials cannot resolve is None
    too, and has an upper limit instead. `to_frame` gives the number that stopped at each time.
    """

    topology: Any
    channel: Channel
    n: int
    estimator: str
    """A built-in rule's name, or "function:NAME" for the user's own."""
    rule_title: str
    """The rule's name in a heading."""
    alpha: float | None
    source: str
    time_cost: str
    trials: int
    seed: int
    partial: bool
    """Whether Ctrl-C cut the run short. `trials` counts those that were done."""
    time_counts: tuple[int, ...]
    """How many trials stopped at t = 0, 1, ..."""
    error_counts: tuple[int, ...]
    """How many answers were 0, 1, ... steps from the source."""
    unfinished: int
    never_stop: int
    """The unfinished trials that no further signal could have stopped."""
    mean_time: float | None
    se_time: float | None
    mean_error: float | None
    se_error: float | None
    error_at_most: float | None
    mean_cost: float | None
    se_cost: float | None
    mean_affected: float | None
    se_affected: float | None
    posterior_error: tuple[float | None, ...]
    """With `trace`, the mean at t = 0, 1, ... over all trials, whether or not they had stopped."""
    se_posterior_error: tuple[float | None, ...]
    posterior_error_at_most: tuple[float | None, ...]
    error_bound: float | None
    """A proved bound on the mean error from any source. An unfinished trial adds no error."""
    thresholds: dict[str, float] = field(hash=False)
    notes: tuple[str, ...]
    seconds: float
    releases: Releases = field(hash=False)
    first_reported: dict[str, Any] | None = field(hash=False)
    """For a point of a version-1 sweep file, the figures that release 0.1.0 gave."""
    evidence: Evidence = Evidence.SUPPORTED
    trial: dict[str, Any] | None = field(default=None, hash=False)
    """With `save_signals`: that trial's `file`, `source`, `stop_time` and `estimate`."""

    def tables(self) -> list[Table]:
        quantities = {
            "time": "stopping time T",
            "error": "error d(source, estimate)",
            "cost": f"Bayes cost, {self.time_cost} + error",
            "affected": "affected vertices at T",
        }
        rows = [(label, self.evidence, self.estimate(key)) for key, label in quantities.items()]
        if self.error_bound is not None:
            bound = f"<= {self.error_bound:g}"
            rows.append(("error from the worst source", Evidence.PROVED, bound))
        title = f"{self.rule_title} on {self.topology} with {self.channel}, n = {self.n}"
        if self.partial:
            title += " (partial)"
        tables = [Table(title, ("mean", "known", "value +- standard error"), rows, self.notes)]
        if self.time_counts:
            tables.append(self._time_table())
        if self.posterior_error:
            columns = self.posterior_error, self.se_posterior_error, self.posterior_error_at_most
            steps = enumerate(map(_shown, *columns))
            title = f"Posterior error of the Bayes estimate, over all trials ({self.evidence})"
            tables.append(Table(title, ("t", "mean +- standard error"), list(steps)))
        if self.trial:
            row = [repr(value) for value in self.trial.values()]
            header = [key.replace("_", " ") for key in self.trial]
            same = f"`locate` has the same V_n with --vertex {self.topology.center} --n {self.n}."
            tables.append(Table("One more trial, with its signals written", header, [row], [same]))
        return tables

    def estimate(self, key: str) -> str:
        at_most = self.error_at_most if key == "error" else None
        return _shown(getattr(self, f"mean_{key}"), getattr(self, f"se_{key}"), at_most)

    def _time_table(self) -> Table:
        counts = self.time_counts
        first = next(t for t, count in enumerate(counts) if count)
        width, rows = math.ceil((len(counts) - first) / _MOST_ROWS), []
        for t in range(first, len(counts), width):
            count = sum(counts[t : t + width])
            share = proportion(count, self.trials)
            rows.append((t if width == 1 else f"{t} to {t + width - 1}", count, share))
        return Table(f"Stopping times ({self.evidence})", ("T", "trials", "probability"), rows)

    def _data(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "rule_title"}

    def _frame_data(self) -> list[dict[str, float]]:
        return [
            {"time": t, "trials": count, "probability": count / self.trials}
            for t, count in enumerate(self.time_counts)
        ]


def _shown(mean: float | None, error: float | None, at_most: float | None) -> str:
    return plus_minus(mean, error) if at_most is None else f"unresolved, at most {at_most:g}"


def rising_sizes(largest: int, count: int) -> list[int]:
    """Round values of n for a plot, evenly spaced in log n."""
    smallest = 10 if largest > 40 else 2
    steps = (smallest * (largest / smallest) ** (i / (count - 1)) for i in range(count - 1))
    return sorted({*(int(float(f"{step:.2g}")) for step in steps), largest})


def summarise(
    job: Cascades, channel: Channel, time_cost: str, h: Callable[[int], float], plan: Plan, run: Run
) -> Simulation:
    if job.kind.is_random and not job.n_is_given:  # The draws may differ in size.
        sizes = [key[1] for key in run.tally if key[0] == "vertices"]
        job = replace(job, n=max(sizes, default=job.n))
    means, estimator = CascadeMeans(job, channel, run), job.estimator
    costs = {t: float(h(t)) for t in means.times}
    undefined = [t for t, cost in costs.items() if not abs(cost) < LARGEST_COST]
    time, error, affected = job.estimate(run.tally), means.error(), means.affected()
    cost = Estimate(None, None, 0) if undefined else means.cost(costs, h)
    trace = [means.posterior_error(t) for t in range(job.trace + 1)]
    unfinished, never = run.trials - time.trials, run.tally["never",]
    bound, thresholds = means.largest_mark("bound"), _thresholds(job)

    where = "uniform on V_n" if job.uniform else "the centre"
    notes = [f"{run.trials:,} trials, seed {plan.seed}, source {where}. T counts from 0."]
    notes += run_notes(plan, run, time.error)
    notes += job.kind.notes(job.n if job.n_is_given else None)
    notes += estimator.notes(thresholds, bound, job.uniform)
    if never:
        notes.append(f"{never:,} trials never stop: every candidate's ball became the whole graph.")
    if unfinished > never:
        notes.append(f"{unfinished - never:,} trials had not stopped by time {job.max_time:,}.")
    if unfinished:
        notes.append("The means are conditioned on stopping, and so understate T.")
    if unfinished and bound is not None:
        notes.append(
            "The proved bound is not conditioned: an unfinished trial adds no error to it."
        )
    if undefined:
        notes.append(f"The time cost is undefined or too large at T = {min(undefined)}.")
    if any(small.at_most is not None for small in (error, *trace)):
        notes.append(UNRESOLVED)
    first_reported = (
        means.plain(None if undefined else costs) if run.releases == UNRECORDED else None
    )
    if first_reported:
        notes.append(_first_reported_note(first_reported))
    if job.sampler.caveat:
        notes.append(job.sampler.caveat)
    return Simulation(
        topology=job.graph,
        channel=channel,
        n=job.n,
        estimator=estimator.name,
        rule_title=estimator.title,
        alpha=estimator.alpha if estimator.uses_alpha else None,
        source="uniform" if job.uniform else "center",
        time_cost=time_cost,
        trials=run.trials,
        seed=plan.seed,
        partial=run.partial,
        time_counts=histogram(means.times.items()),
        error_counts=histogram((distance, count) for _, distance, _, count in means.stopped),
        unfinished=unfinished,
        never_stop=never,
        mean_time=time.mean,
        se_time=time.error,
        mean_error=error.mean,
        se_error=error.error,
        error_at_most=_upper_limit(error),
        mean_cost=cost.mean,
        se_cost=cost.error,
        mean_affected=affected.mean,
        se_affected=affected.error,
        posterior_error=tuple(step.mean for step in trace),
        se_posterior_error=tuple(step.error for step in trace),
        posterior_error_at_most=tuple(map(_upper_limit, trace)),
        error_bound=None if bound is None else _rounded_up(bound),
        thresholds=thresholds,
        notes=tuple(notes),
        seconds=run.seconds,
        releases=run.releases,
        first_reported=first_reported,
    )


def _first_reported_note(figures: dict[str, Any]) -> str:
    error = plus_minus(figures["mean_error"], figures["se_error"])
    return (
        f"Release 0.1.0 stored this point, and gave its error as {error}. Its error bars missed "
        "rare outcomes, so they are worked out again here from the stored counts. "
        "`first_reported` keeps the old figures. A new run may give narrower bars."
    )


def _upper_limit(small: SmallMean) -> float | None:
    return None if small.at_most is None else _rounded_up(small.at_most)


def _thresholds(job: Cascades) -> dict[str, float]:
    """The rule's thresholds. On a random graph they vary from trial to trial, so none is given."""
    return {} if job.kind.is_random else job.setting[1].thresholds()


def _rounded_up(bound: float) -> float:
    """The bound rounded up to three digits, with room for the rules' tolerance."""
    return float(Context(3, ROUND_CEILING).create_decimal_from_float(bound * (1 + 1e-8)))
