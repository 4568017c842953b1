import math
import pickle

import pytest

from cascadelab.figures import plot_cost, save
from cascadelab.numerics import analyze, bounds, constants, growth
from cascadelab.numerics.core.results import Table, short
from cascadelab.theory import InputError


@pytest.fixture(scope="module")
def analysis():
    return analyze("lattice:2", "gaussian:0,1", 500, trials=200)


def test_text_stays_text_in_html_and_latex():
    table = Table("<b>", ("a_b",), [("\\input{x} 5%",)], ["<script>"])
    assert "<b>" not in table.html()
    assert "&lt;script&gt;" in table.html()
    assert r"\textbackslash{}input\{x\} 5\%" in table.latex()
    assert r"a\_b" in table.latex()


def test_formulas_are_typeset():
    assert r"$6 \cdot 2^{t} - 2 t - 5$  $\sim$ " in growth("tree:3").to_latex()
    assert r"\frac{\mu^{2}}{2}" in constants("gaussian:0,mu").to_latex()
    assert "<td" in growth("tree:3")._repr_html_()


def test_results_can_be_sent_to_another_process(analysis):
    for result in (analysis, growth("tree:k", order=2), constants("testing:0.5,0.4999")):
        assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()


def test_short_never_rounds():
    assert [short(n) for n in (2000, 10**12, 25 * 10**99)] == ["2000", "1e12", "2.5e100"]
    assert short(10**40 - 1) == "999999999999... (40 digits)"


def test_the_plot_shows_the_results_numbers(analysis):
    axes = plot_cost(analysis)
    points = axes.containers[0].lines[0].get_xydata().tolist()
    assert points == [[math.log10(run.n), run.mean_cost] for run in analysis.sweep]
    curves = {line.get_label().split("\n")[0]: line.get_ydata() for line in axes.lines}
    assert len(analysis.predictions) == 4
    for prediction in analysis.predictions:
        last = float(prediction.at("1e1000"))
        assert curves[prediction.label][-1] == pytest.approx(last, rel=1e-3)
    bracket = bounds(analysis.topology, analysis.channel, "1e1000").bayes
    ends = axes.containers[1].lines[2][0].get_segments()[-1].ravel()
    assert ends == pytest.approx([1000, float(bracket.lower), 1000, float(bracket.upper)])


def test_predictions_by_hand(analysis):
    # f = 1, 6, 19, 44, 85, 146, 231, 344, 489; log 500 = 6.21; KL = 1/2, a_1' = 1/12, a_2 = 64.
    values = {prediction.key: str(prediction.at(500)) for prediction in analysis.predictions}
    assert values == {"refined": "2", "first_order": "1.839", "early": "0", "late": "8"}


def test_a_failed_save_leaves_the_old_file(analysis, tmp_path, monkeypatch):
    axes, path = plot_cost(analysis), tmp_path / "plot.pdf"
    old = save(axes, path).read_bytes()

    def fail(target, **_):
        target.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(axes.figure, "savefig", fail)
    with pytest.raises(InputError, match="No space"):
        save(axes, path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], old)
