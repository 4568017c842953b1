"""What Sridhar and Poor say of their simulations, against ours.

They give no alpha. So a figure that depends on it counts as reproduced if any usual alpha gives it,
and the table shows every alpha that was tried. An interval must lie within the claimed range:
overlapping it is not enough.
"""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import Any

from ...verdict import Verdict
from .optimal_values import rounded_down, rounded_up, support

_Z = 3.3
_CONFIDENCE = "at 99.9% confidence for each comparison (seed 0)"
_NOISES = ("0.1", "0.2")
_ALPHAS = ("1", "0.1", "0.01")
_MINIMAX = {"lattice:2": "msprt-levels", "tree:3": "msprt"}
_SIZES = {"lattice:2": (100, 2000), "tree:3": (1000, 16_000)}


@cache
def _run(on: str, n: int | None, noise: str, rule: str, trials: int, alpha: str = "0.1") -> Any:
    from ....numerics import simulate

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
    rules = [("bayes", "0.1"), *(("msprt-levels", alpha) for alpha in _ALPHAS)]
    for noise, (rule, alpha) in product(_NOISES, rules):
        small, large = (
            _run("lattice:2", n, noise, rule, _trials(thorough), alpha) for n in (100, 2000)
        )
        affected = f"{small.mean_affected:.0f} to {large.mean_affected:.0f}"
        shown_alpha = "" if rule == "bayes" else alpha
        rows.append((noise, rule, shown_alpha, affected, *_gap(large, small, "time")))
    finding = f"the mean time moves by under {rounds} from n = 100 to 2,000, {_CONFIDENCE}"
    table = [("eps", "rule", "alpha", "mean affected", "rise at least", "rise at most"), *rows]
    return support(all(-rounds < low and high < rounds for *_, low, high in rows), finding, table)


def bayes_stops_first(thorough: bool, lead: float) -> Verdict:
    """With alpha = 1. A smaller alpha raises the MSPRT's thresholds, and so only delays it."""
    rows = []
    for on, noise in product(_MINIMAX, _NOISES):
        for n in _SIZES[on]:
            slow = _run(on, n, noise, _MINIMAX[on], _trials(thorough), "1")
            quick = _run(on, n, noise, "bayes", _trials(thorough))
            rows.append((on, noise, n, *(_gap(slow, quick, k)[0] for k in ("time", "affected"))))
    finding = f"even at alpha = 1 the Bayes rule leads by over {lead} in both means, {_CONFIDENCE}"
    table = [("topology", "eps", "n", "rounds saved, at least", "vertices saved, at least"), *rows]
    return support(all(min(row[3:]) > lead for row in rows), finding, table)


def infections_prevented(thorough: bool, least: int, most: int) -> Verdict:
    """The saving grows as alpha falls, so the table goes on to very small values of it."""
    rows, bayes = [], _run("lattice:2", 2000, "0.2", "bayes", _trials(thorough))
    for alpha in (*_ALPHAS, "0.001", "1e-6", "1e-12"):
        minimax = _run("lattice:2", 2000, "0.2", "msprt-levels", _trials(thorough), alpha)
        rows.append((alpha, *_gap(minimax, bayes, "affected")))
    holds = any(least <= low and high <= most for alpha, low, high in rows if float(alpha) >= 0.001)
    finding = (
        f"the saving is {least} to {most} vertices for some alpha from 0.001 to 1, {_CONFIDENCE}"
    )
    return support(holds, finding, [("alpha", "saved at least", "saved at most"), *rows])


def noise_slows_the_test(thorough: bool, least: float, most: float) -> Verdict:
    rows, holds = [], True
    for n in (1000, 2000, 4000, 8000, 16_000):
        clean, noisy = (_run("tree:3", n, e, "msprt", 2 * _trials(thorough)) for e in _NOISES)
        above, below = _gap(noisy, clean, "time", least)[0], _gap(noisy, clean, "time", most)[1]
        holds = holds and above > 0 > below
        ratios = (noisy.mean_time / clean.mean_time, noisy.mean_affected / clean.mean_affected)
        rows.append((n, *(round(ratio, 2) for ratio in ratios)))
    finding = f"at alpha = 0.1 the mean time grows by a factor of {least} to {most}, {_CONFIDENCE}"
    return support(holds, finding, [("n", "ratio of times", "ratio of affected vertices"), *rows])


def random_graph_infections(
    thorough: bool, ranges: Mapping[tuple[str, str], tuple[int, int]]
) -> Verdict:
    """Both rules are run at both noise levels, from a uniform source.

    The MSPRT has alpha = 1, since a smaller alpha only delays it.
    """
    rows, holds = [], True
    for (rule, noise), (least, most) in ranges.items():
        run = _run("er:2000,5", None, noise, rule, 2 * _trials(thorough), "1")
        margin = _Z * run.se_affected
        low = rounded_down(run.mean_affected - margin, 3)
        high = rounded_up(run.mean_affected + margin, 3)
        holds = holds and least <= low and high <= most
        rows.append((rule, noise, low, high, f"{least} to {most}"))
    finding = f"the mean number affected is in the claimed range in each setting, {_CONFIDENCE}"
    table = [("rule", "eps", "mean affected at least", "at most", "claimed"), *rows]
    return support(holds, finding, table)


def random_graph_overruns(thorough: bool, exception: int, otherwise: int) -> Verdict:
    """Our interval for each rate must lie within the one that the paper's count of 100 gives."""
    from ....numerics.core.intervals import share_interval

    rows, reproduced = [], []
    for alpha in ("1", "0.1"):
        own = []
        for n, noise, rule in product((100, 200), _NOISES, ("bayes", "msprt")):
            if (n, noise, rule) == (100, "0.2", "msprt"):
                trials, (least, most) = 8 * _trials(thorough), share_interval(exception, 100)
            else:
                trials, least, most = _trials(thorough), 0, share_interval(otherwise, 100)[1]
            run = _run(f"er:{n},5", None, noise, rule, trials, alpha)
            low, high = share_interval(run.never_stop, trials)
            ours, theirs = f"{low:.1%} to {high:.1%}", f"{least:.1%} to {most:.1%}"
            own.append((alpha, n, noise, rule, ours, theirs, least <= low and high <= most))
        rows += own
        if all(row[-1] for row in own):
            reproduced.append(alpha)
    finding = (
        f"at alpha = {' and '.join(reproduced) or '1 or 0.1'}, each of our 95% intervals for the "
        "share of runs that never stop lies within the paper's (seed 0)"
    )
    table = [("alpha", "n", "eps", "rule", "ours", "the paper's", "within"), *rows]
    return support(bool(reproduced), finding, table)
