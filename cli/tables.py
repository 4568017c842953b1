"""The options that say how a table lists a network, for every command that may read one."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from ..numerics.network_files.table_options import LAYOUTS, TableOptions, with_options
from .options import Text, option
from .own_objects import Command

_OPTIONS = {
    "layout": Annotated[
        Text, option("|".join(LAYOUTS), "How the network file's table is laid out.")
    ],
    "columns": Annotated[
        Text,
        option("A,B", "The two columns with the ends of each edge, by name or by number from 1."),
    ],
    "header": Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether the table's first row is a header."),
    ],
    "missing": Annotated[
        Text, option("WORD,...", "The words that mark a missing end of an edge, such as NA.")
    ],
}


def reads_network(argument: str) -> Callable[[Command], Command]:
    """Add the options for tables to a command, and attach their values to its `argument`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            options = TableOptions.read(**{name: values.pop(name) for name in _OPTIONS})
            if isinstance(networks := values[argument], list):
                values[argument] = [with_options(network, options) for network in networks]
            else:
                values[argument] = with_options(networks, options)
            command(**values)

        signature = inspect.signature(command)
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in _OPTIONS.items()
        ]
        parameters = [*signature.parameters.values(), *added]
        vars(run)["__signature__"] = signature.replace(parameters=parameters)
        run.__annotations__ = command.__annotations__ | _OPTIONS
        return run

    return decorate
