"""What a function or a named constant of the claim language has to supply."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from ..symbolic.model import Model
from ..symbolic.numbers import Formula
from .arithmetic import Value
from .case_builder import CaseBuilder


class Place(NamedTuple):
    """Where the evaluator stands: the model, and a value for each variable."""

    model: Model
    values: Mapping[Any, Value]
    """By name. An O-term is given its value by its node."""
    may_estimate: bool = False
    """Whether a ball may rest on an estimated error. It can then cast doubt, but not refute."""


class ClaimFunction(ABC):
    """A function is written twice, for the prover and for the evaluator that checks the prover.

    The two forms must share no code, and must agree on where the function is defined.
    """

    arity: Collection[int] = (1,)
    """The numbers of arguments that it takes. A named constant takes none."""
    takes_infinity = False
    """Whether both forms accept an infinite argument."""
    binds_a_variable = False
    """If so, its first two arguments arrive as a function of that variable, and its name."""
    is_never_negative = False
    is_costly = False
    """Whether thousands of digits of it would take too long."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def formula(self, case: CaseBuilder, *arguments: Formula) -> Formula:
        """As a sympy expression. It tells `case` where it is undefined or changes its form."""

    @abstractmethod
    def value(self, place: Place, *arguments: Value) -> Value:
        """At one point. Raises Undefined if it has no value there, and Unsure if it cannot tell."""

    def parameters(self, model: Model) -> list[str]:
        """The model's symbols that it depends on. Refuses a model that lacks what it needs."""
        return []

    def latex(self, *arguments: str) -> str:
        name = rf"\operatorname{{{self.name}}}".replace("_", r"\_")
        return rf"{name}\left({', '.join(arguments)}\right)" if arguments else name
