"""Colours, sizes and lettering for a journal. Nothing here touches pyplot or rcParams."""

import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from ...numerics.core.results import printable

# Okabe and Ito's colours. Dashes and markers must still tell series apart in greyscale.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#000000", "#666666"
PALE_ORANGE, PALE_BLUE, PALE_GREY = "#F0C987", "#DCEBF5", "#DDDDDD"

COLUMN, PAGE = 3.4, 7.0
"""Widths in inches."""
TEXT, SMALL = 8, 7
"""Letter sizes in points."""

_COLOURS = (BLUE, VERMILION, GREEN, BLACK, PURPLE, ORANGE, SKY)
_MARKERS = "os^DvP"
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))
_SIGNS = {"<=": "\u2264", "-> inf": "\u2192 \u221e", "- ": "\u2212 ", "-log": "\u2212log"}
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
    """The user's axes, whose letter sizes are left alone, or else those of a new figure."""
    return axes or panels(width=width, height=height)[0]


def letter(axes: Axes) -> None:
    """Give new axes, such as a colour bar's, the journal's sizes."""
    axes.tick_params(which="both", labelsize=SMALL)
    for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
        text.set_fontsize(TEXT)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_offset_text().set_fontsize(SMALL)


def label(axes: Axes, title: str, x: str = "", y: str = "") -> Axes:
    """Set the title and axis labels. A title may hold a user's text, so it is never read as TeX."""
    room = _letters(0.85 * _width(axes), float(axes.title.get_fontsize()))
    wrapper = textwrap.TextWrapper(max(room, 12), break_on_hyphens=False, max_lines=4)
    lines = wrapper.fill(printable(title))
    axes.title.set(text=lines, parse_math=False)
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def legend(axes: Axes, columns: int | None = None, *, below: bool = True, **options: Any) -> Axes:
    """Add a legend in as many columns as fit. By default it goes below, where it hides no data."""
    size = float(axes.xaxis.label.get_fontsize())
    if below:
        # A gap in points clears the ticks and the label whatever the height of the axes.
        gap = ScaledTranslation(0, -3.4 * size / 72 * axes.axison, whole(axes).dpi_scale_trans)
        anchor = {"bbox_to_anchor": (0.5, 0), "bbox_transform": axes.transAxes + gap}
        options = {"loc": "upper center", **anchor, **options}
    handles = options.pop("handles", None) or axes.get_legend_handles_labels()[0]
    _key(axes, handles, 0.85 * _width(axes), size * SMALL / TEXT, columns, options)
    return axes


def one_legend(figure: Figure) -> Figure:
    """Replace the panels' legends with one below them all."""
    handles = []
    for axes in figure.axes:
        if key := axes.get_legend():
            key.remove()
            handles += axes.get_legend_handles_labels()[0]
    _key(figure, handles, figure.get_figwidth(), SMALL, None, {"loc": "outside lower center"})
    return figure


def whole(axes: Axes) -> Figure:
    """The figure that contains these axes."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    return figure


def typeset(text: str) -> str:
    """Replace plain spellings such as "<=" and "-> inf" by the mathematical signs."""
    for plain, sign in _SIGNS.items():
        text = text.replace(plain, sign)
    return text


def _key(
    owner: Axes | Figure,
    handles: list[Any],
    width: float,
    size: float,
    columns: int | None,
    options: dict[str, Any],
) -> None:
    room, named = max(_letters(width, size), 24), {h.get_label(): h for h in handles}
    lines = [
        [part for line in name.split("\n") for part in textwrap.wrap(printable(line), room - 6)]
        for name in named
    ]
    longest = max((len(line) for each in lines for line in each), default=0)
    columns = columns or max(room // (longest + 6), 1)
    texts = ["\n".join(each) for each in lines]
    options = {"ncols": columns, "frameon": False, "fontsize": size, "handlelength": 2.6} | options
    for text in owner.legend(list(named.values()), texts, **options).get_texts():
        text.set_parse_math(False)


def _width(axes: Axes) -> float:
    """In inches, of the panel with its margins."""
    place = axes.get_subplotspec()
    share = len(place.colspan) / place.get_gridspec().ncols if place else axes.get_position().width
    return share * whole(axes).get_figwidth()


def _letters(inches: float, size: float) -> int:
    return int(inches / (_LETTER_WIDTH * size))
