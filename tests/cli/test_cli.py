import json
import signal
import subprocess
import sys
from fractions import Fraction

import pytest


def test_growth(data):
    result = data("growth tree:3 --terms 4 --inverse 177 --n 485 --separation 2 --sums")
    assert (result["sphere"], result["ball"]) == ([1, 3, 6, 12], [1, 4, 10, 22])
    assert (result["f"], result["f1"]) == ([1, 5, 15, 37], [1, 3, 7, 15])
    assert (result["F"], result["r_n"], result["evidence"]) == (5, 7, "proved")
    assert result["generating_function"] == {"numerator": [1, 1], "denominator": [1, -2]}
    assert (result["sum_d1"], result["sum_d1_n"]) == ([0, 3, 15, 51], 3131)
    assert data("growth lattice:2 --terms 3 --separation 1,-1")["f_vu"] == [1, 4, 9]


def test_a_net_from_a_file(data, run, tmp_path):
    (tmp_path / "n.arc").write_text("key 1 1 1 1\nid line\nkey 1 1 1 1 1 2 0\nid comb\n")
    comb = "n.arc --net comb --vertex 2"
    result = data(f"growth {comb} --terms 4 --n 100 --separation 1,3")
    assert (result["sphere"], result["f_vu"]) == ([1, 1, 2, 4], [1, 3, 6, 10])
    assert [kind["f"] for kind in result["vertex_classes"]] == [[1, 3, 7, 15], [1, 5, 13, 25]]
    assert result["conjecture"]["largest"] == {"lower": 2, "upper": 2}
    assert data(f"simulate {comb} --channel gaussian:0,9 --n 9")["mean_time"] == 0
    assert data(f"prove {comb} --out p.json")["sphere"][:4] == [1, 1, 2, 4]
    assert data("recheck p.json --on n.arc --net comb")["evidence"] == "proved"
    assert run("recheck p.json --on n.arc --net line")[0] == 2
    assert "same at every vertex" in run(f"bounds {comb} --channel gaussian:0,1 --n 9")[2]


def test_bounds(data, run):
    result = data("bounds lattice:2 --channel gaussian:0,1 --log-n 1e9 --alpha 0.01")
    for key in ("bayes", "minimax"):
        assert 1634.9 < float(result[key]["lower"]) <= float(result[key]["upper"]) < 1635.1
    assert (result["n"], result["evidence"]) == ("exp(1e9)", "verified")
    assert result["planning"]["rounds_95"]["upper"] == "1636"
    assert run("bounds tree:3 --channel gaussian:0,1")[0] == 2


def test_growth_keys_do_not_depend_on_other_options(data):
    assert data("growth tree:3 --n 485")["sum_d1_n"] == 3131


def test_symbolic_growth(data):
    tree = data("growth tree:k --terms 3")
    assert tree["sphere"] == ["1", "k", "k*(k - 1)"]
    assert tree["generating_function"]["denominator"] == [1, "1 - k"]
    assert data("growth lattice:l --terms 2")["generating_function"] is None


@pytest.mark.parametrize("form", ["", " --json", " --latex"])
def test_integers_past_pythons_printing_limit(run, form):
    limit = sys.get_int_max_str_digits()
    assert "4" + "9" * 5999 in run("growth lattice:1 --n 1e6000" + form)[1]
    assert sys.get_int_max_str_digits() == limit


def test_channel(data):
    result = data("channel gaussian:0,1 --digits 5 --rate 3 --signals 4 --on tree:3 --n 100")
    keys = ("kl_10", "kl_01", "D", "beta", "lambda", "theta", "I_theta", "a2", "b2", "rate")
    assert [result[key] for key in keys] == [
        *("0.50000", "0.50000", "1.0000", "2.7183", "20.086"),
        *("0.50000", "0.062500", "64.000", "0.031250", "2.2500"),
    ]
    assert (result["t_n"], result["tail"]["exact"]) == (7, "1.1045e-5")
    assert result["evidence"]["beta"] == "verified"
    assert data("channel exponential:1,0.5")["beta"] == "inf"
    assert data("channel gaussian:0,mu")["D"] == "mu**2"


def test_rumor(data):
    assert data("rumor --degree 3 --digits 3")["cdf"][:4] == ["0.250", "0.659", "0.883", "0.968"]
    exact = data("rumor --degree 4 --n 9 --max-distance 6 --exact")
    assert sum(map(Fraction, exact["pmf"])) == 1
    assert exact["cdf"][-1] == "1"


def test_analyze_agrees_with_the_single_commands(data, tmp_path):
    setting = "tree:3 --channel testing:0.5,0.1 --n 200 --trials 300 --seed 4"
    result, alone = data(f"analyze {setting} --out plots"), data(f"simulate {setting}")
    assert result["simulate"] | {"seconds": 0} == alone | {"seconds": 0}
    assert alone["unfinished"] == 0 < alone["se_time"] < alone["mean_time"] < alone["mean_affected"]
    assert result["growth"] == data("growth tree:3 --n 200")
    assert result["rumor"] == data("rumor --degree 3 --n 200 --max-distance 5 --digits 10")
    assert result["predictions"]["refined"]["value"] == 2
    (plot,) = (tmp_path / "plots").iterdir()
    assert [str(plot.relative_to(tmp_path))] == result["files"]
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "shown", "absent"),
    [
        ("lattice:2 --channel poisson:1,3 --n 50", "simulated mean", "rumor centre"),
        ("tree:4 --channel exponential:1,0.5 --n 50", "lambda is infinite", "F(a_1 log n)"),
        ("lattice:1 --channel gaussian:0,1e-9 --n 1e100", "D between", "simulated mean"),
        ("tree:k --channel testing:p,eps --n 50", "need numbers", "simulated mean"),
    ],
)
def test_analyze_says_what_it_leaves_out(run, arguments, shown, absent):
    code, out, _ = run(f"analyze {arguments} --trials 50")
    assert (code, shown in out, absent in out) == (0, True, False)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("growth tre:3", "use tree:K"),
        ("growth tree:3 --terms -1", "at least 0"),
        ("growth tree:3 --terms 1e9", "at most"),
        ("growth tree:3 --json --latex", "choose one"),
        ("growth tree:\x1b[31m", "\\x1b"),
        ("channel testing:0.5,0.5", "same law"),
        ("channel gaussian:0,9^9^9", "digits"),
        ("channel gaussian:0,1 --n 5", "needs a topology"),
        ("rumor --degree 2", "at least 3"),
        ("simulate tree:3 --channel gaussian:0,1 --n 2.5", "whole number"),
        ("simulate tree:3 --channel gaussian:0,1", "give the number of candidates"),
        ("simulate absent.csv --channel gaussian:0,1", "existing file"),
        ("snapshot er:100 --n 5", "er:N,DEGREE"),
        ("snapshot lattice:2 --n 5 --method urns", "regular trees only"),
        ("sweep tree:3 --n 5,6 --alpha 1", "no option 'alpha'"),
        ("growth er:100,3", "is a random graph"),
        ("analyze tree:3 --channel gaussian:0,1 --n 1", "at least 2"),
        ("analyze tree:3 --channel gaussian:0,1 --n 9 --workers 0", "at least 1"),
        ("analyze tree:3 --channel gaussian:0,1", "--n"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, line, cause):
    code, out, err = run(line)
    assert (code, out) == (2, "")
    assert cause in err


def test_a_plot_that_cannot_be_written_does_not_cost_the_page(run, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError("the folder is read-only")

    monkeypatch.setattr("tempfile.TemporaryDirectory", refuse)
    code, out, err = run("analyze tree:3 --channel gaussian:0,1 --n 5 --trials 9")
    assert (code, "simulated mean" in out, "cannot write" in err) == (2, True, True)


def program(line, prelude=""):
    script = f"{prelude}\nfrom cascadelab.cli.main import main; main()"
    return [sys.executable, "-c", script, *line.split()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--help", set()),
        ("rumor --degree 3 --n 1e6", {"flint"}),
        ("growth tree:3 --n 100", {"flint", "sympy"}),
        ("channel testing:0.5,0.1", {"flint", "sympy"}),
    ],
)
def test_commands_import_only_what_they_use(line, expected):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    loaded = subprocess.run(program(line, report), capture_output=True, text=True, check=True)
    heavy = {"flint", "sympy", "numpy", "numba", "matplotlib"}
    assert heavy & set(loaded.stderr.split()) == expected


def test_simulate(data, tmp_path):
    (tmp_path / "path.csv").write_text("Source,Target\n007,b\nb,c\n")
    line = "simulate path.csv --channel testing:0.5,0.1 --estimator msprt --alpha 1 --vertex b"
    result = data(line + " --source centre --trials 40000 --trace 1 --time-cost 5*T")
    assert result["unfinished"] == result["never_stop"] == pytest.approx(9659, abs=400)
    assert result["mean_cost"] == pytest.approx(5 * result["mean_time"] + result["mean_error"])
    assert (len(result["posterior_error"]), result["partial"]) == (2, False)
    assert data("simulate er:200,4 --channel gaussian:0,1 --trials 20")["mean_affected"] > 1


def test_a_network_from_file_to_source(data, tmp_path):
    edges = [f"n{v // 2},n{v}" for v in range(2, 64)]
    (tmp_path / "g.csv").write_text("\n".join(["Source,Target", *edges, "x1,x2"]))
    counts = data("info g.csv")
    assert (counts["vertices"], counts["edges"], counts["components"]) == (65, 63, 2)
    trial = data(
        "simulate g.csv --channel gaussian:0,3 --vertex n5 --source center --save-signals s.csv"
    )
    found = data("locate g.csv --signals s.csv --channel gaussian:0,3 --top 3 --vertex n5")
    assert (trial["trial"]["source"], found["estimate"], found["ranking"][0]) == ("n5",) * 3
    assert (found["stop_time"], len(found["ranking"])) == (trial["trial"]["stop_time"], 3)
    (tmp_path / "i.txt").write_text("n1\nn2\nn3\n")
    assert data("locate g.csv --infected i.txt")["estimate"] == "n1"
    assert data("growth g.csv --vertex n1 --terms 3")["f"] == [1, 4, 11]
    page = data("analyze g.csv --channel gaussian:0,1 --trials 50")
    assert page["growth"]["saturation"]["latest"] == {"lower": 10, "upper": 10}
    assert (tmp_path / page["files"][0]).stat().st_size > 10_000


def test_snapshot_and_sweep(data, run):
    alone = data("snapshot tree:4 --n 1e15 --trials 500 --seed 2")
    assert sum(alone["counts"]) == 500
    swept = data("sweep tree:4 --n 10,1e15 --trials 500 --seed 2 --file s.json")
    assert swept["results"][1]["counts"] == alone["counts"]
    line = "sweep er:n,3 --n 30,60 --channel poisson:1,3 --channel gaussian:0,2 --trials 10"
    assert [r["topology"] for r in data(line)["results"]] == ["er:30,3", "er:60,3"] * 2
    assert "gaussian:0,2" in run(line + " --latex")[1]


@pytest.mark.slow
def test_ctrl_c_prints_what_is_done():
    line = "simulate lattice:2 --channel gaussian:0,1 --n 2000 --trials 1e9 --json"
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(program(line, handler), **pipes) as process:
        try:
            assert b"%|" in process.stderr.read(8)  # the progress bar
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    result = json.loads(out)
    assert (process.returncode, result["partial"], b"Traceback" in err) == (130, True, False)
    assert 0 < result["trials"] == sum(result["time_counts"]) < 10**9


@pytest.mark.parametrize("fault", [KeyError("\x1b[31m"), EOFError(), OSError(5), BaseException()])
def test_an_internal_error_has_its_own_exit_code(run, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("cascadelab.paper_checks.verify", fail)
    code, out, err = run("verify 1<2")
    assert (code, out, len(err.splitlines())) == (70, "", 1)
    assert "internal error" in err and type(fault).__name__ in err and "\x1b" not in err


@pytest.mark.parametrize("line", ["growth", "prove net:square", "simulate tree:3", "recheck"])
def test_a_missing_argument_is_named(run, line):
    code, out, err = run(line)
    assert (code, out, "Missing" in err) == (2, "", True)


@pytest.mark.parametrize(
    ("out", "cause"), [("u.png", "is a file"), ("u.png/in", "cannot write in")]
)
def test_analyze_refuses_a_file_as_its_folder_before_the_work(run, tmp_path, out, cause):
    (tmp_path / "u.png").write_text("mine")
    code, page, message = run(f"analyze tree:3 --channel gaussian:0,2 --n 4 --out {tmp_path / out}")
    assert (code, page) == (2, "")
    assert cause in message
