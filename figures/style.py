"""Colours, sizes and lettering for a journal. Nothing here touches pyplot or rcParams."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

# Okabe and Ito's colours. Dashes and markers must still tell series apart in greyscale.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#000000", "#666666"
PALE_ORANGE, PALE_BLUE, PALE_GREY = "#F0C987", "#DCEBF5", "#DDDDDD"
SHADES = "cividis_r"
"""A colour map that darkens steadily, so that it survives greyscale."""

COLUMN, PAGE = 3.4, 7.0
"""Widths in inches."""
TEXT, SMALL = 8, 7
"""Letter sizes in points."""

_COLOURS = (BLUE, VERMILION, GREEN, BLACK, PURPLE, ORANGE, SKY)
_MARKERS = "os^DvP"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))
_LETTER_WIDTH = 0.55 / 72  # in inches, for each point of size


def look(i: int) -> dict[str, Any]:
    """The colour, marker and dashes of the i-th series."""
    choices = {"color": _COLOURS, "marker": _MARKERS, "linestyle": _DASHES}
    return {key: each[i % len(each)] for key, each in choices.items()}


def panels(
    rows: int = 1, columns: int = 1, *, width: float = COLUMN, height: float = 2.8
) -> list[Axes]:
    """The axes of a new figure, row by row."""
    figure = Figure(figsize=(width, height), layout="constrained")
    made = list(figure.subplots(rows, columns, squeeze=False).flat)
    for axes in made:
        letter(axes)
    return made


def own_or_new(axes: Axes | None, *, width: float = COLUMN, height: float = 2.8) -> Axes:
    """A user's axes keep their own letter sizes."""
    return axes or panels(width=width, height=height)[0]


def letter(axes: Axes) -> None:
    """Give new axes, such as a colour bar's, the journal's sizes."""
    axes.tick_params(which="both", labelsize=SMALL)
    for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
        text.set_fontsize(TEXT)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_offset_text().set_fontsize(SMALL)


def label(axes: Axes, title: str, x: str = "", y: str = "") -> Axes:
    """The title may hold a user's text, so it is wrapped and never read as mathematics."""
    figure, place = axes.get_figure(root=True), axes.get_subplotspec()
    assert figure is not None
    share = len(place.colspan) / place.get_gridspec().ncols if place else axes.get_position().width
    room = 0.85 * share * figure.get_figwidth() / (_LETTER_WIDTH * float(axes.title.get_fontsize()))
    lines = textwrap.fill(printable(title), max(int(room), 12), max_lines=3, placeholder="...")
    axes.title.set(text=lines, parse_math=False)
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def legend(axes: Axes, columns: int = 1, *, below: bool = True, **options: Any) -> Axes:
    """Below the axes by default, where it can hide no data."""
    size = float(axes.xaxis.label.get_fontsize())
    if below:
        figure = axes.get_figure(root=True)
        assert figure is not None
        # A gap in points clears the ticks and the label whatever the height of the axes.
        gap = ScaledTranslation(0, -3.3 * size / 72 * axes.axison, figure.dpi_scale_trans)
        anchor = {"bbox_to_anchor": (0.5, 0), "bbox_transform": axes.transAxes + gap}
        options = {"loc": "upper center", **anchor, **options}
    key = axes.legend(ncols=columns, frameon=False, fontsize=size * SMALL / TEXT, **options)
    for text in key.get_texts():
        text.set_parse_math(False)
    return axes


def printable(text: object) -> str:
    """Control characters would make an SVG file invalid."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))
