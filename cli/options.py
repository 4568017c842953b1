"""The arguments that several commands share, and how results are printed."""

import os
import sys
from collections.abc import Callable
from operator import methodcaller
from typing import Annotated, Any

from typer import Argument, Exit, Option

from .. import theory
from ..numerics.inputs.spellings import as_subject
from ..theory.errors import InputError

INTERNAL_ERROR, INTERRUPTED, CLOSED_PIPE = 70, 130, 141


def option(metavar: str, description: str, *names: str, default: str = "") -> Any:
    """`default` describes what the Python API does when the option is left out."""
    text = description + f"  [default: {default}]" * bool(default)
    return Option(*names, metavar=metavar, help=text)


TOPOLOGY = (
    "tree:3, lattice:2, tree:k, lattice:l, net:kagome, hyperbolic:4,5, biregular:3,4, "
    "group:heisenberg, a product such as 'tree:3 x lattice:1', an .arc, .cgd or .pgr file, "
    "or a network file."
)
CHANNEL = (
    "testing:P,EPS, bernoulli:P0,P1, gaussian:MU0,MU1[,SIGMA], poisson:L0,L1, "
    "exponential:RATE0,RATE1 or discrete:0.7,0.3:0.2,0.8. Q0 comes first."
)
Topology = Annotated[str, Argument(metavar="TOPOLOGY", help=TOPOLOGY)]
Net = Annotated[str | None, option("ID", "The record of an .arc, .cgd or .pgr file.")]
Center = Annotated[str | None, option("V", "The centre, by its label.", "--vertex")]
MEGABYTES, SECONDS = "500", "60"
Text = str | None
Megabytes = Annotated[str, option("M", "The memory for each search of the graph.")]
Seconds = Annotated[str, option("S", "The time for all searches of the graph.")]
Channel = Annotated[str, option("CHANNEL", CHANNEL, "--channel")]
Candidates = Annotated[
    Text, option("N", "Candidate sources.", "--n", default="on a finite graph, its component")
]
Digits = Annotated[str, option("N", "Significant digits, all of them certified.")]
Seed = Annotated[str, option("S", "The same seed gives the same result.")]
Workers = Annotated[str | None, option("W", "Threads to use.  [default: every core]")]
Force = Annotated[bool, Option("--force", help="Replace a file that this command did not write.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Latex = Annotated[bool, Option("--latex", help="Print LaTeX tables.")]


def chosen(topology: str, net: str | None, vertex: str | None, megabytes: str, seconds: str) -> Any:
    budget = theory.Budget(megabytes, seconds)
    return as_subject(topology, net, vertex, budget)


def given(**options: Any) -> dict[str, Any]:
    """An option that is left out takes the Python API's default."""
    return {name: value for name, value in options.items() if value is not None}


def emit(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        # Python would try the same write again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # Not 1, which would say that a claim is refuted.
            raise Exit(CLOSED_PIPE) from None
        raise InputError(f"cannot write the output: {error.strerror}") from None


def printer(as_json: bool, latex: bool) -> Callable[[Any], None]:
    """Chosen before the work starts, so that a clash of options costs no time."""
    if as_json and latex:
        raise InputError("choose one of --json and --latex")
    render = methodcaller("to_json") if as_json else methodcaller("to_latex") if latex else str

    def show(result: Any) -> None:
        emit(render(result))
        if getattr(result, "partial", False):
            raise Exit(INTERRUPTED)

    return show
