"""How a result is known."""

from enum import StrEnum


class Evidence(StrEnum):
    """The word that accompanies every result."""

    PROVED = "proved"
    """A symbolic argument or a checked certificate covers the whole stated range."""
    VERIFIED = "verified"
    """Exact or interval arithmetic, on a stated finite range."""
    SUPPORTED = "supported"
    """Simulation, with its standard error."""
    UNDECIDED = "undecided"
    """None of these. The result gives the reason."""
