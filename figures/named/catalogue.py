"""`figure`: the named figures, each written with its data and the command that remakes it."""

import hashlib
import json
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from inspect import Parameter, signature
from numbers import Number
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from ...numerics.core.results import Result, Table, printable
from ...numerics.files.marks import mark_of
from ...numerics.files.output import Output
from ...numerics.network_files.table_options import options_of
from ...theory import InputError
from ...theory.errors import unknown
from ...theory.exact.inputs import choice
from ..drawing.saving import FORMATS, render
from ..drawing.series import as_csv, notes
from . import experiments, papers
from .options import listed, words

FORMAT, VERSION = "cascadelab figure", 1
_FIGURES: dict[str, Callable[..., Figure]] = {
    "sridhar-poor-4": papers.sridhar_poor_4,
    "sridhar-poor-5": papers.sridhar_poor_5,
    "sridhar-poor-6": papers.sridhar_poor_6,
    "matsuta-uyematsu-1": papers.matsuta_uyematsu_1,
    "matsuta-uyematsu-2": papers.matsuta_uyematsu_2,
    "cascade": experiments.cascade,
    "transition": experiments.transition,
    "bracket": experiments.bracket,
    "tails": experiments.tails,
    "distance": experiments.distance,
    "growth": experiments.growth,
    "social-policy": experiments.social_policy,
    "social-cost": experiments.social_cost,
    "social-simplex": experiments.social_simplex,
    "scaling": experiments.scaling,
}
_FOR_ALL = ("trials", "seed", "workers")
_REPEATED = ("on", "channel", "n", "estimator")
_READ = ("on", "model")
_EXAMPLE = "--on tree:3 --channel gaussian:0,1 --n 100,1000,10000"


@dataclass(frozen=True, repr=False)
class Figures(Result):
    """`records` holds what each figure's JSON file does. With none, the result lists the names."""

    files: tuple[Path, ...]
    records: tuple[dict[str, Any], ...]

    def tables(self) -> list[Table]:
        if not self.records:
            rest = ["`all` draws every figure except scaling, which needs your own options."]
            return [Table("Figures", ("name", "what it shows"), list(_summaries().items()), rest)]
        return [
            Table(f"{record['name']}: {' '.join(record['files'])}", (), (), record["notes"])
            for record in self.records
        ]

    def _data(self) -> dict[str, Any]:
        return {"files": self.files, "figures": self.records, "names": _summaries()}


def figure(
    name: str | None = None,
    out: str | Path = ".",
    *,
    format: str | Sequence[str] = FORMATS,
    force: bool = False,
    **options: Any,
) -> Figures:
    """Write a named figure's images, its data as CSV, and a JSON record of its command.

    Parameters
    ----------
    name
        A figure's name, or "all". With none, the result lists the names.
    out
        The folder for the files.
    format
        Any of "png", "pdf" and "svg".
    force
        Also replace files that `figure` did not write, or that have been changed since.
    **options
        The command's options. One that the figure does not use is refused.

    Returns
    -------
    Figures
        The files, and each figure's record.

    Examples
    --------
    >>> [file.name for file in figure("growth", "plots", on="tree:3", format="svg").files]
    ['growth.svg', 'growth.csv', 'growth.json']
    """
    given = {key: value for key, value in options.items() if value is not None}
    if name is None:
        if given:
            raise InputError(f"name the figure to draw; for your own, `figure scaling {_EXAMPLE}`")
        return Figures((), ())
    key = str(name).strip().lower().replace("_", "-")
    if key != "all" and key not in _FIGURES:
        raise unknown("figure", str(name), [*_FIGURES, "all"])
    _check_options(key, given)
    formats = list(dict.fromkeys(choice(word, "the format", FORMATS) for word in words(format)))
    names = [each for each in _FIGURES if not _needed(each)] if key == "all" else [key]
    inputs = [value for option in _READ if option in given for value in listed(given[option])]
    outputs = {}
    for each in names:  # Every file is checked before the first figure is drawn.
        files = [Path(out, f"{each}.{suffix}") for suffix in (*formats, "csv", "json")]
        outputs[each] = Output("figure", *files, force=force, inputs=inputs, receipt=files[-1])
    records = tuple(_write(each, output, given) for each, output in outputs.items())
    return Figures(tuple(path for output in outputs.values() for path in output.paths), records)


def _write(name: str, output: Output, given: dict[str, Any]) -> dict[str, Any]:
    parameters = signature(_FIGURES[name]).parameters
    options = {key: parameters[key].default for key in ("trials", "seed") if key in parameters}
    options = options | {key: value for key, value in given.items() if key in parameters}
    # A user's own matplotlib settings would change the size and the lettering.
    with matplotlib.style.context("default"):
        drawn = _FIGURES[name](**options)
        options.pop("workers", None)  # They change no result.
        record = _record(name, options, notes(drawn))
        record["files"] = [path.name for path in output.paths]
        origin = str(record["command"] or f"{name}, seed {record['seed']}")
        # No file takes its place until all are complete, so an image never has another's data.
        with output.drafts() as (*images, data, about):
            for image in images:
                render(drawn, image, printable(origin))
            data.write_text(as_csv(drawn), encoding="utf-8", newline="")
            record["csv_written_by"] = mark_of(data.read_bytes(), output.command)
            text = json.dumps(record, indent=2) + "\n"
            about.write_text(text, encoding="utf-8", newline="")
    return record | {"written_by": mark_of(text.encode(), output.command)}


def _record(name: str, options: dict[str, Any], remarks: list[str]) -> dict[str, Any]:
    values = {key: listed(value) if key in _REPEATED else [value] for key, value in options.items()}
    pairs = [(key, value) for key, each in values.items() for value in each]
    command = None
    if all(isinstance(value, str | Number | Path) for _, value in pairs):
        typed = [word for key, value in pairs for word in (_flag(key), str(value))]
        typed += next((options_of(value).words() for key, value in pairs if key == "on"), [])
        command = shlex.join(["cascadelab", "figure", name, *typed])
    else:
        remarks = [*remarks, "An input was a Python object, so no command remakes this figure."]
    read = [v for key, v in pairs if key in _READ and isinstance(v, str | Path)]
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": name,
        "command": command,
        **{key: str(options[key]) if key in options else None for key in ("seed", "trials")},
        "sha256": {str(path): _checksum(path) for path in read if os.path.isfile(path)},
        "releases": {package: version(package) for package in ("cascadelab", "numpy", "numba")},
        "notes": remarks,
    }


def _check_options(name: str, given: dict[str, Any]) -> None:
    taken = _FOR_ALL if name == "all" else tuple(signature(_FIGURES[name]).parameters)
    if unused := [key for key in given if key not in taken]:
        offer = ", ".join(map(_flag, (*taken, "format")))
        raise InputError(f"figure {name} does not use {_flag(unused[0])}; it takes {offer}")
    if name != "all" and (missing := [key for key in _needed(name) if key not in given]):
        raise InputError(f"figure {name} needs {', '.join(map(_flag, missing))}, as in {_EXAMPLE}")


def _needed(name: str) -> list[str]:
    parameters = signature(_FIGURES[name]).parameters
    return [key for key, each in parameters.items() if each.default is Parameter.empty]


def _summaries() -> dict[str, str | None]:
    return {name: draw.__doc__ for name, draw in _FIGURES.items()}


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _checksum(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
