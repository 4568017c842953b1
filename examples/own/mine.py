"""A graph, a channel and a stopping rule of your own, for FILE.py:NAME on the command line."""

import networkx as nx
import numpy as np
from scipy import stats

from cascadelab.numerics import RandomGraph


def small_world(rng):
    return nx.watts_strogatz_graph(100, 4, 0.1, seed=rng)


graph = RandomGraph(small_world)
counts = (stats.binom(10, 0.1), stats.binom(10, 0.3))


def confident(now):
    return np.where(now.posterior.max(1) >= 0.99, now.posterior.argmax(1), -1)
