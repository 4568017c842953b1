"""The two ways in which the toolkit declines to answer."""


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
    return repr(text if len(text) <= 60 else text[:57] + "...")
