"""Simulation, files, the command and the audit of social learning."""

import json
import sys

import pytest

from cascadelab.cli.main import main
from cascadelab.numerics import (
    fit_linear_policy,
    read_social_model,
    simulate_social,
    small_change,
    social,
    stopping_rule,
)
from cascadelab.paper_checks.krishnamurthy.statements import ENTRIES
from cascadelab.theory import InputError
from paths import EXAMPLES

TRIPLE, THREE = EXAMPLES / "triple_threshold.toml", EXAMPLES / "three_states.toml"


@pytest.mark.parametrize(
    ("name", "classical", "changes"),
    [
        ("triple_threshold", False, {}),
        ("triple_threshold", True, {"rho": 1}),
        ("three_states", False, {}),
        ("adaptive_sensing", False, {}),
    ],
)
def test_simulation_meets_the_solver(name, classical, changes):
    model = read_social_model(EXAMPLES / f"{name}.toml").changed(**changes)
    rule = stopping_rule(model, classical=classical)
    run = simulate_social(model, rule, trials=8000, workers=1)
    assert abs(run.mean_cost - rule.value.lower) < 4 * run.se_cost and not run.unfinished
    if model.rho == 1:
        parts = model.d * run.mean_delay + model.f[1] * run.false_alarms / run.trials
        assert run.mean_cost == pytest.approx(parts)


def test_simulated_policies():
    one, two = (
        simulate_social(TRIPLE, policy, trials=600, seed=3, workers=workers)
        for policy, workers in ((0.5, 1), (lambda beliefs: beliefs[:, 1] <= 0.5, 2))
    )
    assert (one.mean_cost, one.false_alarms) == (two.mean_cost, two.false_alarms)
    never = simulate_social(TRIPLE, 0, trials=10, max_time=5)
    assert never.unfinished == 10 and "too low" in str(never)
    with pytest.raises(InputError, match="True or False"):
        simulate_social(TRIPLE, lambda beliefs: True)
    with pytest.raises(InputError, match="another ray"):
        simulate_social(THREE, stopping_rule(THREE), "0,1,0")


@pytest.mark.slow
@pytest.mark.parametrize("model", [TRIPLE, THREE])
def test_the_linear_fit_loses_little(model):
    fit = fit_linear_policy(model, trials=40_000, workers=1)
    assert -4 * fit.simulation.se_cost < fit.loss < 0.03 * fit.optimum.lower
    assert json.loads(fit.to_json())["theta"] == list(fit.policy.theta)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.05, 0.95", "0.05, 0.9", "P row 2 sums to 0.95"),
        ("[1, 0]", "[0.5, 0.5]", "must absorb: P row 1"),
        ("[0.1, 0.9]]", "[0.1, 0.8, 0.1]]", "B row 2 has 3 entries"),
        ("[0.1, 0.9]]", "[1.1, -0.1]]", "B row 2, entry 2 must not be negative"),
        ("[0, 3]", "[0, 3, 4]", "f has 3 entries"),
        ("[0, 3]", "[1, 3]", "f, entry 1 must be 0"),
        ("rho =", "rhoo =", "'rhoo'; try 'rho'"),
        ("rho = 0.98", "", "no value for rho"),
        ("0.98", "nan", "rho must be a number"),
        ("0.98", "true", "rho must be a number"),
        ("0.98", '"__import__(1)"', "rho must be a number"),
        ("0.98", "1/3", "fractions in quotes"),
        ("1.25", "1e400", "d is past the limit"),
        ("version = 1", "version = 2", "version '2'"),
    ],
)
def test_bad_files(old, new, message, tmp_path):
    (path := tmp_path / "model.toml").write_text(TRIPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_social_model(path)


def test_the_command(monkeypatch, capsys):
    words = ["cascadelab", "social", str(TRIPLE), "--belief", "0.28,0.72", "--trials", "100"]
    monkeypatch.setattr(sys, "argv", [*words, "--json"])
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    found = json.loads(capsys.readouterr().out)
    assert found["value"] == pytest.approx([2.129247402] * 2, abs=2e-9)
    assert found["classical_value"] == pytest.approx([1.414197973] * 2, abs=2e-9)
    assert [t["below"] for t in found["thresholds"]] == ["stop", "continue", "stop"]
    assert len(found["stop_intervals"]) == 2 and found["simulation"]["trials"] == 100


@pytest.mark.slow
@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.id)
def test_the_audit(entry):
    assert entry.statement.startswith(("[stated in the available text]", "[reconstructed]"))
    for part in filter(None, (entry, entry.correction)):
        found = part.check.run()
        assert found.verdict == part.recorded, found
        assert part.check.perturb().run().verdict != found.verdict


def test_the_frame_of_a_solution_covers_every_belief_with_its_action():
    frame = social(TRIPLE).to_frame()
    own = frame[frame.problem == "social learning"]
    assert list(own.action[::2]) == ["stop", "continue", "stop", "continue"]
    assert set(own.action[1::2]) == {"threshold"}
    assert [*own.lower, 1] == [0, *own.upper]
    assert list(own.lower[1::2]) == pytest.approx([0.707807, 0.739292, 0.747089], abs=1e-6)
    assert list(frame[frame.problem == "classical"].action) == ["stop", "threshold", "continue"]


def test_the_frame_of_a_small_change_has_a_row_for_each_chance():
    # This near a certain change it is optimal to stop at once, which costs 3 * 0.01.
    frame = small_change(TRIPLE, [0.99, 0.01], ["0.1", "0.01"]).to_frame()
    assert list(frame.eps) == [0.1, 0.01]
    assert [*frame.lower, *frame.upper] == pytest.approx([0.03] * 4)
    assert all(frame.slope_lower <= 0) and all(frame.slope_upper >= 0)
