import importlib.util
import json
import shlex
import sys

import mpmath
import pytest
from hypothesis import settings

from cascadelab.cli.main import main
from paths import DATA, ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = ROOT.parent / "shared"


@pytest.fixture(autouse=True)
def oracle_precision():
    with mpmath.workdps(50):
        yield


class ReferenceFiles:
    """Finds a reference file, as in `shared / "data/nets/rcsr_gavrog.arc"`.

    Reference values are in tests/data/reference. Other people's files (papers, net archives and
    networks) cannot be distributed, so they are read from ../shared, or else the test is skipped.
    """

    def __truediv__(self, name):
        included = DATA / "reference" / name.removeprefix("data/")
        if included.is_file():
            return included
        if not SHARED.is_dir():
            pytest.skip(f"{name} is not ours to distribute, and ../shared is not here")
        return SHARED / name


@pytest.fixture
def shared():
    return ReferenceFiles()


@pytest.fixture
def baseline():
    """A simulator in plain NumPy and SciPy, which shares no code with the package."""
    path = ROOT / "benchmarks/baselines/sequential.py"
    spec = importlib.util.spec_from_file_location("sequential", path)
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
