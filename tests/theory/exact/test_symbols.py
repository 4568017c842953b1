"""A typed name is one symbol everywhere, and has no sign beyond what its object needs."""

import itertools

import mpmath
import numpy as np
import pytest
import sympy as sp

from cascadelab.numerics import as_channel, certify
from cascadelab.theory import (
    Densities,
    Discrete,
    InputError,
    Lattice,
    NoisyTesting,
    Poisson,
    RegularTree,
    parse,
)


def test_a_channel_is_differentiated_and_substituted_by_name():
    kl = NoisyTesting("p", "eps").kl_10
    slope = sp.diff(kl, parse("eps")).subs("p", parse("0.5")).subs("eps", parse("0.1"))
    expected = mpmath.diff(lambda e: (1 - 2 * e) * mpmath.log((1 - e) / e) / 2, 0.1)
    assert float(slope) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        (lambda: RegularTree("k").f.closed_form, "k t"),
        (lambda: RegularTree("k").f("m"), "k m"),
        (lambda: RegularTree("k").F.leading_term, "k z"),
        (lambda: Lattice("l").r.leading_term, "l n"),
        (lambda: Lattice(2).distance_sum("n"), "n"),
        (lambda: Poisson("a", "b").psi("s"), "a b s"),
        (lambda: Poisson(1, 2).I("x"), "x"),
        (lambda: Poisson(1, 2).a1(), "k"),
        (lambda: Densities("a*exp(-a*y)", "exp(-y)", support=(0, "inf")).q0, "a y"),
    ],
)
def test_formulas_hold_the_symbols_that_parse_makes(formula, names):
    assert formula().free_symbols == {parse(name) for name in names.split()}


@pytest.mark.parametrize(
    "spelling",
    [
        "poisson:1+a,1+b",
        "exponential:a*b,1",
        "gaussian:0,a,b",
        "testing:a,b",
        "testing:-a,1/2+b",
        "bernoulli:a,a+b",
        "discrete:a,b,1-a-b:1/4,1/4,1/2",
    ],
)
def test_the_conditions_hold_exactly_where_the_numbers_make_a_channel(spelling):
    conditions = as_channel(spelling).conditions
    kind, _, arguments = spelling.partition(":")
    for a, b in itertools.product(["-1", "-1/4", "0", "1/4", "1/2", "1"], repeat=2):
        try:
            as_channel(kind + ":" + arguments.replace("a", f"({a})").replace("b", f"({b})"))
            valid = True
        except InputError:
            valid = False
        at = {"a": parse(a), "b": parse(b)}
        assert all(condition.subs(at) for condition in conditions) == valid, (a, b)


def test_a_sign_that_the_caller_declared_is_a_condition():
    h = sp.Symbol("h", positive=True)
    assert [str(condition) for condition in Poisson(1, 1 + h).conditions] == ["h > 0"]


def test_densities_are_right_at_negative_parameters():
    wide = Densities("exp(-y^2/2)/sqrt(2*pi)", "exp(-y^2/(2*c^2))/sqrt(2*pi*c^2)")
    assert all(condition.subs("c", -2) for condition in wide.conditions)
    assert float(certify(wide.kl_10.subs("c", -2))) == pytest.approx(1.5 - np.log(2))
    signed = Densities("exp(-y^2/2)/sqrt(2*pi)", "exp(-y^2/(2*c^2))/(c*sqrt(2*pi))")
    assert not all(condition.subs("c", -2) for condition in signed.conditions)
    waits = Densities("-a*exp(a*y)", "exp(-y)", support=(0, "inf"))
    assert float(certify(waits.kl_10.subs("a", -2))) == pytest.approx(1 - np.log(2))


def test_floats_need_sum_to_one_only_within_rounding():
    counts = Discrete(np.array([3, 5, 9]) / 17, np.array([7, 4, 6]) / 17)
    assert certify(counts.kl_10, 10).decimal == "0.1532776570"
    for dtype in (np.float64, np.float32):
        weights = np.random.default_rng(1).random((2, 9)).astype(dtype)
        q0, q1 = weights / weights.sum(axis=1, keepdims=True)
        kl = float(certify(Discrete(q0, q1).kl_10))
        assert kl == pytest.approx(np.sum(q1 * np.log(q1 / q0)), rel=1e-5)
    with pytest.raises(InputError, match="sum to"):
        Discrete([0.333333, 0.333333, 0.333333], [0.2, 0.3, 0.5])
