"""The noisy cascade with Gaussian signals, from dense matrices. It shares no package code."""

import networkx as nx
import numpy as np

BATCH = 2000


def bayes(t, scores, risks, distances):
    """As documented, a risk within 1e-9 of 1 counts as 1. Beside a hub that is no rare event."""
    return risks.min(axis=1) <= 1 + 1e-9, risks.argmin(axis=1)


def msprt(log_tau):
    """log_tau maps the matrix of distances to that of thresholds."""

    def rule(t, scores, risks, distances):
        leader = scores.argmax(axis=1)
        lead = scores.max(axis=1, keepdims=True) - scores
        return ((lead >= log_tau(distances)[leader]) | (distances[leader] == 0)).all(axis=1), leader

    return rule


def threshold(log_gamma, log_tau, horizon):
    """For a horizon so long that every pair of candidates is near."""

    def rule(t, scores, risks, distances):
        assert 2 * horizon >= distances.max()
        second, first = np.sort(scores, axis=1)[:, -2:].T
        ready = (first >= log_gamma) & (first - second >= log_tau)
        return ready | (t >= horizon), scores.argmax(axis=1)

    return rule


def true_means(graph, candidates, shift, rule, uniform, last, trials, trace):
    """Each mean and its standard error, over the trials that stop by time `last`.

    The first candidate is the centre. With `trace`, the keys 0, 1, ... give the posterior errors.
    """
    lengths = [nx.single_source_shortest_path_length(graph, v) for v in candidates]
    to_all = np.array([[row[w] for w in graph] for row in lengths])
    distances = np.array([[row[w] for w in candidates] for row in lengths], float)
    rng, samples = np.random.default_rng(2024), {}
    for _ in range(trials // BATCH):
        sources = rng.integers(len(candidates) if uniform else 1, size=BATCH)
        scores, running = np.zeros((BATCH, len(candidates))), np.ones(BATCH, bool)
        for t in range(last + 1):
            balls = (to_all <= t)[:, (to_all <= t).any(axis=0)]
            signals = rng.standard_normal((len(sources), balls.shape[1])) + shift * balls[sources]
            scores += (shift * signals - shift**2 / 2) @ balls.T
            gaps = scores.max(axis=1, keepdims=True) - scores
            weights = np.exp(-gaps, out=np.zeros_like(gaps), where=gaps < 200)  # Underflow is slow.
            risks = weights @ distances / weights.sum(axis=1, keepdims=True)
            stops, answers = rule(t, scores, risks, distances)
            ended = np.flatnonzero(stops & running)
            running &= ~stops
            # With a uniform source, the posterior mean of the distance has the same mean.
            errors = risks[ended, answers[ended]] if uniform else distances[0, answers[ended]]
            found = {
                "time": np.full(len(ended), t),
                "error": errors,
                "cost": t + errors,
                "affected": balls.sum(axis=1)[sources[ended]],
            }
            if trace:
                found[t] = risks.min(axis=1)
            else:
                sources, scores, running = sources[running], scores[running], running[running]
            for key, values in found.items():
                samples.setdefault(key, []).append(values)
    joined = {key: np.concatenate(parts) for key, parts in samples.items()}
    return {key: (x.mean(), x.std() / len(x) ** 0.5) for key, x in joined.items()}
