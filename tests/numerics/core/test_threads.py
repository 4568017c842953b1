from concurrent.futures import ThreadPoolExecutor

import mpmath
from flint import ctx

from cascadelab.numerics import certify


def test_calls_from_several_threads_agree_and_leave_the_precision_alone():
    def digits(count):
        return str(certify("log(2) + exp(1/3)", count))

    counts = [15, 2000, 60, 900] * 10
    alone = list(map(digits, counts))
    before = ctx.prec, mpmath.mp.prec
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(digits, counts)) == alone
    assert (ctx.prec, mpmath.mp.prec) == before


def test_a_value_for_mpmath_never_touches_its_shared_precision(monkeypatch):
    value = certify("1/3", 200)
    with monkeypatch.context() as patch:
        for setting in ("prec", "dps"):  # Without a setter, any change raises.
            fixed = property(getattr(type(mpmath.mp), setting).fget)
            patch.setattr(type(mpmath.mp), setting, fixed)
        third = value.mpf
    with mpmath.workdps(220):
        assert abs(3 * third - 1) < mpmath.mpf(10) ** -199
