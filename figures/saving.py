"""Writing a figure whole or not at all."""

import os
import tempfile
from pathlib import Path

from matplotlib.axes import Axes

from ..theory import InputError
from ..theory.errors import quoted


def save(axes: Axes, path: str | Path) -> Path:
    """Write the figure that holds `axes`, in the format of the path's suffix."""
    path, figure = Path(path), axes.get_figure(root=True)
    assert figure is not None
    if path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{quoted(path)} must end in .png, .pdf or .svg")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            figure.savefig(draft, dpi=160)
            os.replace(draft, path)
    except OSError as error:
        raise InputError(f"cannot write in {quoted(path.parent)}: {error.strerror}") from None
    return path
