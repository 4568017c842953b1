"""What Sridhar and Poor say of their simulations, against ours. They give no alpha."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from math import sqrt
from typing import Any

from .sp_main_values import rounded_down, rounded_up, support
from .verdict import Verdict

_Z = 3.3
_CONFIDENCE = "at 99.9% confidence for each comparison (seed 0)"
_NOISES = ("0.1", "0.2")
_MINIMAX = {"lattice:2": "msprt-levels", "tree:3": "msprt"}
_SIZES = {"lattice:2": (100, 2000), "tree:3": (1000, 16_000)}


@cache
def _run(on: str, n: int | None, noise: str, rule: str, trials: int, alpha: str = "0.1") -> Any:
    from ..numerics import simulate

    return simulate(
        *(on, f"testing:0.5,{noise}", n),
        estimator=rule,
        alpha=alpha,
        source="uniform" if n is None else "center",
        trials=trials,
        seed=0,
        workers=1,
        progress=False,
    )


def _trials(thorough: bool) -> int:
    return 2000 if thorough else 400


def _gap(first: Any, second: Any, key: str, factor: float = 1) -> tuple[float, float]:
    """A confidence interval for the first mean less `factor` times the second."""
    a, b = (getattr(run, f"mean_{key}") for run in (first, second))
    # Runs with one seed are not independent, and the sum of the errors holds whatever they share.
    margin = _Z * (getattr(first, f"se_{key}") + factor * getattr(second, f"se_{key}"))
    return rounded_down(a - factor * b - margin, 3), rounded_up(a - factor * b + margin, 3)


def flat_curves(thorough: bool, rounds: float) -> Verdict:
    rows = []
    for noise, rule in product(_NOISES, ("bayes", "msprt-levels")):
        small, large = (_run("lattice:2", n, noise, rule, _trials(thorough)) for n in (100, 2000))
        rows.append((noise, rule, *_gap(large, small, "time")))
    finding = f"the mean time rises by under {rounds} from n = 100 to 2,000, {_CONFIDENCE}"
    table = [("eps", "rule", "rise at least", "rise at most"), *rows]
    return support(all(row[3] < rounds for row in rows), finding, table)


def bayes_stops_first(thorough: bool, lead: float) -> Verdict:
    rows = []
    for on, noise in product(_MINIMAX, _NOISES):
        for n in _SIZES[on]:
            slow, quick = (
                _run(on, n, noise, r, _trials(thorough)) for r in (_MINIMAX[on], "bayes")
            )
            rows.append((on, noise, n, *(_gap(slow, quick, k)[0] for k in ("time", "affected"))))
    finding = f"the Bayes rule leads by over {lead} in both means, {_CONFIDENCE}"
    table = [("topology", "eps", "n", "rounds saved, at least", "vertices saved, at least"), *rows]
    return support(all(min(row[3:]) > lead for row in rows), finding, table)


def infections_prevented(thorough: bool, least: int, most: int) -> Verdict:
    rows, bayes = [], _run("lattice:2", 2000, "0.2", "bayes", _trials(thorough))
    for alpha in ("1", "0.1", "0.01", "0.001", "1e-6", "1e-12"):
        minimax = _run("lattice:2", 2000, "0.2", "msprt-levels", _trials(thorough), alpha)
        rows.append((alpha, *_gap(minimax, bayes, "affected")))
    holds = any(low <= most and high >= least for alpha, low, high in rows if float(alpha) >= 0.001)
    finding = (
        f"the saving is {least} to {most} vertices for some alpha from 0.001 to 1, {_CONFIDENCE}; "
        "the saving grows as alpha falls, and the paper gives no alpha"
    )
    return support(holds, finding, [("alpha", "saved at least", "saved at most"), *rows])


def noise_multiplies_infections(thorough: bool, factor: float) -> Verdict:
    rows = []
    for n in (2000, 4000, 16_000)[: 2 + thorough]:
        clean, noisy = (_run("tree:3", n, e, "msprt", 8 * _trials(thorough)) for e in _NOISES)
        means = (round(clean.mean_affected, 1), round(noisy.mean_affected, 1))
        rows.append((n, *means, _gap(noisy, clean, "affected", factor)[0]))
    finding = f"the mean number affected grows by a factor of over {factor}, {_CONFIDENCE}"
    table = [("n", "at eps = 0.1", "at eps = 0.2", "excess over that factor, at least"), *rows]
    return support(all(row[3] > 0 for row in rows), finding, table)


def random_graph_infections(thorough: bool, most: int, claimed_for: Sequence[str]) -> Verdict:
    rows = []
    for rule, noise in product(("bayes", "msprt"), _NOISES):
        run = _run("er:2000,5", None, noise, rule, _trials(thorough) // 8)
        ends = (round(run.mean_affected + side * _Z * run.se_affected, 1) for side in (-1, 1))
        rows.append((rule, noise, *ends))
    below = [row[:2] for row in rows if row[3] < most]
    others = ", ".join(f"{row[0]} at eps = {row[1]}" for row in rows if row[:2] not in below)
    finding = f"the mean is under {most} for {' at eps = '.join(claimed_for)}, {_CONFIDENCE}"
    finding += f"; that is not shown for {others}" * bool(others)
    table = [("rule", "eps", "mean affected at least", "at most"), *rows]
    return support(tuple(claimed_for) in below, finding, table)


def random_graph_overruns(thorough: bool, exception: int, otherwise: int) -> Verdict:
    """Whether the paper's counts out of 100 trials could come from the same law as ours."""
    rows, trials = [], _trials(thorough) // 4
    for n, noise, rule in product((100, 200), _NOISES, ("bayes", "msprt")):
        ours = _run(f"er:{n},5", None, noise, rule, trials, "1").never_stop
        theirs = exception if (n, noise, rule) == (100, "0.2", "msprt") else otherwise
        pooled = (ours + theirs) / (trials + 100)
        margin = _Z * sqrt(pooled * (1 - pooled) * (1 / trials + 1 / 100))
        agrees = abs(ours / trials - theirs / 100) <= margin
        rows.append((n, noise, rule, round(100 * ours / trials, 1), theirs, agrees))
    finding = f"with alpha = 1 our shares of unstopped runs agree with the paper's, {_CONFIDENCE}"
    table = [("n", "eps", "rule", "ours per 100", "the paper's, at most", "agrees"), *rows]
    return support(all(row[-1] for row in rows), finding, table)
