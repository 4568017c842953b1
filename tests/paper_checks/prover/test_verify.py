import math
import random
import sys
import time
from fractions import Fraction
from functools import cache

import mpmath
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from cascadelab.numerics import as_topology
from cascadelab.paper_checks import check, verify
from cascadelab.paper_checks.prover import for_all as everywhere
from cascadelab.paper_checks.prover import limits
from cascadelab.paper_checks.verdict import Verdict
from cascadelab.theory import (
    Budget,
    Cartesian,
    Densities,
    Evidence,
    ImplicitGraph,
    InputError,
    Lattice,
)

# verdict | statement | topology | channel | variable | assumptions
CLAIMS = """
proved | F(log(n)) ~ log(log(n))/log(k-1) | tree:k | | n |
proved | f1(t) >= t + 1 | net:kagome | | |
proved | f1(t) >= t + 1 | tree:k | | |
proved | ball(2*t) <= f(2*t) | tree:k | | |
proved | sphere(t) ~ 2^l/factorial(l-1)*t^(l-1) | lattice:l | | t |
proved | F(z) = Theta(z^(1/(l+1))) | lattice:3 | | z |
proved | f(floor(log(n)/2)) = o(n) | tree:3 | | n |
proved | sphere(t) = k*(k-1)^(t-1) | tree:k | | | t >= 1
refuted | sphere(t) = k*(k-1)^(t-1) | tree:k | | |
proved | F1(z) <= z | tree:k | | |
refuted | F1(z) <= z - 1 | tree:3 | | |
proved | F(f(t)) = t | net:kagome | | |
proved | r(n) <= log(n)/log(2) | tree:3 | | |
refuted | sphere(t) ~ 9*t/2 | net:kagome | | t |
proved | sphere(t) = Theta(t) | net:kagome | | t |
proved | f(t) >= 2^t | hyperbolic:5,4 | | |
refuted | f(t) <= 100*2.29^t | hyperbolic:5,4 | | |
proved | ball(2*F(log(n))) = Theta(log(n)^2) | tree:3 | | n |
refuted | log(exp(p*n) + exp(q*n))/n ~ q | | | n | p > 0, q > 0
proved | log(exp(p*n) + exp(q*n))/n ~ max(p, q) | | | n | p > 0, q > 0
refuted | exp(p*n)/(exp(p*n) + exp(q*n)) = o(1) | | | n | p > 0, q > 0
proved | exp(p*n)/(exp(p*n) + exp(q*n)) = o(1) | | | n | p < q
refuted | n^p = O(n^1000) | | | n | p > 0
refuted | (p - 17/13)*n + 1 = Theta(n) | | | n |
proved | binomial(2*n, n) ~ 4^n/sqrt(pi*n) | | | n |
proved | binomial(2*n, n) <= 4^n | | | |
proved | factorial(n) <= n^n | | | |
proved | exp(x) >= 1 + x | | | |
refuted | exp(x) > 1 + x | | | |
proved | x*log(x) >= x - 1 | | | |
proved | (p + q)/2 >= sqrt(p*q) | | | | p >= 0, q >= 0
proved | (1 + 1/n)^n < e | | | |
proved | t^10 <= 1.001^t + 1e60 | | | |
refuted | t^10 <= 1.001^t + 1e49 | | | |
proved | log(n) <= n^(1/100) + 1000 | | | |
refuted | log(n) <= n^(1/100) + 300 | | | |
proved | floor(t/2) + ceil(t/2) = t | | | |
proved | (1 + x)^t >= 1 + t*x | | | | x >= 0
proved | sqrt(x)^2 >= 0 | | | |
refuted | 1/(t - 5.5) <= 1 | | | |
proved | I(x) = x^2/(4*mu^2) | | gaussian:0,mu | | x > 0
proved | lambda >= beta^2 | | gaussian:0,mu | |
proved | C <= theta | | testing:0.5,0.1 | |
proved | distance_cdf(3, d) > 0.96 | | | | 3 <= d <= 20
proved | distance_law(3, 0, n) ~ 1/4 | | | n |
proved | val_B(1e100) < 7 | tree:3 | gaussian:0,1 | |
supported | val_B(n) ~ log(log(n))/log(2) | tree:3 | gaussian:0,1 | n |
refuted | val_B(n) ~ log(n)^(1/3) | lattice:2 | gaussian:0,1 | n |
undecided | val_B(n) - log(log(n))/log(2) = O(1) | tree:3 | gaussian:0,1 | n |
undecided | val_B(1e1000) = val_M(1e1000, 0.1) | tree:3 | testing:0.5,0.1 | |
undecided | log(sqrt(n) - floor(sqrt(n))) = O(1) | | | n |
refuted | 2^floor(log(n)/log(2)) ~ n | | | n |
proved | 2*t != 7 | | | |
refuted | 2^t != t^2 | | | |
refuted | t^2 != 1e12 | | | |
undecided | x^2 != 2 | | | |
proved | t >= 0 | | | | t > 1e9999
proved | eta^2 + lamda^2 >= 0 | | gaussian:0,1 | | lamda real
undecided | F(z) - r(floor(z)) = o(1) | biregular:3,4 | | z |
refuted | m = O(n) | | | n | m = n^2
proved | m = o(n) | | | n | m = floor(sqrt(n))
refuted | f(t) <= log(n) | tree:3 | | n | t = F(n)
proved | kl_10 ~ 8*p*h^2 | | testing:p,1/2-h | w | h = 1/w
proved | log(p*n) ~ log(n) | | | n |
undecided | F(k^2) = O(1) | tree:k | | k |
refuted | I(x) < x | | testing:0.5,0.1 | x |
proved | I(x) > x | | testing:0.5,0.1 | x |
refuted | psi(s) < s | | exponential:2,1 | s |
refuted | beta = O(1) | | exponential:a,1 | a |
refuted | beta < inf | | exponential:a,1 | |
proved | beta < inf | | exponential:a,1 | | a < 2
proved | lambda = inf | | exponential:1,0.5 | |
proved | 1/beta = 0 | | exponential:a,1 | | a >= 2
refuted | n^2 >= n | | | | n real, n > 0
refuted | abs(m) = m | | | | m real
refuted | abs(m) = m | | | | m integer
refuted | t^3 >= 0 | | | | t real, -1 <= t <= 1
refuted | t >= 0 | | | | t^2 <= 9
refuted | z > 0 | | | | z < 0
refuted | m >= 0 | | | | -n <= m <= n
proved | t^2 <= 100 | | | | t <= 10
proved | m^2 <= n^2 | | | | m <= n
proved | x < x + 1 | | | | -inf < x < inf
refuted | kl_10 <= h^2/2 | | poisson:1,1+h | | -1/2 <= h <= 1/2
refuted | x^p >= 0 | | | | p = 3, -1 <= x <= 1
refuted | x^p >= 0 | | | | p >= 3, -1 <= x <= 1
refuted | t^p >= 1 | | | | p > 0
refuted | binomial(n,31) >= 1 | | | |
refuted | binomial(n,m) >= 1 | | | |
proved | binomial(n,m) = binomial(n,n-m) | | | |
refuted | ceil(t + exp(1e-130)) = t + 1 | | | |
refuted | ceil(t + sqrt(1 + 1/10^300)) = t + 1 | | | |
proved | floor(t + exp(-1/10^200)) = t | | | |
refuted | floor(t + log(2^1000-1)/log(2)) = t + 1000 | | | |
proved | x > 1 | | | | x >= 1, x >= exp(exp(-3000))
undecided | x > 1 | | | | x >= 1, x >= exp(exp(-30000))
proved | E^2 >= 0 | | | | E real
refuted | val_B(n) <= 5 | tree:3 | gaussian:0,1 | |
refuted | log(log(log(n))) < 5 | | | | n >= 100
proved | abs(distance_law(4,0) - (4/pi - 1)) < 1e-6 | | | |
proved | x + y > 0 | | | | max(x, log(y)) > 1, x > 0
refuted | -n ~ n | | | n |
refuted | floor(n*(2*n+2)/6) = n*(2*n+2)/6 | | | |
proved | x >= 2 | | | | x = 2*n
proved | m >= -4 | | | | m = n - 5
proved | floor(n*(n+1)/2) = n*(n+1)/2 | | | |
proved | m >= 1 | | | | m = n*(n+1)/2
refuted | t >= 0 | | | | t > -inf
refuted | t >= 0 | | | | t >= -1e40
refuted | m >= 0 | | | | -n <= 2*m <= n
refuted | m >= 0 | | | | m + n >= 0
refuted | m >= 0 | | | | abs(2*m) <= n
proved | m >= 0 | | | | n - m >= 0
proved | m >= 0 | | | | m + n >= 3
proved | binomial(n+1,m+1) = binomial(n,m) + binomial(n,m+1) | | | |
proved | binomial(n,m) = binomial(n-1,m-1) + binomial(n-1,m) | | | | 1 <= m <= n
proved | binomial(n,m+1) = binomial(n,m)*(n-m)/(m+1) | | | | m <= n
"""
ROWS = [[cell.strip() for cell in row.split("|")] for row in CLAIMS.strip().split("\n")]
topology = cache(as_topology)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row[1]} {row[2]} {row[5]}")
def test_claims(row):
    verdict, statement, on, channel, variable, assume = row
    found = verify(
        statement, on=on or None, channel=channel or None, as_=variable or None, assume=assume
    )
    assert found.verdict == verdict, found
    assert (found.witness is not None) == (verdict == "refuted")


def test_a_refutation_gives_the_smallest_witness_or_the_constant():
    first = next(t for t in range(9999) if Fraction(101, 100) ** t + 10**6 < t * t)
    assert verify("1.01^t + 1e6 >= t^2").witness["t"] == str(first)
    assert verify("f(t) ~ 2^t", on="tree:3", as_="t").witness["constant"] == "6"
    assert verify("f1(t) ~ (k-1)^t", on="tree:k", as_="t").witness["constant"] == "(k - 1)/(k - 2)"
    assert verify("n^2 = O(n*log(n))", as_="n").witness["limit"] == "inf"
    assert verify("-n^2 ~ n", as_="n").witness["limit"] == "-inf"
    ratio = verify("(1 - (-1)^n)*2^n = O(1)", as_="n").witness["ratio"]
    assert verify(f"{ratio} = 2*2^n")


def test_a_fraction_is_never_taken_for_a_whole_number():
    assert not verify("floor(2^(n^2+1)/6) = 2^(n^2+1)/6", as_="n")
    assert not verify("m > 0", assume="m = 2^(t+1)/6", seconds=1)


def test_an_optimal_value_at_a_fixed_size_is_a_constant_in_a_limit():
    options = {"on": "tree:3", "channel": "gaussian:0,1", "as_": "n"}
    assert verify("val_B(m) = o(n)", assume="2 <= m <= 3", **options).rests_on == ()


def test_a_pasted_claim_reads_as_a_typed_one():
    pasted = verify(
        "t\u00a0\u2212\u202f1 \u2264 2\u00d7t \u2013 3\u200b \u2260 2\u22c5t",
        assume="t\u00a0\u2265\u00a02,\u00a0t \u2260 5",
    )
    assert pasted and pasted == verify("t - 1 <= 2*t - 3 != 2*t", assume="t >= 2, t != 5")


def test_long_integers_are_cut_short_in_a_reason():
    before = sys.get_int_max_str_digits()
    assert verify("t > 0", assume="t >= 1e9999").reason.endswith("1000000000...(10,000 digits)")
    assert sys.get_int_max_str_digits() == before


def test_a_verdict_says_if_it_leaves_values_out():
    assert verify("x^2 > 0", assume="x != 0").reason.endswith("that is admissible")
    assert verify("1/n > 0").reason.endswith("whole n >= 1")


def test_a_verdict_says_what_was_understood():
    found = verify("binomial(n,k) <= n^3 + 1/x^2", on="tree:3", assume="x < 1")
    assert found and found.fixed == {"k": 3}
    assert found.variables == {
        "n": "an integer with n >= 1 (by default)",
        "x": "a real number with x < 1",
    }
    assert found.left_out == ("1/x^2 needs a divisor other than 0",)
    assert all(part in str(found) for part in ("k = 3", "n >= 1", "1/x^2 needs"))
    assert verify("log(log(log(n))) > 0", assume="n >= 100").left_out == ()


def test_a_witness_has_enough_digits_to_show_the_failure():
    tiny = float(mpmath.log1p(mpmath.exp(-500)))
    witness = verify("x*log(1+exp(-500)) <= 0", assume="x>0").witness
    assert float(witness["left side"]) == pytest.approx(tiny, rel=1e-9, abs=0)
    assert float(verify("1 + exp(-500) <= 1").witness["left - right"]) == pytest.approx(
        tiny, rel=1e-9, abs=0
    )
    close = verify("sqrt(2) + 1e-15 <= sqrt(2)").witness
    assert Fraction(close["left side"]) > Fraction(close["right side"])


def test_a_printed_constant_can_be_typed_again():
    constant = verify("(1 + 1/n)^n ~ 1", as_="n").witness["constant"]
    assert verify(f"(1 + 1/n)^n ~ {constant}", as_="n")


@pytest.mark.parametrize("claim", ["val_B(n) ~ F(log(n)/kl_10)", "val_B(n) = Theta(F(log(n)))"])
def test_a_verdict_names_the_written_argument_that_it_rests_on(claim):
    found = verify(claim, on="lattice:2", channel="gaussian:0,1", as_="n")
    assert "polynomial growth" in found.rests_on[0] and "written argument" in str(found)


def test_an_unproved_claim_is_undecided_and_an_old_file_that_expects_verified_passes(tmp_path):
    unproved = "floor(sqrt(n^2 + n)) = n"
    found = verify(unproved, seconds=2)
    assert found.verdict == "undecided" and found.held in found.reason
    for claim, passes in (
        (unproved, True),
        ("n >= 1", True),
        ("n >= 2", False),
        ("x^2 != 2", False),
    ):
        file = tmp_path / "claims.toml"
        file.write_text(f'version = 1\n[[claim]]\nstatement = "{claim}"\nexpect = "verified"')
        assert bool(check(file)) == passes


@pytest.mark.slow
def test_a_failure_beyond_any_written_number_is_found():
    assert verify("log(log(log(log(log(n))))) < 5").verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "options"),
    [
        ("x > 1/1000", {"assume": "x >= 1/1000"}),
        ("x < 1e50", {}),
        ("m < n^2", {"assume": "m <= n^2"}),
        ("ceil(t + exp(1e-130)) = t + 1", {}),
        ("psi(s) < 1e9", {"channel": "exponential:2,1"}),
        ("m = O(n)", {"as_": "n", "assume": "m = n^2"}),
        ("n ~ 2*n", {"as_": "n"}),
        ("I(x) < x", {"as_": "x", "channel": "testing:0.5,0.1"}),
    ],
)
def test_the_evaluator_catches_a_prover_that_proves_everything(claim, options, monkeypatch):
    wrong = Verdict(Evidence.PROVED, "by mistake")
    monkeypatch.setattr(everywhere, "decide", lambda *_: (wrong, None))
    monkeypatch.setattr(limits, "decide", lambda *_: wrong)
    with pytest.warns(RuntimeWarning, match="two methods disagree"):
        assert verify(claim, **options).verdict == "undecided"


def test_the_evaluator_catches_a_false_counterexample(monkeypatch):
    wrong = Verdict(Evidence.REFUTED, "it fails at x = -1")
    monkeypatch.setattr(everywhere, "decide", lambda *_: (wrong, {"x": sp.Integer(-1)}))
    with pytest.warns(RuntimeWarning, match="two methods disagree"):
        assert verify("x > 0", assume="x > 1").verdict == "undecided"


def test_the_time_limit_covers_reading_the_claim():
    found = verify(
        " + ".join(f"log((x + y + {i})^9 - {i})" for i in range(200)) + " > 0", seconds=1
    )
    assert "reading the claim passed the limit" in found.reason


def test_a_verdict_says_when_it_covers_one_vertex_or_edge():
    assert "other vertices may differ" in verify("sphere(1) = 3", on="biregular:3,4").reason
    assert "other edges may differ" in verify("F1(1) = 0", on="tree:3 x lattice:1").reason
    assert "differ" not in verify("f(1) = 7", on="tree:3 x lattice:1").reason


def size(rng):
    """A sum, with the growth (rate, power, power of log) and coefficient of its largest term."""
    shapes = set()
    for _ in range(rng.randint(1, 3)):
        rate = rng.choice([1, 1, 1, 2, 3])
        shapes.add((math.log(rate), Fraction(rng.randint(-2, 4), 2), rng.randint(-1, 2)))
    terms = [(shape, rng.randint(1, 4)) for shape in sorted(shapes, reverse=True)]
    signs = ["", *rng.choices("+-", k=len(terms) - 1)]
    text = " ".join(f"{sign} {written(*term)}" for sign, term in zip(signs, terms, strict=True))
    return f"({text})", *terms[0]


def written(shape, c):
    rate = Fraction(math.exp(shape[0])).limit_denominator(100)
    return f"({c})*({rate})^n*n^({shape[1]})*log(n)^({shape[2]})"


def asymptotic(rng):
    (text, shape, c), (other, theirs, d) = size(rng), size(rng)
    side = rng.choice([1, -1])
    text, c = f"{text} {'*' if side > 0 else '/'} {other}", c * Fraction(d) ** side
    shape = [a + side * b for a, b in zip(shape, theirs, strict=True)]
    step, factor = rng.choice([0, 0, 1, -1]), rng.choice([1, 1, Fraction(1001, 1000)])
    shape[rng.choice([1, 2])] += Fraction(step, 100)
    relation = rng.choice(["~", "O", "o", "Theta"])
    truth = {"~": step == 0 and factor == 1, "O": step >= 0, "o": step > 0, "Theta": step == 0}
    right = written(shape, c * factor)
    claim = f"{text} ~ {right}" if relation == "~" else f"{text} = {relation}({right})"
    return truth[relation], claim, {"as_": "n"}


def parametric(rng):
    a, b, c = (rng.randint(1, 4) for _ in range(3))
    low = Fraction(rng.randint(0, 8), 2)
    form = rng.choice(["n^({})", "exp(({})*n)", "log(n)^({})"])
    left, right = form.format(f"{a}*p + {b}*q"), form.format(f"{c}*p + {b}*q + 2")
    strict = rng.choice([">", ">="])
    # The claim is (c - a) p + 2 < 0 for every admissible p.
    edge = (c - a) * low + 2
    truth = c < a and (edge < 0 or (edge == 0 and strict == ">"))
    return truth, f"{right} = o({left} + 1)", {"as_": "n", "assume": f"p {strict} {low}, q > 0"}


def whole(rng):
    base, power, start = rng.choice(["2", "3", "1.1"]), rng.randint(1, 4), rng.randint(0, 5)
    a, b = rng.randint(1, 9), rng.randint(-9, 9)
    least = min(
        Fraction(base) ** t - a * t**power + b * (t // 2) for t in range(start, 600)
    )  # By then the exponential has won.
    c = math.ceil(-least) - rng.choice([0, 1])
    claim = f"{base}^t + {b}*floor(t/2) + {c} >= {a}*t^{power}"
    return least + c >= 0, claim, {"assume": f"t >= {start}"}


def growing(rng):
    on = rng.choice(
        ["tree:3", "lattice:2", "lattice:3", "net:kagome", "net:4.8.8", "biregular:3,4"]
    )
    small, a = (
        rng.choice(["sphere", "f1"]),
        rng.randint(1, 30) if "l" in on[:5] or "net" in on else 1,
    )
    f, other = topology(on).f.terms(400), getattr(topology(on), small).terms(400)
    least = min(x - a * y for x, y in zip(f, other, strict=True))
    c = -least - rng.choice([0, 1])
    return least + c >= 0, f"f(t) + {c} >= {a}*{small}(t)", {"on": topology(on)}


def real(rng):
    a, b, gap = (
        Fraction(rng.randint(-9, 9), 4),
        rng.randint(1, 5),
        rng.choice([0, "0.001", "-0.001"]),
    )
    claims = [
        f"{b}*x^2 + {b * a * a} + {gap} >= {2 * a * b}*x",
        f"exp({b}*x) + {gap} >= 1 + {b}*x",
        f"log(1 + {b}*x) <= {b}*x + {gap}",
        f"z + {b * b}/z + {gap} >= {2 * b}",
    ]
    return Fraction(gap) >= 0, rng.choice(claims), {}


@pytest.mark.parametrize("count", [8, pytest.param(80, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", [asymptotic, parametric, whole, growing, real])
def test_generated_claims(kind, count):
    rng, decided, truths, times = random.Random(count), 0, set(), []
    for _ in range(count):
        truth, claim, options = kind(rng)
        start = time.process_time()
        found = verify(claim, **options)
        times.append(time.process_time() - start)
        assert found.verdict != ("refuted" if truth else "proved"), found
        decided += found.verdict in ("proved", "refuted")
        truths.add(truth)
    print(f"{decided} of {count} decided, {sum(s < 2 for s in times)} within 2 s")
    assert decided >= 0.95 * count and (count < 20 or truths == {True, False})


def test_what_rests_on_a_fit_or_on_quadrature_is_never_proved():
    plane = ImplicitGraph((0, 0), Lattice(2).neighbors).within(Budget(5))
    assert verify("f1(t) = (t + 1)^2", on=plane).verdict == "fitted"
    assert verify("f1(t) <= 1e9", on=plane).verdict == "undecided"
    assert verify("F(z) >= 0", on=Cartesian(plane, Lattice(1))).verdict == "fitted"
    with pytest.raises(InputError, match="need proved growth"):
        verify("val_B(100) < 50", on=plane, channel="gaussian:0,1")
    laplace = Densities("exp(-abs(y)) / 2", "exp(-abs(y - 1)) / 2")
    assert verify("kl_10 > 0", channel=laplace).verdict == "undecided"


@pytest.mark.slow
def test_slow_work_meets_its_limit():
    found = verify(
        "(a + b + c + x + y + 1)^40 >= a^40 + exp(-x)", assume="a>0,b>0,c>0,x>0,y>0", seconds=1
    )
    assert found.exit_code in (0, 3)
    assert verify("2^(2^(2^t)) >= factorial(factorial(t))", seconds=1).exit_code == 3
    assert verify("f(1e9999*t) > 0", on="tree:3", seconds=1).exit_code in (0, 3)
    assert verify("log(n + 1e9999) >= log(n) + 1/n^2", seconds=1).exit_code in (0, 3)
    assert verify(" + ".join(f"log(1e9999 + {i})" for i in range(1, 60, 2)) + " > 0")
    assert verify("F(1e99999) > 0", on="tree:k", seconds=1).exit_code in (0, 3)


@pytest.mark.parametrize(
    ("statement", "options", "cause"),
    [
        ("9^9^9 > 1", {}, "limit|digits"),
        ("factorial(1e9) > 1", {}, "limit|digits"),
        ("t + * 2 > 1", {}, r"character 5\n  t \+ \* 2 > 1\n      \^"),
        ("t + 1", {}, "relation"),
        ("__import__('os').system('x') = 1", {}, "character 1"),
        ("lgo(n) > 0", {}, "try 'log'"),
        ("n ~ n + 1", {}, "--as"),
        ("n ~ n + 1", {"as_": "t"}, "unknown variable"),
        ("n ~ n + 1", {"as_": "n", "assume": "n < 9"}, "cannot tend"),
        ("n = n + O(1)", {}, "--as"),
        ("f(t) > 0", {}, "--on"),
        ("f(t/2) > 0", {"on": "tree:3"}, "whole number"),
        ("D > 0", {}, "--channel"),
        ("t > 0", {"assume": "t > 3, t < 2"}, "no value"),
        ("t > 0", {"assume": "t^2 = 5, 0 <= t < 9"}, "no value"),
        ("log(1, 2, 3) > 0", {}, "1 or 2 arguments"),
        ("(" * 99 + "t" + ")" * 99 + " > 0", {}, "nested"),
        ("lamda > 0", {"channel": "gaussian:0,1"}, "try 'lambda'"),
        ("KL_10 > 0", {"channel": "gaussian:0,1"}, "try 'kl_10'"),
        ("n != 0", {"as_": "n"}, "cannot use !="),
        ("distance_cdf(3, 300) > 0", {}, "d from 0 to 299"),
        ("f(t) > 0", {"on": "cycle:9"}, "finite or random"),
        ("t >= 0", {"seconds": 0}, "at least 1"),
        ("x < n", {"as_": "n", "assume": "x > n"}, "stays fixed"),
        ("m = o(n)", {"as_": "n", "assume": "m <= n"}, "stays fixed"),
        ("m = o(n)", {"as_": "n", "assume": "m = n/2"}, '"m real"'),
        ("log(5 - n) = O(1)", {"as_": "n"}, "cannot tend"),
        ("n > 0", {"as_": "n", "assume": "n^2 < 100"}, "cannot tend"),
        ("f(t) >= 2^t", {"on": "tree:k", "assume": "k >= 2"}, "need k >= 3"),
        ("f(t) >= 2^t", {"on": "tree:k", "assume": "k real"}, "cannot be real"),
        ("(1 + 1/n)^n < E", {}, "try 'e'"),
        ("3 < Pi", {}, "try 'pi'"),
        ("t^2 = t", {"assume": "0 < t < 1"}, "no value.*t is an integer"),
        ("log(0) < 1", {}, "needs a positive argument"),
        ("beta - lambda < 1", {"channel": "exponential:1,0.5"}, "infinite"),
        ("beta ~ lambda*n", {"channel": "exponential:1,0.5", "as_": "n"}, "to be finite"),
    ],
)
def test_refusals(statement, options, cause):
    with pytest.raises(InputError, match=cause):
        verify(statement, **options)


WORDS = (
    "t n x 0 1 2.5 9 + - * / ^ ( ) ( ) , <= = > ~ log( exp( f( F( floor( factorial( O( max( \x1b"
)


@settings(max_examples=150)
@given(st.text() | st.lists(st.sampled_from(WORDS.split(" ")), max_size=9).map(" ".join))
def test_any_text_gives_a_verdict_or_a_clean_error(text):
    for claim in (text, f"{text} >= t"):
        try:
            shown = str(verify(claim, on="tree:3", seconds=1))
        except InputError as error:
            shown = str(error)
        assert shown.replace("\n", "").isprintable()
