"""Vertex labels, which a spreadsheet or a library may have altered when it saved them."""

import re
import unicodedata

from ...theory.errors import InputError, quoted

NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")
# A code such as 2E3 is not taken for a float, because tools write a sign in the exponent.
_FLOAT = re.compile(r"-?[0-9]+(\.[0-9]+|(\.[0-9]+)?[eE][-+][0-9]+)")
_ROUNDED_BY_EXCEL = re.compile(r"[0-9]\.[0-9]{1,5}E\+1[1-9]")


def as_whole_number(label: str) -> str | None:
    """12 for 12.0 or 1.2e+01, and None for anything but a whole number written as a float."""
    if _FLOAT.fullmatch(label) and (value := float(label)).is_integer():
        return str(int(value))
    return None


def without_floats(labels: list[str]) -> list[str]:
    """The labels as whole numbers, if they all are such and a tool wrote some of them as floats."""
    joined = "".join(labels)
    if "." not in joined and "+" not in joined:
        return labels
    wholes = []
    for label in labels:
        if label.removeprefix("-").isdecimal():
            wholes.append(label)
        elif (whole := as_whole_number(label)) is None:
            return labels
        elif abs(int(whole)) >= 2**53 or _ROUNDED_BY_EXCEL.fullmatch(label):
            raise InputError(
                f"the label {quoted(label)} is a long number that was rounded when it was saved, "
                "so different vertices may now share it; save the labels as text"
            )
        else:
            wholes.append(whole)
    return wholes


def near_misses(labels: list[str]) -> list[str]:
    """A warning if two labels nearly agree, since they may be one vertex typed in two ways."""
    joined = "\n".join(labels) + "\n"
    folded = unicodedata.normalize("NFKC", joined).casefold().replace(".0\n", "\n")
    if ".\n" in folded or "  " in folded:
        folded = re.sub(r"\.+$|(?<= ) +", "", folded, flags=re.MULTILINE)
    if folded == joined or len(set(keys := folded[:-1].split("\n"))) == len(labels):
        return []
    first: dict[str, str] = {}
    for key, label in zip(keys, labels, strict=True):
        if (other := first.setdefault(key, label)) != label:
            return [f"Warning: {quoted(other)} and {quoted(label)} are read as two vertices."]
    return []
