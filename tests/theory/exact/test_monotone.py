from itertools import product

from cascadelab.theory.exact.monotone import first_true


def test_every_answer_from_every_guess():
    for answer, guess, limit in product(range(20), range(20), (None, 0, 7)):

        def holds(t, answer=answer, limit=limit):
            assert t >= 0 and (limit is None or t < limit)
            return t >= answer

        assert first_true(holds, guess, limit) == (answer if limit is None else min(answer, limit))
