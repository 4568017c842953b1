"""A network from a Pajek file."""

import html
import re
from pathlib import Path

from ..theory.errors import quoted
from .finite import MAX_VERTICES, FiniteGraph
from .named_graph import assembled, malformed


def is_pajek(text: str) -> bool:
    return bool(re.search(r"(?im)^[ \t]*\*vertices\s", text[:20_000]))


def read_pajek(path: Path, text: str, name: str) -> FiniteGraph:
    """networkx misreads lists of neighbours, unlisted vertices and repeated labels."""
    names: dict[str, str | None] = {}
    edges: list[tuple[str, str]] = []
    section, sections, row, first_mode, weighted = "", [], 0, 0, False
    for number, line in enumerate(text.split("\n"), 1):
        if not (words := line.split()) or words[0][0] in "%#":
            continue
        words = words[len(words) > 1 and words[0].endswith(":") :]  # the number of a relation
        try:
            if words[0][0] == "*":
                sections.append(section := words[0].lower())
                row = 0
                if names and section in ("*partition", "*vector", "*permutation", "*cluster"):
                    break
                if section == "*vertices":
                    if names or int(words[1]) > MAX_VERTICES:
                        raise ValueError("a second network, or too many vertices")
                    names = dict.fromkeys(map(str, range(1, int(words[1]) + 1)))
                    first_mode = int(words[2]) if words[2:] and words[2].isdecimal() else 0
            elif section == "*vertices":
                if (vertex := str(int(words[0]))) not in names:
                    raise ValueError("a vertex beyond the stated number")
                label = re.match(r'\s*\S+\s*(?:"(.*?)"(?=\s+[-\d]|\s*$)|"(.*?)"|(\S*))', line)
                names[vertex] = html.unescape("".join(label.groups("")) if label else "")
            elif section in ("*edges", "*arcs"):
                edges.append((str(int(words[0])), str(int(words[1]))))
                weighted |= words[2:] not in ([], ["1"], ["1.0"])
            elif section in ("*edgeslist", "*arcslist"):
                edges += [(str(int(words[0])), str(abs(int(word)))) for word in words[1:]]
            elif section == "*matrix" and len(words) == len(names) - first_mode:
                row, entries = row + 1, list(map(float, words))
                edges += [(str(row), str(k)) for k, x in enumerate(entries, first_mode + 1) if x]
                weighted |= not set(entries) <= {0, 1}
            elif names:
                raise ValueError(f"not understood under {quoted(section)}")
        except (ValueError, IndexError) as error:
            cause = (
                "expected numbers" if "literal" in str(error) or "index" in str(error) else error
            )
            raise malformed(path, "Pajek", f"line {number}, {quoted(line)}: {cause}") from None
    directed = any(section.startswith("*arcs") for section in sections)
    if sections[-1] == "*matrix":
        if row != (first_mode or len(names)):
            raise malformed(path, "Pajek", f"its matrix has {row} rows")
        directed |= not first_mode and set(edges) != {(v, u) for u, v in edges}
    return assembled(path, name, names, edges, directed, weighted)
