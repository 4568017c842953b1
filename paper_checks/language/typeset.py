"""A claim as it was understood, in plain text and in LaTeX."""

import re

from ...theory.exact.syntax import Call, Name, Node, Number, Power, Product, Sum
from .claim import Claim
from .grammar import Bound
from .vocabulary import Vocabulary

_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "~": r"\sim", "->": r"\to"}
_ORDERS = {"O": "O", "o": "o", "Theta": r"\Theta", "Omega": r"\Omega", "omega": r"\omega"}
_GREEK = re.compile(
    "alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|rho|sigma|tau|phi|psi|omega"
)


def plain(claim: Claim) -> str:
    """With every product and every function's brackets written out."""
    words = [plain_formula(claim.relations[0].left)]
    for _, sign, right in claim.relations:
        side = plain_formula(right)
        words.append(f"= {sign}({side})" if sign in _ORDERS else f"{sign} {side}")
    return " ".join(words)


def plain_formula(node: Node) -> str:
    def bracketed(part: Node, *kinds: type) -> str:
        return f"({plain_formula(part)})" if isinstance(part, kinds) else plain_formula(part)

    if isinstance(node, Sum):
        first, *rest = zip(node.parts, node.subtracted, strict=True)
        text = bracketed(first[0], Sum) if first[1] else bracketed(first[0])
        if first[1]:
            text = f"-({text})" if text.startswith("-") else f"-{text}"
        return text + "".join(f" {'-' if minus else '+'} {bracketed(p, Sum)}" for p, minus in rest)
    if isinstance(node, Product):
        first, *rest = zip(node.parts, node.divides, strict=True)
        is_negation = isinstance(first[0], Sum) and len(first[0].parts) == 1
        text = bracketed(first[0]) if is_negation else bracketed(first[0], Sum, Product)
        return text + "".join("*/"[divides] + bracketed(p, Sum, Product) for p, divides in rest)
    if isinstance(node, Power):
        return "^".join(bracketed(part, Sum, Product, Power) for part in node.parts)
    if isinstance(node, Call):
        return f"{node.function}({', '.join(map(plain_formula, node.parts))})"
    return node.text


def latex(claim: Claim) -> str:
    words = [latex_formula(claim.relations[0].left, claim.vocabulary)]
    for _, sign, right in claim.relations:
        side = latex_formula(right, claim.vocabulary)
        if sign in _ORDERS:
            words.append(rf"= {_ORDERS[sign]}\left({side}\right)")
        else:
            words.append(f"{_SIGNS.get(sign, sign)} {side}")
    return " ".join(words)


def latex_formula(node: Node, vocabulary: Vocabulary) -> str:
    def bracketed(part: Node, *kinds: type) -> str:
        text = latex_formula(part, vocabulary)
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
        is_simple = isinstance(base, Name | Bound) or base.text.replace(".", "").isdigit()
        shown = bracketed(base) if is_simple else bracketed(base, Node)
        return f"{{{shown}}}^{{{bracketed(exponent)}}}"
    function = vocabulary.function(node)
    if not isinstance(node, Call) and (function is None or _GREEK.match(node.text)):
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
