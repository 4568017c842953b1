"""Ways to guess the source of a rumor from the infected vertices alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ...theory import InputError
from ...theory.errors import quoted
from ...theory.exact.inputs import choice
from ..core.arrays import Integers
from ..estimators.user_function import UserFunction
from ..networks.adjacency import Adjacency
from .centrality import TIE, Peeled
from .jordan import jordan_centers
from .spreading import jordan_center_depths, rumor_center_depths

if TYPE_CHECKING:
    import networkx as nx

GraphFunction = Callable[["nx.Graph"], Hashable]
"""A user's estimator, which returns one vertex of the infected graph."""


class SourceEstimator(ABC):
    """Picks one vertex of the infected graph as the source."""

    name: str
    """What `estimator=` and the result call it."""
    title: str
    """Its answer in words, as in "the distance from the source to ..."."""
    bytes_per_vertex: ClassVar[int] = 150
    has_urns: ClassVar[bool] = False
    """Whether the Polya urns give its law on a regular tree."""

    @abstractmethod
    def choose(
        self, infected: Adjacency, labels: Sequence[Hashable] | None, rng: np.random.Generator
    ) -> int:
        """The number of its answer. Vertices are numbered in the order of their infection.

        `labels` are the vertices' names on a fixed network, and None on any other graph.
        """

    def settings(self) -> dict[str, str]:
        """What a sweep's file knows it by."""
        return {"estimator": self.name}

    def notes(self, on_tree: bool) -> list[str]:
        """Its lines in a report."""
        return []

    def for_warm_up(self) -> "SourceEstimator":
        """An estimator that is safe to try on a tiny graph."""
        return self


class Center(SourceEstimator):
    """Answers one of the most central vertices, drawn uniformly. Its large errors are very rare."""

    @abstractmethod
    def centers(self, infected: Adjacency) -> Integers:
        """All the vertices that tie as the most central."""

    @abstractmethod
    def depths(self, degree: float, n: int, trials: int, rng: np.random.Generator) -> Integers:
        """The answer's distance from the source, for many rumors on a regular tree at once."""

    def choose(
        self, infected: Adjacency, labels: Sequence[Hashable] | None, rng: np.random.Generator
    ) -> int:
        centers = self.centers(infected)
        if len(centers) == 1:
            return int(centers[0])
        return int(centers[rng.integers(len(centers))])


class RumorCenter(Center):
    name = "rumor"
    title = "the rumor centre"
    has_urns = True

    def centers(self, infected: Adjacency) -> Integers:
        logs = Peeled(infected).relative_logs()
        return np.flatnonzero(logs >= logs.max() - TIE)

    def depths(self, degree: float, n: int, trials: int, rng: np.random.Generator) -> Integers:
        return rumor_center_depths(degree, n, trials, rng)

    def settings(self) -> dict[str, str]:
        """A stored point that names no estimator is the rumor centre's."""
        return {}

    def notes(self, on_tree: bool) -> list[str]:
        if on_tree:
            return []
        return ["With cycles, the centre depends on the order of a breadth-first search."]


class JordanCenter(Center):
    name = "jordan"
    title = "the Jordan centre"

    def centers(self, infected: Adjacency) -> Integers:
        return jordan_centers(infected)

    def depths(self, degree: float, n: int, trials: int, rng: np.random.Generator) -> Integers:
        return jordan_center_depths(degree, n, trials, rng)


class UserSourceEstimator(SourceEstimator):
    """The user's function of a networkx graph."""

    bytes_per_vertex = 1500

    def __init__(self, function: GraphFunction) -> None:
        self._function = UserFunction(function)
        self.name = self._function.label
        self.title = f"the answer of {self._function.name}"

    def choose(
        self, infected: Adjacency, labels: Sequence[Hashable] | None, rng: np.random.Generator
    ) -> int:
        # The order of infection would give the source away, so the function sees a random order.
        order = rng.permutation(len(infected.start))
        names = range(len(order)) if labels is None else [labels[v] for v in order.tolist()]
        answer = self._function(_as_networkx(infected, order, names))
        try:
            place = {name: i for i, name in enumerate(names)}[answer]
        except (KeyError, TypeError):
            raise self._not_a_vertex(answer) from None
        if isinstance(answer, bool | np.bool_) and answer is not names[place]:  # True equals 1.
            raise self._not_a_vertex(answer)
        return int(order[place])

    def settings(self) -> dict[str, str]:
        return {"estimator": self._function.fingerprint()}

    def notes(self, on_tree: bool) -> list[str]:
        return ["The error bar allows for rare answers as far off as any infected vertex was."]

    def for_warm_up(self) -> SourceEstimator:
        """The user's function may rely on the number of vertices."""
        return UserSourceEstimator(lambda graph: next(iter(graph)))

    def _not_a_vertex(self, answer: object) -> InputError:
        return InputError(
            f"the estimator {self._function.name} must return one vertex of the graph that it is "
            f"given, and returned the {type(answer).__name__} {quoted(answer)}"
        )


def _as_networkx(graph: Adjacency, order: Integers, names: Sequence[Hashable]) -> "nx.Graph":
    """The graph with vertex order[i] named names[i], and its vertices and edges in that order."""
    import networkx as nx

    place = np.argsort(order)
    tails, heads = np.repeat(place, graph.stop - graph.start), place[graph.target]
    edges = np.flatnonzero(tails < heads)
    edges = edges[np.lexsort((heads[edges], tails[edges]))]
    result = nx.Graph()
    result.add_nodes_from(names)
    ends = zip(tails[edges].tolist(), heads[edges].tolist(), strict=True)
    result.add_edges_from((names[u], names[v]) for u, v in ends)
    return result


CENTERS = {center.name: center for center in (RumorCenter(), JordanCenter())}


def read_source_estimator(estimator: str | GraphFunction) -> SourceEstimator:
    """The estimator with this name, or the user's function as one."""
    if callable(estimator):
        return UserSourceEstimator(estimator)
    return CENTERS[choice(estimator, "the estimator, unless it is a function,", CENTERS)]
