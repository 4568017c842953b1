"""Limits from textbooks and from other tools' examples, with near misses that are false.

The table is model-gathered. Where it gives no source, a row is a standard exercise.
"""

import csv
import math

import pytest

from cascadelab.paper_checks import verify
from paths import DATA

with (DATA / "limits.tsv").open() as table:
    ROWS = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.mark.parametrize(
    "row",
    [pytest.param(row, marks=[pytest.mark.slow] if i % 4 else []) for i, row in enumerate(ROWS)],
    ids=lambda row: f"{row['statement'][:70]} {row['assume']}",
)
def test_a_known_limit(row):
    found = verify(row["statement"], as_=row["limit"], assume=row["assume"])
    assert found.verdict == {"T": "proved", "F": "refuted"}[row["truth"]], found


@pytest.mark.parametrize(
    ("statement", "limit", "witness"),
    [
        ("(1 + 1/n)^n -> 3", "n", {"limit": "exp(1)"}),
        ("exp(-1/x) -> 0", "x -> 0", {"limit": "inf"}),
        ("sin(x) = x + O(x^4)", "x -> 0+", {"O-term": "-x**3/6"}),
        ("2^sqrt(n) = n^O(1)", "n", {"O-term": "sqrt(n)*log(2)/log(n)"}),
        ("sum(2^i/i, i, 1, n) ~ 2^n/n", "n", {"limit": "2", "constant": "2"}),
    ],
)
def test_a_refutation_says_what_is_right(statement, limit, witness):
    assert verify(statement, as_=limit).witness == witness


def test_a_rounding_is_refuted_along_a_subsequence_that_exists():
    found = verify("2^floor(log2(n)) ~ n", as_="n")
    assert "mod 1 tends to 1/4" in found.reason
    n = round(2**40.25)
    ratio = 2 ** math.floor(math.log2(n)) / n
    assert verify(f"abs({found.witness['limit']} - {ratio}) < 1e-9")
    assert verify("F(z) = log(z/6)/log(2) + o(1)", on="tree:3", as_="z").verdict == "refuted"


@pytest.mark.parametrize(
    ("statement", "limit"),
    [
        ("exp(n) = exp(-Omega(n))", "n"),
        ("sin(2*pi*factorial(n)/7) -> 1", "n"),
        ("integral(1/u^2, u, -1, x) = O(1)", "x"),
        ("sum(1/i, i, n, inf) = O(1)", "n"),
        ("integral(sin(u), u, 0, x) -> 1", "x"),
        ("integral(exp(-x*u)/u, u, 0, 1) = O(1)", "x"),
        ("integral(exp(-n*u - 1/u), u, 0, 1) = O(exp(-n^(2/3)))", "n"),
        ("integral(exp(-n*u)*(2 + sin(1/u))/(u*log(u)^2), u, 0, 1/2) = O(1/log(n)^2)", "n"),
        ("integral(u^n*exp(-1/(1 - u)), u, 0, 1) = o(exp(-n^(3/4)))", "n"),
        ("1/o(1) = O(n)", "n"),
        ("1/(n*(1 + O(1))) -> 0", "n"),
        ("integral(integral(exp(-u*v)/(1 + u), u, 0, inf), v, 1, n) ~ n", "n"),
        ("sum(1/(i - 5), i, 1, n) ~ log(n)", "n"),
    ],
)
def test_a_method_whose_hypotheses_fail_proves_nothing(statement, limit):
    assert not verify(statement, as_=limit, seconds=3)


def test_a_divergent_sum_has_no_closed_form():
    assert not verify("sum(1/i^(p + q), i, 1, inf) = euler_gamma", assume="p + q = 1", seconds=2)


@pytest.mark.parametrize("statement", ["-n = 1/o(1)", "n = 1/abs(o(1))", "n = O(1)/o(1)"])
def test_the_reciprocal_of_an_o_term_may_be_large(statement):
    assert verify(statement, as_="n").verdict != "refuted"
