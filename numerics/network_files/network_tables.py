"""A network from a table: the one reading that fits, or a question that shows those that do."""

import re
import shlex
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ...theory.errors import InputError, quoted
from ..files.tables import Sheet, has_data, is_marked
from ..files.unpacking import Text
from ..networks.finite import WEIGHTED, FiniteGraph
from ..networks.labels import near_misses
from .adjacency_lists import read_adjacency_list, read_two_rows
from .edge_list import read_edge_list
from .matrix_tables import BrokenMatrix, read_matrix
from .table_options import TableOptions
from .table_reading import Ambiguous, Reading, Support

Reader = Callable[[Sheet, TableOptions], Reading]
"""Raises InputError if the table does not fit its layout, and Ambiguous if it fits in two ways."""

_READERS: dict[str, Reader] = {
    "matrix": read_matrix,
    "rows": read_two_rows,
    "adjacency": read_adjacency_list,
    "edges": read_edge_list,
}
_TUPLE = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*+\)"
_ITEM = rf"(?:'([^'\n]*)'|({_TUPLE}|[^()\[\],'\n]+))"
_MULTILINE_LIST = re.compile(r"(?m)^# GMT .*\n#.*\n(.* 0\n)*.* [0-9]+\n.* \{")
_PRINTED_PAIR = re.compile(rf"(?m)^[(\[]{_ITEM}, ?{_ITEM}(?:, ?\{{.*\}})?[)\]],?$")


def read_network_table(path: Path, text: Text, name: str, options: TableOptions) -> FiniteGraph:
    content, notes = _without_python_syntax(text.content)
    if options.header is None and _first_line(content) != _first_line(text.content):
        options = replace(options, header=False)  # Python wrote the first row, so it is data.
    sheet = Sheet(path, content)
    search = _Search(sheet)
    if options.columns is not None or options.missing is not None:
        options = replace(options, layout="edges")
    for layout in [options.layout] if options.layout else _READERS:
        if search.add(layout, options) == Support.CERTAIN:
            break
    reading = search.only_reading()
    notes = [f"Read as {reading.description}.", *text.notes, *reading.notes, *notes]
    notes = [*dict.fromkeys(notes), *near_misses(reading.labels)]
    return FiniteGraph.listed(name, reading.labels, reading.ends, notes)


class _Search:
    """The readings that a table admits, and why each layout did not settle the matter."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.readings: list[Reading] = []
        self.doubts: list[str] = []
        self.misfits: dict[str, InputError] = {}

    def add(self, layout: str, options: TableOptions) -> Support:
        """Try a layout, and give the best support that it has."""
        found = [
            replace(each, options=replace(each.options, layout=each.options.layout or layout))
            for each in self._read(layout, options)
        ]
        self.readings += found
        return max((each.support for each in found), default=Support.NONE)

    def only_reading(self) -> Reading:
        best = max((each.support for each in self.readings), default=Support.NONE)
        if best == Support.NONE:
            raise self.misfits.get("edges") or next(iter(self.misfits.values()))
        # The stronger the best reading is, the more support another needs to count as its rival.
        if best == Support.CERTAIN:
            least = Support.CERTAIN
        elif best == Support.LIKELY:
            least = Support.SUSPECTED
        else:
            least = Support.POSSIBLE
        rivals = [each for each in reversed(self.readings) if each.support >= least]
        if best >= Support.LIKELY and _agree(rivals):
            return max(rivals, key=lambda each: each.support)
        raise self._question(sorted(rivals, key=lambda each: each.options.words()))

    def _read(self, layout: str, options: TableOptions) -> list[Reading]:
        try:
            reading = _READERS[layout](self.sheet, options).with_whole_numbers()
        except InputError as misfit:
            self.misfits.setdefault(layout, misfit)
            return []
        except Ambiguous as doubt:
            self.doubts.append(doubt.reason)
            found = [self._read(choice.layout or layout, choice) for choice in doubt.choices]
            readings = [each for some in found for each in some]
            if len(found) > 1 and all(found) and _agree(readings):
                return readings[:1]
            return [replace(each, support=min(each.support, doubt.support)) for each in readings]
        support = max(reading.support, Support.LIKELY) if options.layout else reading.support
        return [replace(reading, options=options, support=support)]

    def _question(self, rivals: list[Reading]) -> InputError:
        file = quoted(self.sheet.path)
        lines = [f"{file} can be read in more than one way."]
        if len(rivals) == 1:
            lines = [f"it is not clear how to read {file}."]
        if misfit := self.misfits.get("edges"):
            lines.append(f"As a plain edge list, {misfit}.")
        weak = all(each.support == Support.POSSIBLE for each in rivals)
        if (
            weak
            and self.sheet.width > 3
            and isinstance(misfit := self.misfits.get("matrix"), BrokenMatrix)
        ):
            lines.append(f"As a matrix, {misfit}.")
        lines += [f"{reason}." for reason in dict.fromkeys(self.doubts)]
        lines = [" ".join(lines), "Give the options of the reading that you mean:"]
        several_layouts = len({each.options.layout for each in rivals}) > 1
        for each in rivals:
            options = each.options
            if options.layout == "edges" and not several_layouts and len(options.words()) > 2:
                options = replace(options, layout=None)
            graph = FiniteGraph.listed("", each.labels, each.ends)
            counts = f"{_count(len(graph.vertices), 'vertex', 'vertices')} and "
            counts += _count(graph.edge_count, "edge", "edges")
            lines.append(f"  {shlex.join(options.words())}: {counts}, as {each.description}")
        lines.append("In Python, these are keywords of read_graph.")
        return InputError("\n".join(lines))


def _count(number: int, one: str, several: str) -> str:
    return f"{number:,} {one if number == 1 else several}"


def _agree(readings: list[Reading]) -> bool:
    """Whether they all give one graph, so that there is nothing to ask."""
    if len({len(each.labels) for each in readings}) > 1:
        return False
    if len(readings) == 1:
        return True
    first, *others = (FiniteGraph.listed("", each.labels, each.ends) for each in readings)
    return all(other.vertices == first.vertices and first.has_same_edges(other) for other in others)


def _without_python_syntax(text: str) -> tuple[str, list[str]]:
    """Plain cells, where networkx or `print` wrote tuples and dicts."""
    notes = []
    if _MULTILINE_LIST.search(text[:10_000]):  # a vertex and its degree, then a neighbour a line
        text = re.sub(r"(?m)^([^#\n].*) [0-9]+$", r"\1", text)
        text = re.sub(r"\n(.*?) \{.*\}", r" \1", text)
    lines = text[:10_000].split("\n")
    first = next((line for line in lines if has_data(line) and not is_marked(line)), "").strip()
    if re.search(r"\{(['0-9].*)?\}\"?$", first) and not re.fullmatch(r"\S+:? \{[0-9, ]+\}", first):
        if "{'" in text:
            notes.append(WEIGHTED)
        text = text.replace(" {}\n", "\n")
        if "{" in text:
            text = re.sub(r"(?m)[ \t,;|]\"?\{(['0-9].*)?\}\"? *$", "", text)
    last = text[-10_000:].rstrip().rpartition("\n")[2]
    beside_tuple = rf"(?m)^{_TUPLE}[ \t,;|]+[^\s,;|]|^[^\s,;|(\[]+[ \t,;|]\([^()]*,.*\)$"
    if _PRINTED_PAIR.fullmatch(first) and _PRINTED_PAIR.fullmatch(last):
        text = _PRINTED_PAIR.sub(r'"\1\2","\3\4"', text)
    elif re.search(beside_tuple, text[:10_000]):
        text = re.sub(rf'("[^"\n]*")|(?<![^\s,;|])({_TUPLE})(?![^\s,;|])', _quote_tuple, text)
    return text, notes


def _quote_tuple(match: re.Match[str]) -> str:
    return match[1] or '"{}"'.format(match[2].replace('"', '""'))


def _first_line(text: str) -> str:
    return text[:10_000].partition("\n")[0]
