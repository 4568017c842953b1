"""A function that the user gives as an estimator: its name, its errors, and its way to a worker."""

import pickle
import site
import sys
import sysconfig
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Generic, TypeVar

from ...theory import InputError
from ..inputs.fingerprints import definition_fingerprint
from .purity import Purity

Argument = TypeVar("Argument")


class UserFunction(Generic[Argument]):
    """Calls the function, and reports its failure as an error that names it."""

    def __init__(self, function: Callable[[Argument], object]) -> None:
        self._function = function
        self.name = str(getattr(function, "__name__", type(function).__name__))

    @property
    def label(self) -> str:
        """What a result calls it. No built-in estimator has such a name."""
        return f"function:{self.name}"

    def fingerprint(self) -> str:
        """Text that changes with the function's code, and with every value that the code reads."""
        return definition_fingerprint(self._function)

    @cached_property
    def purity(self) -> Purity:
        """What its code shows about its memory and its randomness. Ask only after a first call."""
        function = self._function
        return Purity(function.unpacked if isinstance(function, _Packed) else function)

    def __call__(self, argument: Argument) -> object:
        try:
            return self._function(argument)
        except _CannotTravel as error:
            raise InputError(
                f"the estimator {self.name} cannot run on the Dask cluster, since {error}; "
                "run it without a scheduler"
            ) from None
        except Exception as error:
            raise InputError(
                f"the estimator {self.name} raised {type(error).__name__}: {error}"
            ) from error

    def __getstate__(self) -> dict[str, object]:
        return {"name": self.name, "_function": self._packed}

    @cached_property
    def _packed(self) -> "_Packed[Argument]":
        return self._function if isinstance(self._function, _Packed) else _Packed(self._function)


class _CannotTravel(Exception):
    """The function could not be sent to a worker, or could not be rebuilt there."""


class _Packed(Generic[Argument]):
    """A function as bytes for a Dask worker, which unpacks it at the first call.

    A failure waits for that call, since Dask would hide its cause if it came while a task was sent.
    """

    def __init__(self, function: Callable[[Argument], object]) -> None:
        import cloudpickle  # It comes with Dask.

        self._bytes, self._failure = b"", None
        # Workers lack the user's own file, so its code is sent, and not only its name.
        module = _uninstalled_module(function)
        if module and module.__name__ in cloudpickle.list_registry_pickle_by_value():
            module = None
        if module:
            cloudpickle.register_pickle_by_value(module)
        try:
            self._bytes = cloudpickle.dumps(function)
        except Exception as error:  # Each class refuses in its own way.
            self._failure = f"it uses a value that cannot be sent to a worker ({error})"
        finally:
            if module:
                cloudpickle.unregister_pickle_by_value(module)

    def __call__(self, argument: Argument) -> object:
        return self.unpacked(argument)

    def __getstate__(self) -> dict[str, object]:
        return {"_bytes": self._bytes, "_failure": self._failure}

    @cached_property
    def unpacked(self) -> Callable[[Argument], object]:
        if self._failure:
            raise _CannotTravel(self._failure)
        try:
            return pickle.loads(self._bytes)
        except (ImportError, AttributeError) as error:
            raise _CannotTravel(f"a worker lacks something that it imports ({error})") from None


def _uninstalled_module(function: object) -> ModuleType | None:
    """The module that defines the function, if it is a file outside Python's own folders."""
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    file = getattr(module, "__file__", None)
    folders = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    if file is None or any(map(Path(file).is_relative_to, folders)):
        return None
    return module
