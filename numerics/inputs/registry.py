"""Every spelling of a topology or a channel, such as tree:3 or testing:0.5,0.1.

A new spelling is one line in `TOPOLOGIES` or `CHANNELS`. The parser, the error messages and the
command line's help all read these tables. A constructor is imported only when its spelling is
used, so that `--help` stays quick.
"""

import difflib
from dataclasses import dataclass
from pkgutil import resolve_name

from ...theory.errors import InputError, quoted


@dataclass(frozen=True)
class Spelling:
    """How to type one family of objects, as `name:form`."""

    name: str
    form: str
    """The arguments, between commas. Those in brackets are optional, and colons separate lists."""
    constructor: str
    """The function or class that takes the arguments as text, as "module:name" in cascadelab."""
    example: str = ""
    """Arguments to show in the help, where they say more than the form does."""

    def __str__(self) -> str:
        return f"{self.name}:{self.form}"

    def build(self, text: str) -> object:
        """The object that this text, such as "tree:3", describes."""
        typed = text.partition(":")[2]
        if ":" in self.form:
            arguments = [part.split(",") for part in typed.split(":")]
            fewest = most = self.form.count(":") + 1
        else:
            arguments = typed.split(",") if typed.strip() else []
            fewest = self.form.partition("[")[0].count(",") + 1
            most = self.form.count(",") + 1
        if not fewest <= len(arguments) <= most:
            raise InputError(f"{quoted(text)} does not have the form {self}")
        return resolve_name(f"cascadelab.{self.constructor}")(*arguments)


@dataclass(frozen=True)
class Registry:
    """The spellings of one sort of object."""

    sort: str
    spellings: list[Spelling]

    def find(self, text: str) -> Spelling | None:
        """The spelling that the text starts with, in any case of letters."""
        return next((each for each in self.spellings if each.name == _name_in(text)), None)

    def build(self, text: str) -> object:
        """The object that the text describes. An unknown name gets a suggestion."""
        if spelling := self.find(text):
            return spelling.build(text)
        by_name = {each.name: each for each in self.spellings}
        nearest = difflib.get_close_matches(_name_in(text), by_name, n=1)
        forms = " or ".join(str(by_name[name]) for name in nearest or by_name)
        raise InputError(f"unknown {self.sort} {quoted(text)}; use {forms}")

    def help(self) -> str:
        """One example of each spelling, for the command line's help."""
        return ", ".join(f"{each.name}:{each.example or each.form}" for each in self.spellings)


def _name_in(text: str) -> str:
    return text.partition(":")[0].strip().lower()


TOPOLOGIES = Registry(
    "topology",
    [
        Spelling("tree", "K", "theory:RegularTree", example="3"),
        Spelling("lattice", "L", "theory:Lattice", example="2"),
        Spelling("net", "NAME", "theory:net", example="kagome"),
        Spelling("hyperbolic", "P,Q", "theory:Hyperbolic", example="4,5"),
        Spelling("biregular", "A,B", "theory:biregular_tree", example="3,4"),
        Spelling("group", "NAME", "theory:group", example="heisenberg"),
        Spelling("complete", "N", "theory:complete_graph"),
        Spelling("cycle", "N", "theory:cycle_graph"),
        Spelling("path", "N", "theory:path_graph"),
        Spelling("er", "N,DEGREE", "numerics.networks.random_graphs:ErdosRenyi"),
    ],
)
CHANNELS = Registry(
    "channel",
    [
        Spelling("testing", "P,EPS", "theory:NoisyTesting"),
        Spelling("bernoulli", "P0,P1", "theory:Bernoulli"),
        Spelling("gaussian", "MU0,MU1[,SIGMA]", "theory:Gaussian"),
        Spelling("poisson", "L0,L1", "theory:Poisson"),
        Spelling("exponential", "RATE0,RATE1", "theory:Exponential"),
        Spelling("discrete", "P,P,...:P,P,...", "theory:Discrete", example="0.7,0.3:0.2,0.8"),
    ],
)
