"""The audit of Matsuta and Uyematsu, on the distance from a rumor's source to its best estimate."""

from . import mu_appendices, mu_proofs, mu_results
from .entry import Entry

ENTRIES: list[Entry] = [*mu_results.ENTRIES, *mu_proofs.ENTRIES, *mu_appendices.ENTRIES]
