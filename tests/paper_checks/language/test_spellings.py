import random

import pytest
import sympy as sp
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from cascadelab.paper_checks import verify
from cascadelab.paper_checks.language import vocabulary
from cascadelab.paper_checks.language.claim import read
from cascadelab.paper_checks.language.special_functions import Entire
from cascadelab.paper_checks.language.typeset import latex, plain
from cascadelab.paper_checks.prover import limits
from cascadelab.paper_checks.symbolic.model import Model
from cascadelab.paper_checks.verdict import Verdict
from cascadelab.theory import Evidence, InputError


def reading(text, limit="n"):
    return plain(read(text, Model(), limit, "")[0])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("n! > 2n", "factorial(n) > 2*n"),
        ("(2n)!/n!^2 > n 2^n", "factorial(2*n)/factorial(n)^2 > n*2^n"),
        ("n log n log log n > 0", "n*log(n)*log(log(n)) > 0"),
        ("log n / log log n -> inf", "log(n)/log(log(n)) -> inf"),
        ("log^2 n + log_2 n > log n^2", "log(n)^2 + log(n, 2) > log(n^2)"),
        ("n(n + 1)(n + 2) > |1 - n|", "n*(n + 1)*(n + 2) > abs(1 - n)"),
        ("n\u00b2 = \u03a9(\u03c0n)", "n^2 = Omega(pi*n)"),
        (r"\frac{\log n}{2} \sim \sqrt[3]{pn}", "log(n)/2 ~ root(p*n, 3)"),
        (r"$\left\lfloor \frac n2 \right\rfloor \le e^{-n} n^2$.", "floor(n/2) <= e^(-n)*n^2"),
        (r"\sum_{i=1}^n \frac{1}{i} - 1 = \mathcal{O}(\ln n)", "sum(1/i, i, 1, n) - 1 = O(ln(n))"),
        (r"\int_0^1 u^n (1 + u) \, \mathrm{d}u \to 0", "integral(u^n*(1 + u), u, 0, 1) -> 0"),
        (r"\log {n}^2 < \max\{1, p\frac{n}{2}\}", "log(n^2) < max(1, p*(n/2))"),
        (r"\log_2 \Gamma(n) \geq {n \choose 2}", "log(gamma(n), 2) >= binomial(n, 2)"),
    ],
)
def test_spellings(typed, meant):
    assert reading(typed) == meant


@pytest.mark.parametrize(
    "typed",
    [
        r"\ln\left(1+\frac{1}{n}\right)^n",
        r"\log (2n)!",
        r"\{\sqrt{n}\}",
        r"\log^{(2)} n",
        r"\sin \pi \sqrt{n}",
        r"\sin \frac{1}{2}n",
    ],
)
def test_latex_with_two_readings_is_refused(typed):
    with pytest.raises(InputError, match="two readings"):
        verify(typed + " > 0", as_="n")


def test_an_odd_root_of_a_negative_number_is_real():
    assert verify(r"\lim_{x \to 0} \frac{\sqrt[3]{x}}{|x|^{1/3}} = 1").witness == {"limit": "-1"}
    assert verify(r"\lim_{n \to \infty} \frac{\sqrt[n]{n!}}{n} = \frac{1}{e}")


def test_a_latex_limit_names_its_variable():
    found = verify(r"\lim_{x \to 0^+} x \ln x = 0")
    assert found and found.statement.endswith("as x -> 0+") and "x*ln(x) -> 0" in str(found)


@pytest.mark.parametrize(
    "typed",
    ["1/2n", "1/n log n", "log n/2", "log 2n", "e^2n", "n!!", "sin^-1 n", r"n^10", r"n + \gamma"],
)
def test_a_spelling_with_two_readings_is_refused(typed):
    with pytest.raises(InputError, match="two readings"):
        verify(typed + (r" \to 0" if typed == "n^10" else " > 0"), as_="n")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("n choose 2 > 0", "operator"),
        ("g(n) > 0", "a function"),
        ("nlogn > n", "one variable"),
        ("H_n ~ log(n)", "sequence"),
        (r"n \ll n^2", "several readings"),
        ("n -> n", "depends on n"),
        ("n ~ O(n)", "may follow"),
        ("sum(O(1/i), i, 1, n) > 0", "uniformity"),
        ("sum(i, i, 1, i) > n", "free of the variable"),
    ],
)
def test_refusals(typed, cause):
    with pytest.raises(InputError, match=cause):
        verify(typed, as_="n")


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["n", "x", "2", "0.5", "pi"])
    forms = [
        "({} + {})",
        "({} - {})",
        "({}*{})",
        "({}/{})",
        "({}^{})",
        "(-{})",
        "log({})",
        "sqrt({})",
    ]
    forms += ["abs({})", "factorial({})", "floor({})", "binomial({}, {})", "sum({}*i, i, 1, {})"]
    form = rng.choice(forms)
    return form.format(*(random_formula(rng, depth - 1) for _ in range(form.count("{}"))))


def test_the_reading_of_a_claim_reads_as_itself():
    rng = random.Random(0)
    for _ in range(200):
        first = reading(f"{random_formula(rng, 3).replace('sum(', 'sum(n*')} < n")
        assert reading(first) == first


WORDS = (
    r"n x 2 - / ^ ! | ( ) ( ) , log sin sum( O( Omega( -> = < \frac { } _ \sum \int d \lim \to $"
)


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join),
    st.text("x->0+ i", max_size=6),
)
def test_any_text_is_read_or_cleanly_refused(text, limit):
    for claim, approach in ((text, "n"), (f"{text} ~ n", "n"), ("x > 0", limit)):
        try:
            shown = latex(read(claim, Model(), approach, "")[0])
        except InputError as error:
            shown = str(error)
        assert shown.replace("\n", "").isprintable()


def test_sympy_objects():
    n, x, e = sp.Symbol("n", integer=True, positive=True), sp.Symbol("x", real=True), sp.Symbol("e")
    assert verify(sp.Lt(sp.Sum(1 / x**2, (x, 1, n)), 2, evaluate=False), as_=n)
    assert verify(sp.Ge(sp.ceiling(x), x, evaluate=False)) and verify(x**3 > 1, assume=x > 1)
    assert verify(e > 2).verdict == "refuted"
    with pytest.raises(InputError, match="already made"):
        verify(x**2 >= 0)


def test_a_new_function_needs_one_record(monkeypatch):
    softplus = Entire(
        "softplus", lambda x: sp.log(1 + sp.exp(x)), lambda x: (arb(1) + x.exp()).log()
    )
    monkeypatch.setitem(vocabulary.FUNCTIONS, "softplus", softplus)
    monkeypatch.setitem(vocabulary.ARITIES, "softplus", softplus.arity)
    assert verify("softplus(x) = x + O(exp(-x))", as_="x")


@pytest.mark.parametrize(
    ("claim", "limit"),
    [
        ("sin(x)/x -> 2", "x -> 0"),
        ("1/x -> inf", "x -> 0-"),
        ("gamma(x) = 1/x + o(1)", "x -> 0+"),
        ("n^3 = n^(2 + o(1))", "n"),
        ("n = Omega(n^2)", "n"),
        ("sum(1/i^2, i, 1, n) -> 2", "n"),
        ("sum(1/i^2, i, n, inf) ~ 2/n", "n"),
        ("product(1 + 1/i, i, 1, n) = O(1)", "n"),
        ("integral(exp(-x*u)/(1 + u), u, 0, inf) ~ 2/x", "x"),
    ],
)
def test_the_evaluator_covers_each_construct(claim, limit, monkeypatch):
    monkeypatch.setattr(limits, "decide", lambda *_: Verdict(Evidence.PROVED, "by mistake"))
    with pytest.warns(RuntimeWarning, match="two methods disagree"):
        assert verify(claim, as_=limit).verdict == "undecided"


@pytest.mark.slow
def test_the_time_limit_covers_sums_and_integrals():
    nested = "sum(sum(sum(sin(i*j*m), i, 1, n), j, 1, n), m, 1, n)"
    assert verify(f"{nested} <= n^3", seconds=1).exit_code == 3
    assert (
        verify("integral(exp(sin(u^3))/(1 + u^7), u, 0, x) -> 1", as_="x", seconds=1).exit_code == 3
    )
