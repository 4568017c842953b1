from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import oracles
from cascadelab.numerics import certify
from cascadelab.theory import InputError, RegularTree, Undecided, parse


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1", sp.Rational(1, 10)),
        ("1e100", 10**100),
        ("1E-3", sp.Rational(1, 1000)),
        (" .5 + 05. ", sp.Rational(11, 2)),
        ("-2^2", -4),
        ("2**3^2", 512),
        ("2^-1*3", sp.Rational(3, 2)),
        ("8/4/2 - 1 - 1", -1),
        ("exp(2*log(3)) + sqrt(16) + abs(-1)", 14),
        ("lambda + N + S + E + I + gamma", sum(sp.symbols("lambda N S E I gamma"))),
    ],
)
def test_parse(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("__import__('os')", "character 1"),
        ("print(1)", "not a function"),
        ("x.real", "character 2"),
        ("[1]", "character 1"),
        ("2p", "operator"),
        ("(1", "the end"),
        ("", "the end"),
        ("1/0", "divides by zero"),
        ("1/(log(6) - log(2) - log(3))", "divides by zero"),
        ("x/(x - x)", "divides by zero"),
        ("log(0)", "finite real"),
        ("sqrt(-1)", "finite real"),
        ("(-8)^(1/3)", "finite real"),
        ("nan", "finite number"),
        ("9^9^9", "digits"),
        ("(9^9999)^9999", "digits"),
        ("exp(exp(exp(9)))", "digits"),
        ("exp(1e9*log(9))", "digits"),
        ("1e999999999", "digits"),
        ("(" * 500 + "1" + ")" * 500, "nested"),
        ("-" * 500 + "1", "nested"),
        ("1+" * 6000 + "1", "characters"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text)


def test_typed_code_is_not_run(tmp_path):
    target = tmp_path / "made"
    with pytest.raises(InputError):
        RegularTree(f"open({str(target)!r}, 'w')")
    assert not target.exists()


PIECES = [*"0129.()+-*/^ ex", "**", "1e9", "log(", "exp(", "sqrt(", "abs(", "pi", "0.37"]


@settings(max_examples=400)
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_gives_a_formula_or_a_printable_refusal(text):
    try:
        assert isinstance(parse(text), sp.Expr)
    except InputError as error:
        assert str(error).isprintable()


@pytest.mark.parametrize(
    ("text", "oracle"),
    [
        ("20^0.876543211", lambda: mpmath.mpf(20) ** mpmath.mpf("0.876543211")),
        ("(1 + 1e-40)^1e40", lambda: mpmath.e),
        ("exp(1e-300) - 1", lambda: mpmath.mpf("1e-300")),
        ("-exp(-1e5)", lambda: -mpmath.exp(-100000)),
    ],
)
def test_values_that_defeat_exact_or_fixed_precision_arithmetic(text, oracle):
    assert oracles.close(certify(text, 35), oracle(), 34)


@settings(max_examples=300)
@given(st.fractions(-10, 10, max_denominator=2000), st.integers(-25, 25), st.integers(1, 20))
def test_decimals_are_correctly_rounded(fraction, exponent, digits):
    value = fraction * Fraction(10) ** exponent
    nearest = Context(digits, ROUND_HALF_EVEN).divide(value.numerator, value.denominator)
    printed = Decimal(certify(value, digits).decimal)
    assert printed == nearest or Fraction(printed) == value  # a tie gets one more digit


@pytest.mark.parametrize(
    ("value", "digits", "decimal"),
    [
        ("0.15", 1, "0.15"),
        ("0.9996", 3, "1.00"),
        ("0.9994", 3, "0.999"),
        ("1000", 3, "1.00e3"),
        ("999", 3, "999"),
        ("log(100)/log(10)", 3, "2.00"),
        ("log(6) - log(2) - log(3)", 3, "0"),
        (np.float32(0.1), 12, "0.100000000000"),
    ],
)
def test_edges_of_rounding(value, digits, decimal):
    assert certify(value, digits).decimal == decimal


def test_a_logarithm_near_one_keeps_its_digits_inside_sympy():
    tiny = parse("log(1 + 1e-200)")
    assert float(tiny) == pytest.approx(1e-200, abs=0)
    assert certify("abs(log(1 + 1e-200) - 1e-300)", 3).decimal == "1.00e-200"
    assert sp.latex(parse("log(1.001)")) == sp.latex(sp.log(sp.Rational(1001, 1000)))


def test_a_formula_that_sympy_has_rounded_is_not_certified():
    formula = parse("log(1 + p)")
    with pytest.raises(InputError, match="float"):
        certify(formula.subs("p", 0.1), 30)
    assert oracles.close(certify(formula.subs("p", parse("0.1")), 30), mpmath.log("1.1"), 29)


def test_many_digits_survive_conversion_to_mpmath():
    value = certify("pi", 5000).mpf
    with mpmath.workdps(5010):
        assert oracles.close(value, +mpmath.pi, 4999)


def test_an_unprovable_zero_is_refused_not_guessed():
    with pytest.raises(Undecided):
        certify(sp.atan(sp.S.Half) + sp.atan(sp.Rational(1, 3)) - sp.pi / 4)


def test_signs_as_they_are_typeset():
    assert parse("\u22123 \u00d7 2\u00a0\u2013 1") == -7
