"""The result of `channel`."""

from dataclasses import dataclass
from typing import Any

from ...theory import Channel, Evidence, InputError, RegularTree, Topology, t_n
from ...theory.channels.base import Formula
from ...theory.exact.decimals import Scalar
from ...theory.exact.implicit import Implicit
from ...theory.exact.inputs import whole_number
from ...theory.stopping_times import error_level
from ..core.digits import MAX_DIGITS, Value, certify, digit_count
from ..core.results import Table, TabularResult, short
from ..inputs.spellings import ChannelLike, as_channel, as_topology
from .tails import Tail, tail

_LABELS = {
    "kl_10": "KL(Q1||Q0)",
    "kl_01": "KL(Q0||Q1)",
    "D": "D, their sum",
    "renyi_10": "Renyi(Q1||Q0)",
    "renyi_01": "Renyi(Q0||Q1)",
    "bhattacharyya": "Bhattacharyya",
    "chernoff": "Chernoff",
    "beta": "beta = lambda_0",
    "lambda": "lambda = lambda_1",
    "theta": "theta = D/2",
    "I_theta": "I(theta) = C",
    "rate": "I(x)",
    "a1": "a_1 (trees)",
    "a1_prime": "a_1' (lattices)",
    "a2": "a_2 = 4/C",
    "b2": "b_2 = C/2",
}
_ALIASES = {"lambda_0": "beta", "lambda_1": "lambda", "C": "I_theta"}
_SHOWN_LENGTH = 80


@dataclass(frozen=True, repr=False)
class Constants(TabularResult):
    """A channel's constants. Index it by JSON key: `result["beta"]`."""

    channel: Channel
    values: dict[str, Value]
    inputs: dict[str, Any]
    """Whichever of x, order, topology, n and alpha were used."""
    t_n: int | None
    tail: Tail | None

    def __getitem__(self, key: str) -> Value:
        return self.values[_ALIASES.get(key, key)]

    def tables(self) -> list[Table]:
        symbolic = bool(self.channel.symbols)
        rows = [
            (_LABELS[key], value.evidence, *_cells(value, symbolic))
            for key, value in self.values.items()
        ]
        if self.t_n is not None:
            rows.append(("t_n", self["C"].evidence, self.t_n, ""))
        header = ("constant", "known", *(("formula",) if symbolic else ("value", "closed form")))
        table = Table(f"Constants of {self.channel}", header, rows, self._notes())
        return [table, *(self.tail.tables() if self.tail else [])]

    def _notes(self) -> list[str]:
        channel, notes = self.channel, []
        if self.inputs:
            given = (f"{k} = {short(v) if k == 'n' else v}" for k, v in self.inputs.items())
            notes.append(f"With {', '.join(given)}.")
        if channel.symbols:
            conditions = [f"{c.lhs} {c.rel_op} {c.rhs}" for c in channel.conditions]
            notes.append(f"For {', '.join([*conditions, 'Q0 != Q1'])}.")
        if channel.evidence is Evidence.UNDECIDED:
            notes.append("Uncertified: these rest on quadrature, whose error is only estimated.")
        if channel.most_digits is not None:
            notes.append(f"Doubles are used, so at most {channel.most_digits} digits are shown.")
        if not channel.has_rate_function:
            notes.append("D is infinite, so I, C, a_2 and b_2 are not defined.")
        if self["lambda"].decimal == "inf":
            notes.append("lambda is infinite, so a_1 = 0 and the paper's lower bound says nothing.")
        return notes

    def _frame_data(self) -> list[dict[str, object]]:
        return [
            {
                "constant": key,
                "value": None if value.decimal is None else float(value),
                "evidence": str(value.evidence),
                "formula": value.formula,
            }
            for key, value in self.values.items()
        ]

    def _data(self) -> dict[str, Any]:
        values = self.values | {a: self[a] for a, key in _ALIASES.items() if key in self.values}
        evidence = {key: value.evidence for key, value in values.items()}
        return {
            "channel": self.channel,
            **dict.fromkeys(("I_theta", "a2", "b2", "rate")),
            **values,
            "t_n": self.t_n,
            "tail": self.tail,
            "inputs": self.inputs,
            "evidence": evidence | ({} if self.t_n is None else {"t_n": self["C"].evidence}),
            "formulas": {key: value.formula for key, value in values.items()},
            "notes": self._notes(),
        }


def constants(
    channel: ChannelLike,
    digits: Scalar = 15,
    *,
    rate: Scalar | None = None,
    renyi: Scalar | None = None,
    signals: Scalar | None = None,
    topology: Topology | str | None = None,
    n: Scalar | None = None,
    alpha: Scalar = "0.1",
) -> Constants:
    """Gather a channel's constants, each certified to `digits` significant digits.

    Parameters
    ----------
    channel
        A spelling, a `Channel`, or a pair of frozen scipy.stats distributions.
    digits
        The number of significant digits. A pair that is integrated in doubles gives 9 at most.
    rate
        Adds the rate function I at this x.
    renyi
        Adds both Renyi divergences of this order.
    signals
        Adds the tail of Z_vu for this many signals, at x = `rate` or else at theta.
    topology
        A tree fixes the degree in a_1.
    n, alpha
        With a topology, these add the time t_n.

    Returns
    -------
    Constants

    Examples
    --------
    >>> constants("testing:0.5,0.1", 6)["C"]
    0.113838  [verified]
    """
    law, graph = as_channel(channel), None if topology is None else as_topology(topology)
    law.require_unchanged()
    level, inputs = error_level(alpha), {}
    digits = min(digit_count(digits), law.most_digits or MAX_DIGITS)
    formulas = {key: getattr(law, key) for key in ("kl_10", "kl_01", "D")}
    if renyi is not None:
        formulas |= {"renyi_10": law.renyi(renyi), "renyi_01": law.renyi(renyi, reverse=True)}
        inputs["order"] = _echo(renyi)
    formulas |= {key: getattr(law, key) for key in ("bhattacharyya", "chernoff", "beta")}
    formulas |= {"lambda": law.lambda_, "theta": law.theta}
    if law.has_rate_function:
        formulas |= {key: getattr(law, key) for key in ("I_theta", "a2", "b2")}
    if rate is not None:
        formulas["rate"], inputs["x"] = law.I(rate), _echo(rate)
    if isinstance(graph, RegularTree):
        formulas["a1"] = law.a1(graph.degree)
    elif graph is None:
        formulas["a1"] = law.a1("degree" if "k" in map(str, law.symbols) else "k")
    formulas["a1_prime"] = law.a1_prime
    values = {key: certify(formulas[key], digits) for key in _LABELS if key in formulas}
    time = None
    if graph is not None:
        inputs["topology"] = graph
    if n is not None:
        if graph is None:
            raise InputError("t_n needs a topology as well as n")
        inputs |= {"n": whole_number(n, "n", 2), "alpha": level}
        time = t_n(graph, law, n, level)
    exact_tail = None if signals is None else tail(law, signals, rate, digits)
    return Constants(law, values, inputs, time, exact_tail)


def _echo(value: Scalar) -> str:
    """An argument that has been read successfully, on one line."""
    return " ".join(str(value).split())


def _cells(value: Value, symbolic: bool) -> tuple[Formula, ...]:
    if symbolic:
        return (value.formula,)
    if value.decimal is None:
        return ("", value.formula)
    if value.formula.has(Implicit) or value.decimal == "inf":
        return (value, "")
    return (value, value.formula if len(str(value.formula)) <= _SHOWN_LENGTH else "(long: in JSON)")
