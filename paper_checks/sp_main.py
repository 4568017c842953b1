"""Sridhar and Poor, Sections 2 to 6, in the paper's order."""

from . import sp_main_bayes, sp_main_minimax, sp_main_results
from .entry import Entry

ENTRIES: list[Entry] = [*sp_main_results.ENTRIES, *sp_main_bayes.ENTRIES, *sp_main_minimax.ENTRIES]
