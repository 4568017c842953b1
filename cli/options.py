"""The arguments that several commands share, and how results are printed."""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option
from typer.models import OptionInfo

from .. import theory
from ..numerics.inputs.registry import CHANNELS, TOPOLOGIES
from ..numerics.inputs.spellings import Graph, as_subject
from ..theory.errors import InputError

if TYPE_CHECKING:
    from ..numerics.core.results import Result

INTERNAL_ERROR, INTERRUPTED, CLOSED_PIPE = 70, 130, 141


def option(metavar: str, description: str, *names: str, default: str = "") -> OptionInfo:
    """An option with a value. `default` describes what happens when the option is left out."""
    if default:
        description += f"  [default: {default}]"
    return Option(*names, metavar=metavar, help=description)


TOPOLOGY = (
    f"The graph: {TOPOLOGIES.help()}, or a product such as 'tree:3 x lattice:1'. A letter, as in "
    "tree:k or lattice:l, gives formulas in that symbol. It may also be a file of nets (.arc, .cgd "
    "or .pgr), a network file, or FILE.py:NAME for an object in your own Python file."
)
CHANNEL = (
    f"The noise in the signals: {CHANNELS.help()}, or FILE.py:NAME for an object in your own "
    "Python file. The law Q0 of an unaffected vertex comes first."
)
MEGABYTES, SECONDS = "500", "60"

Text = str | None
Topology = Annotated[str, Argument(metavar="TOPOLOGY", help=TOPOLOGY)]
Net = Annotated[Text, option("ID", "Which net to read from an .arc, .cgd or .pgr file.")]
Center = Annotated[Text, option("V", "The label of the vertex to use as the centre.", "--vertex")]
Megabytes = Annotated[str, option("M", "The memory that each search of the graph may use.")]
Seconds = Annotated[str, option("S", "The time that all searches of the graph may take together.")]
Channel = Annotated[str, option("CHANNEL", CHANNEL, "--channel")]
Candidates = Annotated[
    Text,
    option(
        "N",
        "The number of candidate sources, which are the vertices nearest the centre.",
        "--n",
        default="on a finite graph, the centre's whole component",
    ),
]
Digits = Annotated[str, option("N", "The number of significant digits. All are certified.")]
Seed = Annotated[str, option("S", "The random seed. The same seed gives the same result.")]
Workers = Annotated[Text, option("W", "The number of threads.", default="one for each core")]
Force = Annotated[bool, Option("--force", help="Replace a file that this command did not write.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Latex = Annotated[bool, Option("--latex", help="Print LaTeX tables.")]


def read_graph(topology: str, net: Text, vertex: Text, megabytes: str, seconds: str) -> Graph:
    """The graph that the command's argument and its four options describe."""
    return as_subject(topology, net, vertex, theory.Budget(megabytes, seconds))


def given(**options: Any) -> dict[str, Any]:
    """The options that the user gave. The others then take the Python API's defaults."""
    return {name: value for name, value in options.items() if value is not None}


def emit(text: str) -> None:
    """Print a result, and turn a failure to write into the right exit code."""
    try:
        print(text, flush=True)
    except OSError as error:
        # Discard what is buffered, or Python would try to write it again at the exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # Not 1, which would say that a claim is refuted.
            raise Exit(CLOSED_PIPE) from None
        raise InputError(f"cannot write the output: {error.strerror}") from None


def printer(as_json: bool, latex: bool) -> Callable[["Result"], None]:
    """The function that prints a result. Call this first, so that bad options fail at once."""
    if as_json and latex:
        raise InputError("choose one of --json and --latex")

    def show(result: "Result") -> None:
        if as_json:
            emit(result.to_json())
        elif latex:
            emit(result.to_latex())
        else:
            emit(str(result))
        if getattr(result, "partial", False):
            raise Exit(INTERRUPTED)

    return show
