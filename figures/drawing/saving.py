"""Writing a figure whole or not at all."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...numerics.files.output import Output
from ...theory import InputError
from ...theory.errors import quoted
from .style import whole

FORMATS = ("png", "pdf", "svg")
_DOTS_PER_INCH = 300
# Journals refuse Type 3 fonts. A fixed salt and no date let a rerun give the same bytes.
_SETTINGS: Any = {"pdf.fonttype": 42, "svg.hashsalt": "cascadelab"}
_UNDATED = {".png": {}, ".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def save(axes: Axes, file: str | Path, *, force: bool = False) -> Path:
    """Write the figure that holds `axes`.

    Parameters
    ----------
    axes
        Any matplotlib axes.
    file
        It ends in .png, .pdf or .svg. An existing file is replaced only if `save` wrote it and
        it has not been changed since.
    force
        Replace the file whatever it holds.

    Returns
    -------
    Path
        The file.
    """
    path = Path(file)
    if path.suffix.lower()[1:] not in FORMATS:
        raise InputError(f"{quoted(path)} must end in .png, .pdf or .svg")
    write_images(Output("save", path, force=force), [axes])
    return path


def write_images(output: Output, plots: Iterable[Axes]) -> None:
    """Write one plot into each file of the output."""
    with output.drafts() as drafts:
        for axes, draft in zip(plots, drafts, strict=True):
            render(whole(axes), draft)


def render(figure: Figure, path: Path, description: str = "") -> None:
    suffix = path.suffix.lower()
    described = {"Subject" if suffix == ".pdf" else "Description": description}
    metadata = _UNDATED[suffix] | (described if description else {})
    with rc_context(_SETTINGS):
        figure.savefig(path, dpi=_DOTS_PER_INCH, metadata=metadata)
