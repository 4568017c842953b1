"""From the times in a table, which are whole numbers or dates, to the cascade's steps."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple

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
_SECONDS = {"s": 1, "min": 60, "h": 3600}
_DAY = 24 * _SECONDS["h"]
_SHORT_STEP = re.compile(r"(?i)\s*([0-9]{1,9})\s*(s|min|h)\s*")
_CLOCK_TIME = re.compile(
    r"""[T ]\s* (?P<hour>[01]?\d|2[0-3]) : (?P<minute>[0-5]\d) (: (?P<second>[0-5]\d(\.\d+)?))?
    \s* (?P<half>[ap]m)? \s* (?P<zone>[a-z]*)
    \s* ((?P<sign>[-+]) (?P<zone_hours>\d\d?) :? (?P<zone_minutes>\d\d)?)? \s*""",
    re.VERBOSE | re.IGNORECASE,
)

Complaint = Callable[[int, str], InputError]


class Steps(NamedTuple):
    """What the times of a table mean. Each array has an entry for each time."""

    steps: Integers
    moments: np.ndarray
    """Two times in the same step are the same moment if these are equal."""
    notes: list[str]


class _Moment(NamedTuple):
    seconds: float
    """Since the start of the calendar, in UTC if the time gives its offset from that."""
    zone: str


@dataclass(frozen=True)
class Clock:
    """Time 0 is `start`: by default 0, or the earliest date.

    One step is `step` numbers or days, or else a time such as 6h.
    """

    start: date | Scalar | None = None
    step: Scalar | None = None

    @property
    def _start_number(self) -> Scalar:
        if self.start is None or isinstance(self.start, date):
            raise InputError("the table's times are numbers, so the start must be a whole number")
        return self.start

    def steps(self, times: list[str], error: Complaint) -> Steps:
        """Each time as a step, and notes on how it was read. `error` names a time's row."""
        if short := _SHORT_STEP.fullmatch(str(self.step)):
            return self._short_steps(times, int(short[1]), short[2].lower(), error)
        name = "the step, unless it is a time such as 6h, 30min or 10s,"
        step = 1 if self.step is None else whole_number(self.step, name, 1, MAX_TIME)
        if re.fullmatch(r"[-+0-9][0-9]*(\.[0-9]*)?([eE][-+]?[0-9]+)?", times[0]):
            ticks, notes = [_whole(times, i, error) for i in range(len(times))], []
            if len(ticks) > 1 and all(re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", t) for t in times):
                raise error(
                    0, f"has the time {times[0]}; if that is a date, write it as YYYY-MM-DD"
                )
            moments = ticks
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
            moments = [moment.seconds for moment in _moments(times, ticks, error)]
            if self.step is None:
                _refuse_close_times(times, ticks, moments, error)
            zero = min(ticks) if self.start is None else _start_day(self.start)
            gaps = [b - a for a, b in pairwise(sorted(set(ticks)))]
            if self.step is None and gaps and min(gaps) >= _WEEK:
                raise InputError(
                    f"the dates are at least {min(gaps)} days apart; say with --step how many "
                    "days one hop takes"
                )
            length = "one day" if step == 1 else f"{step} days"
            notes = [f"Time 0 is {date.fromordinal(zero)}, and a step is {length}."]
        return Steps(_counted_from(zero, step, ticks, times, error), np.array(moments), notes)

    def _short_steps(self, times: list[str], count: int, unit: str, error: Complaint) -> Steps:
        """Steps of so many hours, minutes or seconds."""
        step = whole_number(count, "the step", 1) * _SECONDS[unit]
        if not any(map(_TIME_OF_DAY.search, times)):
            raise InputError(f"a step of {count}{unit} needs times such as 2024-03-01 08:00")
        moments = _moments(times, _days(times, error), error)
        for i, moment in enumerate(moments):
            if moment.zone != moments[0].zone:
                raise error(i, "has another time zone; give every time an offset, as in +01:00")
        ticks = [moment.seconds for moment in moments]
        zero, start = min(zip(ticks, times, strict=True))
        if self.start is not None:
            start = str(self.start).strip()
            (first,) = _moments(
                [start], [_start_day(start)], lambda _, text: InputError(f"--start {text}")
            )
            if first.zone != moments[0].zone:
                raise InputError("write the time zone of --start as the table's times have it")
            zero = first.seconds
        note = f"Time 0 is {start}, and a step is {count}{unit}."
        return Steps(_counted_from(zero, step, ticks, times, error), np.array(ticks), [note])


def _counted_from(
    zero: float, step: int, ticks: Sequence[float], times: list[str], error: Complaint
) -> Integers:
    for i, tick in enumerate(ticks):
        if not 0 <= tick - zero <= MAX_TIME * step:
            side = "before" if tick < zero else "too long after"
            raise error(i, f"has the time {quoted(times[i])}, {side} the start; give --start")
        if (tick - zero) % step:
            raise error(i, f"has the time {quoted(times[i])}, which lies between two steps")
    return np.array([(tick - zero) // step for tick in ticks], np.int64)


def _moments(times: list[str], days: list[int], error: Complaint) -> list[_Moment]:
    """Each day with its time of day, which is midnight where none is given."""
    moments = []
    for i, (time, day) in enumerate(zip(times, days, strict=True)):
        written = _TIME_OF_DAY.search(time)
        if not (clock := _CLOCK_TIME.fullmatch(written[0] if written else " 00:00")):
            raise error(i, f"has the time {quoted(time)}; write its time of day as HH:MM")
        hour, minute, zone = int(clock["hour"]), int(clock["minute"]), clock["zone"].upper()
        if clock["half"]:
            hour = hour % 12 + (12 if clock["half"].lower() == "pm" else 0)
        if clock["sign"]:
            offset = 60 * int(clock["zone_hours"]) + int(clock["zone_minutes"] or 0)
            minute -= offset if clock["sign"] == "+" else -offset
        if clock["sign"] or zone == "Z":
            zone = "UTC"
        seconds = day * _DAY + 60 * (60 * hour + minute) + float(clock["second"] or 0)
        moments.append(_Moment(seconds, zone))
    return moments


def _refuse_close_times(
    times: list[str], days: list[int], moments: Sequence[float], error: Complaint
) -> None:
    """A step of one day is no safe guess if two times share a day, or are only hours apart."""
    for i, j in pairwise(sorted(range(len(times)), key=moments.__getitem__)):
        gap = moments[j] - moments[i]
        if gap and (days[i] == days[j] or gap < _DAY / 2):
            raise error(
                j,
                f"has the time {quoted(times[j])}, soon after {quoted(times[i])}, so the time of "
                "day may matter; say how long one hop takes, as in --step 1h or --step 30min, "
                "or give --step 1 to use the dates alone",
            )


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
