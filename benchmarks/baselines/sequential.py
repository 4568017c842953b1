"""The noisy-cascade experiment as a careful NumPy/SciPy user would write it.

A speed baseline and an independent oracle: sparse ball matrices, a dense distance
matrix, all trials in one batch. The source is the centre and the candidates are its
n nearest vertices, as in Section 4 of Sridhar and Poor. Time starts at t = 0.
Ties between estimates go to the vertex nearest the centre, which flatters the mean error
slightly and leaves the stopping time alone.

    python sequential.py lattice 2 2000 bayes 0.5 0.1 2000
"""

import json
import sys
import time

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

BATCH = 256


def neighbours(kind, size, v):
    if kind == "lattice":
        return [(*v[:i], v[i] + s, *v[i + 1 :]) for i in range(size) for s in (1, -1)]
    return [(*v, c) for c in range(size - bool(v))] + ([v[:-1]] if v else [])


class Patch:
    """The part of an infinite graph that the candidates' balls have reached so far."""

    def __init__(self, kind, size, n):
        self.kind, self.size = kind, size
        centre = (0,) * size if kind == "lattice" else ()
        self.index, self.depth, self.rim, self.edges = {centre: 0}, [0], [centre], []
        while len(self.index) < n:
            self.grow()
        self.grow()
        graph = nx.Graph(self.edges)
        self.distance = _distances(graph, n)
        self.balls = [csr_array((np.ones(n, np.float32), (range(n), range(n))))]

    def grow(self):
        rim = []
        for v in self.rim:
            for w in neighbours(self.kind, self.size, v):
                if w not in self.index:
                    self.index[w] = len(self.index)
                    self.depth.append(self.depth[self.index[v]] + 1)
                    rim.append(w)
                self.edges.append((self.index[v], self.index[w]))
        self.rim = rim

    def ball(self, t):
        while len(self.balls) <= t:
            if len(self.balls) > 1:
                self.grow()
            total, last = len(self.index), self.balls[-1]
            u, v = np.array(self.edges).T
            loop = np.arange(total)
            rows, cols = np.r_[u, v, loop], np.r_[v, u, loop]
            step = csr_array((np.ones(len(rows), np.float32), (rows, cols)))
            self.balls.append(((last @ step[: last.shape[1]]) > 0).astype(np.float32))
        return self.balls[t]


def _distances(graph, n):
    from scipy.sparse.csgraph import shortest_path

    matrix = nx.to_scipy_sparse_array(graph, nodelist=range(len(graph)))
    return shortest_path(matrix, unweighted=True, indices=range(n))[:, :n].astype(np.float32)


def run(kind, size, n, estimator, p, eps, trials, alpha=0.1, seed=0):
    """Return stopping times and errors; `estimator` is bayes or msprt (uniform weights)."""
    patch, rng = Patch(kind, size, n), np.random.default_rng(seed)
    unit = np.float32(np.log((1 - eps) / eps))
    times, errors = [], []
    for start in range(0, trials, BATCH):
        score = np.zeros((n, min(BATCH, trials - start)), np.float32)
        t = 0
        while score.shape[1]:
            ball = patch.ball(t)
            hit = np.array(patch.depth[: ball.shape[1]]) <= t
            positive = np.where(hit, p * (1 - eps), p * eps).astype(np.float32)[:, None]
            u = rng.random((ball.shape[1], score.shape[1]), np.float32)
            score += ball @ (2 * (u < positive).astype(np.float32) - (u < p))
            if estimator == "bayes":
                weight = np.exp(np.maximum(unit * (score - score.max(0)), -60))
                risk = patch.distance @ weight / weight.sum(0)
                done, guess = risk.min(0) <= 1, risk.argmin(0)
            else:
                second, first = np.partition(score, -2, axis=0)[-2:]
                done, guess = unit * (first - second) >= np.log(n * n / alpha), score.argmax(0)
            times += [t] * done.sum()
            errors += list(patch.distance[0, guess[done]])
            score, t = score[:, ~done], t + 1
    return np.array(times), np.array(errors, float)


if __name__ == "__main__":
    kind, size, n, estimator, p, eps, trials = sys.argv[1:]
    began, cpu = time.perf_counter(), time.process_time()
    times, errors = run(kind, int(size), int(n), estimator, float(p), float(eps), int(trials))
    print(
        json.dumps(
            {
                "mean_time": times.mean(),
                "se_time": times.std() / len(times) ** 0.5,
                "mean_error": errors.mean(),
                "se_error": errors.std() / len(errors) ** 0.5,
                "seconds": time.perf_counter() - began,
                "cpu_seconds": time.process_time() - cpu,
            }
        )
    )
