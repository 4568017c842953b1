"""Arithmetic on certified values, against exact fractions and mpmath."""

import math
import operator
import pickle
import random
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from flint import arb

from cascadelab.numerics import Value, as_channel, certify, distance_law, tail
from cascadelab.numerics.core.rounding import round_down, round_up
from cascadelab.theory import Evidence, InputError, Undecided


def digits_only(formula, digits=15, evidence=Evidence.VERIFIED):
    return Value(certify(formula, digits).decimal, evidence)


def is_correctly_rounded(text, truth):
    last_place = Fraction(10) ** Decimal(text).as_tuple().exponent
    return abs(Fraction(text) - truth) <= last_place / 2


@pytest.mark.parametrize("make", [certify, digits_only])
def test_every_digit_of_a_chain_of_operations_is_right(make):
    rng, checked = random.Random(1), 0
    for _ in range(60):
        truth = Fraction(rng.randint(-999, 999), rng.randint(1, 999))
        value = make(truth, rng.randint(4, 20))
        for _ in range(4):
            operation = rng.choice([operator.add, operator.sub, operator.mul, operator.truediv])
            # Half of the operands are close enough to cancel most digits.
            other = rng.choice([truth, 1]) * (1 + Fraction(rng.randint(1, 99), 99_991)) or 1
            try:
                value = operation(value, rng.choice([other, make(other, rng.randint(4, 20))]))
            except Undecided:
                assert make is digits_only
                break
            truth = operation(truth, other)
            assert is_correctly_rounded(value.decimal, truth)
            checked += 1
    assert checked > 150


def test_cancellation_costs_digits_only_without_a_formula():
    assert (certify("pi", 10) - Fraction(355, 113)).decimal == "-2.667641891e-7"
    assert (digits_only("pi", 10) - Fraction(355, 113)).decimal == "-2.7e-7"
    with pytest.raises(Undecided, match="no digit"):
        digits_only("pi") - digits_only("pi")


def test_a_long_sum_keeps_its_digits():
    total = sum(digits_only(Fraction(1, k), 20) for k in range(1, 101))
    assert is_correctly_rounded(total.decimal, sum(Fraction(1, k) for k in range(1, 101)))
    assert len(total.decimal) >= 18
    assert (pickle.loads(pickle.dumps(total)) + 1).decimal == (total + 1).decimal


def test_powers_signs_and_infinity():
    root = certify("sqrt(2)")
    assert root**2 == 2 and abs(-root) == root and 2 ** certify(3) == 8
    assert (certify(1) / 3).decimal == "0.333333333333333"
    assert (digits_only("sqrt(2)") ** 2).decimal.rstrip("0") == "2."
    assert (digits_only("pi") * 0).decimal == "0"
    infinite = certify(sp.oo)
    assert infinite > certify("1e400") > 1e308 and root < math.inf and infinite == math.inf
    assert (infinite * 2).decimal == (digits_only("pi") + infinite).decimal == "inf"
    with pytest.raises(ZeroDivisionError):
        root / 0
    with pytest.raises(InputError, match="no real value"):
        infinite - infinite
    assert (certify("2*k") / 2).formula == sp.Symbol("k")


def test_a_tiny_exponential_is_never_written_out():
    bound = tail("poisson:1,2", "1e20").bound
    assert 0 < bound * bound < bound < 2 * bound < 1
    assert 3 * bound / bound == 3
    far = tail("gaussian:0,1", "1e100")
    assert far.exact < 2 * far.exact < far.bound
    with pytest.raises(InputError, match="too long to format"):
        format(bound, ".3e")


def test_a_result_has_the_weakest_evidence():
    for evidence in (Evidence.FITTED, Evidence.UNDECIDED):
        weak = Value("0.333", evidence, sp.Rational(1, 3))
        assert (weak * certify("pi", 40) + 1).evidence is evidence
    assert len((weak * certify("pi", 40)).decimal) <= 4
    with pytest.raises(Undecided, match="not certified"):
        _ = weak < 1
    assert isinstance(sp.sympify(weak), sp.Float)


@pytest.mark.slow
def test_integration_in_floating_point_gives_few_digits():
    from scipy import stats

    value = certify(as_channel((stats.logistic(0), stats.logistic(1))).kl_10, 30)
    assert not value.certified and len(value.decimal.lstrip("0.")) <= 10
    # For logistic laws a distance d apart, the divergence is d coth(d/2) - 2.
    assert float(value) == pytest.approx(1 / math.tanh(0.5) - 2, abs=1e-8)


def test_a_float_gives_a_float():
    pi = certify("pi", 40)
    assert type(pi * 0.1) is type(0.1 * pi) is float
    assert isinstance(np.float64(2) * pi, float)
    assert isinstance(np.int64(2) * pi, Value)
    assert abs(pi * mpmath.mpf(2) - 2 * mpmath.pi) < 1e-38


def test_comparisons_are_about_the_true_quantities():
    third = certify("1/3", 3)
    assert third > Decimal("0.333") and third != 0.333 and third == Fraction(1, 3)
    assert certify("1/10") == 0.1 and certify("1/3 + 1e-50", 3) > third
    assert certify("log(6)") == certify("log(2)") + certify("log(3)")
    assert third != "0.333" and not third < math.nan
    law = distance_law(3)
    assert max(law.pmf[:4]) is law.pmf[1]
    assert certify("1/3", 60) != mpmath.mpf(1) / 3 and certify("1/4") == mpmath.mpf(0.25)
    rounded = digits_only("1/3", 3)
    assert 0.332 < rounded < 0.334
    for relation in (operator.eq, operator.ne, operator.lt, operator.ge):
        for other in (0.333, 0.3334, third):
            with pytest.raises(Undecided, match="too few"):
                relation(rounded, other)
    alike = digits_only("0.3331", 3)
    assert rounded == alike
    with pytest.raises(Undecided, match="too few"):
        operator.le(rounded, alike)


@pytest.mark.parametrize(
    "layout", [".3f", "+.2e", ">12.4g", ".1%", "f", ",.0f", ".5", "010.2f", ".3E"]
)
def test_formats_agree_with_those_of_a_float(layout):
    for formula in ("pi", "-1000*log(7)", "exp(-20)", "0", "3/2"):
        assert format(certify(formula), layout) == format(float(certify(formula)), layout)
    assert format(digits_only("pi"), layout) == format(math.pi, layout)


def test_a_format_never_invents_digits_or_rounds_twice():
    assert f"{certify('pi', 3):.30f}" == mpmath.nstr(mpmath.pi, 31, strip_zeros=False)
    assert f"{certify('0.14999', 2):.1f}" == "0.1"
    assert f"{digits_only('0.14999', 2):.1f}" == "0.15"
    assert f"{certify('1/8'):.2f}" == "0.12"
    assert f"{certify('3e-1000'):.1e}" == "3.0e-1000"
    assert f"{certify('pi', 3):>6}" == "  3.14"
    assert f"{digits_only('pi', 3):.2f}" == "3.14"
    assert round(certify("pi"), 2) == 3.14
    assert (round(certify("1000*log(2)"), -1), round(certify("log(2)"))) == (690, 1)


def test_zero_is_false_and_equal_formulas_are_equal():
    assert not certify("0") and certify("1e-400")
    assert certify("(x + 1)^2") == certify("x^2 + 2*x + 1") != certify("x^2")


def test_arithmetic_with_a_float_uses_the_whole_value():
    assert certify("1e-400") * 1e300 == pytest.approx(1e-100, abs=0, rel=1e-12)
    assert certify("log(2)", 3) - 0.693 == pytest.approx(math.log(2) - 0.693)
    for layout in (".3f", ".30f"):
        with pytest.raises(Undecided, match="not known"):
            format(digits_only("pi", 3), layout)


@pytest.mark.parametrize("make", [certify, digits_only])
def test_conversions_keep_every_digit(make):
    value = make("log(2)", 45)
    assert abs(mpmath.mpf(value) - mpmath.log(2)) < 1e-45
    with mpmath.workdps(15):
        converted = sp.sympify(value)
    assert abs(sp.N(converted - sp.log(2), 60)) < 1e-45


def test_outward_rounding():
    rng = random.Random(2)
    for _ in range(100):
        x = rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20)
        for number in (x, arb(x), Fraction(x), Decimal(x)):
            low, high = round_down(number, 4), round_up(number, 4)
            assert low <= Fraction(x) <= high and high - low <= abs(x) / 999
