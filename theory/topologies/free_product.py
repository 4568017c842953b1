"""Free products of finite graphs: at every vertex, one copy of each factor meets the others."""

from collections import Counter
from collections.abc import Hashable, Sequence

from ..errors import InputError, quoted
from ..series.rational import RationalSeries
from .base import Topology, Vertex
from .finite_factors import Factor, SmallGraph, as_factor
from .products import MAX_FACTORS

MAX_VERTICES = 80


class FreeProduct(Topology):
    """The free product of finite graphs: one copy of each factor meets at every vertex.

    Its growth is proved. A vertex is a word of letters (i, v), where v is a vertex of factor i
    other than its centre. Consecutive letters come from different factors, and an edge changes,
    adds or removes the last letter.

    Parameters
    ----------
    *factors
        From 2 to 12 finite graphs, each a `SmallGraph`, a list of edges or a networkx graph.

    Examples
    --------
    >>> triangle = [(0, 1), (1, 2), (2, 0)]
    >>> FreeProduct(triangle, triangle).sphere.terms(4)
    [1, 4, 8, 16]
    """

    def __init__(self, *factors: Factor) -> None:
        if not 2 <= len(factors) <= MAX_FACTORS:
            raise InputError(f"a free product needs from 2 to {MAX_FACTORS} factors")
        given = list(map(as_factor, factors))
        self.factors = [factor for factor in given if isinstance(factor, SmallGraph)]
        if len(self.factors) < len(given):
            name = " * ".join(map(str, given))
            raise InputError(f"the factors of the free product {name} must be finite")
        if sum(len(g.vertices) for g in self.factors) > MAX_VERTICES:
            raise InputError(f"a free product's factors may have {MAX_VERTICES} vertices in all")
        self.center, self.detour = (), max(g.detour for g in self.factors)
        self.knows_every_class = all(len(g.vertex_classes) == 1 for g in self.factors)
        # With S_i for factor i, the words that start in it are (S_i - 1) times all the others.
        shares = [(S - 1) / S for S in (g.sphere.series for g in self.factors)]
        self._starting_in = [share / (RationalSeries(1) - sum(shares)) for share in shares]

    def __str__(self) -> str:
        return " * ".join(map(str, self.factors))

    def neighbors(self, v: Vertex) -> list[Vertex]:
        found = []
        for i, g in enumerate(self.factors):
            stem, here = (v[:-1], v[-1][1]) if v and v[-1][0] == i else (v, g.center)
            found += [self._word(stem, i, w) for w in g.neighbors(here)]
        return found

    def distance(self, u: Vertex, v: Vertex) -> int:
        while u and v and u[0] == v[0]:
            u, v = u[1:], v[1:]
        across = 0
        if u and v and u[0][0] == v[0][0]:
            across, u, v = self.factors[u[0][0]].distance(u[0][1], v[0][1]), u[1:], v[1:]
        return across + sum(self.factors[i].distance(self.factors[i].center, w) for i, w in u + v)

    def vertex(self, value: Vertex) -> Vertex:
        word: Vertex = ()
        for letter in value if isinstance(value, Sequence) else [None]:
            if letter not in self._letters() or (word and word[-1][0] == letter[0]):  # pyright: ignore[reportOptionalSubscript]
                raise InputError(f"{quoted(value)} is not a word of letters (factor, vertex)")
            word += (letter,)
        return word

    def class_of(self, v: Vertex) -> Vertex:
        return () if self.knows_every_class else v

    def _representatives(self) -> list[Vertex]:
        return [()] if self.knows_every_class else [(), *((a,) for a in self._letters())]

    def edge_class_of(self, v: Vertex, u: Vertex) -> Hashable:
        if not self.knows_every_class:
            return v, u
        i = max(v, u, key=len)[-1][0]
        g = self.factors[i]
        ends = (w[-1][1] if len(w) == max(len(v), len(u)) else g.center for w in (v, u))
        return i, g.edge_class_of(*ends)

    def _spheres(self, roots: tuple[Vertex, ...]) -> RationalSeries:
        """Split the graph into the factors' copies that lead to the roots, and whole branches."""
        used: dict[Vertex, set[int]] = {(): set()}
        for root in roots:
            for length, (i, _) in enumerate(root):
                for w in self.factors[i].vertices:
                    used.setdefault(self._word(root[:length], i, w), set()).add(i)
        core = Counter(
            (min(self.distance(w, root) for root in roots), frozenset(inside))
            for w, inside in used.items()
        )
        total = RationalSeries(0)
        depths = range(max(d for d, _ in core) + 1)
        for inside in {inside for _, inside in core}:
            branches = (B for i, B in enumerate(self._starting_in) if i not in inside)
            total += sum(branches, RationalSeries(1)) * [core[d, inside] for d in depths]
        return total

    def _letters(self) -> list[tuple[int, Vertex]]:
        return [(i, w) for i, g in enumerate(self.factors) for w in g.vertices if w != g.center]

    def _word(self, stem: Vertex, i: int, w: Vertex) -> Vertex:
        return stem if w == self.factors[i].center else (*stem, (i, w))
