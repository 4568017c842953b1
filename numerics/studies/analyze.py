"""The result of `analyze`: every command's result for one topology, channel and n, on one page."""

from dataclasses import dataclass, replace
from typing import Any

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
from ..estimators.thresholds import Design
from ..inputs.graphs import ErdosRenyi
from ..inputs.spellings import as_channel, as_subject
from ..rumor import distance_law as rumor_report
from ..rumor.distance_law import DistanceLaw, distance_law
from ..simulation.cost_estimates import Effort
from ..simulation.result import Simulation, rising_sizes
from ..simulation.simulate import MAX_TIME, simulate
from ..topologies.growth import Growth, growth

_DIGITS = 10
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
        """The simulation at n itself, if that was affordable."""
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

    def _data(self) -> dict[str, Any]:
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


def analyze(
    topology: Any,
    channel: Channel | str,
    n: Scalar | None = None,
    *,
    trials: Scalar | None = None,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> Any:
    """Formulas, constants, stopping times, optimal values and, on a tree, the distance law.

    Simulations run at up to eight sizes that end at n, or at the largest affordable size. Without
    `trials`, each gets from 100 to 4,000 trials, according to its cost.

    The result is an `Analysis`, or on a finite network a `NetworkAnalysis`. There n defaults to
    the centre's component.
    """
    graph, law = as_subject(topology), as_channel(channel)
    plan = Plan.read(trials, seed, workers=workers)
    if not isinstance(graph, Topology):
        from .analyze_network import analyze_network

        network = graph.one(plan.seed) if isinstance(graph, ErdosRenyi) else graph
        return analyze_network(network, law, n, None if trials is None else plan.trials, plan)
    if n is None:
        raise InputError(f"{graph} is infinite, so give the number of candidates with --n")
    size = whole_number(n, "n", 2)
    numeric = not (graph.is_symbolic or law.symbols)
    defined = numeric and law.has_rate_function
    plain, formulas = (
        isinstance(graph, Parametric),
        growth(graph, n=None if graph.is_symbolic else size),
    )
    found = constants(law, _DIGITS, topology=graph, n=size if defined and plain else None)
    predicted, sweep, notes = (), [], []
    if defined:
        predicted = tuple(predictions(graph, law))
        sweep, notes = _sweep(graph, law, size, None if trials is None else plan.trials, plan)
    else:
        notes.append("Predictions and simulation need numbers for every parameter, and a finite D.")
    try:
        bracket = bounds(graph, law, size) if numeric else None
    except InputError as error:
        bracket, notes = None, [*notes, f"No bracket: {error}."]
    laws = [None, None]
    if isinstance(graph, RegularTree) and not graph.is_symbolic:
        if size <= rumor_report.MAX_N:
            laws = [distance_law(graph.degree, m, 5, _DIGITS) for m in (size, None)]
        else:
            notes.append(f"The distance law is computed up to n = {short(rumor_report.MAX_N)}.")
    return Analysis(
        *(graph, law, size, formulas, found, predicted, bracket, tuple(sweep)),
        rumor=laws[0],
        rumor_limit=laws[1],
        notes=tuple(notes),
    )


def _sweep(
    topology: Topology,
    channel: Channel,
    n: int,
    trials: int | None,
    plan: Plan,
) -> tuple[list[Simulation], list[str]]:
    try:
        bayes = Design.read("bayes", channel, 1)
        effort = Effort(topology, channel, sampler(channel), bayes, MAX_TIME)
        plain = isinstance(topology, Parametric)
        work = effort.work_in_short_run if plain else effort.work_by_growth
    except (InputError, Undecided) as error:
        return [], [f"No simulation: {error}."]
    largest = min(n, _LARGEST_SIMULATED)
    while largest >= 2 and work(largest) * _FEWEST_TRIALS > _MOST_WORK:
        largest = 10 ** (len(str(largest - 1)) - 1)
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
        if run.partial:  # Ctrl-C is meant for the whole page.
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
