"""Systre's CRYSTAL blocks. Coordination sequences are the published ones of RCSR and the OEIS."""

import itertools
import re

import gemmi
import numpy as np
import pytest

from cascadelab.numerics import as_topology, read_nets
from cascadelab.numerics.net_files.space_groups import settings
from cascadelab.theory import InputError

DIA, PCU, HCB = [4, 12, 24, 42, 64], [6, 18, 38, 66, 102], [3, 6, 9, 12, 15]
CUBE = "CELL 1 1 1 90 90 90"
DIAMOND = "NODE 1 4 0.125 0.125 0.125|EDGE 0.125 0.125 0.125 -0.125 -0.125 -0.125"
# Each is read with its edges, and from nearest neighbours, at several roundings.
NETS = {
    "dia": (f"GROUP Fd-3m:2|{CUBE}|{DIAMOND}", DIA),
    "srs": (
        f"GROUP I4132|{CUBE}|NODE 1 3 0.125 0.125 0.125|EDGE 1 0.125 -0.125 0.375",
        [3, 6, 12, 24, 35, 48],
    ),
    "sod": (f"GROUP Im-3m|{CUBE}|NODE 1 4 0.25 0 0.5|EDGE 1 0.5 0 0.25", [4, 10, 20, 34, 52]),
    "qtz": (
        "GROUP P6222|CELL 1.633 1.633 1.732 90 90 120|NODE 1 4 0.5 0 0|EDGE 1 0.5 0.5 0.33333",
        [4, 12, 30, 52, 80],
    ),
    "lon": (
        "GROUP P63/mmc|CELL 1.633 1.633 2.667 90 90 120|NODE 1 4 0.33333 0.66667 0.0625|"
        "EDGE 1 0.33333 0.66667 0.4375|EDGE 1 0.66667 0.33333 -0.0625",
        [4, 12, 25, 44, 67],
    ),
    "pcu": (
        "GROUP R-3m:H|CELL 1.414 1.414 1.732 90 90 120|NODE 1 6 0 0 0|"
        "EDGE 1 0.66667 0.33333 0.33333",
        PCU,
    ),
    "hcb": ("GROUP p6mm|CELL 1.732 1.732 120|NODE 1 3 0.33333 0.66667|EDGE 1 0.66667 0.33333", HCB),
    "kgm": ("GROUP p6m|NODE 1 4 0.5 0|EDGE 0.5 0 0.5 0.5", [4, 8, 14, 18, 22, 28]),
    "tts": (
        "GROUP p4gm|NODE 1 5 0.18301 0.68301|EDGE 1 -0.18301 0.31699|EDGE 1 0.68301 0.81699",
        [5, 11, 16, 21, 27],
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(lines):
        (file := tmp_path / "net.cgd").write_text(f"CRYSTAL|{lines}|END".replace("|", "\n"))
        [graph] = read_nets(file)
        return graph

    return read


def spheres(neighbors, root, count):
    inner, shell, sizes = set(), {root}, []
    for _ in range(count):
        inner, shell = shell, {w for v in shell for w in neighbors(v)} - shell - inner
        sizes.append(len(shell))
    return sizes


def sequence(graph, count):
    return spheres(graph.neighbors, graph.center, count)


@pytest.mark.parametrize("name", NETS)
def test_published_sequences(read, name):
    lines, published = NETS[name]
    for digits, with_edges in itertools.product([5, 3, 2], [True, False]):
        text = re.sub(r"\b0\.\d+", lambda x, k=digits: f"{float(x[0]):.{k}f}", lines)
        graph = read(text if with_edges else text.partition("|EDGE")[0])
        assert sequence(graph, len(published)) == published


@pytest.mark.slow
@pytest.mark.parametrize("name", NETS)
def test_the_same_series_as_in_the_archive(read, shared, name):
    archived = as_topology(shared / "data/nets/rcsr_gavrog.arc", net=name)
    assert read(NETS[name][0]).sphere.series == archived.sphere.series


@pytest.mark.parametrize(
    ("lines", "published"),
    [
        (f"GROUP P1|{CUBE}|NODE 1 6 0 0 0|EDGE 0 0 0 1 0 0|EDGE 0 0 0 0 1 0|EDGE 0 0 0 0 0 1", PCU),
        ("NODE 1 6 0 0 0|EDGES|1 1 0 0|1 0 1 0|1 0 0 1", PCU),
        (f"GROUP Fd-3m|{DIAMOND}", DIA),
        ("GROUP Fd-3m|ATOM 1 4 5/8 5/8 5/8|CS 4 12 24", DIA),
        ("space_group F d -3 m :1|atom C 4 0 0 0|cs 1 4 12|comment a gem", DIA),
        ("GROUP Fd-3m|NODE 1 4 0 0 0|EDGE 1 1/4 1/4 1/4", DIA),
        ("GROUP F-43m|NODES|Zn 4 0 0 0|S 4 .25 .25 .25|BONDS|Zn S", DIA),
        ("GROUP|Pm-3m|ATOMS|Cs 8 0 0 0|Cl 8 0.5 0.5 0.5|EDGES|Cs Cl", [8, 26, 56, 98]),
        ("GROUP Fd-3m:2|NODE 1 4 0.125 0.125 0.125|EDGE_CENTER 0 0 0", DIA),
        (f"GROUP Fd-3m:2|{DIAMOND}|EDGE_CENTER 0 0 0", DIA),
        ("GROUP p6|NODE 1 3 1/3 2/3|EDGE_CENTRE E1 2 0.5 0.5", HCB),
        ("GROUP p4|NODE 1 4 0 0|EDGE_CENTER 0.5 0.1", [4, 8, 12]),
        ("GROUP R-3m|CELL 1 1 1 80 80 80|NODE 1 6 0 0 0", PCU),
        ("GROUP R-3m|NODE 1 6 0 0 0|EDGE 1 2/3 1/3 1/3", PCU),
        ("GROUP P6_3/mmc|CELL 1 1 1.633 90 90 120|NODE 1 12 0.333 0.666 0.25", [12, 44, 96]),
        ("GROUP P-3m1|CELL 1 1 3 90 90 120|NODE 1 3 0.33 0.67 0.0123", HCB),
        ("GROUP p1|CELL 1 3.16228 18.435|NODE 1 4 7.2 -3.9", [4, 8, 12]),
        ("GROUP Pm-3m|NODE 1 6 0 0 0|NODE guest 0 0.5 0.5 0.5|EDGE 1 1 0 0", PCU),
        ("GROUP Im-3m|NODE 1 6 0 0 0|EDGE 1 1 0 0", PCU),
    ],
)
def test_forms(read, lines, published):
    assert sequence(read(lines), len(published)) == published


def test_the_cell_is_primitive_and_the_reading_is_noted(read):
    assert read(f"GROUP Fd-3m|{DIAMOND}").labels == [1, "1:2"]
    assert "Fd-3m:1" in read("GROUP Fd-3m|NODE 1 4 0 0 0|EDGE 1 1/4 1/4 1/4").notes[0]
    assert "2 interwoven" in str(read("GROUP Im-3m|NODE 1 6 0 0 0|EDGE 1 1 0 0"))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("GROUP Pm-3m|NODE 1 4 0 0 0|EDGE 1 1 0 0", "line 3 states 4 neighbours, and has 6"),
        ("GROUP Pm-3m|NODE 1 4 0 0 0", "no clear 4 nearest"),
        ("GROUP Pm-3m|NODE 1 6 0 0 0|EDGE 1 0.9 0 0", "line 4 .* no node"),
        ("GROUP Pm-3m|NODE 1 6 0 0 0|EDGE 1 1", "to itself"),
        ("GROUP Pm-3m|NODE 1 6 0 0 0|EDGE 1 2", "no node is named '2'"),
        ("GROUP Pm-3m|NODE 1 6 0 0 0|EDGE 1 0 1", "line 4.*an edge is"),
        ("GROUP Pm-3m|NODE 1 6 0 0 0|CS 6 18 39", "sequence 6 18 38"),
        ("GROUP Pm-3m|NODE 1 6 0 0 0|NODE 1 6 0.5 0 0", "another node has this name"),
        ("GROUP Im-3m|NODE 1 8 0 0 0|NODE 2 8 0.5 0.5 0.5", "too near an image of"),
        ("GROUP Pm-3m|NODE 1 6 0.001 0 0", "too near its own image"),
        ("GROUP p6|NODE 1 3 0.337 0.661", "nearly meets"),
        ("GROUP p4mm|NODE 1 4 0 0|EDGE_CENTER 0.5 0.5", "several pairs"),
        ("GROUP Fd-3m|NODE 1 4 0 0 0", "in Fd-3m:2, .* It does fit Fd-3m:1"),
        ("GROUP P4|NODE 1 6 0 0 0|GROUP P1", "line 4.*already has a GROUP"),
        ("GROUP I41/amd|CELL 3.33 3.33 2.98 90 90 90|NODE 1 4 0.15 0.6 0.125", "one net in"),
        ("GROUP Fd-3m:3|NODE 1 4 0 0 0", "only in :2 or :1"),
        ("GROUP Pm-3m:H|NODE 1 6 0 0 0", "no setting"),
        ("GROUP Qx|NODE 1 6 0 0 0", "not the symbol of a space group"),
        ("GROUP Pm-3m|NODE 1 0 0 0", "2 coordinates.*plane group"),
        ("GRUOP Im-3m|CELL 1 1 1 90 90 90|NODE 1 6 0 0 0", "line 2.*no GROUP"),
        ("GROUP P4/mmm|NODE 1 6 0 0 0", "needs a CELL"),
        ("GROUP P6|CELL 1 1 1 90 90 90|NODE 1 8 0 0 0", "CELL does not have the symmetry"),
        ("CELL 1 1 1 120 120 120|NODE 1 6 0 0 0", "no cell has"),
        ("CELL 1 1 90|NODE 1 6 0 0 0", "a b c alpha beta gamma"),
        ("CELL 1 1 1 90 90 90|NODE 1 6 0 0 nan", "expected numbers"),
        ("CELL 1 1 1 90 90 90|NODE 1 6 0 0 1/0", "expected numbers"),
    ],
)
def test_refusals_name_the_cause(read, lines, cause):
    with pytest.raises(InputError, match=cause):
        read(lines)


# Generators from the International Tables for Crystallography, volume A.
PLANE_GROUPS = {
    "p1": [],
    "p2": ["-x,-y"],
    "pm": ["-x,y"],
    "pg": ["-x,y+1/2"],
    "cm": ["-x,y", "x+1/2,y+1/2"],
    "p2mm": ["-x,-y", "-x,y"],
    "p2mg": ["-x,-y", "-x+1/2,y"],
    "p2gg": ["-x,-y", "-x+1/2,y+1/2"],
    "c2mm": ["-x,-y", "-x,y", "x+1/2,y+1/2"],
    "p4": ["-y,x"],
    "p4mm": ["-y,x", "-x,y"],
    "p4gm": ["-y,x", "-x+1/2,y+1/2"],
    "p3": ["-y,x-y"],
    "p3m1": ["-y,x-y", "-y,-x"],
    "p31m": ["-y,x-y", "y,x"],
    "p6": ["x-y,x"],
    "p6mm": ["x-y,x", "y,x"],
}


@pytest.mark.parametrize("symbol", PLANE_GROUPS)
def test_plane_groups(symbol):
    orbit = [(7, 19)]  # in hundredths
    for x, y in orbit:
        for generator in PLANE_GROUPS[symbol]:
            image = gemmi.Op(generator + ",z").apply_to_xyz([x / 100, y / 100, 0])
            if (point := (round(100 * image[0]) % 100, round(100 * image[1]) % 100)) not in orbit:
                orbit.append(point)
    [setting] = settings(symbol, 2)
    images = setting.images(np.array([0.07, 0.19]))[:, None] + setting.centrings
    assert sorted(map(tuple, np.rint(100 * images.reshape(-1, 2)) % 100)) == sorted(orbit)


@pytest.mark.parametrize("step", [23, pytest.param(1, marks=pytest.mark.slow)])
def test_random_nets_in_every_setting(read, step):
    """Against a search in space itself, in whole numbers, with no cell and no tolerance."""
    rng, unit = np.random.default_rng(0), 24 * 125
    for group in list(gemmi.spacegroup_table_itb())[::step]:
        rotations = np.array([op.rot for op in group.operations()]) // 24
        translations = np.array([op.tran for op in group.operations()]) * 125
        start = np.array([141, 393, 921]) + 3 * rng.integers(-9, 10, 3)
        images = rotations @ start + translations
        chosen = rng.integers(len(images), size=3)
        ends = images[chosen] + unit * np.eye(3, dtype=int) * rng.integers(2, 4, 3)
        steps = {tuple(image % unit): set() for image in images}
        for end in ends:
            for p, q in zip(images, rotations @ end + translations, strict=True):
                steps[tuple(p % unit)].add(tuple(q - p))
                steps[tuple(q % unit)].add(tuple(p - q))

        def neighbors(v, steps=steps):
            here = steps[tuple(a % unit for a in v)]
            return [tuple(a + b for a, b in zip(v, step, strict=True)) for step in here]

        def typed(point):
            return " ".join(f"{a / unit:.5f}" for a in point)

        expected = spheres(neighbors, tuple(start), 4)
        edges = "|".join(f"EDGE {typed(start)} {typed(end)}" for end in ends)
        lines = f"GROUP {group.xhm()}|NODE 1 {expected[0]} {typed(start)}|{edges}"
        try:
            assert sequence(read(lines), 4) == expected, group.xhm()
        except InputError as error:
            assert (
                "pieces are finite" in str(error) and not spheres(neighbors, tuple(start), 60)[-1]
            )
