"""How a result is known."""

from enum import StrEnum


class Evidence(StrEnum):
    """The word that accompanies every result."""

    PROVED = "proved"
    """A symbolic argument or a checked certificate covers the whole stated range."""
    VERIFIED = "verified"
    """Exact or interval arithmetic, on a stated finite range."""
    FITTED = "fitted"
    """From a recurrence that was guessed from some exact terms and predicted more."""
    SUPPORTED = "supported"
    """Simulation, with its standard error, or a written argument with bounds that agree."""
    REFUTED = "refuted"
    """A counterexample is shown."""
    UNDECIDED = "undecided"
    """None of these. The result gives the reason."""
