"""Every command on every kind of topology and channel, and on arguments that make no sense."""

import io
import json
import os
import shlex
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import pytest

from paths import EXAMPLES

slow = pytest.mark.slow

FILES = {
    "n.arc": "key 1 1 1 1\nid line\nkey 1 1 1 1 1 2 0\nid comb\n",
    "n.cgd": "PERIODIC_GRAPH\nNAME sq\nEDGES\n1 1 1 0\n1 1 0 1\nEND\n",
    "whole.txt": "a b\nb c\nc a\nc é\né 東\n",
    "apart.txt": "a b\nb c\nx y\n",
    "edge.txt": "a b\n",
}
MODEL = shlex.quote(str(EXAMPLES / "triple_threshold.toml"))

# Each command's line, and the keys that scripts rely on.
COMMANDS = {
    "analyze": ("{g} --channel {c} --n 2 --trials 4", "growth channel simulate files"),
    "growth": ("{g} --terms 3", "sphere ball f f1 F r_n evidence generating_function"),
    "channel": ("{c} --digits 5", "kl_10 kl_01 D beta lambda theta I_theta a2 b2 rate"),
    "bounds": ("{g} --channel {c} --n 4", "bayes minimax"),
    "simulate": (
        "{g} --channel {c} --n 2 --trials 4",
        "mean_time se_time mean_error se_error mean_affected unfinished seconds",
    ),
    "snapshot": ("{g} --n 2 --trials 4", "counts seconds"),
    "sweep": ("{g} --channel {c} --n 1,2 --trials 4", "results partial"),
    "prove": ("{g} --out proof.json", "sphere generating_function evidence"),
    "rumor": ("--degree 3 --n 9", "pmf cdf"),
    "social": (f"{MODEL} --tolerance 0.01", "stop_intervals thresholds value classical_value"),
    "figure": ("matsuta-uyematsu-1 --format svg", "files"),
}

# What each command says where it cannot work. Every other pair must work.
APERIODIC = {"prove": "periodic graphs"}
SYMBOLIC = APERIODIC | dict.fromkeys(["bounds", "simulate", "snapshot", "sweep"], "number")
FINITE = dict.fromkeys(["bounds", "prove"], "finite or random")
UNEVEN = {"bounds": "same at every vertex"}
TOPOLOGIES = {
    "tree:3": APERIODIC,
    "tree:k": SYMBOLIC,
    "cycle:9": FINITE,
    "n.arc --net comb": UNEVEN,
    **dict.fromkeys(["lattice:1", "lattice:2", "lattice:5", "hyperbolic:4,5"], APERIODIC),
    **dict.fromkeys(["'tree:3 x lattice:1'", "'lattice:2 strong path:2'"], APERIODIC),
    **dict.fromkeys(["complete:4", "whole.txt", "apart.txt", "edge.txt"], FINITE),
    **{spelling: {} for spelling in ["net:kagome", "net:dia", "n.cgd --net sq"]},
    "lattice:l": SYMBOLIC,
    "'cycle:3 * path:2'": APERIODIC,
    "biregular:3,4": APERIODIC | UNEVEN,
    "group:heisenberg": APERIODIC | {"bounds": "proved growth"},
    "er:300,4": FINITE | {"growth": "is a random graph"},
    "path:1": dict.fromkeys(COMMANDS, "at least 2"),
}
CHANNELS = {
    "testing:0.5,0.1": {},
    "gaussian:0,mu": dict.fromkeys(["bounds", "simulate", "sweep"], "numbers"),
    "poisson:1,1e6": dict.fromkeys(["simulate", "sweep"], "too strong"),
    "bernoulli:0,1": dict.fromkeys(COMMANDS, "absolutely continuous"),
    "gaussian:0,1e-400": dict.fromkeys(["bounds", "simulate", "sweep"], ",1e-400 is too weak"),
    **{spelling: {} for spelling in ["bernoulli:0.2,0.7", "gaussian:0,1", "gaussian:0,1,2"]},
    **{spelling: {} for spelling in ["poisson:1,3", "exponential:1,1.5", "exponential:3,1"]},
    **{spelling: {} for spelling in ["discrete:0.7,0.2,0.1:0.2,0.3,0.5", "gaussian:0,0.001"]},
}

NONSENSE = ["", "nan", "\N{ARABIC-INDIC DIGIT THREE}", "1/0", "1e9999999"]
NOT_COUNTS = ["-1", "0.5", "1e-1000", "x"]
NOT_SIZES = [*NOT_COUNTS, "0", "1e1000", "inf"]
BAD_OPTIONS = {
    "analyze": {"n": NOT_COUNTS, "trials": NOT_SIZES, "seed": NOT_COUNTS, "vertex": ["x"]},
    "growth": {
        **dict.fromkeys(["terms", "n", "seconds"], NOT_COUNTS),
        **dict.fromkeys(["order", "separation", "megabytes"], NOT_SIZES),
        **{"inverse": ["x"], "net": ["x"]},
    },
    "channel": {"digits": NOT_SIZES, "signals": NOT_SIZES, "renyi": ["-1"], "rate": [], "on": []},
    "bounds": {"n": NOT_COUNTS, "alpha": ["0", "1e1000", "1e-1000"], "log-n": ["3"]},
    "simulate": {
        **dict.fromkeys(["n", "trials", "workers", "estimator", "source", "tau", "K"], NOT_SIZES),
        **dict.fromkeys(["trace", "max-time", "seed"], NOT_COUNTS),
        **{"se": ["0", "1e-1000"], "time-cost": ["x"], "channel": ["gausian:0,1", "poisson:1"]},
    },
    "snapshot": dict.fromkeys(["n", "method"], NOT_SIZES),
    "sweep": {"n": [*NOT_SIZES, "2,,3"], "method": ["urns"]},
    "rumor": {"degree": ["2", "x"], "max-distance": NOT_COUNTS, "digits": NOT_SIZES},
    "social": dict.fromkeys(["belief", "budget", "workers", "trials"], NOT_SIZES),
    "figure": {"format": ["gif"], "trials": ["9"]},
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")


def line(command, g="tree:3", c="gaussian:0,2"):
    return f"{command} {COMMANDS[command][0].format(g=g, c=c)}"


def refused(outcome, words=""):
    code, out, err = outcome
    return (code, out) == (2, "") and err.count("\n") == 1 and words in err and len(err) < 300


def works_or_says_why(run, command, form, refusals, **inputs):
    outcome = code, out, _ = run(f"{line(command, **inputs)} {form}")
    if command in refusals:
        assert refused(outcome, refusals[command]), outcome
        return
    assert code == 0 and out.strip(), outcome
    if form == "--json":
        found = json.loads(out, parse_constant=pytest.fail)
        assert set(COMMANDS[command][1].split()) <= set(found)
    if form == "--latex":
        assert out.count(r"\begin{") == out.count(r"\end{") > 0


def pairs(inputs, field):
    """The first four inputs are the quick sample. The three forms of output take turns."""
    for i, spelling in enumerate(inputs):
        forms = cycle((["--json", "", "--latex"] * 2)[i % 3 :][:3])
        for command, form in zip(COMMANDS, forms, strict=False):
            if field in COMMANDS[command][0]:
                marks = [slow] * (i >= 4 or command == "analyze")
                yield pytest.param(command, spelling, form, marks=marks)


@pytest.mark.parametrize(("command", "topology", "form"), list(pairs(TOPOLOGIES, "{g}")))
def test_every_topology(run, command, topology, form):
    works_or_says_why(run, command, form, TOPOLOGIES[topology], g=topology)


@pytest.mark.parametrize(("command", "channel", "form"), list(pairs(CHANNELS, "{c}")))
def test_every_channel(run, command, channel, form):
    works_or_says_why(run, command, form, CHANNELS[channel], c=channel)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_its_keys(run, command):
    works_or_says_why(
        run, command, "--json", {}, g="net:square" if command == "prove" else "tree:3"
    )


@pytest.mark.parametrize("count", [1, pytest.param(None, marks=slow)])
@pytest.mark.parametrize("command", BAD_OPTIONS)
def test_bad_values_are_refused(run, command, count):
    for option, values in BAD_OPTIONS[command].items():
        for value in [*NONSENSE, *values][:count]:
            outcome = run(f"{line(command)} --{option}={shlex.quote(value)}")
            assert refused(outcome), (option, value, outcome)


@pytest.mark.parametrize("path", [".", "edge.txt/x", "x" * 300], ids=["folder", "in file", "long"])
def test_bad_paths_are_refused(run, path):
    for start in ["recheck", "social", "prove net:square --out", line("sweep") + " --file"]:
        assert refused(run(f"{start} {path}")), start


def test_a_certificate_never_replaces_the_nets(run):
    assert refused(run("prove n.arc --net comb --out n.arc"), ".json")
    assert Path("n.arc").read_text() == FILES["n.arc"]


@pytest.mark.parametrize("group", ["heisenberg", "lamplighter", "psl2z"])
def test_a_vertex_must_be_an_element_of_its_group(run, group):
    for vertex in ["1", "x", "0.5,0,0", "{}", "0,1000000000", "-1,0", "2,0,0,2", "-1,0,0,-1"]:
        assert refused(run(f"growth group:{group} --separation={vertex}"), "not an element")


@pytest.mark.parametrize("more", ["--n 1e7", "--n 9 --trace 30", "--n 9 --channel gaussian:0,1e-3"])
def test_too_many_vertices_are_refused_before_any_is_listed(run, monkeypatch, more):
    monkeypatch.delattr("cascadelab.numerics.networks.explored_graph.Atlas.expand")
    assert refused(run(f"{line('simulate', 'hyperbolic:4,5')} {more}"), "would list more than")


def test_a_weak_channel_is_no_obstacle_where_the_rule_stops_at_once(data):
    assert data(line("simulate", "hyperbolic:4,5", "gaussian:0,1e-3") + " --n 6")["mean_time"] == 0


@slow
def test_twins_on_a_fast_growing_graph_end_unfinished(data):
    result = data(line("simulate", "'tree:3 strong path:2'") + " --n 9 --estimator msprt")
    assert result["unfinished"] > 0


def test_labels_print_in_an_ascii_locale(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "ascii"))
        assert run("growth whole.txt --vertex 東")[0] == 0
        assert rb"\u6771" in written.getvalue()


def test_closed_stderr_leaves_the_json_whole(data, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", None)
        assert sum(data(line("snapshot"))["counts"]) == 4
        sys.stderr.close()


def test_output_that_cannot_be_written():
    def into(descriptor):
        program = "from cascadelab.cli.main import main; main()"
        command = [sys.executable, "-c", program, "rumor", "--degree", "3"]
        done = subprocess.run(command, stdout=descriptor, stderr=subprocess.PIPE, text=True)
        os.close(descriptor)
        return done.returncode, done.stderr

    reader, writer = os.pipe()
    os.close(reader)
    assert into(writer) == (141, "")
    code, message = into(os.open(os.devnull, os.O_RDONLY))
    assert code == 2 and message.startswith("cascadelab: cannot write the output")
