"""The releases on which a run's random numbers depend."""

from functools import cache
from importlib.metadata import version

Releases = dict[str, str]

UNRECORDED: Releases = {"cascadelab": "0.1.0", "numpy": "unknown", "numba": "unknown"}
"""The releases assumed for a run in a version-1 sweep file, which did not record them."""
_JOINED_BY = " and "

_installed = cache(version)


def with_installed(earlier: Releases) -> Releases:
    """Add the installed releases to a run's record. A run resumed after an upgrade has several.

    >>> with_installed({"numpy": "1.0"})["numpy"].startswith("1.0 and ")
    True
    """
    releases = {}
    for library in UNRECORDED:
        before = earlier[library].split(_JOINED_BY) if library in earlier else []
        releases[library] = _JOINED_BY.join(dict.fromkeys([*before, _installed(library)]))
    return releases
