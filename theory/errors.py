"""The two ways in which the toolkit declines to answer."""

from collections.abc import Collection
from os import PathLike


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
    if len(text) > 60:  # A path is known by its end.
        text = "..." + text[-57:] if isinstance(value, PathLike) else text[:57] + "..."
    return repr(text)


def unknown(
    kind: str, name: str, names: Collection[str], shown: Collection[str] = ()
) -> InputError:
    """Suggest the nearest names, or else list some."""
    import difflib

    by_case = {known.lower(): known for known in names}
    near = [by_case[key] for key in difflib.get_close_matches(name.lower()[:100], by_case)]
    listed = near or list(shown or names)
    advice = ", ".join(map(quoted, listed[:20])) + ", ..." * (len(listed) > 20)
    return InputError(f"unknown {kind} {quoted(name)}; {'try' if near else 'there are'} {advice}")
