"""`locate`, against Bayes' rule written out on a distance matrix with SciPy's densities."""

import json
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from cascadelab.numerics import FiniteGraph, Locator, draw_signals, locate, simulate, spread
from cascadelab.numerics.location.geometry import ObservedGeometry
from cascadelab.theory import Densities, InputError

LAWS = {
    "testing:0.6,0.2": (stats.bernoulli(0.2), stats.bernoulli(0.8)),
    "bernoulli:0.1,0.6": (stats.bernoulli(0.1), stats.bernoulli(0.6)),
    "gaussian:3,1,2": (stats.norm(3, 2), stats.norm(1, 2)),
    "poisson:1,2.5": (stats.poisson(1), stats.poisson(2.5)),
    "exponential:1,3": (stats.expon(scale=1), stats.expon(scale=1 / 3)),
    "discrete:0.25,0.5,0.25:0.01,0.18,0.81": (stats.binom(2, 0.5), stats.binom(2, 0.9)),
}
PATH = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e"), ("e", "f")]
CLEAN = "time,vertex,value\n0,b,1.5\n0,c,-0.25\n1,a,2\n1,d,0\n3,f,0.5\n"


def log_density(law, y):
    return law.logpmf(y) if hasattr(law.dist, "pmf") else law.logpdf(y)


def log_likelihoods(d, laws, rounds):
    """For each round, the log-likelihood of each source so far."""
    total = np.zeros(len(d))
    for t, signals in enumerate(rounds):
        w, y = np.array(list(signals), int), np.array(list(signals.values()))
        before, after = (log_density(law, y) for law in laws)
        total = total + np.where(d[:, w] <= t, after, before).sum(axis=1)
        yield total


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("channel", LAWS)
def test_against_bayes_rule(channel, seed):
    n = 90
    graph = nx.gnm_random_graph(n, 100, seed) if seed % 2 else nx.random_labeled_tree(n, seed=seed)
    rng, d = np.random.default_rng(seed), nx.floyd_warshall_numpy(graph, range(n))
    rounds = [
        {v: y for v, y in signals.items() if rng.random() < 0.8}
        for signals in draw_signals(graph, channel, 8, seed=seed).rounds
    ]
    locator, stops = Locator(graph, channel, alpha=0.5), {}
    for t, logs in enumerate(log_likelihoods(d, LAWS[channel], rounds)):
        locator.observe(rounds[t])
        found, posterior = locator.result(0.9), special.softmax(logs)
        assert (found.apart or 0) > d[d < np.inf].max() or nx.is_connected(graph)
        risks = np.where(d < np.inf, d, found.apart or 0) @ posterior
        assert [found.posterior[v] for v in range(n)] == pytest.approx(posterior, rel=1e-9, abs=0)
        assert risks[found.estimate] == pytest.approx(risks.min(), abs=1e-8)
        assert found.expected_error == pytest.approx(risks.min(), rel=1e-8)
        inside = posterior[list(found.credible_set)]
        assert inside.sum() >= 0.9 - 1e-8 > inside[inside > inside.min() * (1 + 1e-8)].sum()
        second, first = np.sort(logs)[-2:]
        for rule, stopping in (
            ("bayes", risks.min() <= 1 + 1e-9),
            ("msprt", first - second >= math.log(n**2 / 0.5)),
        ):
            if stopping:
                stops.setdefault(rule, t)
            assert (stop := found.stops[rule]) is None or stop.time == stops[rule]
            assert (stop is None) == (rule not in stops)
    rows = [(t, v, y) for t, signals in enumerate(rounds) for v, y in signals.items()]
    assert locate(graph, rows[::-1], channel).posterior == locator.posterior


@pytest.mark.parametrize("channel", LAWS)
def test_drawn_signals_have_the_channels_laws(channel):
    rounds = draw_signals(nx.star_graph(4000), channel, 2, source=0, seed=1).rounds
    for law, signals in zip(LAWS[channel], rounds, strict=True):
        values = np.array([y for v, y in signals.items() if v])
        assert abs(len(values) - (2400 if "testing" in channel else 4000)) < 130
        assert abs(values.mean() - law.mean()) < 4 * law.std() / math.sqrt(len(values))
        assert values.std() == pytest.approx(law.std(), rel=0.12)


@pytest.mark.parametrize("estimator", ["bayes", "msprt", "msprt-levels", "threshold"])
@pytest.mark.parametrize("channel", ["testing:0.5,0.1", "gaussian:0,2"])
def test_round_trip(tmp_path, channel, estimator):
    names = {0: "=1+1", 1: "007", 2: 'a,"b"', 3: "NA", 4: "-x", 5: "#1", 6: "'q", 7: "São Paulo"}
    graph = nx.relabel_nodes(nx.random_regular_graph(3, 60, 1), lambda v: names.get(v, str(v)))
    file = tmp_path / "signals.csv"
    trial = simulate(graph, channel, estimator=estimator, save_signals=file, trials=2, seed=5).trial
    found = locate(graph, file, channel, seed=5)
    stop = found.stops[estimator]
    assert (stop.time, stop.estimate) == (trial["stop_time"], trial["estimate"])
    assert found.time == stop.time
    assert ",=" not in file.read_text()
    if estimator != "bayes":
        assert found.estimate == trial["source"]


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ["bayes", "msprt-levels", "threshold"])
def test_the_locator_stops_when_the_simulator_does(estimator):
    graph, channel, times = FiniteGraph(nx.grid_2d_graph(14, 14)), "testing:0.8,0.1", []
    for seed in range(500):
        locator = Locator(graph, channel)
        for signals in draw_signals(graph, channel, 9, seed=seed).rounds:
            locator.observe(signals)
        times.append(locator.stops[estimator].time)
    run = simulate(graph, channel, estimator=estimator, trials=20_000)
    assert abs(np.mean(times) - run.mean_time) < 4 * stats.sem(times)


def test_a_source_in_a_small_component_is_found():
    graph = nx.disjoint_union(nx.path_graph(30), nx.path_graph(7))
    rounds = draw_signals(graph, "gaussian:0,4", 3, source=33).rounds
    rows = [(t, v, y) for t, signals in enumerate(rounds) for v, y in signals.items()]
    assert locate(graph, rows, "gaussian:0,4").estimate == 33
    near = locate(graph, rows, "gaussian:0,4", vertex=10, n=5)
    assert set(near.posterior) == {8, 9, 10, 11, 12}
    assert "no cascade" in str(near)


def test_a_search_that_is_cut_short_brackets_the_least_error():
    graph = nx.random_regular_graph(3, 300, seed=1)
    geometry, weights = ObservedGeometry(FiniteGraph(graph), None), np.full(300, 1 / 300)
    risks, floor = geometry.least_risks(weights, steps=1)
    assert 0 < floor <= nx.floyd_warshall_numpy(graph).mean(axis=0).min() <= risks.min() + 1e-12


def test_ties_are_broken_at_random():
    found = [locate(PATH, [(0, "a", 0.5)], "gaussian:0,1", seed=seed) for seed in range(12)]
    assert {each.estimate for each in found} == set(found[0].ties) == {"c", "d"}
    assert len(found[0].credible_set) == 6


def test_own_densities():
    rows = [(0, "b", 1.5), (1, "a", 0.25)]
    own = locate(PATH, rows, Densities("exp(-y)", "3*exp(-3*y)", support=(0, "inf")))
    assert own.posterior == pytest.approx(locate(PATH, rows, "exponential:1,3").posterior)


def test_a_huge_value_is_not_certified():
    assert locate(PATH, [(0, "a", 1e15), (0, "b", 1)], "gaussian:0,1").evidence == "undecided"


@pytest.fixture
def located(tmp_path):
    def located(content, channel="gaussian:0,1", **options):
        (file := tmp_path / "s.csv").write_text(content, encoding="utf-8")
        return locate(PATH, file, channel, **options)

    return located


def dated(*days):
    return (
        CLEAN.replace("\n0,", f"\n{days[0]},")
        .replace("\n1,", f"\n{days[1]},")
        .replace("\n3,", f"\n{days[2]},")
    )


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("Tests, by day\n\n" + CLEAN.replace("time,vertex,value", "Day, Node ,RESULT"), {}),
        (CLEAN.replace(",", ";").replace(".", ",").replace("-", "\u2212"), {}),
        ("# " + CLEAN.replace(",", " ") + "# the end\n", {}),
        (CLEAN + CLEAN + ",,\n2,a,\n2,b,NA\n", {}),
        ("\n".join(",".join([*row.split(",")[::-1], "x"]) for row in CLEAN.split()), {}),
        (dated("2020-02-28", "2020-02-29", "2020-03-02"), {}),
        (dated("2020-03-07 09:00", "2020-03-08T17:30:00Z", "2020-03-10"), {}),
        (dated("28/02/2020", "29/02/2020", "2/3/2020"), {}),
        (dated("28 Feb 2020", "29 Feb 2020", "2 Mar 2020"), {}),
        (dated("2020-01-01", "2020-01-08", "2020-01-22"), {"step": 7}),
        (dated(43891, 43892, 43894), {"start": 43891}),
        (dated("0.0", "1.0e0", "3.0"), {}),
    ],
)
def test_tables_as_people_save_them(located, content, options):
    assert located(content, **options).posterior == located(CLEAN).posterior


def test_other_forms_of_the_same_signals(located):
    frame = pd.DataFrame([row.split(",") for row in CLEAN.split()[1:]], columns=["t", "node", "y"])
    frame["t"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame["t"].astype(int), "D")
    assert locate(PATH, frame, "gaussian:0,1").posterior == located(CLEAN).posterior
    late = located("time,vertex,value\n2020-01-03,a,1\n", start="2020-01-01")
    assert late.posterior == located("time,vertex,value\n2,a,1\n").posterior
    words = located("time,vertex,value\n0,a,Positive\n0,b,neg\n0,c,untested\n", "testing:0.5,0.1")
    assert words.posterior["a"] == pytest.approx(9 / (9 + 1 / 9 + 4))


@pytest.mark.parametrize(
    ("content", "channel", "cause"),
    [
        (CLEAN + "\n# note\n2,B,1\n", None, "row 9 .* unknown vertex.* did you mean 'b'"),
        (CLEAN + "1,a,3\n", None, "row 7 .* contradicts.* 2 and 3"),
        (CLEAN + "1,b,high\n", None, "row 7 .* 'high' is impossible"),
        (CLEAN + "1,b,inf\n", None, "row 7 .* impossible"),
        (CLEAN + "1,b,0,5\n", None, "row 7 .* more cells"),
        (CLEAN + "-1,b,1\n", None, "row 7 .* before the start"),
        (CLEAN + "1.5,b,1\n", None, "row 7 .* whole numbers"),
        (CLEAN + "#REF!,b,1\n", None, "row 7 .* spreadsheet"),
        (CLEAN + ",b,1\n", None, "row 7 .* no time"),
        (CLEAN + "Total,,4\n", None, "row 7 .* no vertex"),
        (CLEAN, "poisson:1,2", "row 2 .* whole numbers"),
        (CLEAN, "exponential:1,2", "row 3 .* from 0 up"),
        ("time,vertex,value\n0,a,2\n", "testing:0.5,0.1", "row 2 .* positive"),
        ("time,vertex,value\n0,a,1\n", "discrete:0.5,0,0.5:0.1,0,0.9", "row 2 .* impossible"),
        ("time;vertex;value\n0;a;1,234\n", None, "row 2 .* ambiguous"),
        (dated("01/02/2020", "02/02/2020", "04/02/2020"), None, "row 2 .* two ways"),
        (dated("2020-01-01", "2020-01-08", "2020-01-22"), None, "--step"),
        (dated("2020-01-01", "2020-02-30", "2020-01-02"), None, "row 4 .* YYYY-MM-DD"),
        (dated(20200131, 20200201, 20200203), None, "YYYY-MM-DD"),
        (dated(43891, 43892, 43894), None, "--start"),
        ("0,a,1\n", None, "needs a header"),
        ("time,vertex,value,value\n0,a,1,2\n", None, "needs a header"),
        ("time,vertex,value\n", None, "no rows"),
        ("id,time,town,value\na,0,x,1\n", None, "needs a header"),
        ("time,vertex,x,y,test\n0,a,0.5,0.7,1\n", None, "needs a header"),
        ("time;vertex;value\n0;a;1.000\n0;b;950\n", None, "row 2 .* thousands"),
        (CLEAN, "gaussian:0,1e400", "too extreme"),
        (CLEAN, "gaussian:0,mu", "need numbers"),
    ],
)
def test_refusals_name_the_row(located, content, channel, cause):
    with pytest.raises(InputError, match=cause):
        located(content, channel or "gaussian:0,1")


def test_a_refused_round_changes_nothing():
    locator = Locator(PATH, "bernoulli:0.1,0.9")
    locator.observe({"a": True, "b": None}, time=2)
    before = locator.posterior
    for signals, time in (({"b": 1, "c": 2}, None), ({"b": 1, "z": 1}, None), ({"b": 1}, 2)):
        with pytest.raises(InputError):
            locator.observe(signals, time)
    assert (locator.posterior, locator.time, locator.signals) == (before, 2, 1)


@pytest.mark.parametrize("infected", [5, {1: 1, 2: 0}, np.array([False, True, True])])
def test_the_infected_are_listed_and_not_marked(infected):
    with pytest.raises(InputError, match="just those vertices"):
        locate(nx.path_graph(3), infected=infected)


def test_saving_a_trial_spares_other_files_and_needs_no_test(tmp_path):
    trial = draw_signals(PATH, "testing:1e-9,0.1", 2)
    (network := tmp_path / "network.csv").write_text("a,b\n")
    with pytest.raises(InputError, match="other than signals"):
        trial.save(network)
    assert network.read_text() == "a,b\n"
    for _ in range(2):
        trial.save(tmp_path / "s.csv")
    assert locate(PATH, tmp_path / "s.csv", "testing:0.5,0.1").posterior["a"] == 1 / 6


def cayley_tree(depth):
    return nx.Graph(
        [(0, 1), (0, 2), (0, 3)] + [(v // 2 - 1, v) for v in range(4, 3 * 2**depth - 2)]
    )


def test_the_radius_covers_as_often_as_it_says():
    tree = cayley_tree(12)
    graph, covered, trials = FiniteGraph(tree), 0, 300
    for seed in range(trials):
        found = locate(graph, infected=spread(graph, 11, vertex=0, seed=seed), level=0.7, seed=seed)
        covered += nx.shortest_path_length(tree, 0, found.estimate) <= found.radius
    assert 0.7 <= (chance := float(found.coverage)) < 0.95
    assert stats.binomtest(covered, trials, chance).pvalue > 0.001


@pytest.mark.parametrize(
    ("graph", "infected", "reason"),
    [
        (cayley_tree(2), [0, 1, 4], "reached a leaf"),
        (nx.balanced_tree(2, 4), [1, 3, 4], "one degree"),
        (nx.path_graph(9), [3, 4, 5], "one degree"),
        (nx.petersen_graph(), [0, 1], "cycles"),
        ("lattice:2", [(0, 0), (0, 1)], "not a regular tree"),
    ],
)
def test_no_radius_outside_the_hypotheses(graph, infected, reason):
    found = locate(graph, infected=infected)
    assert found.radius is None
    assert reason in " ".join(found.notes)


@pytest.mark.parametrize(
    "content",
    [
        "b\nc\nd\n",
        'Vertex\n\n b \n# note\nc,\n"d"\nc',
        "b, c, d",
        "# infected\nb c d\n",
        '"x"\n"b"\n"c"\n"d"\n',
        "id,infected_node\na,b\nb,c\nc,d\n",
        "Cases\nnode;seen\nb;1\nc;2\nd;3\n",
    ],
)
def test_lists_of_the_infected(tmp_path, content):
    (file := tmp_path / "infected.txt").write_text(content)
    data = json.loads(locate(PATH, infected=file).to_json())
    assert (data["estimate"], data["ranking"]) == ("c", ["c", "b", "d"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("b\nz\n", "row 2 .* unknown vertex"),
        ("b\n#N/A\n", "row 2 .* unknown vertex"),
        ("a\nc\n", "joins 'a' and 'c'"),
        ("vertex,status\na,1\nb,0\n", "not every row"),
        ("vertex,swab\na,positive\nb,negative\n", "not every row"),
        ("vertex\n", "nonempty"),
    ],
)
def test_refused_lists(tmp_path, content, cause):
    (file := tmp_path / "infected.txt").write_text(content)
    with pytest.raises(InputError, match=cause):
        locate(PATH, infected=file)
