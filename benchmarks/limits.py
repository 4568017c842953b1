"""`verify` beside `sympy.limit`, on the limits of tests/data/limits.tsv that sympy can be asked.

Both start from text, in one warm process whose caches are emptied before each limit.
"""

import csv
import signal
import statistics
import time
from pathlib import Path

import sympy as sp
from sympy.core.cache import clear_cache

from cascadelab.paper_checks import verify

TABLE = Path(__file__).resolve().parents[1] / "tests/data/limits.tsv"
SECONDS = 10
NAMES = {"e": sp.E, "inf": sp.oo, "euler_gamma": sp.EulerGamma, "lgamma": sp.loggamma}
NAMES |= {"W": sp.LambertW, "Phi": lambda x: sp.erfc(-x / sp.sqrt(2)) / 2}


class TooSlow(BaseException):
    pass


def stop(*_):
    raise TooSlow


def by_sympy(row):
    """Whether it finds the limit that the row states. Its parameters are taken to be positive."""
    name, _, point = (part.strip() for part in row["limit"].partition("->"))
    names = NAMES | {letter: sp.Symbol(letter, positive=True) for letter in "abchmnpqsux"}
    relation = "->" if "->" in row["statement"] else "~"
    left, right = (sp.sympify(side, names) for side in row["statement"].split(relation))
    side = point[-1] if point[-1:] in ("+", "-") else "+"
    where = sp.sympify(point.rstrip("+-") or "inf", names)
    found = sp.limit(left if relation == "->" else left / right, names[name], where, side)
    return found, right if relation == "->" else 1


def timed(work):
    clear_cache()
    start = time.process_time()
    return work(), time.process_time() - start


def main():
    with TABLE.open() as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    skipped = ("sum(", "product(", "integral(", "\\", "inc(", "O(", "o(")
    rows = [
        row
        for row in rows
        if row["truth"] == "T"
        and any(sign in row["statement"] for sign in ("->", "~"))
        and not any(word in row["statement"] for word in skipped)
    ]
    signal.signal(signal.SIGALRM, stop)
    verify("log(n + 1) ~ log(n)", as_="n")
    by_sympy({"statement": "log(n + 1) ~ log(n)", "limit": "n"})
    pairs, proved = [], 0
    for row in rows:
        verdict, ours = timed(
            lambda row=row: verify(row["statement"], as_=row["limit"], assume=row["assume"])
        )
        proved += bool(verdict)
        signal.alarm(SECONDS)
        try:
            (found, stated), theirs = timed(lambda row=row: by_sympy(row))
            if found == stated or sp.simplify(found - stated) == 0:
                pairs.append((ours, theirs))
        except (TooSlow, Exception):
            pass
        signal.alarm(0)
    ours, theirs = (statistics.median(column) for column in zip(*pairs, strict=True))
    print(f"Of {len(rows)} true limits, verify proves {proved} and sympy finds {len(pairs)}.")
    print(f"Median CPU seconds on those: {ours:.4f} against {theirs:.4f}, or {theirs / ours:.1f}x.")


if __name__ == "__main__":
    main()
