"""Signals and lists of the infected, in the forms in which people keep them."""

import bz2
from datetime import date, timedelta

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from cascadelab.numerics import locate
from cascadelab.numerics.files.tables import as_floats
from cascadelab.theory import InputError
from paths import DATA, EXAMPLES

FILES = DATA / "tables"
TOWNS = EXAMPLES / "towns.csv"
PATH = nx.path_graph(["a", "b", "c", "d", "é"])
TESTING = "testing:0.5,0.1"


@pytest.mark.parametrize("name", ["wide.csv", "detected.csv"])
def test_signals_as_people_save_them(name):
    assert locate(FILES / "path.csv", FILES / name, TESTING).estimate == "2"


def test_tiny_values_keep_their_digits():
    assert locate(TOWNS, FILES / "tiny_values.csv", "gaussian:0,1e-17,3e-18").estimate == "Ashby"
    values = np.random.default_rng(1).random(200) * 10.0 ** np.arange(-100, 100)
    written = [np.format_float_positional(value).encode() for value in values]
    assert (as_floats(np.array(written)) == values).all()


def dated(long):
    return long.assign(time=[date(2020, 2, 27) + timedelta(t) for t in long["time"]])


def by_time(long):
    return long.pivot(index="time", columns="vertex", values="value")


SIGNAL_WRITERS = {
    "long, workbook": lambda long, f: dated(long).to_excel(f, engine="openpyxl"),
    "long, bz2": lambda long, f: f.write_bytes(bz2.compress(long.to_csv().encode())),
    "long, Windows": lambda long, f: long.to_csv(f, sep=";", decimal=",", encoding="cp1252"),
    "wide": lambda long, f: by_time(long).to_csv(f),
    "wide, no corner": lambda long, f: by_time(long).rename_axis(None).to_csv(f),
    "wide, row numbers": lambda long, f: by_time(long).reset_index().to_csv(f),
    "wide, Windows": lambda long, f: by_time(long).to_csv(
        f, sep=";", decimal=",", encoding="cp1252"
    ),
    "wide, workbook": lambda long, f: by_time(dated(long)).to_excel(f, engine="openpyxl"),
    "by vertex": lambda long, f: by_time(long).T.to_csv(f),
    "by vertex, dates": lambda long, f: by_time(dated(long)).T.to_csv(f),
    "by vertex, named days": lambda long, f: by_time(long).T.add_prefix("day_").to_csv(f),
}


@pytest.fixture
def long():
    rng = np.random.default_rng(2)
    rows = [(t, v, round(rng.normal(), 2)) for t in range(4) for v in PATH if rng.random() < 0.8]
    return pd.DataFrame(rows, columns=["time", "vertex", "value"])


@pytest.mark.parametrize("writer", SIGNAL_WRITERS)
def test_round_trip_of_signals(tmp_path, long, writer):
    SIGNAL_WRITERS[writer](long, file := tmp_path / "signals.xlsx")
    found = locate(PATH, file, "gaussian:0,1")
    assert found.posterior == locate(PATH, long.to_numpy().tolist(), "gaussian:0,1").posterior
    assert ("Windows-1252" in str(found)) == ("Windows" in writer)


def test_a_wide_frame(long):
    expected = locate(PATH, long, "gaussian:0,1").posterior
    for frame in (by_time(long), by_time(long).reset_index(), by_time(long).T):
        assert locate(PATH, frame, "gaussian:0,1").posterior == expected


@pytest.mark.parametrize(
    ("yes", "no", "neither"),
    [
        ("DETECTED", "not_detected", "Inconclusive"),
        ("Reactive", "Non-reactive", "not tested"),
        ("+ve", "-ve", "pending"),
        ("Y", "N", "?"),
    ],
)
def test_words_for_results(yes, no, neither):
    found = locate(PATH, [(0, "a", yes), (0, "b", no), (0, "c", neither)], TESTING)
    assert found.posterior["a"] == pytest.approx(9 / (9 + 1 / 9 + 3))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (",1,2\n0,1,0\n1,0,1\n", "may be times or vertices"),
        ("time,1,2,9\n0,1,0,1\n", "unknown vertex: '9'"),
        ("time,1,2\n0,1,0\n1,0,7\n", "row 3 .* impossible.* column '2'"),
        ("time,1,2\n0,1,0,1\n", "row 2 .* more cells"),
        ("time,1,2\n0,1,0\n,1,1\n", "row 3 .* nothing in column 1"),
    ],
)
def test_refused_grids(tmp_path, content, cause):
    (file := tmp_path / "signals.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        locate(FILES / "path.csv", file, TESTING)


def test_the_infected_as_people_save_them():
    assert locate(FILES / "path.csv", infected=FILES / "linelist.csv").estimate == "2"
    assert locate(FILES / "savetxt.txt", infected=FILES / "eleven.txt").estimate == "11"


def test_zero_may_be_a_header_or_a_vertex(run, data):
    command = f"locate {FILES / 'path.csv'} --infected {FILES / 'infected_pandas.csv'}"
    code, _, message = run(command)
    assert code == 2
    assert "--no-infected-header for 4 infected vertices, or --infected-header for 3" in message
    assert len(data(command + " --infected-header")["log_centrality"]) == 3
    assert len(data(command + " --no-infected-header")["log_centrality"]) == 4


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0\n3\n4\n", "34"),
        ("0\n1\n0\n", "01"),
        ("0\n1\n6\n", "016"),
        (",0\n0,2\n1,3\n", "23"),
        ('"","x"\n"1",2\n"2",3\n', "23"),
        ('"x"\n"1" 3\n"2" 4\n', "34"),
        ("2.000000000000000000e+00\n3.000000000000000000e+00\n", "23"),
        ("['2', '3']\n", "23"),
        ("id,sex,onset,outcome,hospitalised\n2,f,May,Death,no\n3,m,May,Recover,yes\n", "23"),
        ("vertex,infected\n1,0\n2,1\n3,1\n", "23"),
        ("patient_id,test_result\n1,Negative\n2,Positive\n3,Positive\n", "23"),
    ],
)
def test_lists_and_line_lists(tmp_path, content, expected):
    (file := tmp_path / "infected.csv").write_text(content)
    found = locate(nx.path_graph([6, *range(6)]), infected=file)
    assert set(found.log_centrality) == set(map(int, expected))


@pytest.mark.parametrize(
    "content",
    [
        "case_id,classification\n1,confirmed\n2,not a case\n",
        "case_id,result\n1,positive\n2,negative\n3,\n",
        "node,state\n1,I\n2,S\n",
    ],
)
def test_a_table_that_may_hold_the_healthy_is_refused(tmp_path, content):
    (file := tmp_path / "infected.csv").write_text(content)
    with pytest.raises(InputError, match="not every row"):
        locate(nx.path_graph(4), infected=file)


def test_a_line_list_in_a_workbook(tmp_path):
    cases = pd.DataFrame({"Case ID": [1, 2, 3], "Onset": [date(2024, 3, 2)] * 3})
    cases.to_excel(tmp_path / "cases.xlsx")
    assert locate(FILES / "path.csv", infected=tmp_path / "cases.xlsx").estimate == "2"
