"""Slow, direct computations that share no code with the package."""

import hashlib
import itertools
import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache

import mpmath
import networkx as nx
from scipy.optimize import minimize_scalar
from scipy.stats import chi2, chi2_contingency


def close(value, expected, digits):
    """Whether a result agrees with an oracle to that many significant digits."""
    value = getattr(value, "mpf", value)
    return abs(value - expected) <= abs(expected) * mpmath.mpf(10) ** -digits


def to_mpf(fraction):
    return mpmath.mpf(fraction.numerator) / fraction.denominator


def same_law(counts, law, trials):
    """Whether counts pass a chi-squared test at 1e-5. The law may leave out some mass."""
    if any(count and not law.get(key) for key, count in counts.items()):
        return False
    common = [key for key, p in law.items() if p * trials >= 10]
    seen, expected = [counts.get(key, 0) for key in common], [law[key] * trials for key in common]
    seen.append(trials - sum(seen))
    expected.append(max(trials - sum(expected), 1))
    statistic = sum(float((a - b) ** 2 / b) for a, b in zip(seen, expected, strict=True))
    return chi2.sf(statistic, len(common)) > 1e-5


def same_counts(ours, theirs):
    """Whether two histograms pass a two-sample chi-squared test at 1e-5."""
    pairs = list(itertools.zip_longest(ours, theirs, fillvalue=0))
    common = [pair for pair in pairs if sum(pair) >= 30]
    rest = [sum(pair[i] for pair in pairs if sum(pair) < 30) + 1 for i in (0, 1)]
    return chi2_contingency([*common, rest]).pvalue > 1e-5


# Graphs


def tree_patch(degree, radius):
    """A ball of the regular tree; a vertex is its path from the centre."""
    graph, rim = nx.Graph(), [()]
    for _ in range(radius):
        rim = [(*v, child) for v in rim for child in range(degree - (v != ()))]
        graph.add_edges_from((v[:-1], v) for v in rim)
    return graph


def lattice_patch(dimension, radius):
    points = {
        p
        for p in itertools.product(range(-radius, radius + 1), repeat=dimension)
        if sum(map(abs, p)) <= radius
    }
    steps = ((p, (*p[:i], p[i] + 1, *p[i + 1 :])) for p in points for i in range(dimension))
    return nx.Graph((p, q) for p, q in steps if q in points)


def ball(graph, v, radius):
    return set(nx.single_source_shortest_path_length(graph, v, cutoff=radius))


def difference_sums(graph, v, u, count):
    sizes = (len(ball(graph, v, s) - ball(graph, u, s)) for s in range(count))
    return list(itertools.accumulate(sizes))


# The rumor centre


def enumerated_distance_law(degree, n):
    """Follow every infection order, and maximise rumor centrality on the tree that it makes."""
    law = defaultdict(Fraction)

    def grow(parents, chance):
        if len(parents) < n:
            free = [degree - parents.count(v) - (v > 0) for v in range(len(parents))]
            for v, edges in enumerate(free):
                if edges:
                    grow([*parents, v], chance * Fraction(edges, sum(free)))
            return
        tree = nx.Graph((v, parent) for v, parent in enumerate(parents) if v)
        tree.add_node(0)
        products = {root: subtree_product(tree, root, None)[1] for root in tree}
        centres = [v for v in tree if products[v] == min(products.values())]
        for centre in centres:
            law[nx.shortest_path_length(tree, 0, centre)] += chance / len(centres)

    def subtree_product(tree, v, above):
        size, product = 1, 1
        for w in tree[v]:
            if w != above:
                below, factor = subtree_product(tree, w, v)
                size, product = size + below, product * factor
        return size, product * size

    grow([None], Fraction(1))
    return law


def by_hash(vertices):
    return sorted(vertices, key=lambda v: hashlib.sha256(str(v).encode()).digest())


def bfs_centrality(graph, v):
    """R(v) on the breadth-first tree that meets neighbours in the documented order."""
    tree = nx.bfs_tree(graph, v, sort_neighbors=by_hash)
    sizes = (len(nx.descendants(tree, u)) + 1 for u in tree)
    return math.factorial(len(graph)) // math.prod(sizes)


def infection_orders(graph, source, n):
    """{the first n infected vertices, in order: probability}."""
    law = {(source,): Fraction(1)}
    for _ in range(n - 1):
        following = defaultdict(Fraction)
        for order, chance in law.items():
            ends = [w for v in order for w in graph[v] if w not in order]
            for w in ends:
                following[(*order, w)] += chance / len(ends)
        law = following
    return law


def urn_tails(degree, n, depth):
    """P(distance >= d) from the chain of beta-binomial laws, one matrix product for each depth."""
    a = Fraction(1, degree - 2)

    def beta_binomial(trials, alpha, beta):
        masses = [Fraction(1)]
        for j in range(trials):
            masses.append(
                masses[-1] * (trials - j) * (alpha + j) / (j + 1) / (beta + trials - j - 1)
            )
        total = sum(masses)
        return [mass / total for mass in masses]

    law, tails = dict(enumerate(beta_binomial(n - 1, a, 1 + a))), [Fraction(1)]
    for d in range(1, depth + 1):
        beyond = sum(p * Fraction((2 * s > n) + (2 * s >= n), 2) for s, p in law.items())
        tails.append(degree * (degree - 1) ** (d - 1) * beyond)
        following = defaultdict(Fraction)
        for s, p in law.items():
            if 2 * s >= n:
                for j, q in enumerate(beta_binomial(s - 1, a, 1)):
                    following[j] += p * q
        law = following
    return tails


def limit_tail(degree, d):
    """P(distance >= d) in the limit, as an integral against the Beta(a, 1 + a) law."""
    a = 1 / mpmath.mpf(degree - 2)

    def integrand(b):
        reach = mpmath.gammainc(d - 1, 0, a * mpmath.log(2 * b), regularized=True) if d > 1 else 1
        # The scale makes the integrand of order 1, since quad's tolerance is absolute.
        return b ** (a - 1) * (1 - b) ** a * reach / scale

    scale = (a * mpmath.log(2)) ** (d - 1) / mpmath.factorial(d - 1)
    integral = mpmath.quad(integrand, [0.5, 0.75, 0.9, 1]) * scale
    return degree * mpmath.mpf(degree - 1) ** (d - 1) * integral / mpmath.beta(a, 1 + a)


# Channels


class Laws:
    """Two laws as functions of the signal, and the sum or integral over signals."""

    def __init__(self, q0, q1, total):
        self.q0, self.q1, self.total = cache(q0), cache(q1), total
        self.log_ratio = cache(lambda y: mpmath.log(q1(y) / q0(y)))

    def psi(self, s):
        return mpmath.log(self.total(lambda y: self.q0(y) * mpmath.exp(s * self.log_ratio(y))))

    def kl_10(self):
        return self.total(lambda y: self.q1(y) * self.log_ratio(y))

    def kl_01(self):
        return self.total(lambda y: -self.q0(y) * self.log_ratio(y))

    def rate(self, x, high=1):
        """(7.11), by direct maximisation over 0 <= s <= high."""
        D = self.kl_10() + self.kl_01()
        return maximum(lambda s: -s * (D - x) - self.psi(1 - s) - self.psi(s), high)

    def chernoff(self):
        return maximum(lambda s: -self.psi(s), 1)


def finite(q0, q1):
    q0, q1 = ([to_mpf(Fraction(p)) for p in law] for law in (q0, q1))
    letters = [y for y, p in enumerate(q0) if p]
    return Laws(q0.__getitem__, q1.__getitem__, lambda g: mpmath.fsum(map(g, letters)))


def poisson(rate0, rate1):
    def law(rate):
        return lambda y: mpmath.exp(-rate) * mpmath.mpf(rate) ** y / mpmath.factorial(y)

    return Laws(law(rate0), law(rate1), lambda g: mpmath.fsum(map(g, range(250))))


def continuous(q0, q1, points):
    return Laws(q0, q1, lambda g: mpmath.quad(g, points))


def maximum(concave, high):
    """Search in doubles. The value is accurate to twice as many digits as its place."""
    best = minimize_scalar(
        lambda s: -float(concave(mpmath.mpf(s))), bounds=(0, high), options={"xatol": 1e-9}
    )
    return concave(mpmath.mpf(best.x))


def finite_tail(q0, q1, m, ratio):
    """P(the product of m copies of L(A) / L(B) is at most `ratio`), in fractions."""
    q0, q1 = [Fraction(p) for p in q0], [Fraction(p) for p in q1]
    step = Counter()
    for a, b in itertools.product(range(len(q0)), repeat=2):
        if q1[a] and q0[b]:
            step[q1[a] / q0[a] * q0[b] / q1[b]] += q1[a] * q0[b]
    law = {Fraction(1): Fraction(1)}
    for _ in range(m):
        following = Counter()
        for (r, p), (s, q) in itertools.product(law.items(), step.items()):
            following[r * s] += p * q
        law = following
    return sum((p for r, p in law.items() if r <= ratio), Fraction(0))


# Stopping rules. Each maps (t, likelihood ratios, distances) to its answers, if it stops.


def bayes(t, X, d):
    risks = {v: sum(X[u] * d[v][u] for u in X) for v in X}
    least = min(risks.values())
    return [v for v in X if risks[v] == least <= sum(X.values())]


def msprt(tau):
    return lambda t, X, d: [v for v in X if all(X[v] >= tau(v, u) * X[u] for u in X if u != v)]


def threshold(gamma, tau, horizon):
    def rule(t, X, d):
        def passes(v):
            return X[v] >= gamma and all(
                X[v] >= tau * X[u] for u in X if 0 < d[v][u] <= 2 * horizon
            )

        ready = [v for v in X if t == horizon or passes(v)]
        return [v for v in ready if X[v] == max(X[u] for u in ready)]

    return rule


def enumerated_rule(graph, candidates, source, q0, q1, last, rule, relative=True):
    """{(T, error): probability} for T <= last, over every signal of every vertex, in fractions.

    `relative` says that the rule looks only at the ratios between candidates.
    """
    q0, q1 = [Fraction(p) for p in q0], [Fraction(p) for p in q1]
    distance = {v: nx.single_source_shortest_path_length(graph, v) for v in candidates}
    law, running = defaultdict(Fraction), {(Fraction(1),) * len(candidates): Fraction(1)}
    for t in range(last + 1):
        for w in graph:
            inside = [distance[v][w] <= t for v in candidates]
            if any(inside) and not (relative and all(inside)):
                following = defaultdict(Fraction)
                for weights, chance in running.items():
                    for y, p in enumerate(q1 if distance[source][w] <= t else q0):
                        new = [
                            x * q1[y] / q0[y] if i else x
                            for x, i in zip(weights, inside, strict=True)
                        ]
                        following[tuple(x / new[0] if relative else x for x in new)] += chance * p
                running = following
        for weights, chance in list(running.items()):
            if best := rule(t, dict(zip(candidates, weights, strict=True)), distance):
                for v in best:
                    law[t, distance[source][v]] += chance / len(best)
                del running[weights]
    return law
