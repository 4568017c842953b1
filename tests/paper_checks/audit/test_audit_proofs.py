"""The labels of the entries on the papers' proofs, and oracles for the checks behind them."""

import math
from fractions import Fraction
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from cascadelab.paper_checks.audit.run import PAPERS, entries_of
from cascadelab.paper_checks.krishnamurthy.checks.models import SWITCHING
from cascadelab.paper_checks.sridhar_poor.checks import simulated_tails as simulated
from cascadelab.theory.social.conditions import policy_conditions

ENTRIES = {entry.id: entry for paper in PAPERS for entry in entries_of(paper)}


@pytest.mark.parametrize(
    ("name", "defect"),
    [
        ("sp-lemma-7.2-finite", "unstated hypothesis"),
        ("sp-lemma-7.3", "unstated hypothesis"),
        ("sp-lemma-B.5", "unstated hypothesis"),
        ("sp-lemma-8.3", "false"),
        ("sp-eq-B.6", "false"),
        ("k-4", "misprint"),
        ("k-10", "gap"),
    ],
)
def test_a_defect_has_its_fair_label(name, defect):
    assert ENTRIES[name].defect == defect


@pytest.mark.parametrize(
    "name",
    [
        "sp-lemma-7.1-beta",
        "sp-lemma-7.3-balls",
        "sp-eq-7.14",
        "sp-eq-7.31",
        "sp-lemma-8.2",
        "mu-figure-2",
    ],
)
def test_a_check_of_some_cases_is_not_called_a_proof(name):
    assert ENTRIES[name].recorded == "verified"


@pytest.mark.parametrize("name", ["sp-eq-8.14", "sp-eq-8.15", "sp-eq-8.16"])
def test_the_limits_on_lattices_are_checked_in_every_dimension(name):
    assert ENTRIES[name].check.on == "lattice:l"


def test_reversing_the_order_of_the_costs_is_refuted_by_the_computed_costs():
    found = ENTRIES["k-2"].check.perturb().run()
    assert found.verdict == "refuted"
    (_, classical), (social, _) = found.witness["classical"], found.witness["social"]
    assert Fraction(classical) < Fraction(social)


def test_the_clause_on_the_switching_condition_has_a_case():
    assert policy_conditions(SWITCHING)["switching"]


def test_the_witness_to_lemma_8_3_by_counting():
    """On Z^2, with v = (0, 0) and u = (1, 1), f(1) = 6 and f_vu(1) = 4."""

    def ball(centre, radius):
        square = product(range(-3, 4), repeat=2)
        return {w for w in square if abs(w[0] - centre[0]) + abs(w[1] - centre[1]) <= radius}

    assert sum(len(ball((0, 0), s)) for s in (0, 1)) == 6
    assert sum(len(ball((0, 0), s) - ball((1, 1), s)) for s in (0, 1)) == 4
    witness = ENTRIES["sp-lemma-8.3"].check.run().witness
    assert (witness["separation"], witness["z"]) == ([1, 1], 5)


@pytest.mark.parametrize(("dimension", "radius", "source"), [(1, 9, 0), (1, 9, 9), (2, 3, 3)])
def test_the_simulated_error_against_bayes_rule(dimension, radius, source):
    rng, means, rounds = np.random.default_rng(1), [], []

    def normal(mean):
        means.append(mean)
        rounds.append(rng.normal(mean))
        return rounds[-1]

    found = list(simulated._errors(dimension, radius, source, SimpleNamespace(normal=normal)))
    half_side = len(rounds[0]) // 2
    points = np.array(list(product(range(-half_side, half_side + 1), repeat=dimension)))
    candidates = points[np.abs(points).sum(axis=1) <= radius]
    apart = np.abs(candidates[:, None] - points).sum(axis=2)
    from_source = np.abs(points - [source, 0][:dimension]).sum(axis=1)
    log_likelihood, expected = np.zeros(len(candidates)), []
    for t, signals in enumerate(rounds):
        assert np.array_equal(means[t].ravel(), 0.2 * (from_source <= t))
        log_likelihood += stats.norm.logpdf(signals.ravel(), 0.2 * (apart <= t)).sum(axis=1)
        weights = np.exp(log_likelihood - log_likelihood.max())
        expected.append((weights @ apart).min() / weights.sum())
    assert found == pytest.approx(expected)

    def f(t):
        return sum(int((np.abs(points).sum(axis=1) <= s).sum()) for s in range(t + 1))

    log_lambda = 3 * 0.2**2
    assert f(len(found) - 1) <= math.log(len(candidates)) / (4 * log_lambda) < f(len(found))
