"""FILE.py:NAME, which gives a topology, a channel or an estimator from the user's own file.

This is the only place that runs a file. It sees the command's arguments and nothing else, so text
in a claims file or a sweep's file can never reach it.
"""

import functools
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from ..numerics.inputs.spellings import OBJECT_IN_FILE, as_channel, as_subject
from ..theory.errors import InputError, Undecided, quoted, unknown

Command = Callable[..., None]
_ARGUMENTS = ("topology", "on", "network", "channel", "channels", "estimator")
"""The arguments, of any command, that may be FILE.py:NAME."""
# Not the file's own name: a file called random.py must not pass for the library in a fingerprint.
_MODULE_NAME = "users_file"


def loads_own_objects(command: Command) -> Command:
    """Make a command replace each FILE.py:NAME among its arguments with the object."""

    @functools.wraps(command)
    def run(**arguments: object) -> None:
        files = _UserFiles()
        try:
            for name in _ARGUMENTS:
                if name in arguments:
                    arguments[name] = files.resolve(arguments[name], name)
            files.refuse_as_paths(arguments)
            command(**arguments)
        except (InputError, Undecided, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            if message := files.describe(error):
                raise InputError(message) from None
            raise

    return run


class _UserFiles:
    """The files that one command has run. Each runs once, however many objects it supplies."""

    def __init__(self) -> None:
        self._modules: dict[str, ModuleType] = {}

    def resolve(self, value: object, argument: str) -> object:
        """The object that an argument names, or the argument itself if it names none."""
        if isinstance(value, list):
            return [self.resolve(each, argument) for each in value]
        if not isinstance(value, str) or os.path.isfile(value):
            return self._refuse_bare_file(value)
        if not (found := OBJECT_IN_FILE.fullmatch(value.strip())):
            return value
        names = vars(self._module(found["file"]))
        if found["name"] not in names:
            public = [
                name
                for name, each in names.items()
                if not name.startswith("_") and not isinstance(each, ModuleType)
            ]
            if not public:
                raise InputError(f"{quoted(found['file'])} does not define {quoted(found['name'])}")
            raise unknown(f"name in {quoted(found['file'])}:", found["name"], public)
        if (chosen := names[found["name"]]) is None:  # It would pass for an option left out.
            raise InputError(f"{quoted(value)} is None")
        if isinstance(chosen, list | tuple) and argument != "estimator":
            # A pair of laws or a list of edges must not be taken for a repeated option.
            return as_channel(chosen) if argument.startswith("channel") else as_subject(chosen)
        return chosen

    def refuse_as_paths(self, arguments: dict[str, object]) -> None:
        """Not even --force may write a result over the user's code."""
        for path in arguments.values():
            is_file = isinstance(path, Path) and os.path.isfile(path)
            if is_file and any(os.path.samefile(str(path), file) for file in self._modules):
                raise InputError(f"{quoted(path)} is an input of this command; choose another file")

    def describe(self, error: BaseException) -> str | None:
        """Say where the user's code raised this error. None if it came from elsewhere."""
        frames = traceback.extract_tb(error.__traceback__)
        places = [(frame.filename, frame.lineno) for frame in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        for file, line in reversed(places):
            if file in self._modules:
                cause = f"{type(error).__name__}: {error}"[:300]
                return f"line {line} of {quoted(Path(file).name)} raised {cause!r}"
        return None

    @staticmethod
    def _refuse_bare_file(value: object) -> object:
        """Python code would otherwise be read as a list of edges."""
        if isinstance(value, str) and value.lower().endswith(".py"):
            raise InputError(f"say which object of {quoted(value)} to use, as in FILE.py:NAME")
        return value

    def _module(self, file: str) -> ModuleType:
        path = os.path.realpath(os.path.expanduser(file))
        if path in self._modules:
            return self._modules[path]
        if not os.path.isfile(path):
            raise InputError(f"there is no file {quoted(Path(file))}")
        try:
            source = Path(path).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {quoted(Path(file))}: {error.strerror}") from None
        module = self._modules[path] = ModuleType(_MODULE_NAME)
        module.__file__ = path
        # The file may import its neighbours. They come last, so that none hides a library.
        if (folder := os.path.dirname(path)) not in sys.path:
            sys.path.append(folder)
        # A dataclass looks its module up while it is defined. Afterwards the module is unlisted,
        # so that its objects are sent to a cluster with their code, and not by name.
        sys.modules[_MODULE_NAME] = module
        try:
            with redirect_stdout(sys.stderr):  # What the file prints must not spoil --json.
                exec(compile(source, path, "exec"), vars(module))
        finally:
            del sys.modules[_MODULE_NAME]
        self._refuse_namesakes(Path(folder))
        return module

    def _refuse_namesakes(self, folder: Path) -> None:
        """Python holds one module of each name, so one file would get the other's neighbour."""
        for other in {Path(file).parent for file in self._modules} - {folder}:
            for name, module in list(sys.modules.items()):
                files = [place / f"{name}.py" for place in (folder, other)]
                is_loaded = Path(getattr(module, "__file__", None) or "") in files
                if is_loaded and all(file.is_file() for file in files):
                    raise InputError(
                        f"{quoted(folder)} and {quoted(other)} both hold {name}.py, and Python "
                        "can import only one of them; rename one"
                    )
