"""Whether a user's function is sure to give the same answer whenever it gets the same argument.

No number of calls can show that, since a function may draw random numbers or count its calls. So
its code is read, and anything that is not known to be harmless counts against it.
"""

import dis
import re
import sys
from collections.abc import Iterator
from functools import partial
from types import CodeType, FunctionType, ModuleType
from zlib import crc32

import numpy as np

_CONSTANTS = (type(None), bool, int, float, complex, str, bytes, range, np.number, np.bool_)
_MATHEMATICAL_MODULES = re.compile(r"(math|numpy|scipy)(?!.*random)(\..*)?")
# These names lead to random numbers, the clock, files, or variables that the code does not show.
_IMPURE_NAMES = re.compile(
    r"\w*random\w*|rvs|qmc|\w*sample|bootstrap|\w+_test|datetime64|open|input|load\w*|fromfile"
    r"|genfromtxt|memmap|eval|exec|globals|vars|[gs]etattr|id|__\w+__"
)
_IMPURE_STEPS = {"STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME"}


class Purity:
    """What a function's code shows about whether it can remember a call or draw random numbers."""

    def __init__(self, function: object) -> None:
        self._arrays: list[np.ndarray] = []
        self._functions: set[FunctionType] = set()
        self.is_plain = self._is_plain(function)
        """Whether nothing but its argument and the arrays that it holds can affect its answer."""

    def checksums(self) -> list[int]:
        """One for each array that the function holds. A call that writes to it changes this."""
        return [crc32(np.ascontiguousarray(array).data) for array in self._arrays]

    def _is_plain(self, value: object) -> bool:
        if isinstance(value, _CONSTANTS):
            return True
        if isinstance(value, np.ufunc):  # One that was made from Python code has objects as values.
            return any("O" not in types for types in value.types)
        if isinstance(value, np.ndarray):
            self._arrays.append(value)
            return value.dtype.kind in "biufc"
        if isinstance(value, tuple | frozenset):
            return all(map(self._is_plain, value))
        if isinstance(value, partial):
            return self._is_plain((value.func, *value.args, *value.keywords.values()))
        if isinstance(value, ModuleType):
            return bool(_MATHEMATICAL_MODULES.fullmatch(value.__name__))
        if _is_library_function(value):
            return True
        return isinstance(value, FunctionType) and self._is_plain_function(value)

    def _is_plain_function(self, function: FunctionType) -> bool:
        if function in self._functions:
            return True
        self._functions.add(function)
        try:
            held = [cell.cell_contents for cell in function.__closure__ or ()]
        except ValueError:  # A variable that it encloses has no value yet.
            return False
        held += [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        held += vars(function).values()
        for code in _with_nested_code(function.__code__):
            if any(map(_IMPURE_NAMES.fullmatch, code.co_names)):
                return False
            for step in dis.get_instructions(code):
                rebinds = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
                if rebinds or step.opname in _IMPURE_STEPS:
                    return False
                if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__:
                    held.append(function.__globals__[step.argval])
        return all(map(self._is_plain, held))


def _is_library_function(value: object) -> bool:
    """Whether it is a function, such as `softmax`, that a mathematical module offers by name."""
    module = sys.modules.get(getattr(value, "__module__", None) or "")
    name = getattr(value, "__name__", "")
    return (
        module is not None
        and bool(_MATHEMATICAL_MODULES.fullmatch(module.__name__))
        and not _IMPURE_NAMES.fullmatch(name)
        and getattr(module, name, None) is value
    )


def _with_nested_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested_code(constant)
