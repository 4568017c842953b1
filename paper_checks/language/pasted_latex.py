"""LaTeX as it is pasted from a paper, turned into the claim language. Nothing is guessed."""

import re
from collections.abc import Collection

from ...theory.errors import InputError, quoted
from ...theory.exact.syntax import MAX_DEPTH

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[0-9]*\.[0-9]+|[0-9]+|\S")
_UNSEEN = re.compile(
    r"\\(?:begin|end|label|tag)\{[^{}]*\}|\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])\.?"
    r"|\\(?:displaystyle|textstyle|limits|nolimits|nonumber|quad|qquad)(?![A-Za-z])"
    r"|\\[][(),;:! \\]|[$&]"
)
_FONTS = ("mathrm", "mathcal", "mathit", "operatorname", "text", "textrm", "mathop", "mathsf")
_SAME = (
    "log ln exp sin cos tan sinh cosh tanh min max pi alpha beta gamma delta epsilon zeta eta "
    "theta kappa lambda mu nu xi rho sigma tau phi chi psi omega Theta Omega Phi Delta"
)
_WORDS = {
    **{name: name for name in _SAME.split()},
    **{"le": "<=", "leq": "<=", "leqslant": "<=", "ge": ">=", "geq": ">=", "geqslant": ">="},
    **{"ne": "!=", "neq": "!=", "lt": "<", "gt": ">", "sim": "~", "infty": "inf", "arctan": "atan"},
    **dict.fromkeys(("to", "rightarrow", "longrightarrow"), "->"),
    **{"arcsin": "asin", "arccos": "acos"},
    **{"cdot": "*", "times": "*", "ell": "l", "varepsilon": "epsilon", "varphi": "phi"},
    **{"lfloor": "floor(", "lceil": "ceil(", "rfloor": ")", "rceil": ")", "lvert": "abs("},
    **{"rvert": ")", "vert": "|", "Gamma": "gamma"},
}
_CLOSE = ("}",)
_ONE_ARGUMENT = ("log", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan")
_RELATIONS = ("=", "<", ">", "<=", ">=", "!=", "~", "->")


def is_latex(text: str) -> bool:
    return any(mark in text for mark in "\\{$")


def from_latex(text: str, known: Collection[str]) -> tuple[str, str | None]:
    """The plain text, and the limit that a \\lim names. Letters are multiplied unless `known`."""
    reader = _Reader(_UNSEEN.sub(" ", text).strip().rstrip(".,;"), known)
    plain = reader.until(())
    if reader.limit:
        plain = plain.replace("=", "->", 1)
    return plain, reader.limit


class _Reader:
    def __init__(self, text: str, known: Collection[str]) -> None:
        self.text, self.known = text, known
        self.tokens = [match[0] for match in _TOKEN.finditer(text)][::-1]
        self.limit: str | None = None
        self.depth = 0

    @property
    def ahead(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def until(self, ends: Collection[str]) -> str:
        """Up to one of these tokens, which is consumed."""
        words = []
        while self.ahead not in ends:
            if not self.tokens:
                if ends:
                    raise InputError(f"the LaTeX {quoted(self.text)} lacks a closing {min(ends)}")
                return " ".join(words)
            if self.ahead in (r"\over", r"\choose"):
                form = "{{({})/({})}}" if self.tokens.pop() == r"\over" else "binomial({}, {})"
                return form.format(" ".join(words), self.until(ends))
            words.append(self.item())
        self.tokens.pop()
        return " ".join(words)

    def argument(self) -> str:
        """A group in braces, or else one character or command."""
        if not self.tokens:
            raise InputError(f"the LaTeX {quoted(self.text)} ends where an argument should be")
        if self.ahead == "{":
            self.tokens.pop()
            return self.until(("}",))
        if self.ahead[0].isdigit() and len(self.ahead) > 1:
            first = self.tokens.pop()
            self.tokens.append(first[1:])
            return first[0]
        return self.tokens.pop() if self.ahead.isalpha() else self.item()

    def item(self) -> str:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise InputError(f"a formula may be nested at most {MAX_DEPTH} deep")
        found = self._item(self.tokens.pop())
        self.depth -= 1
        return found

    def _item(self, token: str) -> str:
        if token == "{":  # Braces only group, and are not a function's brackets.
            return f"{{{self.until(_CLOSE)}}}"
        if token in ("(", "["):
            return f"({self.until([')' if token == '(' else ']'])})"
        if token == "^":
            if re.fullmatch(r"[0-9]{2,}", self.ahead):
                digits = self.ahead
                raise InputError(
                    f"^{digits} has two readings: ^{{{digits}}}, or as LaTeX prints it, "
                    f"^{{{digits[0]}}} times {digits[1:]}. Use braces"
                )
            return f"^({self.argument()})"
        if token.isalpha():
            return self._named(self._word(token))
        if token.startswith("\\"):
            return self._command(token[1:])
        if token in "<>!-" and self.ahead == (
            "=" if token in "<>" else ">" if token == "-" else ""
        ):
            return token + (self.tokens.pop() if self.tokens else "")
        return token

    def _word(self, letter: str) -> str:
        """A known name that starts here, or else just this letter."""
        rest = "".join(self.tokens[:-12:-1])
        for name in sorted(self.known, key=len, reverse=True):
            if len(name) > 2 and name.isalpha() and (letter + rest).startswith(name):
                del self.tokens[len(self.tokens) - len(name) + 1 :]
                return name
        return letter

    def _named(self, name: str) -> str:
        """With its subscript, which is a logarithm's base or a part of the name."""
        if self.ahead != "_":
            return name
        self.tokens.pop()
        index = self.argument().replace(" ", "")
        if not re.fullmatch(r"\w+", index):
            raise InputError(f"the subscript {quoted(index)} must be letters or digits")
        return name + index if name + index in self.known and name != "log" else f"{name}_{index}"

    def _command(self, name: str) -> str:
        if name in ("frac", "dfrac", "tfrac"):
            return f"{{({self.argument()})/({self.argument()})}}"
        if name in ("binom", "dbinom", "tbinom"):
            return f"binomial({self.argument()}, {self.argument()})"
        if name == "sqrt":
            degree = self.item() if self.ahead == "[" else None
            root = self.argument()
            return f"root({root}, {degree})" if degree else f"sqrt({root})"
        if name in _FONTS:
            return self._named(self.argument().replace(" ", ""))
        if name == "lim":
            return self._limit()
        if name in ("sum", "prod", "int"):
            return self._accumulation(name)
        if name in ("ll", "gg", "approx", "simeq", "asymp", "lesssim", "gtrsim"):
            raise InputError(
                f"\\{name} has several readings in print; write A ~ B, A = O(B), A = o(B) or "
                "A = Theta(B)"
            )
        if name == "{":
            raise InputError(
                r"\{x\} has two readings: write (x), or for the fractional part x - floor(x)"
            )
        if name not in _WORDS:
            raise InputError(f"the LaTeX command {quoted(name)} is not in the claim language")
        word = _WORDS[name]
        if word in ("exp", "min", "max") and self.ahead == r"\{":
            self.tokens.pop()
            return word + "(" + self.until([r"\}"]) + ")"
        if word in _ONE_ARGUMENT:
            return self._function(self._named(word))
        return self._named(word) if word.isalpha() else word

    def _function(self, name: str) -> str:
        """In print, what follows a function's brackets may belong to its argument."""
        if self.tokens[-3:] == ["(", "{", "^"]:
            raise InputError(
                f"{name}^{{(k)}} has two readings: a power, or the function applied k times"
            )
        if self.ahead != "(":
            return name
        call = name + self.item()
        if self.ahead == "^":
            raise InputError(
                f"{name}(...)^k has two readings: write {name}^k(...), or {name}((...)^k)"
            )
        return call

    def _ends(self) -> dict[str, str]:
        found = {}
        while self.ahead in ("_", "^") and self.ahead not in found:
            mark = self.tokens.pop()
            found[mark] = self.argument()
        return found

    def _limit(self) -> str:
        ends = self._ends()
        if self.limit or self.depth > 1 or "_" not in ends or not self.text.startswith(r"\lim"):
            raise InputError(r"a claim may start with one \lim_{x \to a}, and hold no other")
        self.limit = re.sub(r"\^\(\s*([+-])\s*\)$", r"\1", ends["_"].strip())
        return ""

    def _accumulation(self, name: str) -> str:
        ends = self._ends()
        variable, _, low = ends.get("_", "").rpartition("=")
        if "^" not in ends or not low or (name != "int" and not variable):
            raise InputError(
                f"\\{name} needs both its ends, as in \\sum_{{i=1}}^{{n}} or \\int_0^1"
            )
        words: list[str] = []
        while self.tokens and self.ahead not in (")", "]", "}", r"\}"):
            before = list(self.tokens)
            word = self.item()
            if name == "int" and (top := re.fullmatch(r"\{\((.*?) ?\bd (\w+)\)(/.*)\}", word)):
                body = " ".join([*words, f"{{({top[1] or 1}){top[3]}}}"])  # As in \frac{dx}{x}.
                return f"integral({body}, {top[2]}, {low}, {ends['^']})"
            if name == "int" and word == "d" and self.tokens:
                body = " ".join(words) or "1"
                return f"integral({body}, {self.argument()}, {low}, {ends['^']})"
            is_sign = word in ("+", "-") and words and name != "int"
            if is_sign or word in _RELATIONS or word == ",":
                self.tokens = before
                break
            words.append(word)
        if name == "int":
            raise InputError(r"an \int must end with its variable, as in \, dx")
        body = " ".join(words)
        return f"{'sum' if name == 'sum' else 'product'}({body}, {variable}, {low}, {ends['^']})"
