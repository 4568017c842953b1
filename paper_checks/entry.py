"""A statement of a paper, as data, with the check that computes its verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ..theory import Evidence
from .verdict import Verdict, weakest


@dataclass(frozen=True)
class Typed:
    """A claim in the users' language. With several topologies or channels, it is made for each."""

    statement: str
    perturbed: str = ""
    """A slightly different statement, which must get another verdict."""
    on: str | tuple[str, ...] | None = None
    channel: str | tuple[str, ...] | None = None
    as_: str | None = None
    assume: str = ""

    def run(self, thorough: bool = False) -> Verdict:
        from .verifier import verify

        return weakest(
            *(
                verify(self.statement, on=on, channel=channel, as_=self.as_, assume=self.assume)
                for on in _several(self.on)
                for channel in _several(self.channel)
            )
        )

    def perturb(self) -> "Typed":
        return replace(self, statement=self.perturbed)


@dataclass(frozen=True)
class Computed:
    """`function(thorough, **claimed)`, where `claimed` holds the constants or formulas at stake."""

    function: Callable[..., Verdict]
    claimed: Mapping[str, Any]
    perturbed: Mapping[str, Any] = field(default_factory=dict)
    """Changes to `claimed`, which must give another verdict."""

    def run(self, thorough: bool = False) -> Verdict:
        return self.function(thorough, **self.claimed)

    def perturb(self) -> "Computed":
        return replace(self, claimed={**self.claimed, **self.perturbed})


@dataclass(frozen=True)
class OutOfReach:
    """No computation bears on the statement."""

    reason: str

    def run(self, thorough: bool = False) -> Verdict:
        return Verdict(Evidence.UNDECIDED, self.reason)


@dataclass(frozen=True)
class Correction:
    statement: str
    check: Typed | Computed
    recorded: str


@dataclass(frozen=True)
class Entry:
    """Texts are in our own words. LaTeX between dollar signs is typeset."""

    id: str
    """Permanent, such as "sp-lemma-A.1" or "mu-eq-12"."""
    label: str
    """The paper's own, such as "Lemma A.1" or "(B.5)"."""
    statement: str
    hypotheses: str
    check: Typed | Computed | OutOfReach
    recorded: str
    """The verdict that the check is expected to give."""
    defect: Literal["misprint", "gap", "false"] | None = None
    reading: str = ""
    """With a defect: which reading of the paper is meant."""
    correction: Correction | None = None
    consequence: str = ""
    """With a defect: whether the main theorems survive."""


def _several(value: str | tuple[str, ...] | None) -> tuple[str | None, ...]:
    return value if isinstance(value, tuple) else (value,)
