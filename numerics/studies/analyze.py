"""The result of `analyze`: every command's result for one topology, channel and n, on one page."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

from ...theory import Channel, Evidence, InputError, RegularTree, Topology, Undecided
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.topologies.parametric import Parametric
from ..brackets.bounds import Bounds, bounds
from ..brackets.prediction import Prediction, predictions
from ..channels.constants import Constants, constants
from ..channels.samplers import sampler
from ..core.results import Result, Table, short
from ..core.runner import Plan
from ..estimators.registry import read_estimator
from ..inputs.spellings import ChannelLike, GraphLike, as_channel, as_subject
from ..networks.random_graphs import Ensemble
from ..rumor import distance_law as rumor_report
from ..rumor.distance_law import DistanceLaw, distance_law
from ..simulation.cost_estimates import Effort
from ..simulation.result import Simulation, rising_sizes
from ..simulation.simulate import MAX_TIME, simulate
from ..topologies.growth import Growth, growth

if TYPE_CHECKING:
    from .analyze_network import NetworkAnalysis

_DIGITS = 10
_LAST_DISTANCE = 5
_POINTS = 8
_LARGEST_SIMULATED = 10**6
_FEWEST_TRIALS, _MOST_TRIALS = 100, 4000
# Work is counted in cell updates and not in seconds, so that every machine gives the same page.
_USUAL_WORK, _MOST_WORK = 2 * 10**8, 10**9


@dataclass(frozen=True, repr=False)
class Analysis(Result):
    """`sweep` holds the simulations at growing sizes, and `notes` says what is missing and why."""

    topology: Topology
    channel: Channel
    n: int
    growth: Growth
    constants: Constants
    predictions: tuple[Prediction, ...]
    bounds: Bounds | None
    sweep: tuple[Simulation, ...]
    rumor: DistanceLaw | None
    rumor_limit: DistanceLaw | None
    notes: tuple[str, ...]

    @property
    def simulation(self) -> Simulation | None:
        """The simulation at n itself, or None if that would have been slow."""
        return self.sweep[-1] if self.sweep and self.sweep[-1].n == self.n else None

    def tables(self) -> list[Table]:
        formulas = self.growth.formula_table()
        if "r_n" in self.growth.values:
            radius = (
                f"r({short(self.n)})",
                self.growth.evidence,
                ("= ", short(self.topology.r(self.n))),
            )
            formulas = replace(formulas, rows=[*formulas.rows, radius])
        formulas = replace(formulas, notes=[*formulas.notes, *self.growth.notes])
        tables = [formulas, *self.growth.comparison_tables()]
        tables += [*self.constants.tables(), self._time_table()]
        tables += self.bounds.bracket_tables() if self.bounds else []
        if self.rumor and self.rumor_limit:
            tables.append(_rumor_table(self.rumor, self.rumor_limit))
        return [*tables, Table("How results are known", (), (), [_LEGEND])]

    def _time_table(self) -> Table:
        rows: list[Any] = [(p.label, p.evidence, p.at(self.n), p.meaning) for p in self.predictions]
        notes = list(self.notes)
        if self.predictions:
            notes.append("The paper's results hold as n -> inf; none is a bound at this n.")
        if self.sweep:
            last = self.sweep[-1]
            label = "simulated mean" + ("" if self.simulation else f" at n = {short(last.n)}")
            rows.insert(0, (label, last.evidence, last.estimate("time"), "+- one standard error"))
            notes[:0] = [
                f"On stopping: error {last.estimate('error')}, Bayes cost {last.estimate('cost')}, "
                f"affected vertices {last.estimate('affected')}.",
                *last.notes,
            ]
        title = f"Stopping time of the Bayes rule at n = {short(self.n)}"
        return Table(title, ("quantity", "known", "value", "in what sense"), rows, notes)

    def _data(self) -> dict[str, object]:
        return {
            "growth": self.growth,
            "channel": self.constants,
            "simulate": self.simulation,
            "rumor": self.rumor,
            "rumor_limit": self.rumor_limit,
            "bounds": self.bounds,
            "predictions": {p.key: p.data(self.n) for p in self.predictions},
            "sweep": self.sweep,
            "notes": self.notes,
        }


_LEGEND = (
    f"{Evidence.PROVED}: derived for the whole stated range. "
    f"{Evidence.VERIFIED}: interval arithmetic, every digit right. "
    f"{Evidence.FITTED}: from a guessed recurrence. {Evidence.REFUTED}: by a counterexample. "
    f"{Evidence.SUPPORTED}: simulation. {Evidence.UNDECIDED}: none of these."
)


@overload
def analyze(
    topology: Topology,
    channel: ChannelLike,
    n: Scalar | None = None,
    *,
    trials: Scalar | None = None,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> Analysis: ...
@overload
def analyze(
    topology: GraphLike,
    channel: ChannelLike,
    n: Scalar | None = None,
    *,
    trials: Scalar | None = None,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> "Analysis | NetworkAnalysis": ...
def analyze(
    topology: GraphLike,
    channel: ChannelLike,
    n: Scalar | None = None,
    *,
    trials: Scalar | None = None,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> "Analysis | NetworkAnalysis":
    """Put the theory for one graph and one channel beside simulation, on one page.

    The page has the growth formulas, the channel's constants, the stopping times, bounds on the
    optimal values and, on a regular tree, the rumor centre's distance law. Simulations run at up
    to eight sizes, which end at n or at the largest size that is quick.

    Parameters
    ----------
    topology, channel
        As for `simulate`. Of a random graph, one draw is analysed.
    n
        The number of candidates. On a finite network it defaults to the centre's component.
    trials
        The trials at each size. The default is from 100 to 4,000, according to their cost.
    seed, workers
        As for `simulate`.

    Returns
    -------
    Analysis or NetworkAnalysis
        The second is for a finite network.

    Examples
    --------
    >>> [run.n for run in analyze("tree:3", "gaussian:0,2", n=4, trials=20).sweep]
    [2, 3, 4]
    """
    graph, law = as_subject(topology), as_channel(channel)
    plan = Plan.read(trials, seed, workers=workers)
    if not isinstance(graph, Topology):
        from .analyze_network import analyze_network

        network = graph.one(plan.seed) if isinstance(graph, Ensemble) else graph
        return analyze_network(network, law, n, None if trials is None else plan.trials, plan)
    if n is None:
        raise InputError(f"{graph} is infinite, so give the number of candidates with --n")
    size = whole_number(n, "n", 2)
    has_numbers = not (graph.is_symbolic or law.symbols)
    can_simulate = has_numbers and law.has_rate_function
    formulas = growth(graph, n=None if graph.is_symbolic else size)
    has_t_n = can_simulate and isinstance(graph, Parametric)
    channel_constants = constants(law, _DIGITS, topology=graph, n=size if has_t_n else None)
    predicted, sweep, notes = (), [], []
    if can_simulate:
        predicted = tuple(predictions(graph, law))
        sweep, notes = _simulations(graph, law, size, None if trials is None else plan.trials, plan)
    else:
        notes.append("Predictions and simulation need numbers for every parameter, and a finite D.")
    bracket = None
    if has_numbers:
        try:
            bracket = bounds(graph, law, size)
        except InputError as error:
            notes.append(f"No bracket: {error}.")
    rumor = rumor_limit = None
    if isinstance(graph, RegularTree) and not graph.is_symbolic:
        if size <= rumor_report.MAX_N:
            rumor = distance_law(graph.degree, size, _LAST_DISTANCE, _DIGITS)
            rumor_limit = distance_law(graph.degree, None, _LAST_DISTANCE, _DIGITS)
        else:
            notes.append(f"The distance law is computed up to n = {short(rumor_report.MAX_N)}.")
    return Analysis(
        topology=graph,
        channel=law,
        n=size,
        growth=formulas,
        constants=channel_constants,
        predictions=predicted,
        bounds=bracket,
        sweep=tuple(sweep),
        rumor=rumor,
        rumor_limit=rumor_limit,
        notes=tuple(notes),
    )


def _simulations(
    topology: Topology,
    channel: Channel,
    n: int,
    trials: int | None,
    plan: Plan,
) -> tuple[list[Simulation], list[str]]:
    try:
        bayes = read_estimator("bayes", channel, 1)
        effort = Effort(topology, channel, sampler(channel), bayes, MAX_TIME)
        has_formulas = isinstance(topology, Parametric)
        work = effort.work_in_short_run if has_formulas else effort.work_by_growth
    except (InputError, Undecided) as error:
        return [], [f"No simulation: {error}."]
    largest = min(n, _LARGEST_SIMULATED)
    while largest >= 2 and work(largest) * _FEWEST_TRIALS > _MOST_WORK:
        largest = 10 ** (len(str(largest - 1)) - 1)  # the next lower power of ten
    if largest < min(n, 4):  # Up to n = 3 the rule stops at once.
        return [], ["This channel is too weak, or the graph too wide, for a quick simulation."]
    sweep = []
    for size in rising_sizes(largest, _POINTS):
        affordable = min(max(round(_USUAL_WORK / work(size), -2), _FEWEST_TRIALS), _MOST_TRIALS)
        count = trials or int(affordable)
        try:
            # The last point is exactly what `simulate` gives for the same seed and trials.
            run = simulate(
                topology, channel, size, trials=count, seed=plan.seed, workers=plan.workers
            )
        except InputError as error:
            return sweep, [f"No simulation from n = {size} on: {error}."]
        if run.partial:  # Ctrl-C should stop the whole page, and not just this point.
            raise KeyboardInterrupt
        if run.se_time is None:
            return sweep, [f"No simulation from n = {size} on: too few trials stopped."]
        sweep.append(run)
    if largest < n:
        return sweep, [
            f"Simulation stops at n = {largest} to keep this page quick; see `simulate`."
        ]
    return sweep, []


def _rumor_table(finite: DistanceLaw, limit: DistanceLaw) -> Table:
    columns = zip(finite.pmf, finite.cdf, limit.pmf, limit.cdf, strict=True)
    return Table(
        f"Distance from the source to the rumor centre, {finite.setting} ({finite.evidence})",
        ("d", "P(= d)", "P(<= d)", "limit of P(= d)", "limit of P(<= d)"),
        [(d, *row) for d, row in enumerate(columns)],
        ["This is the other model: one noiseless snapshot of a random spread to n vertices."],
    )
