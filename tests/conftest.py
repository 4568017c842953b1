import importlib.util
import json
import shlex
import sys
from pathlib import Path

import mpmath
import pytest
from hypothesis import settings

from cascadelab.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def oracle_precision():
    with mpmath.workdps(50):
        yield


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference material in ../shared is not here")
    return SHARED


@pytest.fixture
def baseline(shared):
    spec = importlib.util.spec_from_file_location("sequential", shared / "baselines/sequential.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["cascadelab", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def data(run):
    def data(line):
        code, out, _ = run(line + " --json")
        assert code == 0
        return json.loads(out)

    return data


def pytest_configure(config):
    # The prover and the evaluator must never contradict each other, in any test.
    config.addinivalue_line("filterwarnings", "error:two methods disagree")
