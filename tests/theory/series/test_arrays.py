"""Sequences and their inverses take arrays."""

import numpy as np
import pandas as pd
import pytest

from cascadelab.theory import ImplicitGraph, InputError, Lattice, RegularTree

TREE = RegularTree(3)


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series])
def test_any_container(container):
    times = container([0, 3, 5])
    assert TREE.f(times).tolist() == [6 * 2**t - 2 * t - 5 for t in times]
    assert TREE.f(times).dtype == np.int64
    assert Lattice(1).F(container([0.5, 100, 100.5])).tolist() == [0, 9, 10]
    assert Lattice(1).r(container([1, 4, 5])).tolist() == [0, 1, 2]


def test_the_shape_is_kept():
    assert TREE.sphere(np.arange(4.0).reshape(2, 2)).tolist() == [[1, 3], [6, 12]]
    assert TREE.f([]).shape == (0,)
    assert TREE.r(n=10) == 2


def test_long_integers_stay_exact():
    assert TREE.ball(np.array([1, 62, 200])).tolist() == [3 * 2**t - 2 for t in (1, 62, 200)]
    assert Lattice(1).F([1.5, 10**40, 10**40 + 1]).tolist() == [1, 10**20 - 1, 10**20]


def test_fitted_values_keep_their_label():
    line = ImplicitGraph(0, lambda v: (v - 1, v + 1))
    assert "fitted" in repr(line.ball([1, 10**6]))


def test_a_bad_entry_is_named():
    with pytest.raises(InputError, match=r"whole number.*3/2"):
        TREE.f([1, 1.5])
