"""Random graphs, of which each trial draws a new one and uses its largest component."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NoReturn, Self

import numpy as np

from ...theory.errors import InputError, quoted
from ...theory.exact.balls import sign, to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.formula import number
from ...theory.exact.inputs import whole_number
from ..core.arrays import Integers
from ..core.memory import workers_that_fit
from .adjacency import Adjacency, ball_sizes_from, largest_component, random_graph
from .finite import FiniteGraph

_PILOT_DRAWS = 4
_SOURCES_IN_A_PILOT = 16
_MOST_SPHERES = 10_000


class Ensemble(ABC):
    """A probability law on finite graphs."""

    size: int
    """The number of vertices. If that varies, it is the most in a few pilot draws."""
    size_may_vary: ClassVar[bool] = False
    balls_basis: ClassVar[str]
    """What `usual_balls` is worked out from, in words."""

    @abstractmethod
    def draw_adjacency(self, rng: np.random.Generator) -> Adjacency:
        """A new graph, with its vertices numbered in a uniformly random order."""

    @abstractmethod
    def one(self, seed: int) -> FiniteGraph:
        """A single draw, as a fixed network."""

    @abstractmethod
    def bytes_needed(self, size: int) -> float:
        """The memory that a draw would take if it had this many vertices."""

    @abstractmethod
    def usual_balls(self) -> list[Integers]:
        """For some typical vertices, the sizes of their balls of radius 0, 1, 2, ..."""

    @abstractmethod
    def large_ball(self, t: int) -> float:
        """The size of ball at time t that error bars must allow for. It is not a bound."""

    @property
    def drawing_work(self) -> float:
        """Roughly the nanoseconds that a draw takes."""
        return self.bytes_needed(self.size)

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the results should know about the draws."""
        return ()

    def draw(self, rng: np.random.Generator) -> tuple[Adjacency, Integers]:
        """A graph, and its largest component in breadth-first order from a random vertex of it."""
        graph = self.draw_adjacency(rng)
        return graph, largest_component(graph)

    def for_new_run(self) -> Self:
        """The same law, without anything that was measured on earlier draws."""
        return self

    def around(self, v: Hashable) -> NoReturn:
        raise InputError(f"{self} is drawn anew for each trial, so no vertex can be chosen on it")


@dataclass(frozen=True, init=False)
class ErdosRenyi(Ensemble):
    """The random graph G(size, mean_degree / size), which is spelled "er:size,mean_degree".

    Each trial draws a new graph, and uses its largest component.

    Parameters
    ----------
    size
        The number of vertices, from 2 to 1e9.
    mean_degree
        From 1e-9 to `size`.

    Examples
    --------
    >>> print(ErdosRenyi(4, 4).one(seed=0))
    one draw of er:4,4 (4 vertices, 6 edges)
    """

    size: int
    mean_degree: float
    balls_basis = "the mean degree"

    def __init__(self, size: Scalar, mean_degree: Scalar) -> None:
        vertices = whole_number(size, "the number of vertices", 2, 10**9)
        degree = number(mean_degree, "the mean degree")
        if sign(degree * 10**9 - 1) < 0 or sign(degree - vertices) > 0:
            raise InputError(
                f"the mean degree must be from 1e-9 to {vertices:,}, not {quoted(mean_degree)}"
            )
        object.__setattr__(self, "size", vertices)
        object.__setattr__(self, "mean_degree", to_float(degree))

    def __str__(self) -> str:
        return f"er:{self.size},{self.mean_degree:.15g}"

    def draw_adjacency(self, rng: np.random.Generator) -> Adjacency:
        return random_graph(self.size, self.mean_degree / self.size, rng)

    def one(self, seed: int) -> FiniteGraph:
        """A single draw, with the vertices 0, 1, ..."""
        # A network with labels takes about five times the memory of its bare arrays.
        workers_that_fit(
            lambda size: 5 * self.bytes_needed(size), self.size, "a number of vertices"
        )
        start, stop, target = self.draw_adjacency(np.random.default_rng(seed))
        ends = np.c_[np.repeat(np.arange(self.size), stop - start), target]
        labels, name = list(range(self.size)), f"one draw of {self}"
        return FiniteGraph.listed(name, labels, ends[ends[:, 0] < ends[:, 1]])

    def bytes_needed(self, size: int) -> float:
        return size * (100 + 30 * self.mean_degree)

    def usual_balls(self) -> list[Integers]:
        """Each sphere is taken to hold the mean degree times as many vertices as the last."""
        spheres = [1.0]
        while 1 <= spheres[-1] < self.size and len(spheres) < _MOST_SPHERES:
            spheres.append(spheres[-1] * self.mean_degree)
        return [np.minimum(np.cumsum(spheres), self.size)]

    def large_ball(self, t: int) -> float:
        ball = 1.0
        for _ in range(t):
            ball = min(1 + ball * self.mean_degree, self.size)
        return ball


@dataclass(frozen=True)
class RandomGraph(Ensemble):
    """A random graph from your own function, so that any networkx model can be simulated.

    Each trial draws a new graph and uses its largest component, with a uniformly random vertex of
    it as the centre. The number of vertices may differ from one draw to the next.

    Parameters
    ----------
    function
        It takes a `numpy.random.Generator`, and returns a networkx graph, a list of edges or a
        SciPy sparse matrix. It should take all its random numbers from that generator. It is also
        called a few times before the trials, and may be called from several threads at once.
    name
        What results call the graph. The default comes from the function's name.

    Examples
    --------
    >>> import networkx as nx
    >>> cubic = RandomGraph(lambda rng: nx.random_regular_graph(3, 20, seed=rng), "cubic")
    >>> print(cubic.one(seed=0))
    one draw of cubic (20 vertices, 30 edges)
    """

    function: Callable[[np.random.Generator], object]
    name: str | None = None
    size_may_vary = True
    balls_basis = "the balls of a few draws"

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(
                "RandomGraph needs a function that draws a graph from a generator, such as "
                "lambda rng: nx.gnm_random_graph(100, 300, seed=rng)"
            )

    def __str__(self) -> str:
        if self.name is not None:
            return str(self.name)
        function = getattr(self.function, "__name__", "")
        return f"random graph {function}" if function.isidentifier() else "random graph"

    @cached_property
    def size(self) -> int:  # pyright: ignore[reportIncompatibleVariableOverride]
        return max(len(pilot.vertices) for pilot in self.pilots)

    @cached_property
    def pilots(self) -> list[FiniteGraph]:
        """A few draws with fixed seeds, which show the size and shape of the graphs."""
        return [self.one(seed) for seed in range(_PILOT_DRAWS)]

    @cached_property
    def is_reproducible(self) -> bool:
        """Whether a second draw with the same seed gave the same graph."""
        return self.pilots[0].has_same_edges(self.one(seed=0))

    @property
    def notes(self) -> tuple[str, ...]:
        first, *others = self.pilots
        most_altered = max(self.pilots, key=lambda pilot: len(pilot.notes))
        notes = [f"In one draw: {note}" for note in most_altered.notes]
        if not self.is_reproducible:
            notes.append(
                "Warning: the function gave two different graphs for one seed, so this result "
                "cannot be repeated. Take all random numbers from its argument, as in seed=rng."
            )
        elif all(map(first.has_same_edges, others)):
            notes.append(
                f"Warning: the function gave the same graph for {_PILOT_DRAWS} different seeds. "
                "If it should vary, take its random numbers from its argument, as in seed=rng."
            )
        return tuple(notes)

    def for_new_run(self) -> Self:
        """The function may read a variable that has changed since the pilots were drawn."""
        return replace(self)

    def draw_adjacency(self, rng: np.random.Generator) -> Adjacency:
        # Labels often carry meaning: in a growing network the first vertices are the hubs.
        return self._network(rng).shuffled_adjacency(rng)

    def one(self, seed: int) -> FiniteGraph:
        """A single draw, with the function's own labels."""
        return self._network(np.random.default_rng(seed))

    def bytes_needed(self, size: int) -> float:
        """networkx keeps dictionaries for each vertex and each edge."""
        edges = max(pilot.edge_count for pilot in self.pilots)
        return size * (600 + 400 * edges / self.size)

    @property
    def drawing_work(self) -> float:
        return 10 * self.bytes_needed(self.size)

    def usual_balls(self) -> list[Integers]:
        return [
            balls
            for pilot in self.pilots
            for balls in pilot.sample_balls(len(pilot.component), _SOURCES_IN_A_PILOT)
        ]

    def large_ball(self, t: int) -> float:
        return float(max(balls[min(t, len(balls) - 1)] for balls in self._large_balls))

    @cached_property
    def _large_balls(self) -> list[Integers]:
        """The balls around each pilot's centre and around its vertex of highest degree."""
        found = []
        for pilot in self.pilots:
            start, stop, _ = pilot.adjacency
            for v in (pilot.component[0], np.argmax(stop - start)):
                found.append(ball_sizes_from(pilot.adjacency, int(v)))
        return found

    def _network(self, rng: np.random.Generator) -> FiniteGraph:
        drawn = self.function(rng)
        if isinstance(drawn, FiniteGraph):
            return drawn
        try:
            return FiniteGraph(drawn, f"one draw of {self}")
        except InputError as error:
            raise InputError(
                f"the function of {self} returned {quoted(type(drawn).__name__)}: {error}"
            ) from None
