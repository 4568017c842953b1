"""What every exported result promises: JSON keys as attributes, and a DataFrame if tabular."""

import inspect
import json

import networkx as nx
import pytest

import cascadelab as cl
from paths import EXAMPLES

CHANNEL = "testing:0.5,0.1"
KARATE = nx.karate_club_graph()
TOWNS = EXAMPLES / "towns.csv"
TWO_STATES, THREE_STATES = EXAMPLES / "triple_threshold.toml", EXAMPLES / "three_states.toml"


def location():
    locator = cl.Locator(TOWNS, CHANNEL)
    for signals in cl.draw_signals(TOWNS, CHANNEL, rounds=2).rounds:
        locator.observe(signals)
    return locator.result()


MAKERS = {
    "Analysis": lambda: cl.analyze("tree:3", CHANNEL, 20, trials=20),
    "Audit": lambda: cl.check(EXAMPLES / "claims.toml"),
    "Bounds": lambda: cl.bounds("tree:3", CHANNEL, 20),
    "Centrality": lambda: cl.rumor_centrality(nx.path_graph(4)),
    "Checked": lambda: cl.prove("net:kagome", "proof.json"),
    "Constants": lambda: cl.constants(CHANNEL),
    "DistanceLaw": lambda: cl.distance_law(3),
    "Figures": lambda: cl.figure("tails", format="svg"),
    "Growth": lambda: cl.growth("tree:3", inverse=100, n=50),
    "Info": lambda: cl.info(KARATE),
    "LinearFit": lambda: cl.fit_linear_policy(THREE_STATES),
    "Location": location,
    "NetworkAnalysis": lambda: cl.analyze(KARATE, CHANNEL, trials=20),
    "NetworkGrowth": lambda: cl.growth(KARATE),
    "RumorCenter": lambda: cl.locate(TOWNS, infected=EXAMPLES / "infected.txt"),
    "SimplexSolution": lambda: cl.solve_simplex(THREE_STATES),
    "Simulation": lambda: cl.simulate("tree:3", CHANNEL, n=20, trials=20),
    "SmallChange": lambda: cl.small_change(TWO_STATES, chances=["1e-2"]),
    "Snapshot": lambda: cl.snapshot("tree:3", 10, trials=20),
    "SocialSimulation": lambda: cl.simulate_social(TWO_STATES, trials=20),
    "SocialSolution": lambda: cl.social(TWO_STATES),
    "Sweep": lambda: cl.sweep("tree:3", [10, 20], CHANNEL, trials=20),
    "Tail": lambda: cl.tail(CHANNEL, 10),
    "Derivation": lambda: cl.derive("sin(x)", as_="x -> 0"),
    "Verdict": lambda: cl.verify("1 < 2"),
}
QUICK = {"Constants", "DistanceLaw", "Growth", "Info", "Simulation", "Sweep", "Tail", "Verdict"}


def subclasses(base):
    return {found for child in base.__subclasses__() for found in {child} | subclasses(child)}


@pytest.mark.slow
def test_every_result_class_is_exported_and_listed_here():
    exported = {getattr(cl, name) for name in cl.__all__}
    results = {kind for kind in subclasses(cl.Result) if not inspect.isabstract(kind)}
    assert results <= exported
    assert {kind.__name__ for kind in results} == set(MAKERS)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow) for name in MAKERS]
)
def test_json_keys_are_attributes(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = MAKERS[name]()
    assert type(result) is getattr(cl, name)
    for key, written in json.loads(result.to_json()).items():
        attribute = getattr(result, key)
        assert key in dir(result)
        assert not inspect.ismethod(attribute), key
        if isinstance(written, int | float):
            assert attribute == written, key
    with pytest.raises(AttributeError, match="its JSON keys are"):
        _ = result.misspelt
    if isinstance(result, cl.TabularResult):
        assert not result.to_frame().empty


def test_a_frame_keeps_long_integers_exact():
    frame = cl.growth("tree:3", terms=100).to_frame()
    assert frame["ball"].tolist() == [3 * 2**t - 2 for t in range(100)]
    assert frame["t"].dtype == "int64"


def test_a_network_s_frame():
    frame = cl.growth(nx.path_graph(5), terms=3).to_frame()
    assert frame["least_f_v"].tolist() == [1, 3, 6]
    assert frame["most_f_v"].tolist() == [1, 4, 9]
