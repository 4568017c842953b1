"""The two ways in which the toolkit declines to answer."""

from collections.abc import Collection
from os import PathLike

_QUOTED_LENGTH = 60
_COMPARED_LENGTH = 100
_MOST_SUGGESTIONS = 20


class InputError(ValueError):
    """The input is malformed, outside the theory's hypotheses, or past a stated limit."""


class Undecided(ArithmeticError):
    """The input is valid, but the answer could not be established within the budget."""


def quoted(value: object) -> str:
    """Show a user's input in a message: short, and with control characters escaped."""
    try:
        text = str(value)
    except ValueError:  # Python refuses to print integers of thousands of digits.
        return "a very long number"
    if len(text) > _QUOTED_LENGTH:
        kept = _QUOTED_LENGTH - len("...")
        # The end of a path names the file, so that is the part to keep.
        text = "..." + text[-kept:] if isinstance(value, PathLike) else text[:kept] + "..."
    return repr(text)


def unknown(
    kind: str, name: str, names: Collection[str], shown: Collection[str] = ()
) -> InputError:
    """Make the error for an unknown name. It suggests the nearest names, or else lists `shown`."""
    import difflib

    by_case = {known.lower(): known for known in names}
    near = [
        by_case[key] for key in difflib.get_close_matches(name.lower()[:_COMPARED_LENGTH], by_case)
    ]
    listed = near or list(shown or names)
    advice = ", ".join(map(quoted, listed[:_MOST_SUGGESTIONS]))
    if len(listed) > _MOST_SUGGESTIONS:
        advice += ", ..."
    return InputError(f"unknown {kind} {quoted(name)}; {'try' if near else 'there are'} {advice}")
