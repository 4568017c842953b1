"""A linear threshold policy, fitted by simulation, and how much more it costs than the optimum.

The form of the policy is reconstructed from the paper's prose.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...theory import Evidence
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ...theory.social.model import Belief, SocialModel, Vector
from ..core.results import Result, Table, plus_minus
from ..core.runner import Plan
from .bellman import Floats
from .model_file import as_social_model
from .simulation import Agents, SocialSimulation, draw, simulate_social
from .solution import outward
from .solver import Interval, stopping_rule

_MOST_NUMBERS = 4_000_000
"""The most probabilities that the stored paths of beliefs may hold."""
_HORIZON = 2000
_GENERATIONS = 30


@dataclass(frozen=True)
class LinearPolicy:
    """Stop when pi[1] + theta[0] pi[2] + ... + theta[-2] pi[-1] < theta[-1]."""

    theta: tuple[float, ...]

    def __call__(self, beliefs: Floats) -> NDArray[np.bool_]:
        return beliefs[..., 1:] @ np.array([1, *self.theta[:-1]]) < self.theta[-1]


@dataclass(frozen=True, repr=False)
class LinearFit(Result):
    """A fitted policy and its cost. The cost is measured on new trials, so it is unbiased."""

    policy: LinearPolicy
    simulation: SocialSimulation
    optimum: Interval

    @property
    def loss(self) -> float:
        """The policy's mean cost minus the lower bound on the optimum."""
        return (self.simulation.mean_cost or 0.0) - self.optimum.lower

    @property
    def partial(self) -> bool:
        return self.simulation.partial

    def tables(self) -> list[Table]:
        *slopes, level = self.policy.theta
        terms = "".join(f" + {x:g} pi({i})" for i, x in enumerate(slopes, 3))
        run, supported = self.simulation, Evidence.SUPPORTED
        rows = [
            ("its cost", plus_minus(run.mean_cost, run.se_cost), supported),
            ("optimal cost", " to ".join(outward(self.optimum)), Evidence.VERIFIED),
            ("loss", plus_minus(self.loss, run.se_cost), supported),
        ]
        notes = ["The search is heuristic: another linear policy may do better.", *run.notes]
        title = f"Fitted policy: stop when pi(2){terms} < {level:g}"
        return [Table(title, ("quantity", "value", "evidence"), rows, notes)]

    def _data(self) -> dict[str, Any]:
        loss = {"loss": self.loss, "se_loss": self.simulation.se_cost}
        return {**vars(self.policy), **loss, "optimum": self.optimum, "simulation": self.simulation}


def fit_linear_policy(
    model: SocialModel | str | Path,
    belief: Belief | None = None,
    *,
    paths: Scalar = 2000,
    trials: Scalar = 100_000,
    seed: Scalar = 0,
    workers: Scalar | None = None,
) -> LinearFit:
    """Fit a linear threshold policy by a heuristic search, and measure its loss.

    The search covers the linear policies that switch action at most once along each segment of
    beliefs that starts at the first state or ends at the last.

    Parameters
    ----------
    model
        A `SocialModel`, or the path of its TOML file.
    belief
        The probability of each state at time 0. By default, the last state has probability 1.
    paths
        The number of simulated paths of beliefs on which the mean cost is minimised.
    trials
        The number of new trials on which the fitted policy's cost is measured.
    seed
        The seed of the random numbers.
    workers
        The number of parallel workers. It does not affect the result.

    Returns
    -------
    LinearFit

    Examples
    --------
    >>> fit = fit_linear_policy("examples/triple_threshold.toml", paths=50, trials=500)
    >>> fit.policy(np.array([0.99, 0.01])).item()
    True
    """
    from scipy.optimize import differential_evolution

    model = as_social_model(model)
    pi, rng = model.belief(belief), np.random.default_rng(Plan.read(trials, seed).seed)
    beliefs, costs = _paths(model, pi, whole_number(paths, "paths", 10, 20_000), rng)

    def policy(z: Floats) -> LinearPolicy:
        """Map the unit cube onto last >= 1, 0 <= other slopes <= last, 0 < level <= 1.01 last."""
        if len(z) == 1:
            theta = [1.01 * z[0]]
        else:
            last = 1 / z[-2]
            theta = [*(z[:-2] * last), last, 1.01 * z[-1] * last]
        return LinearPolicy(tuple(float(f"{x:.4g}") for x in theta))

    def mean_cost(z: Floats) -> float:
        stop = policy(z)(beliefs)
        stop[:, -1] = True
        return float(costs[np.arange(len(costs)), stop.argmax(1)].mean())

    cube = [(1e-3, 1.0)] * (model.states - 1)
    search: dict[str, Any] = {"maxiter": _GENERATIONS, "tol": 1e-4, "polish": False, "seed": rng}
    best = differential_evolution(mean_cost, cube, popsize=max(1, 24 // len(cube)), **search)
    fitted = policy(best.x)
    run = simulate_social(model, fitted, pi, trials=trials, seed=seed, workers=workers)
    return LinearFit(fitted, run, stopping_rule(model, pi).value)


def _paths(
    model: SocialModel, pi: Vector, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Simulate beliefs by path and time, and the total cost of stopping at each of them.

    A policy does not affect the beliefs, so the same paths serve every policy in the search.
    """
    agents, f, d, rho = Agents(model), np.array(model.f, float), float(model.d), float(model.rho)
    history = [np.tile(np.array(pi, dtype=float), (count, 1))]
    state, open_paths = draw(history[0], rng), np.ones(count, dtype=bool)
    for time in range(min(_HORIZON, _MOST_NUMBERS // (count * model.states))):
        open_paths &= history[-1][:, 0] < 0.99
        if open_paths.mean() * rho**time < 1e-3:
            break
        state, beliefs = agents.step(state, history[-1], rng)
        history.append(beliefs)
    beliefs, discount = np.stack(history, axis=1), rho ** np.arange(len(history))
    waiting = d * discount * beliefs[:, :, 0]
    return beliefs, waiting.cumsum(1) - waiting + discount * (beliefs @ f)
