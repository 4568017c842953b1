"""Values that come from a fitted recurrence, past the last term that a search counted."""

from .rational import Fit


class Guessed(int):
    """An integer that shows how far the search went. In arithmetic it is a plain integer."""

    searched_to: int

    def __repr__(self) -> str:
        return f"{int(self)}  {_label(self.searched_to)}"

    def __str__(self) -> str:
        return str(int(self))


class GuessedTerms(list[int]):
    """A list of terms, of which those after t = `searched_to` are guessed."""

    searched_to: int

    def __repr__(self) -> str:
        return f"{list(self)}  {_label(self.searched_to)}"


def marked(value: int, t: int, fit: Fit | None) -> int:
    """Label a value as guessed if it needs the terms up to t and the search stopped before t."""
    if fit is None or t <= fit.reach:
        return value
    guess = Guessed(value)
    guess.searched_to = fit.reach
    return guess


def marked_terms(terms: list[int], fit: Fit | None) -> list[int]:
    """Label a list of terms from t = 0 as guessed if it goes past the end of the search."""
    if fit is None or len(terms) - 1 <= fit.reach:
        return terms
    guesses = GuessedTerms(terms)
    guesses.searched_to = fit.reach
    return guesses


def search_note(fit: Fit) -> str:
    return (
        f"The search reached t = {fit.reach:,}. Any value beyond that is a guess, "
        "which is wrong if the graph changes its pattern farther out."
    )


def _label(searched_to: int) -> str:
    return f"[fitted: the search reached only t = {searched_to:,}]"
