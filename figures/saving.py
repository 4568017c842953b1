"""Writing a figure whole or not at all."""

from pathlib import Path

from matplotlib.axes import Axes

from ..numerics.files import replacing
from ..theory import InputError
from ..theory.errors import quoted


def save(axes: Axes, path: str | Path) -> Path:
    """Write the figure that holds `axes`, in the format of the path's suffix."""
    path, figure = Path(path), axes.get_figure(root=True)
    assert figure is not None
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{quoted(path)} must end in .png, .pdf or .svg")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=160)
    return path
