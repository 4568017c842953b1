"""From the times in a table, which are whole numbers or dates, to the cascade's steps."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

import numpy as np

from ...theory.errors import InputError, quoted
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import whole_number
from ..core.arrays import Integers

MAX_TIME = 10**9
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}(\.0*)?")
_TIME_OF_DAY = re.compile(r"[T ]\s*\d\d?:\d\d.*")
_FORMS = [
    *(f"%Y{s}%m{s}%d" for s in "-/."),
    *(f"%{a}{s}%{b}{s}%{y}" for a, b in ("dm", "md") for s in "/-" for y in "Yy"),
    *("%d.%m.%Y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y"),
    *(form for month in "bB" for form in (f"%d %{month} %Y", f"%{month} %d, %Y")),
    *(f"%y{s}%m{s}%d" for s in "-/"),
]
_WEEK = 7

Complaint = Callable[[int, str], InputError]


@dataclass(frozen=True)
class Clock:
    """Time 0 is `start`: by default 0, or the earliest date. One step is `step` numbers or days."""

    start: date | Scalar | None = None
    step: Scalar | None = None

    @property
    def _start_number(self) -> Scalar:
        if self.start is None or isinstance(self.start, date):
            raise InputError("the table's times are numbers, so the start must be a whole number")
        return self.start

    def steps(self, times: list[str], error: Complaint) -> tuple[Integers, list[str]]:
        """Each time as a step, and notes on how it was read. `error` names a time's row."""
        step = 1 if self.step is None else whole_number(self.step, "the step", 1, MAX_TIME)
        if re.fullmatch(r"[-+0-9][0-9]*(\.[0-9]*)?([eE][-+]?[0-9]+)?", times[0]):
            ticks, notes = [_whole(times, i, error) for i in range(len(times))], []
            if len(ticks) > 1 and all(re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", t) for t in times):
                raise error(
                    0, f"has the time {times[0]}; if that is a date, write it as YYYY-MM-DD"
                )
            zero = (
                0
                if self.start is None
                else whole_number(self._start_number, "the start", None, 10**18)
            )
            if self.start is not None or step > 1:
                notes = [f"Time 0 is {zero} in the table, and a step is {step}."]
            elif min(ticks) > 0:
                notes = [f"The first signals are at time {min(ticks)}; --start sets another 0."]
        else:
            ticks = _days(times, error)
            zero = min(ticks) if self.start is None else _start_day(self.start)
            gaps = [b - a for a, b in pairwise(sorted(set(ticks)))]
            if self.step is None and gaps and min(gaps) >= _WEEK:
                raise InputError(
                    f"the dates are at least {min(gaps)} days apart; say with --step how many "
                    "days one hop takes"
                )
            length = "one day" if step == 1 else f"{step} days"
            notes = [f"Time 0 is {date.fromordinal(zero)}, and a step is {length}."]
        for i, tick in enumerate(ticks):
            if not 0 <= tick - zero <= MAX_TIME * step:
                side = "before" if tick < zero else "too long after"
                raise error(i, f"has the time {quoted(times[i])}, {side} the start; give --start")
            if (tick - zero) % step:
                raise error(i, f"has the time {quoted(times[i])}, which lies between two steps")
        return np.array([(tick - zero) // step for tick in ticks]), notes


def _whole(times: list[str], i: int, error: Complaint) -> int:
    try:
        if _WHOLE.fullmatch(times[i]):
            return int(times[i].partition(".")[0])
        if (value := float(times[i])).is_integer():
            return int(value)
    except ValueError:
        pass
    raise error(i, f"has the time {quoted(times[i])}; use whole numbers throughout, or dates")


def _days(times: list[str], error: Complaint) -> list[int]:
    """The dates as day numbers. One format must fit them all, and all that fit must agree."""
    texts = [_TIME_OF_DAY.sub("", time) for time in times]
    readings = [[_day(t, form) for t in texts] for form in _FORMS if _day(texts[0], form)]
    if not (whole := [days for days in readings if all(days)]):
        i = max((days.index(0) for days in readings), default=0)
        raise error(
            i, f"has the time {quoted(times[i])}; use whole numbers, or dates as YYYY-MM-DD"
        )
    if any(days != whole[0] for days in whole):
        i = next(i for i, days in enumerate(zip(*whole, strict=True)) if len(set(days)) > 1)
        raise error(i, f"has the date {quoted(times[i])}, which reads two ways; use YYYY-MM-DD")
    return whole[0]


def _day(text: str, form: str) -> int:
    try:
        return datetime.strptime(text, form).toordinal()
    except ValueError:
        return 0


def _start_day(start: date | Scalar) -> int:
    if not (day := _day(_TIME_OF_DAY.sub("", str(start).strip()), "%Y-%m-%d")):
        raise InputError(
            f"the table has dates, so the start must be YYYY-MM-DD, not {quoted(start)}"
        )
    return day
