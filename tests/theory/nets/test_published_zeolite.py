"""A net read from the RCSR archive has its published growth."""

import pytest
import sympy as sp

from cascadelab.numerics import as_topology

# OEIS A005893 (OEIS Foundation, CC BY-SA 4.0), whose generating function is (1 - x^4)/(1 - x)^4.
SODALITE = [1, 4, 10, 20, 34, 52, 74, 100, 130, 164, 202, 244, 290, 340, 394, 452, 514, 580, 650]


@pytest.mark.slow
def test_sodalite(shared):
    graph = as_topology(shared / "data/nets/rcsr_gavrog.arc", net="sod")
    x = sp.Symbol("x")
    assert graph.sphere.terms(len(SODALITE)) == SODALITE
    assert sp.cancel(graph.sphere.generating_function - (1 - x**4) / (1 - x) ** 4) == 0
    assert graph.evidence == "proved"
