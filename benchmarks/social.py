"""Social learning: the solver against a plain exact tree search, and its gaps on harder models."""

import time
from fractions import Fraction
from functools import cache
from pathlib import Path

from cascadelab.numerics import read_social_model, solve_simplex, stopping_rule
from cascadelab.theory import regions
from cascadelab.theory.social.regions import successors

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def timed(work, *arguments, **options):
    start = time.process_time()
    answer = work(*arguments, **options)
    return time.process_time() - start, answer


def tree_search(model):
    """The value at p = 1 alone, to 1e-9, by deepening an exact tree. It finds no thresholds."""
    polytopes = regions(model)

    @cache
    def bounds(p, depth):
        stop, delay = model.f[1] * p, model.d * (1 - p)
        if delay >= stop or not depth:
            return min(stop, delay), stop
        below = [(s, bounds(x, depth - 1)) for s, x in successors(polytopes, p * model.P[1][1])]
        return tuple(min(stop, delay + model.rho * sum(s * b[i] for s, b in below)) for i in (0, 1))

    for depth in range(20, 300, 20):
        lower, upper = bounds(Fraction(1), depth)
        if upper - lower < 1e-9:
            return lower, upper
    raise RuntimeError("the tree did not close")


def main():
    triple = read_social_model(EXAMPLES / "triple_threshold.toml")
    three = read_social_model(EXAMPLES / "three_states.toml")
    weak = triple.changed(
        P=[[1, 0], [0.02, 0.98]],
        B=[[0.3, 0.27, 0.23, 0.2], [0.2, 0.23, 0.27, 0.3]],
        c=[[0, 1, 3, 6], [6, 3, 1, 0]],
        f=20,
        d=0.2,
        rho=1,
    )
    rare = triple.changed(P=[[1, 0], [0.001, 0.999]], c=[[0, 1], [1, 0]], f=100, rho=1)
    stopping_rule(triple)  # loads the compiled code
    ours, theirs = timed(stopping_rule, triple)[0], timed(tree_search, triple)[0]
    print(f"solver {ours:.3f} s, exact tree {theirs:.2f} s, ratio {theirs / ours:.0f}")
    for name, model in (
        ("triple", triple),
        ("three states", three),
        ("weak", weak),
        ("rare", rare),
    ):
        for classical in (False, True):
            seconds, rule = timed(stopping_rule, model, classical=classical)
            widest = max(t.bracket.width for t in rule.thresholds)
            print(f"{name}, {classical=}: {seconds:.2f} s, {rule.value.width=:.0e}, {widest=:.0e}")
    seconds, simplex = timed(solve_simplex, three)
    print(f"simplex: {seconds:.1f} s\n{simplex}")


if __name__ == "__main__":
    main()
