"""Sridhar and Poor, Sections 7 and 8 and Appendices A and B: the proofs and their tools."""

from .entry import Entry
from .sp_proofs_appendix_a import APPENDIX_A
from .sp_proofs_appendix_b import APPENDIX_B
from .sp_proofs_section_7_1 import SECTION_7_1
from .sp_proofs_section_7_2 import SECTIONS_7_2_AND_7_3
from .sp_proofs_section_8 import SECTION_8

ENTRIES: list[Entry] = [*SECTION_7_1, *SECTIONS_7_2_AND_7_3, *SECTION_8, *APPENDIX_A, *APPENDIX_B]
