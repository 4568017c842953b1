"""Derived formulas are judged in mpmath, which shares nothing with the expansions."""

import json
import random

import mpmath as mp
import pytest
import sympy as sp

from cascadelab.paper_checks import derive, verify
from cascadelab.theory import InputError, Lattice, RegularTree, Undecided

SAME = "exp log sqrt sin cos tan atan erf erfc gamma sinh cosh tanh digamma zeta harmonic factorial"
NAMES = {name: getattr(mp, name) for name in SAME.split()}
NAMES |= {"lgamma": mp.loggamma, "W": mp.lambertw, "Ei": mp.ei, "pi": mp.pi}
NAMES |= {"euler_gamma": mp.euler}


def value(text, **point):
    """A formula of these tests, or one that `derive` printed, in mpmath."""
    names = {
        name: sp.Function(name)
        if callable(f) and name not in ("pi", "euler_gamma")
        else sp.Symbol(name)
        for name, f in NAMES.items()
    }
    expr = sp.sympify(text, names | {name: sp.Symbol(name) for name in point})

    def walk(node):
        if node.is_Rational:
            return mp.mpf(node.p) / node.q
        if node.is_Symbol:
            return +(NAMES | point)[node.name]
        combine = {sp.Add: lambda *x: mp.fsum(x), sp.Mul: lambda *x: mp.fprod(x), sp.Pow: mp.power}
        return (combine.get(node.func) or NAMES[node.func.__name__])(*map(walk, node.args))

    return walk(expr)


def assert_expands(found, truth, name, points):
    """The remainder is within a steady multiple of the stated error."""
    shares = []
    for point in map(mp.mpf, points):
        rest = abs(truth(point) - value(found.formula, **{name: point}))
        if found.error is None:
            assert rest <= 1e-25 * (1 + abs(truth(point))), found
            return
        noise = abs(truth(point)) * mp.mpf(10) ** (8 - mp.mp.dps)
        shares.append(max(rest - noise, 0) / abs(value(found.error, **{name: point})))
    assert shares[-1] <= 5 * shares[0] + 1e-3, (found, shares)


SMALL = [
    "sin({})",
    "tan({})",
    "atan({})",
    "sinh({})",
    "tanh({})",
    "erf({})",
    "W({})",
    "log(1 + {})",
]
SMALL += ["(exp({}) - 1)", "(1 - cos({}))", "(sqrt(1 + {}) - 1)", "lgamma(1 + {})", "harmonic({})"]
LARGE = [
    "log({})",
    "sqrt({})",
    "lgamma({})",
    "digamma({})",
    "harmonic({})",
    "({} + 1)",
    "({})^(3/2)",
]


def composed(rng, forms, inner):
    for _ in range(rng.randint(1, 2)):
        inner = rng.choice(forms).format(inner)
    return inner


def near_zero(rng):
    text = f"{composed(rng, SMALL, 'x')} {rng.choice('-/*')} {composed(rng, SMALL, 'x')}"
    found = derive(text, as_="x -> 0+", terms=rng.randint(1, 3))
    assert_expands(found, lambda x: value(text, x=x), "x", ["1e-4", "1e-8"])


def at_infinity(rng):
    inner = composed(rng, LARGE, "x")
    text = rng.choice(["{0}", "{0} - {1}", "{0}/({1})", "erfc({0})"]).format(
        inner, inner.replace("x", "(x + 2)")
    )
    found = derive(text, as_="x", terms=rng.randint(1, 3))
    assert_expands(
        found,
        lambda x: value(text, x=x),
        "x",
        ["1e30", "1e60"],
    )


def a_sum(rng):
    a, b = rng.randint(1, 3), rng.choice(["1/2", "1", "2", "3"])
    term = rng.choice(
        [
            f"i^({b})*log(i)",
            f"1/({a}*i + 1)^({b})",
            f"2^i/i^({b})",
            f"1/({a}*n + i)^({b})",
            f"exp(-{a}*i/n)",
            f"n/(n^2 + {a}*i^2)",
            f"sqrt(i)/({a} + i)",
        ]
    )
    found = derive(f"sum({term}, i, 1, n)", as_="n", terms=rng.randint(1, 3))
    body = sp.lambdify(sp.symbols("i n"), sp.sympify(term), "mpmath")
    assert_expands(
        found, lambda n: mp.fsum(body(mp.mpf(i), n) for i in range(1, int(n) + 1)), "n", [100, 1600]
    )


def an_integral(rng):
    a = rng.randint(1, 3)
    phase = rng.choice(["u", "u^2", f"u + {a}*u^2", "log(1 + u)", "1 - cos(u)"])
    body = f"exp(-x*({phase}))*{rng.choice(['1', 'u', 'sqrt(u)', f'cos(u)/({a} + u)'])}"
    found = derive(f"integral({body}, u, 0, 1)", as_="x", terms=rng.randint(1, 2))
    integrand = sp.lambdify(sp.symbols("u x"), sp.sympify(body), "mpmath")
    with mp.workdps(30):
        assert_expands(
            found,
            lambda x: mp.quad(lambda u: integrand(u, x), [0, 1 / x, x**-0.5, 10 * x**-0.5, 1]),
            "x",
            [400, 40000],
        )


@pytest.mark.parametrize("count", [3, pytest.param(30, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", [near_zero, at_infinity, a_sum, an_integral])
def test_generated_expansions(kind, count):
    rng, undecided = random.Random(count), 0
    for _ in range(count):
        try:
            with mp.workdps(500 if kind in (near_zero, at_infinity) else 50):
                kind(rng)
        except Undecided:
            undecided += 1
    assert undecided <= 0.15 * count


@pytest.mark.parametrize("graph", [Lattice(2), Lattice(3), RegularTree(3), RegularTree(5)], ids=str)
def test_the_expansions_of_growth_agree_with_the_engine(graph):
    # Typed out, the closed form is inverted by Newton's method, and not by Lagrange's formula.
    closed = str(graph.f.closed_form)
    theirs = graph.F.expansion(4)
    ours = derive(f"{closed} = z", for_="t", as_="z", terms=5)
    assert verify(f"{ours.formula} = {theirs.expr} + O({theirs.error} + {ours.error})", as_="z")
    large = graph.f.expansion(2)
    assert verify(f"f(t) = {large.expr} + O({large.error})", on=graph, as_="t")


def test_a_closed_form_on_every_tree():
    found = derive("sum(s*sphere(s), s, 0, t)", on="tree:k")
    for k, t in ((3, 0), (3, 5), (7, 4)):
        assert found.expression.subs({"k": k, "t": t}) == sum(
            s * k * (k - 1) ** (s - 1) for s in range(1, t + 1)
        )
    assert verify(found.claim, on="tree:k")


def test_a_solution_with_a_symbolic_channel():
    options = {"on": "lattice:2", "channel": "testing:p,eps", "as_": "n"}
    found = derive("f(t) = log(n)/kl_10", for_="t", **options)
    t = value(found.formula, n=mp.exp(10**9), kl_10=mp.mpf(2))
    assert abs((t + 1) * (2 * t * t + 4 * t + 3) / 3 - 10**9 / 2) < 1e-6
    assert verify(found.claim, **options)


@pytest.mark.parametrize(
    ("expression", "options", "oracle"),
    [
        ("integral(u^u, u, 1, 2)", {}, lambda: mp.quad(lambda u: u**u, [1, 2])),
        ("sum(1/i^3, i, 2, inf)", {}, lambda: mp.zeta(3) - 1),
        ("cos(x) = x", {"for_": "x"}, lambda: mp.findroot(lambda x: mp.cos(x) - x, 1)),
        ("x^2 + x = 1", {"for_": "x"}, lambda: 1 / mp.phi),
    ],
)
def test_certified_values(expression, options, oracle):
    assert abs(mp.mpf(derive(expression, digits=25, **options).value) / oracle() - 1) < 1e-24


@pytest.mark.parametrize(
    ("identity", "assume"),
    [
        ("integral(u^(p - 1), u, 0, 1) = 1/p", "p > 0"),
        ("integral(u^n*exp(-u), u, 0, inf) = n!", ""),
        ("integral(exp(-(u - 100)^2), u, 0, inf) > 1", ""),
        ("sum(x^i/i!, i, 0, inf) = exp(x)", ""),
        ("sum(1/i^p, i, 1, inf) = zeta(p)", "p > 1"),
    ],
)
def test_quadrature_casts_no_false_doubt(identity, assume):
    assert verify(identity, assume=assume)


def test_the_command(run):
    code, out, _ = run('derive "sin(x)" --as "x -> 0" --terms 2 --json')
    found = json.loads(out)
    assert (code, found["formula"], found["error"], found["evidence"]) == (
        0,
        "x - x^3/6",
        "x^5",
        "proved",
    )
    assert r"\frac{{x}^{3}}{6}" in found["latex"]
    assert run(f'verify "{found["claim"]}" --as "x -> 0"')[0] == 0
    code, _, error = run('derive "n^a + n" --as n')
    assert code == 3 and "depends on the sign" in error


@pytest.mark.parametrize(
    ("expression", "options", "error", "cause"),
    [
        ("abs(x)", {"as_": "x -> 0"}, Undecided, "x -> 0-"),
        ("sum(x^i, i, 0, n)", {}, Undecided, "special values"),
        ("x < 1", {"for_": "x"}, InputError, "one equation"),
        ("x = 1", {"for_": "y"}, InputError, "--for"),
        ("n", {"as_": "n", "terms": 1000}, InputError, "at most"),
    ],
)
def test_refusals(expression, options, error, cause):
    with pytest.raises(error, match=cause):
        derive(expression, **options)
