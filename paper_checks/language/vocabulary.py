"""What each name in a claim stands for: a function, a constant, a fixed size or a variable."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from ...theory.errors import InputError, quoted
from ...theory.exact.syntax import Call, Name, Node
from ..symbolic.model import Model
from .accumulations import ACCUMULATIONS
from .elementary import ELEMENTARY
from .functions import ClaimFunction
from .quantities import QUANTITIES, ChannelConstant
from .special_functions import SPECIAL

_ALL = [*ELEMENTARY, *SPECIAL, *ACCUMULATIONS, *QUANTITIES]
FUNCTIONS = {function.name: function for function in _ALL if 0 not in function.arity}
CONSTANTS = {function.name: function for function in _ALL if 0 in function.arity}
ARITIES = {name: function.arity for name, function in FUNCTIONS.items()}

_RUN_TOGETHER = re.compile(r".*(log|ln|sqrt|exp)([a-z]|[0-9]+)|.(log|ln|sqrt)")
_OTHER_SPELLINGS = {
    "E": "e",
    "Pi": "pi",
    "PI": "pi",
    "EulerGamma": "euler_gamma",
    "oo": "inf",
    "Inf": "inf",
}
_OTHER_SPELLINGS |= dict.fromkeys(("infinity", "Infinity", "infty"), "inf")


@dataclass(frozen=True)
class Vocabulary:
    model: Model
    declared: Collection[str] = ()
    """The names whose kind the user stated. Each is a variable, whatever else it could mean."""
    assumed: Collection[str] = ()
    """The names that occur in the assumptions."""

    def function(self, node: Node) -> ClaimFunction | None:
        """The function that the node calls, or the constant that it names."""
        if isinstance(node, Call):
            return FUNCTIONS[node.function]
        if not isinstance(node, Name) or self._is_set_aside(node.text):
            return None
        found = CONSTANTS.get(node.text)
        if isinstance(found, ChannelConstant) and not self.model.channel:
            return None if node.text in self.assumed else found
        return found

    def fixed(self, name: str) -> int | None:
        """The value that the topology gives to this letter."""
        return None if self._is_set_aside(name) else self.model.sizes.get(name)

    def is_variable(self, node: Node) -> bool:
        return isinstance(node, Name) and not (self.function(node) or self.fixed(node.text))

    def variables(self, formulas: Iterable[Node]) -> list[str]:
        """Those that are named, and the model's symbols that the functions depend on."""
        found: list[str] = []
        for formula in formulas:
            for node in formula.walk():
                if function := self.function(node):
                    found += function.parameters(self.model)
                elif self.is_variable(node):
                    found.append(node.text)
        return list(dict.fromkeys(found))

    def refuse_if_misspelt(self, name: str) -> None:
        """A slip in a constant's name would make a free variable, and so a false refutation."""
        if name.lower() in ("nan", "zoo"):
            raise InputError(f"{quoted(name)} is not a number")
        if self._is_set_aside(name):
            return
        meant = _OTHER_SPELLINGS.get(name)
        if name in self.assumed and meant != "inf":
            return
        if _RUN_TOGETHER.fullmatch(name):
            raise InputError(
                f"{quoted(name)} would be one variable; separate the function from its argument, "
                f'as in "n log n", or add --assume "{name} real"'
            )
        if self.model.channel and len(name) >= 3 and not meant:
            alike = {
                known.lower(): known
                for known, constant in CONSTANTS.items()
                if isinstance(constant, ChannelConstant) and known[0].lower() == name[0].lower()
            }
            near = get_close_matches(name.lower(), alike, n=1, cutoff=0.75)
            meant = alike[near[0]] if near else None
        if meant:
            raise InputError(
                f"unknown constant {quoted(name)}; try {quoted(meant)}, "
                f'or make it a variable with --assume "{name} real"'
            )

    def _is_set_aside(self, name: str) -> bool:
        is_parameter = self.model.parameter is not None and name == self.model.parameter.name
        return is_parameter or name in self.declared or name in self.model.channel_symbols
