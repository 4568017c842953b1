"""A claim in LaTeX, as it was understood."""

import re

from ...theory.exact.syntax import Name, Node, Number, Power, Product, Sum
from .claim import Claim
from .vocabulary import Vocabulary

_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "~": r"\sim"}
_ORDERS = {"O": "O", "o": "o", "Theta": r"\Theta"}
_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|psi|omega"
)


def latex(claim: Claim) -> str:
    words = [_latex(claim.relations[0].left, claim.vocabulary)]
    for _, sign, right in claim.relations:
        side = _latex(right, claim.vocabulary)
        if sign in _ORDERS:
            words.append(rf"= {_ORDERS[sign]}\left({side}\right)")
        else:
            words.append(f"{_SIGNS.get(sign, sign)} {side}")
    return " ".join(words)


def _latex(node: Node, vocabulary: Vocabulary) -> str:
    def bracketed(part: Node, *kinds: type) -> str:
        text = _latex(part, vocabulary)
        return rf"\left({text}\right)" if isinstance(part, kinds) else text

    def multiplied(parts: list[Node]) -> str:
        if len(parts) == 1:
            return bracketed(parts[0])
        return r" \cdot ".join(bracketed(part, Sum) for part in parts)

    if isinstance(node, Number):
        digits, _, exponent = node.text.lower().partition("e")
        return rf"{{{digits} \cdot 10^{{{exponent}}}}}" if exponent else digits
    if isinstance(node, Sum):
        words = []
        for part, subtracted in zip(node.parts, node.subtracted, strict=True):
            is_first = not words and not subtracted
            words += (
                [bracketed(part)]
                if is_first
                else ["-" if subtracted else "+", bracketed(part, Sum)]
            )
        return " ".join(words)
    if isinstance(node, Product):
        factors = list(zip(node.parts, node.divides, strict=True))
        top = multiplied([part for part, divides in factors if not divides])
        bottom = multiplied([part for part, divides in factors if divides])
        return rf"\frac{{{top}}}{{{bottom}}}" if bottom else top
    if isinstance(node, Power):
        base, exponent = node.parts
        is_simple = isinstance(base, Name) or base.text.replace(".", "").isdigit()
        shown = bracketed(base) if is_simple else bracketed(base, Node)
        return f"{{{shown}}}^{{{bracketed(exponent)}}}"
    function = vocabulary.function(node)
    if isinstance(node, Name) and (function is None or _GREEK.match(node.text)):
        return _letter(node.text)
    assert function is not None
    return function.latex(*map(bracketed, node.parts))


def _letter(name: str) -> str:
    stem, _, index = name.partition("_")
    if _GREEK.fullmatch(stem):
        stem = "\\" + stem
    elif len(stem) > 1:
        stem = rf"\mathit{{{stem}}}"
    return stem + "_{" + index.replace("_", r"\_") + "}" if index else stem
