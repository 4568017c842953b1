"""Tables that hold more than the infected, more than one cascade, or times of day."""

import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from cascadelab.numerics import draw_signals, locate, simulate
from cascadelab.theory import InputError

PATH = [(i, i + 1) for i in range(9)]
GAUSSIAN = "gaussian:0,1"
ONSETS = "2024-03-01,2024-03-02,2024-03-02,2024-03-03,2024-03-04"


@pytest.fixture
def infected(tmp_path):
    """The infected among the vertices 1 to 5, from a table that is given column by column."""

    def read(first, keep=None, **columns):
        table = {first: range(1, 6)} | {name: text.split(",") for name, text in columns.items()}
        pd.DataFrame(table).to_csv(file := tmp_path / "i.csv", index=False)
        return set(locate(PATH, infected=file, keep=keep).log_centrality)

    return read


@pytest.fixture
def posterior(tmp_path):
    def read(content, **options):
        (file := tmp_path / "s.csv").write_text(content)
        return locate(PATH, file, GAUSSIAN, **options).posterior

    return read


@pytest.mark.parametrize(
    ("first", "name", "cells", "keep"),
    [
        ("patient_id", "covid", "1,1,1,0,0", "covid"),
        ("patient_id", "zika", "True,True,True,False,False", "zika"),
        ("case_id", "confirmed", "yes,yes,yes,no,unknown", "confirmed=yes"),
        ("id", "onset", "Y,Y,Y,N,N", "onset"),
        ("patient_id", "ill", "1,1,1,2,2", "ill=1"),
        ("patient_id", "krank", "ja,ja,ja,nein,nein", "krank"),
        ("id", "covid", "1,1,1,0,0", "covid"),
        ("case_id", "outcome", "1,1,1,0,0", "outcome"),
        ("patient_id", "Outcome", "yes,yes,yes,no,no", "Outcome"),
        ("node", "y", "1,1,1,0,0", "y"),
        ("node", "hit", "x,x,x,,", "hit"),
        ("node", "infection_time", "0,1.5,2,inf,inf", "infection_time"),
        ("node", "infection_time", "0,1,2,,", "infection_time"),
        ("node", "infected_at", "0,1,2,never,never", "infected_at"),
        ("node", "t", "0,1,2,-1,-1", "t"),
        ("node", "t", "0,1,2,9999,9999", "t"),
        ("node", "t", "1,2,3,0,0", "t=1,2,3"),
        ("node", "tau", "0.5,1,2,NaN,NaN", "tau=0.5,1,2"),
        ("id", "onset", "2024-03-01,2024-03-02,2024-03-02,,", "onset"),
        ("node", "compartment", "I,I,I,S,S", "compartment=I"),
        ("node", "compartment", "R,I,I,E,E", "compartment=I,R"),
        ("patient_id", "sir", "R,R,I,S,S", "sir=i,r"),
        (
            "node",
            "stage",
            "recovered,infectious,infectious,exposed,exposed",
            "stage=recovered,infectious",
        ),
        ("case_id", "classification", "case,case,case,non-case,Non_Case", "classification=case"),
        ("case_id", "group", "case,case,case,control,control", "group=case"),
    ],
)
def test_a_column_that_may_mark_the_healthy_is_asked_about(infected, first, name, cells, keep):
    with pytest.raises(InputError, match=f"'{name}'.* not every row.* --keep"):
        infected(first, **{name: cells})
    assert infected(first, keep, **{name: cells}) == {1, 2, 3}
    assert infected(first, "all", **{name: cells}) == {1, 2, 3, 4, 5}


def test_a_plain_column_is_followed(infected):
    assert infected("id", ill="Y,Y,Y,N,N", onset_date=ONSETS, ate_salad="Y,N,Y,N,Y") == {1, 2, 3}
    assert infected("id", ill="Y,Y,Y,N,N", onset_date="1,,2,,") == {1, 2, 3}
    assert infected("id", case="1,1,1,0,0") == {1, 2, 3}
    assert infected("node", "town=a", town="a,a,a,a,b", infected="1,1,1,0,1") == {1, 2, 3}
    with pytest.raises(InputError, match="disagree"):
        infected("node", ill="Y,Y,N,N,N", result="pos,pos,pos,neg,neg")


@pytest.mark.parametrize("first", ["id", "case_id", "patient_id"])
def test_an_ordinary_line_list_needs_no_option(infected, first):
    found = infected(
        first,
        date_onset=ONSETS,
        sex="F,M,F,,M",
        age="0,1,,40,70",
        outcome="Recovered,Death,,healthy,Recovered",
        hospitalised="yes,no,no,,yes",
        date_of_death=",2024-03-09,,,",
        fever="1,0,1,1,0",
        contacts="0,1,2,0,0",
        ct_value="21.5,,30,18,",
        state="NY,NJ,NY,CT,NY",
        classification="confirmed,probable,Suspected,confirmed,confirmed",
    )
    assert found == {1, 2, 3, 4, 5}


def test_tables_in_which_all_are_infected(infected):
    assert len(infected("node", t="0,1,1,2,2", x="0,0,1,1,-1", y="0,1,0,1,0")) == 5
    assert len(infected("node", compartment="R,R,I,I,I")) == 5
    assert len(infected("case_id", onset="2024-03-01,,2024-03-02,,2024-03-02")) == 5


def test_the_infected_of_one_run(infected):
    columns = {"run": "1,1,1,1,2", "covid": "1,1,1,0,1"}
    with pytest.raises(InputError, match="several cascades"):
        infected("node", **columns)
    with pytest.raises(InputError, match="not every row"):
        infected("node", "run=1", **columns)
    assert infected("node", ["run=1", "covid"], **columns) == {1, 2, 3}


@pytest.mark.parametrize(
    ("keep", "cause"),
    [
        ("stat=I", "one column named"),
        ("state=X", "no row has 'x'"),
        ("state", "say which"),
        (3, "all or"),
    ],
)
def test_a_wrong_keep(infected, keep, cause):
    with pytest.raises(InputError, match=cause):
        infected("node", keep, state="I,I,I,S,S")


def timed(*times):
    return "time,vertex,value\n{},3,1\n{},3,1\n{},4,2\n".format(*times)


@pytest.mark.parametrize(
    ("times", "step"),
    [
        (("2024-03-01 08:00", "2024-03-01 09:00", "2024-03-01 10:00"), "1h"),
        (("2024-03-01 11:30 AM", "2024-03-01 12:00 PM", "2024-03-01 12:30 PM"), "30min"),
        (("2024-03-01T23:00:00Z", "2024-03-02T02:00+01:00", "2024-03-01T22:00-05:00"), "2h"),
    ],
)
def test_times_of_day_are_asked_about_and_used(posterior, times, step):
    with pytest.raises(InputError, match=r"time of day may matter.* --step 1h"):
        posterior(timed(*times))
    assert posterior(timed(*times), step=step) == posterior(timed(0, 1, 2))


def test_a_start_with_a_time_of_day(posterior):
    hourly = timed("2024-03-01 08:00", "2024-03-01 09:00", "2024-03-01 10:00")
    assert posterior(hourly, step="1h", start="2024-03-01 07:00") == posterior(timed(1, 2, 3))


def test_a_second_test_is_never_dropped(posterior):
    with pytest.raises(InputError, match=r"row 3 .* second test.* time of day"):
        posterior(timed("2024-03-01 08:00", "2024-03-01 09:00", "2024-03-02 10:00"), step=1)
    with pytest.raises(InputError, match=r"row 3 .* second test.* 'swab'"):
        posterior("time,vertex,value,swab\n0,3,1,A\n0,3,1,B\n")
    with pytest.raises(InputError, match="'hour' gives several times of day"):
        posterior("date,hour,vertex,value\n2024-03-01,8,3,1\n2024-03-01,9,4,1\n")
    once = posterior("time,vertex,value\n0,3,1\n")
    assert posterior(",time,vertex,value,swab\n0,0,3,1,A\n1,0,3,1,A\n") == once


def test_a_step_of_a_day_uses_the_dates_alone(posterior):
    table = timed("2024-03-01 08:00", "2024-03-02 09:00", "2024-03-02 10:00")
    assert posterior(table, step=1) == posterior(timed(0, 1, 1))


def test_runs_are_not_pooled(posterior, tmp_path):
    table = "run,time,vertex,value\n1,0,3,1\n1,1,4,2\n2,0,7,1\n"
    with pytest.raises(InputError, match=r"several cascades.* --keep 'run=1'"):
        posterior(table)
    frame = pd.read_csv(tmp_path / "s.csv")
    second = posterior("time,vertex,value\n0,7,1\n")
    assert posterior(table, keep="run=2") == second
    assert posterior(table, keep="all") == posterior(table.replace("\n2,", "\n1,"))
    for each in (frame, frame.set_index("run")):
        with pytest.raises(InputError, match="several cascades"):
            locate(PATH, each, GAUSSIAN)
        assert locate(PATH, each, GAUSSIAN, keep="run=2").posterior == second


def test_keep_at_the_command_line(data, tmp_path):
    (network := tmp_path / "e.csv").write_text("1,2\n2,3\n3,4\n")
    (file := tmp_path / "i.csv").write_text("run,node,state\n1,1,R\n1,2,I\n1,3,S\n2,3,I\n")
    found = data(f"locate {network} --infected {file} --keep run=1 --keep state=I,R")
    assert set(found["log_centrality"]) == {"1", "2"}


@pytest.mark.parametrize("name", ["s.xlsx", "s.csv.gz", "s.JSON"])
def test_signals_are_not_saved_under_another_format(tmp_path, name):
    with pytest.raises(InputError, match="plain CSV"):
        simulate(PATH, GAUSSIAN, save_signals=tmp_path / name)
    with pytest.raises(InputError, match="plain CSV"):
        draw_signals(PATH, GAUSSIAN, 1).save(tmp_path / name, force=True)
    assert not (tmp_path / name).exists()


def test_a_formula_needs_its_saved_value(tmp_path):
    book = openpyxl.Workbook()
    for cell in ("vertex", 1, 2, "=A3+1"):
        book.active.append([cell])
    book.save(unsaved := tmp_path / "unsaved.xlsx")
    with pytest.raises(InputError, match="no saved value in the cell A4"):
        locate(PATH, infected=unsaved)
    with zipfile.ZipFile(unsaved) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for part in old.namelist():
            new.writestr(part, re.sub(rb"<v ?/>|<v></v>", b"<v>3</v>", old.read(part)))
    assert locate(PATH, infected=tmp_path / "saved.xlsx").estimate == 2
