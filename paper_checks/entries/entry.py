"""A statement of a paper, as data, with the check that computes its verdict."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...theory import Evidence
from ..verdict import Verdict, weakest

Defect = Literal["false", "unstated hypothesis", "gap", "misprint", "not reproduced"]
DEFECTS: dict[Defect, str] = {
    "false": "a counterexample meets every hypothesis that the authors state or evidently intend",
    "unstated hypothesis": "it holds under a condition or a convention that the paper leaves "
    "unsaid, such as that n is large",
    "gap": "a step does not follow as argued, which does not refute the result that it serves",
    "misprint": "a slip of the pen, with an evident repair",
    "not reproduced": "our computation does not give a reported figure, and our setting may differ "
    "from the authors'",
}

Affected = Literal["main theorem", "conjecture", "lemma", "proof", "discussion"]
AFFECTED: dict[Affected, str] = {
    "main theorem": "The wording of a main theorem",
    "conjecture": "A conjecture",
    "lemma": "The wording of a lemma or another supporting result",
    "proof": "A step of a proof, whose result stands",
    "discussion": "A remark, a simulation or other discussion",
}
"""What a correction changes, in order of consequence."""


@dataclass(frozen=True, kw_only=True)
class _Qualified:
    """What a check can say about the limits of its own evidence."""

    covers: str = ""
    """The degrees, dimensions or channels that are checked, if the statement has more."""
    rests_on: str = ""
    """The name of a written argument that leads from the computation to the statement."""

    def _qualify(self, found: Verdict) -> Verdict:
        """A proof of some cases, or one with a step that no program checks, is not `proved`."""
        if self.covers and found.verdict is Evidence.PROVED:
            reason = f"only for {self.covers}, where it is shown as follows: {found.reason}"
            found = replace(found, verdict=Evidence.VERIFIED, reason=reason)
        if self.rests_on:
            found = replace(found, rests_on=(*found.rests_on, self.rests_on))
            if found.verdict is Evidence.PROVED:
                found = replace(found, verdict=Evidence.SUPPORTED)
        return found


@dataclass(frozen=True)
class Typed(_Qualified):
    """A claim in the language of `verify`, checked for each given topology and channel."""

    statement: str
    perturbed: str = ""
    """A slightly different statement, which must get another verdict."""
    on: str | tuple[str, ...] | None = None
    channel: str | tuple[str, ...] | None = None
    as_: str | None = None
    assume: str = ""

    def run(self, thorough: bool = False) -> Verdict:
        from ..prover.verify import verify

        verdicts = [
            verify(self.statement, on=on, channel=channel, as_=self.as_, assume=self.assume)
            for on in _several(self.on)
            for channel in _several(self.channel)
        ]
        return self._qualify(weakest(*verdicts))

    def perturb(self) -> "Typed":
        return replace(self, statement=self.perturbed)


@dataclass(frozen=True)
class Computed(_Qualified):
    """A check that calls `function(thorough, **claimed)` with the paper's constants or formulas."""

    function: Callable[..., Verdict]
    claimed: Mapping[str, Any]
    perturbed: Mapping[str, Any] = field(default_factory=dict)
    """Changes to `claimed`, which must give another verdict."""

    def run(self, thorough: bool = False) -> Verdict:
        return self._qualify(self.function(thorough, **self.claimed))

    def perturb(self) -> "Computed":
        return replace(self, claimed={**self.claimed, **self.perturbed})

    @property
    def argument(self) -> str:
        """How the computation bears on the statement, as the function's docstring tells it."""
        return " ".join((inspect.getdoc(self.function) or "").split())


@dataclass(frozen=True)
class OutOfReach:
    """The check of a statement that no computation can test. Its verdict is always undecided."""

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
    """One statement of a paper, in our own words. LaTeX between dollar signs is typeset."""

    id: str
    """Permanent, such as "sp-lemma-A.1" or "mu-eq-12"."""
    label: str
    """The paper's own, such as "Lemma A.1" or "(B.5)"."""
    statement: str
    hypotheses: str
    check: Typed | Computed | OutOfReach
    recorded: str
    """The verdict that the check of the printed words is expected to give."""
    defect: Defect | None = None
    """Only a false statement is reported as refuted. See `outcome`."""
    reading: str = ""
    """With a defect: which reading of the paper is meant."""
    correction: Correction | None = None
    consequence: str = ""
    """With a defect: whether the main theorems survive."""
    affects: Affected | None = None
    """With a defect: the most important thing that the correction changes."""

    def outcome(self, checked: str) -> str:
        """The word that heads and counts this entry, if its check gave the verdict `checked`.

        A check of a misprinted line fails, yet no result of the paper is refuted by that. So a
        failed check is reported under the kind of its defect, unless the statement is false.
        """
        failed = checked in (Evidence.REFUTED, Evidence.UNDECIDED)
        if failed and checked == self.recorded and self.defect not in (None, "false"):
            return self.defect
        return checked


def _several(value: str | tuple[str, ...] | None) -> tuple[str | None, ...]:
    return value if isinstance(value, tuple) else (value,)
