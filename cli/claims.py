"""The commands that check claims."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from .. import numerics, paper_checks, theory
from ..numerics.files.output import Output
from ..theory.errors import InputError
from .options import CHANNEL, Force, Json, Latex, Net, option, printer
from .tables import reads_network

On = Annotated[str | None, option("TOPOLOGY", "The topology of f, F and the like.")]
OptionalChannel = Annotated[str | None, option("CHANNEL", CHANNEL, "--channel")]
Assume = Annotated[list[str] | None, option("TEXT", 'Such as "p > 0, s integer".')]
TimeLimit = Annotated[str, option("S", "The limit on symbolic work.")]


@reads_network("on")
def verify(
    statement: Annotated[str, Argument(metavar="STATEMENT", help='Such as "f1(t) >= t + 1".')],
    on: On = None,
    channel: OptionalChannel = None,
    as_: Annotated[
        str | None, option("VAR", 'The limit: n (to infinity), "x -> 0", "x -> 1-", ...', "--as")
    ] = None,
    assume: Assume = None,
    net: Net = None,
    seconds: TimeLimit = "20",
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Decide one claim. Exits 0 if proved, 1 if refuted, and 3 if not settled."""
    show = printer(as_json, latex)
    found = paper_checks.verify(
        statement,
        on=_topology(on, net),
        channel=channel,
        as_=as_,
        assume=", ".join(assume or []),
        seconds=seconds,
    )
    show(found)
    raise Exit(found.exit_code)


@reads_network("on")
def derive(
    expression: Annotated[
        str, Argument(metavar="EXPRESSION", help="A formula, or with --for, an equation.")
    ],
    on: On = None,
    channel: OptionalChannel = None,
    as_: Annotated[
        str | None, option("VAR", "Expand in this limit. Without it, the answer is exact.", "--as")
    ] = None,
    for_: Annotated[str | None, option("VAR", "Solve the equation for this.", "--for")] = None,
    assume: Assume = None,
    terms: Annotated[str, option("N", "The most terms in an expansion.")] = "3",
    digits: Annotated[str, option("N", "The significant digits of a value.")] = "15",
    net: Net = None,
    seconds: TimeLimit = "20",
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Find an expansion, a closed form, a value or a solution."""
    show = printer(as_json, latex)
    found = paper_checks.derive(
        expression,
        on=_topology(on, net),
        channel=channel,
        as_=as_,
        for_=for_,
        assume=", ".join(assume or []),
        terms=terms,
        digits=digits,
        seconds=seconds,
    )
    show(found)


def _topology(on: str | None, net: str | None) -> "theory.Topology | None":
    if net is not None and on is None:
        raise InputError("--net picks a record of the file that --on names")
    return None if on is None else numerics.as_topology(on, net=net)


def check(
    source: Annotated[
        str | None,
        Argument(
            metavar="[PAPER|FILE]", help="A paper's authors, such as sridhar-poor, or a .toml file."
        ),
    ] = None,
    only: Annotated[list[str] | None, option("ID", "Just this entry; repeat for more.")] = None,
    thorough: Annotated[bool, Option("--thorough", help="Check wider ranges.")] = False,
    report: Annotated[Path | None, option("OUT.html", "Write one self-contained page.")] = None,
    force: Force = False,
    as_json: Json = False,
    latex: Latex = False,
) -> None:
    """Audit the papers, or check a file of claims. Exits 0 if every verdict is as expected."""
    show = printer(as_json, latex)
    if report is not None:
        if report.suffix.lower() not in (".html", ".htm"):
            raise InputError("the report's name must end in .html")
        Output("check", report, force=force, inputs=[source])  # It refuses before the work.
    audit = paper_checks.check(source, only=only or (), thorough=thorough)
    show(audit)
    if report is not None:
        print(f"\nReport written to {audit.save_page(report, force=force)}", file=sys.stderr)
    raise Exit(audit.exit_code)
