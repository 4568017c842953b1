"""Claims with generated surroundings, judged by an evaluator that is written here in mpmath.

A proved claim must hold at every point that the judge tries, and a refuted one must fail at its
witness. The judge builds each formula as a closure, and never sees the product's parser.
"""

import itertools
import math
import operator
import random
import re
from contextlib import suppress
from fractions import Fraction

import mpmath as mp
import pytest

from cascadelab.paper_checks import verify
from cascadelab.theory import InputError

DIGITS = 1500
RELATIONS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}
DEFAULT_LOW = {"t": 0, "m": 0, "n": 1}


class NoValue(Exception):
    pass


class TooClose(Exception):
    """The judge abstains."""


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction | int) else x


def mixed(function):
    def apply(a, b):
        exact = isinstance(a, Fraction) and isinstance(b, Fraction)
        return function(a, b) if exact else function(real(a), real(b))

    return apply


def sign(x):
    if not isinstance(x, Fraction) and abs(x) < mp.mpf(10) ** (200 - DIGITS):
        raise TooClose
    return (x > 0) - (x < 0)


def floor(x):
    if isinstance(x, Fraction):
        return Fraction(math.floor(x))
    if abs(x) > 1e100:
        raise TooClose
    sign(x - mp.nint(x))
    return Fraction(int(mp.floor(x)))


def defined(holds):
    if not holds:
        raise NoValue


def divide(a, b):
    defined(sign(b) != 0)
    return mixed(operator.truediv)(a, b)


def power(a, b):
    if abs(b) > 1000:
        raise TooClose
    whole = floor(b) == b
    if sign(a) == 0:
        defined(sign(b) >= 0)
        return Fraction(sign(b) == 0)
    defined(whole or a > 0)
    return a ** int(b) if whole else real(a) ** real(b)


def log(x):
    defined(sign(x) > 0)
    return Fraction(0) if x == Fraction(1) and isinstance(x, Fraction) else mp.log(real(x))


def exp(x):
    if abs(x) > 1000:
        raise TooClose
    return Fraction(1) if isinstance(x, Fraction) and x == 0 else mp.exp(real(x))


def binomial(a, b):
    if abs(b) > 200:
        raise TooClose
    if floor(b) != b:
        defined(sign(b) >= 0 and sign(mixed(operator.sub)(a, b)) >= 0)
        return mp.binomial(real(a), real(b))
    return math.prod(((a - i) / (i + 1) for i in range(int(b))), start=Fraction(b >= 0))


OPERATIONS = {
    "({} + {})": mixed(operator.add),
    "({} - {})": mixed(operator.sub),
    "({}*{})": mixed(operator.mul),
    "({}/{})": divide,
    "({}^{})": power,
    "max({}, {})": mixed(max),
    "min({}, {})": mixed(min),
    "binomial({}, {})": binomial,
    "({}^2)": lambda x: x * x,
    "({}^3)": lambda x: x * x * x,
    "sqrt({})": lambda x: power(x, Fraction(1, 2)),
    "abs({})": abs,
    "log({})": log,
    "exp({})": exp,
    "floor({})": floor,
    "ceil({})": lambda x: -floor(-x),
}
EXTREME = {
    "exp(1e-130)": lambda: mp.exp(mp.mpf(10) ** -130),
    "exp(-1/10^200)": lambda: mp.exp(-(mp.mpf(10) ** -200)),
    "sqrt(1 + 1/10^300)": lambda: mp.sqrt(1 + mp.mpf(10) ** -300),
    "log(1 + exp(-500))": lambda: mp.log(1 + mp.exp(-500)),
    "(log(2^400 - 1)/log(2) - 399)": lambda: mp.log(2**400 - 1) / mp.log(2) - 399,
    "(exp(pi*sqrt(163)) - 262537412640768743)": lambda: (
        mp.exp(mp.pi * mp.sqrt(163)) - 262537412640768743
    ),
    "((1 + 1e-90)^(1/3))": lambda: mp.cbrt(1 + mp.mpf(10) ** -90),
}


def formula(rng, names, depth, extreme=False):
    """Its text, and its value as a function of a point."""
    if depth == 0 or rng.random() < 0.15:
        if rng.random() < 0.6:
            name = rng.choice(names)
            return name, lambda point: point[name]
        if extreme:
            text = rng.choice(list(EXTREME))
            return text, lambda point: EXTREME[text]()
        number = Fraction(rng.choice(["0", "1", "1", "2", "3", "-1", "1/2", "-3/2"]))
        return f"({number})", lambda point: number
    form, function = rng.choice(list(OPERATIONS.items()))
    parts = [formula(rng, names, depth - 1, extreme) for _ in range(form.count("{}"))]
    text = form.format(*(text for text, _ in parts))
    return text, lambda point: function(*(value(point) for _, value in parts))


def variable(rng, name):
    """Its assumptions, and a test of whether a value is in the range that they state."""
    kind = rng.choice([None, None, "real", "integer"])
    is_whole = kind == "integer" or (kind is None and name in DEFAULT_LOW)
    tests, texts = [], [f"{name} {kind}"] if kind else []
    low = rng.choice([None, Fraction(rng.randint(-6, 4), 2)])
    if low is not None:
        texts.append(f"{name} {(above := rng.choice(['>', '>=']))} {low}")
        tests.append(lambda x: sign(x - low) in RELATIONS[above])
    elif kind is None and name in DEFAULT_LOW:
        tests.append(lambda x: x >= DEFAULT_LOW[name])
    if rng.random() < 0.4:
        high = Fraction(rng.randint(8, 14), 2)
        texts.append(f"{high} {(below := rng.choice(['>', '>=']))} {name}")
        tests.append(lambda x: sign(high - x) in RELATIONS[below])
    return texts, lambda x: (x.denominator == 1 or not is_whole) and all(test(x) for test in tests)


GRID = [Fraction(k, 2) for k in range(-8, 15)]
GRID += [side * Fraction(x) for x in ("1/1000", "1/3", "7/5", "40", "900") for side in (1, -1)]


def truth(relation, left, right, point):
    """None where the judge abstains, or a side is undefined."""
    try:
        a, b = left(point), right(point)
        if mp.inf in (a, b):
            return (a == mp.inf) - (b == mp.inf) in RELATIONS[relation]
        return sign(mixed(operator.sub)(a, b)) in RELATIONS[relation]
    except (NoValue, TooClose):
        return None


def judge(rng, texts, left, right, ranges, assumptions, **options):
    """Verify a claim that holds on a few points, and check the verdict. It returns the verdict."""
    columns = [[x for x in GRID if admits(x)] for admits in ranges.values()]
    points = [dict(zip(ranges, row, strict=True)) for row in itertools.product(*columns)]
    points = rng.sample(points, min(len(points), 150))
    # A claim that is true at a few points is the likeliest to be proved wrongly.
    few = sorted(points, key=lambda point: min(point.values()) <= 0)[:4]
    relations = rng.sample(list(RELATIONS), len(RELATIONS))
    relations.sort(key=lambda r: (any(truth(r, left, right, p) is False for p in few), r == "!="))
    relation = relations[0]
    claim, assume = f"{texts[0]} {relation} {texts[1]}", ", ".join(assumptions)
    failures = [point for point in points if truth(relation, left, right, point) is False]
    try:
        found = verify(claim, assume=assume, seconds=2, **options)
    except InputError as error:
        if "no value satisfies" in str(error):
            assert all(truth(relation, left, right, p) is None for p in points), (claim, assume)
        return "refused"
    if found:
        assert not failures, (found, failures[0])
    if found.verdict == "refuted" and (point := exact_witness(found, ranges)):
        assert all(admits(point[name]) for name, admits in ranges.items()), found
        assert truth(relation, left, right, point) is not True, found
        with suppress(TooClose):  # NoValue would say that a side is undefined at the witness.
            left(point), right(point)
    return found.verdict


def exact_witness(found, names):
    try:
        return {name: Fraction(found.witness[name]) for name in names}
    except (KeyError, ValueError):
        return None


def kinds_and_ranges(rng, extreme=False):
    names = rng.sample(["t", "n", "m", "x", "p"], 1 if extreme else rng.choice([1, 1, 2]))
    (one, left), (other, right) = (formula(rng, names, depth, extreme) for depth in (2, 1))
    used = [name for name in names if re.search(rf"\b{name}\b", f"{one} {other}")]
    if not used:
        return kinds_and_ranges(rng, extreme)
    stated = {name: variable(rng, name) for name in used}
    ranges = {name: admits for name, (_, admits) in stated.items()}
    assumptions = [text for texts, _ in stated.values() for text in texts]
    return judge(rng, (one, other), left, right, ranges, assumptions)


def extreme_constants(rng):
    return kinds_and_ranges(rng, extreme=True)


def exponential_psi(rate0, rate1, s):
    """log E_Q0[L^s], from the integral of q0^(1 - s) q1^s."""
    defined(rate0 > 0 and rate0 != rate1)
    decay = (1 - s) * rate0 + s * rate1
    if decay <= 0:
        return mp.inf
    return mp.log(real(rate0) ** real(1 - s) * real(rate1) ** real(s) / real(decay))


def infinite_values(rng):
    """psi of an exponential channel is infinite on a half-line of its argument or its rate."""
    rate0, rate1 = rng.sample([Fraction(1), Fraction(2), Fraction(7, 2)], 2)
    s = Fraction(rng.choice([-2, 2, 3]))
    text, channel, left = rng.choice(
        [
            ("psi(x)", f"{rate0},{rate1}", lambda p: exponential_psi(rate0, rate1, p["x"])),
            (f"psi({s})", f"x,{rate1}", lambda p: exponential_psi(p["x"], rate1, s)),
            ("log(beta)", f"x,{rate1}", lambda p: exponential_psi(p["x"], rate1, Fraction(2))),
        ]
    )
    other, right = rng.choice([formula(rng, ["x"], 1), ("inf", lambda point: mp.inf)])
    assumptions, admits = variable(rng, "x")
    options = {"channel": f"exponential:{channel}"}
    return judge(rng, (text, other), left, right, {"x": admits}, assumptions, **options)


def tied_to_the_limit(rng):
    """With m = c n^a, the truth of a claim about m^b against n^d depends on a b - d alone."""
    a, b, c, d = (rng.randint(1, 3) for _ in range(4))
    name, relation = rng.choice(["m", "x", "t"]), rng.choice(["O", "o", "Theta", "<"])
    definition = rng.choice([f"{name} = {c}*n^{a}", f"{c}*n^{a} + 5 = {name}"])
    excess = a * b - d
    is_true = {"O": excess <= 0, "Theta": excess == 0}.get(relation, excess < 0)
    claim = f"{name}^{b} < n^{d}" if relation == "<" else f"{name}^{b} = {relation}(n^{d})"
    found = verify(claim, as_="n", assume=definition)
    assert found.verdict == ("proved" if is_true else "refuted"), found
    with pytest.raises(InputError, match="stays fixed"):
        verify(claim, as_="n", assume=definition.replace("=", rng.choice(["<", ">="])))
    return found.verdict


@pytest.mark.parametrize("count", [5, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "kind", [kinds_and_ranges, extreme_constants, infinite_values, tied_to_the_limit]
)
def test_generated_settings(kind, count):
    rng = random.Random(count)
    with mp.workdps(DIGITS):
        verdicts = [kind(rng) for _ in range(count)]
    assert verdicts.count("proved") + verdicts.count("refuted") >= 0.6 * count
    assert count < 20 or {"proved", "refuted"} <= set(verdicts)
