"""The figures' data against independent values, and the pictures against their data."""

import csv
import io
import json
import math
import shlex
import subprocess
import sys
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from scipy import stats

from cascadelab import figures, numerics
from cascadelab.cli.main import main
from cascadelab.figures.drawing.series import as_csv
from cascadelab.figures.named import catalogue, experiments, papers
from cascadelab.figures.named.options import listed
from cascadelab.numerics import bounds, distance_law, simulate, snapshot, sweep
from cascadelab.numerics.core.intervals import mean_interval, share_interval
from cascadelab.numerics.studies.theory_curves import heuristic
from cascadelab.theory import InputError

OWN = {"on": "lattice:2", "channel": "gaussian:0,1", "n": [200, 20], "trials": 60, "seed": 5}


def table(source):
    text = as_csv(source) if isinstance(source, Figure) else source.read_text(encoding="utf-8")
    return list(csv.DictReader(io.StringIO(text)))


def column(rows, series, name, panel=1):
    chosen = [r for r in rows if r["series"].startswith(series) and r["panel"] == str(panel)]
    assert chosen
    return [float(row[name] or "nan") for row in chosen]


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def call(command):
        monkeypatch.setattr(sys, "argv", shlex.split(command))
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return call


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder, before = tmp_path_factory.mktemp("own"), matplotlib.rcParams.copy()
    with matplotlib.rc_context({"savefig.bbox": "tight", "font.size": 30}):
        result = figures.figure("scaling", folder, **OWN, alpha="0.05", workers=1)
        assert matplotlib.rcParams["font.size"] == 30
    assert dict.items(matplotlib.rcParams) == dict.items(before)
    return {path.suffix[1:]: path for path in result.files}


def test_scaling_holds_the_simulations_and_their_intervals(own):
    rows = table(own["csv"])
    for rule, name in (("bayes", "Bayes rule"), ("msprt-levels", "MSPRT with K-level")):
        runs = [
            simulate("lattice:2", "gaussian:0,1", n, estimator=rule, alpha=0.05, trials=60, seed=5)
            for n in (20, 200)
        ]
        for panel, key in enumerate(("time", "affected", "cost"), 1):
            mean, se = ([getattr(run, f"{k}_{key}") for run in runs] for k in ("mean", "se"))
            assert [column(rows, name, k, panel) for k in ("x", "y", "se")] == [[20, 200], mean, se]
            ends = [column(rows, name, end, panel) for end in ("lower", "upper")]
            assert np.allclose(ends, stats.t.interval(0.95, 59, mean, se))


def test_scaling_says_how_its_theory_is_known(own):
    rows = table(own["csv"])
    known = {(row["series"].split()[0], row["evidence"]) for row in rows}
    simulated = {("Bayes", "supported"), ("MSPRT", "supported")}
    assert known == simulated | {("heuristic", "undecided"), ("bracket", "verified")}
    # f = 1, 6, 19 with balls of 1, 5, 13, and log n / KL = 5.99 and 10.6.
    assert [column(rows, "heuristic", "y", panel) for panel in (1, 2)] == [[1, 2], [5, 13]]
    found = bounds("lattice:2", "gaussian:0,1", 200, alpha="0.05")
    for panel, bracket in enumerate((found.minimax, found.planning["affected"], found.bayes), 1):
        ends = [column(rows, "bracket", end, panel)[-1] for end in ("lower", "upper")]
        assert ends == [float(bracket.lower), float(bracket.upper)]


def test_the_images_suit_a_journal_and_hold_the_command(own):
    command = json.loads(own["json"].read_text())["command"]
    assert "--seed 5" in command
    with Image.open(own["png"]) as image:
        assert (image.width, image.info["Description"]) == (7 * 300, command)
    assert command in own["svg"].read_text(encoding="utf-8")
    pdf = own["pdf"].read_bytes()
    assert (command.encode() in pdf, b"/FontFile2" in pdf, b"/Type3" in pdf) == (True, True, False)


def test_the_recorded_command_remakes_the_data(own, run, tmp_path):
    command = json.loads(own["json"].read_text())["command"]
    code, out, _ = run(f"{command} --format svg --workers 2 --json")
    assert (code, json.loads(out)["files"]) == (0, ["scaling.svg", "scaling.csv", "scaling.json"])
    assert (tmp_path / "scaling.csv").read_bytes() == own["csv"].read_bytes()


def test_the_artists_show_the_data():
    runs = sweep("tree:3", [30, 300], "poisson:1,3", estimator="msprt", trials=50)
    axes = Figure().add_subplot()
    assert figures.plot_scaling(runs, axes, "affected") is axes
    rows = table(axes.figure)
    x, y, lower, upper = (column(rows, "MSPRT", k) for k in ("x", "y", "lower", "upper"))
    assert axes.lines[0].get_xydata().T.tolist() == [x, y]
    corners = set(map(tuple, axes.collections[0].get_paths()[0].vertices.tolist()))
    assert corners == {*zip(x, lower, strict=True), *zip(x, upper, strict=True)}
    bars = np.array(axes.containers[0].lines[2][0].get_segments())[:, :, 1].T
    assert np.allclose(bars, [column(rows, "bracket", end) for end in ("lower", "upper")])


def test_thresholds_that_prove_no_alpha_are_not_labelled_with_one():
    runs = sweep("cycle:30", [9, 30], "gaussian:0,3", estimator="msprt", tau=2, trials=20)
    assert (
        figures.plot_scaling(runs).lines[0].get_label() == "MSPRT with uniform weights (95% band)"
    )


def test_a_file_s_name_is_neither_mathematics_nor_a_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "=$a_b_c$.txt"
    (tmp_path / name).write_text("".join(f"0 {leaf}\n" for leaf in range(1, 9)))
    options = {"channel": "gaussian:0,4", "n": 9, "estimator": "msprt", "source": "center"}
    (record,) = figures.figure("scaling", on=name, **options, trials=50, format="svg").records
    rows = table(tmp_path / "scaling.csv")
    assert all(row["title"].startswith(f"'{name}") for row in rows)
    assert name in shlex.split(record["command"])
    assert list(record["sha256"]) == [name]
    assert "No brackets: they are proved on infinite graphs only." in record["notes"]


def test_unfinished_trials_are_marked():
    star = [("hub", leaf) for leaf in "abcdefgh"]
    (run,) = runs = sweep(star, [9], "gaussian:0,3", estimator="msprt", trials=100)
    axes = figures.plot_scaling(runs)
    assert 0 < run.unfinished < 98
    assert column(table(axes.figure), "MSPRT", "unfinished") == [run.unfinished]
    assert axes.lines[1].get_markerfacecolor() == "white"
    assert axes.texts[0].get_text() == f"{run.unfinished}%"
    with pytest.raises(InputError, match="too few trials stopped"):
        figures.plot_scaling(sweep(star, [9], "gaussian:0,0.01", estimator="msprt", trials=10))


def test_the_heuristic_on_finite_and_random_graphs():
    base = simulate("path:3", "gaussian:0,0.5", trials=2)
    # log 3 / KL = 8.8. From the middle f = 1, 4, 7, 10, and from an end 1, 3, 6, 9.
    assert heuristic(base) == {"time": 3, "affected": 3}
    # log 101 / KL = 36.9, and f = (t + 1)^2 in the middle of a long path.
    path = numerics.FiniteGraph([(i, i + 1) for i in range(100)])
    assert heuristic(replace(base, topology=path, n=101, source="center")) == {
        "time": 6,
        "affected": 13,
    }
    # log 1000 / KL = 55.3, and f = 1, 7, 38, 194.
    random = replace(base, topology=numerics.ErdosRenyi(1000, 5), n=1000)
    assert heuristic(random) == {"time": 3, "affected": 156}


def test_intervals():
    for count in (0, 7, 40):
        assert share_interval(count, 40) == pytest.approx(
            stats.binomtest(count, 40).proportion_ci()
        )
    assert mean_interval(0.1, 1, 2) == pytest.approx((0, 0.1 + math.tan(0.475 * math.pi)))


def test_matsuta_and_uyematsu_s_caption():
    rows = table(papers.matsuta_uyematsu_1())
    assert [round(column(rows, f"degree {k}", "y")[3], 3) for k in (3, 6)] == [0.968, 0.985]
    limit = np.array([float(p) for p in distance_law(6, None, 6).cdf])
    assert np.abs(limit - column(rows, "degree 6", "y")).max() < 1e-6


def test_gaussian_tails():
    rows = table(experiments.tails(channel="gaussian:0,4"))
    x = np.array(column(rows, "I(x)", "x"))
    assert (x[0], x[-1]) == (0, 16)
    assert column(rows, "I(x)", "y") == pytest.approx(x**2 / 64)
    for m in (5, 250):  # At m = 250 the tail is below every float.
        exact = -stats.norm.logcdf(-x * math.sqrt(m / 32)) / m
        assert column(rows, f"exact, m = {m} ", "y") == pytest.approx(exact)


def test_growth_by_hand():
    rows = table(experiments.growth(on=["tree:3", "lattice:1"]))
    t = np.array(column(rows, "lattice:1", "x"))
    assert column(rows, "lattice:1", "y") == pytest.approx((1 + 1 / t) ** 2)
    t = np.array(column(rows, "tree:3", "x", 2))
    assert column(rows, "tree:3", "y", 2) == pytest.approx(1 - (2 * t + 5) / (6 * 2**t))


def test_distance_laws():
    rows = table(experiments.distance(n=6, trials=500, seed=2))
    assert column(rows, "degree 3, n = 6", "y")[:3] == pytest.approx([5 / 14, 17 / 35, 1 / 7])
    limit = column(rows, "degree 3, n \N{RIGHTWARDS ARROW}", "y")
    assert limit[:2] == pytest.approx([1 / 4, 6 * math.log(2) - 15 / 4])
    shares = np.array(snapshot("tree:3", 6, trials=500, seed=2).counts) / 500
    assert column(rows, "tree:3", "y") == pytest.approx(shares)
    variances = shares * (1 - shares) / 499 + 2 * (np.maximum(shares, 1 - shares) / 500) ** 2
    assert column(rows, "tree:3", "se") == pytest.approx(np.sqrt(variances))


def test_the_transition_in_both_scales():
    rows = table(experiments.transition(on="lattice:1", channel="gaussian:0,1", n=21, trials=50))
    errors = np.array(column(rows, "n = 21", "y"))
    run = simulate("lattice:1", "gaussian:0,1", 21, trace=len(errors) - 1, trials=50)
    assert np.array_equal(errors, np.array(run.posterior_error, float), equal_nan=True)
    assert column(rows, "n = 21", "upper")[-1] < 1 < errors[0]
    assert column(rows, "n = 21", "y", 2) == pytest.approx(errors / (110 / 21), nan_ok=True)
    signals = np.arange(1, len(errors) + 1) ** 2
    assert column(rows, "n = 21", "x", 2) == pytest.approx(signals / 2 / math.log(21))


def test_the_posterior_follows_from_the_signals_shown():
    drawn = experiments.cascade(channel="testing:0.9,0.01")
    rows, score = table(drawn), np.zeros((21, 21))
    y, x = np.indices(score.shape)
    assert [axes.get_title()[:5] for axes in drawn.axes[:4]] == [f"t = {t}" for t in range(4)]
    for t in range(4):
        signals = (column(rows, "signal", k, 1 + t) for k in ("x", "y", "value"))
        for a, b, value in zip(*signals, strict=True):
            score += (abs(x - a) + abs(y - b) <= t) * (2 * value - 1) * math.log(99)
        posterior = np.exp(score - score.max()) / np.exp(score - score.max()).sum()
        assert column(rows, "posterior", "value", 5 + t) == pytest.approx(posterior.T.ravel())
        assert np.allclose(drawn.axes[4 + t].images[0].get_array(), posterior)
        assert len(column(rows, "affected", "x", 1 + t)) == 2 * t * (t + 1) + 1


def test_social_data_are_the_bounds():
    solution = numerics.social(experiments.THREE_THRESHOLDS)
    axes = figures.plot_social_cost(solution)
    rows = table(axes.figure)
    x, y = (np.array(column(rows, "social learning", k)) for k in "xy")
    drawn = np.concatenate([path.vertices[:4] for path in axes.collections[0].get_paths()])
    assert drawn.T.tolist() == [x.tolist(), y.tolist()]
    assert y[x == 1] == pytest.approx(solution.value.lower, abs=1e-4)
    assert y[x < 0.7] == pytest.approx(3 * x[x < 0.7], abs=1e-4)  # the cost of stopping
    ends = [end for threshold in solution.rule.thresholds for end in threshold.bracket]
    assert column(rows, "thresholds, social", "x") == ends


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("transtion", "try 'transition'"),
        ("tails --seed 1", "does not use --seed; it takes --channel, --format"),
        ("all --on tree:3", "does not use --on"),
        ("--on tree:3", "name the figure"),
        ("scaling --on tree:3", "needs --channel, --n"),
        ("scaling --on tree:3 --on tree:4 --channel poisson:1,2 --n 9", "one value of --on"),
        ("scaling --on tree:k --channel poisson:1,2 --n 9", "number in place of the symbol"),
        ("scaling --on er:n,5 --channel poisson:1,2 --n 9 --vertex 1", "drop --vertex"),
        ("scaling --on tree:3 --channel poisson:1,2 --n 9 --estimator bayes --alpha 1", "no alpha"),
        ("distance --on lattice:2", "regular trees"),
        ("tails --format jpg", "png or pdf or svg"),
        (f"all --out {shlex.quote(__file__)}/below", "choose another folder"),
    ],
)
def test_bad_input_writes_nothing(run, tmp_path, arguments, message):
    code, out, error = run(f"cascadelab figure {arguments}")
    assert (code, out, list(tmp_path.iterdir())) == (2, "", [])
    assert message in error


def test_plots_refuse_a_mixture():
    runs = [simulate(on, "gaussian:0,2", 9, trials=2) for on in ("tree:3", "tree:4")]
    for plot, given, message in (
        (figures.plot_scaling, runs, "one setting"),
        (figures.plot_scaling, runs[:1] * 2, "same n"),
        (figures.plot_transition, runs[:1], "trace"),
        (figures.plot_distance, runs, "distance_law"),
    ):
        with pytest.raises(InputError, match=message):
            plot(given)


def test_a_failure_leaves_the_old_files(own, monkeypatch):
    before = {path: path.read_bytes() for path in own.values()}

    def fail(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(catalogue, "render", lambda _, path, text: path.write_text(text))
    monkeypatch.setattr(catalogue, "as_csv", fail)
    with pytest.raises(InputError, match="No space"):
        figures.figure("scaling", own["csv"].parent, **OWN | {"on": "cycle:200"})
    assert {path: path.read_bytes() for path in own["csv"].parent.iterdir()} == before


def test_an_interrupted_sweep_is_not_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr(numerics, "sweep", lambda *a, **k: replace(sweep(*a, **k), partial=True))
    with pytest.raises(KeyboardInterrupt):
        figures.figure("scaling", tmp_path, **OWN)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("on", "channel", "theory"),
    [
        ("net:kagome", "poisson:1,3", {"heuristic", "bracket"}),
        ("hyperbolic:4,5", "exponential:1,4", {"heuristic", "bracket"}),
        ("tree:3 x lattice:1", "bernoulli:0.1,0.8", {"heuristic", "bracket"}),
        ("biregular:3,4", "discrete:0.7,0.2,0.1:0.1,0.2,0.7", {"heuristic"}),
        ("group:heisenberg", "testing:0.9,0.1", {"heuristic"}),
        ("er:60,4", "gaussian:0,3", {"heuristic"}),
        ([(i, (i + 1) % 70) for i in range(70)], "gaussian:0,3", {"heuristic"}),
    ],
)
def test_every_kind_of_topology(tmp_path, on, channel, theory):
    result = figures.figure("scaling", tmp_path, on=on, channel=channel, n=[20, 60], trials=20)
    rows = table(tmp_path / "scaling.csv")
    assert {row["series"].split()[0] for row in rows} == {"Bayes", "MSPRT", *theory}
    run = simulate(on, channel, 60, trials=20)
    assert column(rows, "Bayes", "y")[-1] == run.mean_time
    assert (result.records[0]["command"] is None) == isinstance(on, list)


@pytest.mark.slow
def test_all(run, tmp_path, monkeypatch):
    render = catalogue.render

    def legible(drawn, path, description):
        render(drawn, path, description)
        if path.suffix == ".png":
            texts = [text for text in drawn.findobj(Text) if text.get_text() and text.get_visible()]
            assert min(text.get_fontsize() for text in texts) >= 7
            drawn.set_dpi(300)  # as it was laid out
            box, (width, height) = drawn.get_tightbbox(), drawn.get_size_inches()
            assert width in (3.4, 7)
            assert min(box.x0, box.y0, width - box.x1, height - box.y1) > -0.02, path.name

    monkeypatch.setattr(catalogue, "render", legible)
    code, out, _ = run("cascadelab figure all --out all --trials 20 --seed 3 --json")
    found = json.loads(out)
    names = set(found["names"]) - {"scaling"}
    files = {f"all/{name}.{end}" for name in names for end in ("png", "pdf", "svg", "csv", "json")}
    assert (code, len(names), set(found["files"])) == (0, 14, files)
    rows = table(tmp_path / "all/sridhar-poor-5.csv")
    options = {"estimator": "msprt", "source": "center", "trials": 20, "seed": 3}
    last = simulate("tree:3", "testing:0.5,0.2", 16_000, **options)
    assert column(rows, "MSPRT", "y", 4)[-1] == last.mean_affected
    for record in found["figures"]:
        assert run(record["command"] + " --format png")[0] == 0
        data = f"{record['name']}.csv"
        assert (tmp_path / data).read_bytes() == (tmp_path / "all" / data).read_bytes()


@pytest.mark.slow
def test_pyplot_is_not_loaded(tmp_path):
    script = "import sys, cascadelab.figures as f; f.figure('tails'); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert "matplotlib.figure" in loaded
    assert "matplotlib.pyplot" not in loaded


def test_a_figure_takes_the_users_own_rule_and_channel():
    def wait_two_steps(now):
        return np.where(now.t == 2, now.posterior.argmax(1), -1)

    pair = (stats.bernoulli(0.1), stats.bernoulli(0.9))
    own = {"on": "tree:3", "n": [5, 9], "source": "center", "trials": 20}
    rows = table(experiments.scaling(channel=pair, estimator=wait_two_steps, **own))
    assert column(rows, "Rule wait_two_steps", "y") == [2, 2]
    assert column(rows, "Rule wait_two_steps", "y", panel=2) == [10, 10]
    assert listed([pair, "gaussian:0,1"]) == [pair, "gaussian:0,1"]
    assert listed([(1, 2), (2, 3)]) == [[(1, 2), (2, 3)]]


def test_another_estimator_is_not_drawn_as_the_rumor_centre():
    jordan = snapshot("tree:3", 6, estimator="jordan", trials=50)
    rows = table(figures.plot_distance([distance_law(3, 6), jordan]).figure)
    law, simulated = dict.fromkeys(row["series"] for row in rows)
    assert "rumor centre" in law and "Jordan centre" in simulated
    assert "rumor" not in rows[0]["title"]


def test_two_lambdas_are_not_joined_into_one_curve():
    rules = [lambda now: now.posterior.argmax(axis=1), lambda now: now.posterior.argmin(axis=1)]
    first, second = (
        sweep("cycle:20", sizes, "gaussian:0,2", estimator=rule, trials=20)
        for sizes, rule in zip([[3, 5], [7]], rules, strict=True)
    )
    with pytest.raises(InputError, match="may be of different functions"):
        figures.plot_scaling([*first, *second])
    assert list(figures.plot_scaling(first).lines[0].get_xdata()) == [3, 5]
