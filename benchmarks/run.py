"""Time the formulas beside what a skilled user would write, as a Markdown table.

    uv run --extra dev python benchmarks/run.py

Each pair is checked to agree before its ratio is printed. Run it on a quiet machine.
"""

import itertools
import math
import time
from fractions import Fraction
from functools import partial

import mpmath
import sympy as sp
from sympy.core.cache import clear_cache

from cascadelab.numerics import as_channel, bounds, certify, constants, distance_law
from cascadelab.theory import Lattice, RegularTree
from cascadelab.theory.exact.implicit import _remembered


def timed(job, repeats=3):
    """The job's result and its best time, with no cache carried from one run to the next."""
    best = math.inf
    for _ in range(repeats):
        clear_cache()
        _remembered.cache_clear()
        began = time.perf_counter()
        result = job()
        best = min(best, time.perf_counter() - began)
        if best > 5:
            break
    return result, best


def row(work, ours, theirs=None, agree=None, target=""):
    result, seconds = timed(ours)
    other = ratio = ""
    if theirs:
        expected, their_seconds = timed(theirs)
        assert agree(result, expected), work
        other, ratio = f"{their_seconds:.3g} s", f"{float(f'{their_seconds / seconds:.2g}'):,g}"
    print(f"| {work} | {seconds:.3g} s | {other} | {ratio} | {target} |", flush=True)


def papers_series(degree, digits, last=10):
    """Theorem 3 in plain mpmath, with p2 and zeta shared between the distances."""
    with mpmath.workdps(digits + 5):
        a = mpmath.mpf(1) / (degree - 2)

        def half_beta(p, q):
            return mpmath.betainc(p, q, 0, 0.5, regularized=True)

        law = [degree * half_beta(a, 1 + a) - (degree - 1)] + [0] * last
        zeta, rising = [mpmath.mpf(1)] + [0] * last, 1 / (2 * a)
        for k in itertools.count(2):
            rising *= (k - 2 + a) / (k - 1 + 2 * a)
            p2 = half_beta(k - 1 + a, 1 + a) - (degree - 1) * half_beta(k + a, a)
            for d in range(1, last + 1):
                term = degree * (degree - 1) ** (d - 1) * 2 * a**d * rising * zeta[d - 1] * p2
                law[d] += term
            if k > last + 1 and term < law[last] / mpmath.mpf(10) ** (digits + 1):
                return law
            zeta = [1] + [zeta[d] + zeta[d - 1] / (k - 1 + a) for d in range(1, last + 1)]


def suffix_sums(degree, n, last, number):
    """The urn recursion with one suffix sum for each depth, in the given type of number."""
    a, sizes = number(1) / (degree - 2), range((n + 1) // 2, n)
    rising = list(itertools.accumulate(range(n), lambda r, j: r * (a + j) / (j + 1), initial=a / a))
    start = math.prod(j / (2 * a + j) for j in range(1, n))
    h = {s: start * rising[n - 1 - s] * (a + n - 1 - s) / a for s in sizes}
    tails = [1]
    for d in range(1, last + 2):
        beyond = sum(rising[s] * h[s] / (2 if 2 * s == n else 1) for s in sizes)
        tails.append(degree * (degree - 1) ** (d - 1) * beyond)
        total = 0
        for s in reversed(sizes):
            h[s], total = total, total + h[s] * a / s
    return [x - y for x, y in itertools.pairwise(tails)]


def rate_at_theta(q0, q1, digits):
    """I(theta) in plain mpmath, by the secant method on the exact derivative."""
    with mpmath.workdps(digits + 5):
        q0, q1 = ([mpmath.mpf(p) for p in law.split(",")] for law in (q0, q1))
        logs = [mpmath.log(b / a) for a, b in zip(q0, q1, strict=True)]
        theta = (mpmath.fdot(q1, logs) - mpmath.fdot(q0, logs)) / 2

        def tilted(s):
            return [a * mpmath.exp(s * x) for a, x in zip(q0, logs, strict=True)]

        def slope(s):
            weights = tilted(s)
            return mpmath.fdot(weights, logs) / sum(weights)

        s = mpmath.findroot(lambda s: slope(1 - s) - slope(s) - theta, 0.25)
        return -s * theta - mpmath.log(sum(tilted(s)) * sum(tilted(1 - s)))


def summed_by_sympy(sphere, z):
    """f by two symbolic sums of the known sphere size, and F by bisection on that."""
    t, s = sp.symbols("t s", integer=True, nonnegative=True)
    ball = 1 + sp.summation(sphere(s), (s, 1, t))
    f = sp.expand(sp.summation(ball.subs(t, s), (s, 0, t)))
    exact = sp.lambdify(t, f * 3, "math")  # Times 3, f has integer coefficients.
    low, high = 0, 1
    while exact(high) < 3 * z:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if exact(middle) < 3 * z else (low, middle)
    return high


def same_digits(digits):
    def agree(values, expected):
        with mpmath.workdps(digits + 5):
            pairs = zip(values, expected, strict=True)
            return all(abs(x.mpf / y - 1) < mpmath.mpf(10) ** (1 - digits) for x, y in pairs)

    return agree


def distance_rows():
    for degree, (digits, target) in itertools.product((4, 7), ((50, "20"), (500, "200"))):
        row(
            f"Limit law, degree {degree}, d <= 10, {digits} digits",
            lambda k=degree, p=digits: distance_law(k, digits=p).pmf,
            lambda k=degree, p=digits: papers_series(k, p),
            same_digits(digits),
            target,
        )
    row(
        "Exact D_n, degree 5, d <= 5, n = 1,000",
        lambda: list(distance_law(5, 1000, 5, exact=True).pmf),
        lambda: suffix_sums(5, 1000, 5, Fraction),
        list.__eq__,
        "about 1 s",
    )
    row("The same at n = 10,000", lambda: distance_law(5, 10_000, 5, exact=True))
    row(
        "Certified D_n, degree 5, d <= 5, n = 1e6",
        lambda: distance_law(5, 10**6, 5).pmf,
        lambda: suffix_sums(5, 10**6, 5, float),
        same_digits(8),
        "about 10 s",
    )
    row("The same at n = 1e1000", lambda: distance_law(5, 10**1000, 5))


def formula_rows():
    for topology, size, sphere in (
        (RegularTree, 3, lambda s: 3 * 2 ** (s - 1)),
        (Lattice, 2, lambda s: 4 * s),
    ):
        row(
            f"Derive f, then F(1e1000), {topology(size)}",
            lambda t=topology, k=size: t(k).F(10**1000),
            lambda sphere=sphere: summed_by_sympy(sphere, 10**1000),
            int.__eq__,
            "well under 1 s",
        )
    row("r_n at n = 1e1000, lattice:3", lambda: Lattice(3).r(10**1000), target="well under 1 s")
    q0, q1 = "0.4,0.3,0.2,0.1", "0.15,0.2,0.25,0.4"
    for digits in (50, 5000):
        row(
            f"I(theta), 4 letters, {digits:,} digits",
            lambda p=digits: [certify(as_channel(f"discrete:{q0}:{q1}").I_theta, p)],
            lambda p=digits: [rate_at_theta(q0, q1, p)],
            same_digits(digits),
        )
    row("All constants of testing:0.3,0.15, 50 digits", lambda: constants("testing:0.3,0.15", 50))


def bracket_rows():
    print("\n| Topology | Channel | n | Bayes value | Ratio | Target | Minimax ratio | Time |")
    print("|---" * 8 + "|")
    sizes = {"1e12": (1.25, 1.4), "1e100": (1.02, 1.2), "1e1000": (1.02, 1.2), "exp(1e9)": ("", "")}
    for i, topology in enumerate(("tree:3", "lattice:2")):
        for channel, n in itertools.product(("gaussian:0,1", "testing:0.5,0.1"), sizes):
            size = {"log_n": "1e9"} if "exp" in n else {"n": n}
            found, seconds = timed(partial(bounds, topology, channel, **size))
            bayes = found.bayes
            print(
                f"| `{topology}` | `{channel}` | {n} | {bayes.lower} to {bayes.upper} | "
                f"{bayes.ratio} | {sizes[n][i]} | {found.minimax.ratio} | {seconds:.2f} s |"
            )


if __name__ == "__main__":
    print("| Work | cascadelab | Alternative | Ratio | Target |\n|---|---|---|---|---|")
    distance_rows()
    formula_rows()
    bracket_rows()
