"""Which two columns hold the ends of the edges.

Those that the header names do, or else the first two, unless there is evidence for others.
Two columns of ends share many labels and seldom agree within a row, while a time or a row number
counts upwards.
"""

import re
from dataclasses import replace

import numpy as np

from ...theory.errors import quoted
from ..files.tables import SPACES, Column, Sheet, as_floats, as_texts, named
from ..networks.labels import NUMBER
from .edge_header import INFECTOR, NOT_AN_END, Top
from .line_lists import infectors_among, other_case_columns
from .table_options import TableOptions
from .table_reading import Ambiguous, Support

_DATE = r"[0-9]+[-/.][0-9]+[-/.][0-9]+.*|[0-9]+:[0-9:.]+"
_EXTRA = re.compile(rf"{NUMBER.pattern}|{_DATE}|(?i:na|nan|inf)|")
_MOMENT = re.compile(r"([0-9]+[-/.][0-9]+[-/.][0-9]+([ T].*)?)|[0-9]+:[0-9:.]+|-?[0-9]+\.[0-9]+")
_MOST_EXTRAS = 2
_SAMPLE = 50_000

Pair = tuple[int, int]


def candidates(top: Top) -> list[int]:
    """The first columns that may hold ends, and those after them that may hold weights."""
    columns = list(range(top.sheet.width))
    excluded = named([name.lower() for name in top.names], NOT_AN_END)
    if len(columns) - len(excluded) >= 2:
        columns = [i for i in columns if i not in excluded]
    return columns[: 2 + _MOST_EXTRAS]


def key_columns(top: Top) -> list[int]:
    """Columns with a name such as id, which may number the rows or hold one end of each edge."""
    keys = named([name.lower() for name in top.names], "id|index|row")
    return [i for i in keys if i not in candidates(top)]


def check_key_column(key: int, pair: Pair, cells: dict[int, Column], options: TableOptions) -> None:
    """Ask if a key column that was passed over looks more like an end than like row numbers."""
    partner = next((i for i in cells if i > key), None)
    if partner is None:
        return
    keys, partners, first, second = (cells[i][:_SAMPLE] for i in (key, partner, *pair))
    repeats = len(set(keys.tolist())) < len(keys)
    if repeats or _overlap(keys, partners) > _overlap(first, second):
        reason = f"Column {key + 1} may identify the rows, or hold one end of each edge"
        raise Ambiguous(reason, _choices(options, [pair, (key, partner)]))


def check_named_ends(top: Top, options: TableOptions) -> None:
    """Ask if the cells speak against the two columns that the header suggests."""
    sheet = top.sheet
    first, second = sheet.columns
    if named([top.names[first].lower()], INFECTOR) and (others := other_case_columns(top)):
        cells = sheet.read(top.last, {first, second, *others})
        listed = {i: infectors_among(cells[first], cells[i]) for i in (second, *others)}
        best = max(others, key=listed.__getitem__)
        if listed[best] > 2 * listed[second]:
            reason = (
                f"The infectors are found under {quoted(top.names[best])} more than under "
                f"{quoted(top.names[second])}"
            )
            raise Ambiguous(reason, _choices(options, [(first, second), (first, best)]))
    others = [i for i in candidates(top) if i not in sheet.columns]
    if len(others) > 1 and _may_be_measurements(top, (others[0], others[1])):
        reason = (
            f"The columns {quoted(top.names[first])} and {quoted(top.names[second])} may hold "
            "times or measurements"
        )
        raise Ambiguous(reason, _choices(options, [(first, second), (others[0], others[1])]))


def _may_be_measurements(top: Top, rival: Pair) -> bool:
    """Whether columns such as from and to, or x1 and x2, may only describe each edge."""
    sheet = top.sheet
    name = top.names[sheet.columns[0]].lower()
    if name not in ("from", "start", "x1", "row"):
        return False
    rows = [row for row in map(sheet.cells, sheet.sample) if row != sheet.header]
    rows = [row for row in rows if len(row) > max(*sheet.columns, *rival)]
    cells = [row[i] for row in rows for i in sheet.columns if row[i]]
    if cells and all(_MOMENT.fullmatch(cell) and not cell.endswith(".0") for cell in cells):
        return True
    one, other = ({row[i] for row in rows} for i in rival)
    return name != "from" and all(map(NUMBER.fullmatch, cells)) and not one.isdisjoint(other)


def _choices(options: TableOptions, pairs: list[Pair]) -> list[TableOptions]:
    return [replace(options, columns=(str(i + 1), str(j + 1))) for i, j in pairs]


def choose_ends(top: Top, cells: dict[int, Column], options: TableOptions) -> Pair:
    """`cells` has the candidate columns, for the rows of data alone."""
    sheet, (a, b, *extras) = top.sheet, cells
    if sheet.width == 2:
        return a, b
    step = len(cells[a]) // _SAMPLE + 1
    sample = {i: column[::step] for i, column in cells.items()}
    shared = _overlap(sample[a], sample[b])
    rivals = _rivals(sheet, sample, options, step) if extras else {}
    objection = _objection(top, cells, sample)
    if objection is None and not rivals:
        return a, b
    if objection is None:
        raise Ambiguous(next(iter(rivals.values())), _choices(options, [(a, b), *rivals]))
    c = extras[0] if extras else b
    after_a_time = list(rivals) == [(b, c)] and _is_extra(sample[a])
    if after_a_time and _overlap(sample[b], sample[c]) > shared:
        return b, c
    pairs = sorted({(a, b), (b, c), *rivals}) if extras else [(a, b)]
    raise Ambiguous(objection, _choices(options, pairs), Support.POSSIBLE)


def _objection(top: Top, cells: dict[int, Column], sample: dict[int, Column]) -> str | None:
    """Why the first two candidates cannot be taken for the ends unasked, if there is a reason."""
    sheet, (a, b, *extras) = top.sheet, cells
    shared = _overlap(sample[a], sample[b])
    stand_out = shared > 2 * max(
        (_overlap(sample[i], sample[j]) for i in (a, b) for j in extras), default=0
    )
    passed_over = [name for name in top.names[:b] if named([name.lower()], NOT_AN_END)]
    if (any(passed_over) and not shared) or "?" in top.names:
        return "Its header does not say which columns are the ends of an edge"
    # Between spaces, text after two words may be the rest of a label.
    whole_labels = sheet.separator != SPACES or (_is_whole(sample[a]) and _is_whole(sample[b]))
    if stand_out and whole_labels and len(sample[a]) > 2:
        return None
    if sheet.width > max(cells) + 1 and len(extras) == _MOST_EXTRAS:
        return f"Its rows have {sheet.width} cells, and no header names the ends of an edge"
    for i in extras:
        if (word := _word_among_numbers(sheet, cells[i])) is not None:
            return (
                f"Column {i + 1} has the text {quoted(word)}, so it is unclear which cells are "
                "the ends; a label that holds a separator must be quoted"
            )
    return None


def _rivals(
    sheet: Sheet, sample: dict[int, Column], options: TableOptions, step: int
) -> dict[Pair, str]:
    """Other pairs of columns for which there is evidence, and that evidence."""
    a, b, c, *_ = sample
    first, second, third = sample[a], sample[b], sample[c]
    numeric = [_is_extra(column) for column in (first, second, third)]
    rivals = {}
    could_be_ends = _is_whole(third) if numeric[1] else not numeric[2]
    if could_be_ends and _loops(second, third) <= 0.01:
        # Row numbers are a habit of CSV files. Elsewhere they show by the loops that they make.
        numbered = sheet.separator in ",;" or _loops(first, second) > 0
        if numeric[1] == numeric[2] and _is_clock(first, second, third):
            rivals[b, c] = f"Column {a + 1} may hold the times of contacts"
        elif numbered and options.layout is None and _counts_rows(first, second, third, step):
            rivals[b, c] = f"Column {a + 1} may number the rows"
        elif _later_columns_match(first, second, third):
            rivals[b, c] = (
                f"Columns {b + 1} and {c + 1} share their labels, as in a list of timed contacts"
            )
    if not all(numeric) and numeric[0] == numeric[2] and _loops(first, third) <= 0.01:
        is_mark = not numeric[1] and _is_constant(second)
        outer_columns_match = _overlap(first, third) > 2 * _overlap(first, second)
        if is_mark or (outer_columns_match and not numeric[0]):
            rivals[a, c] = f"Column {b + 1} may stand between the two ends"
    return rivals


def _later_columns_match(first: Column, second: Column, third: Column) -> bool:
    """Whether the second and third columns look more like two ends than the first two do."""
    later = _overlap(second, third)
    if later <= 0.1 or (_is_constant(first) and _is_whole(first)):  # a star, with weights
        return False
    if _loops(first, second) > 0 and _loops(second, third) == 0:
        return 2 * later > _overlap(first, second) and later > 0.3
    # Small weights meet the labels of both columns by chance.
    by_chance = max(_overlap(first, second), _overlap(first, third))
    return later > 3 * by_chance and (later > 0.3 or len(first) > 20 or not _is_whole(second))


def _is_constant(column: Column) -> bool:
    return bool((column == column[0]).all())


def _overlap(one: Column, other: Column) -> float:
    """The share of their distinct cells that are in both."""
    first, second = ({cell.strip() for cell in column.tolist()} - {b""} for column in (one, other))
    return len(first & second) / max(len(first | second), 1)


def _loops(one: Column, other: Column) -> float:
    return float((one == other).mean())


def _is_whole(column: Column) -> bool:
    values = as_floats(column)
    return values is not None and not (np.abs(np.modf(values)[0]) > 0).any()


def _is_extra(column: Column) -> bool:
    """Whether it holds numbers or dates."""
    return as_floats(column) is not None or all(
        _EXTRA.fullmatch(cell.strip()) for cell in set(as_texts(column))
    )


def _word_among_numbers(sheet: Sheet, column: Column) -> str | None:
    """A few words among weights are harmless, unless they may be the rest of a label."""
    if as_floats(column) is not None:
        return None
    texts = as_texts(column)
    words = {cell: None for cell in dict.fromkeys(texts) if not _EXTRA.fullmatch(cell.strip())}
    if sheet.separator != SPACES and 2 * sum(map(words.__contains__, texts)) < len(texts):
        return None
    return next(iter(words), None)


def _is_clock(first: Column, second: Column, third: Column) -> bool:
    """Whether the first column has dates, fractions or rising numbers, unlike the next two."""
    if not _is_extra(first) or _overlap(first, second) > 0.1:
        return False
    if not _is_whole(first):
        return _is_whole(second) or not _is_extra(second)
    times, labels = as_floats(first), as_floats(np.concatenate([second, third]))
    assert times is not None
    if not (np.abs(times) < 2**53).all() or (np.diff(times) < 0).any() or times[0] == times[-1]:
        return False
    if labels is None:
        return True
    least, greatest = labels.min(), labels.max()
    if times[0] > 1e8 > greatest:  # seconds since 1970
        return True
    # Ids such as 1301 and 1426 keep to one narrow range, which weights would not share.
    if 100 <= least <= greatest < 2 * least and not least / 2 < np.median(times) < 2 * greatest:
        return True
    tick = np.gcd.reduce(np.diff(times).astype(np.int64))
    return bool(tick >= 10 and len(set(times)) > 2 and (labels[: len(times)] % tick).any())


def _counts_rows(first: Column, second: Column, third: Column, step: int) -> bool:
    """Whether the first column numbers the rows, other than as a weighted path or tree does."""
    numbers, partners = as_floats(first), as_floats(second)
    if numbers is None or numbers[0] not in (0, 1) or (np.diff(numbers) != step).any():
        return False
    if partners is None:
        return not _is_extra(third)
    is_path = (partners == numbers + 1)[:-1].all()
    lists_parents = (partners < numbers).all()
    return len(numbers) > 2 and not (is_path or lists_parents or _is_constant(third))
