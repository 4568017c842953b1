"""Formulas, certified constants and simulations for finding where a network cascade began.

``import cascadelab as cl`` gives every public name of ``cascadelab.theory``, ``.numerics``,
``.paper_checks`` and ``.figures``. Each is loaded when it is first used.

Examples
--------
>>> import cascadelab as cl
>>> cl.growth("tree:3", terms=4).f
[1, 5, 15, 37]
"""

# This folder is installed as the package `cascadelab` itself: see package-dir in pyproject.toml.

from importlib import import_module as _import_module

_PACKAGES = ("theory", "numerics", "paper_checks", "figures")


def _package_of_each_name() -> dict[str, str]:
    return {
        name: package
        for package in _PACKAGES
        for name in _import_module(f"{__name__}.{package}").__all__
    }


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    if name in _PACKAGES:
        return _import_module(f"{__name__}.{name}")
    package_of = _package_of_each_name()
    if name == "__all__":
        return sorted(package_of)
    if name not in package_of:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_import_module(f"{__name__}.{package_of[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*_package_of_each_name(), *_PACKAGES, "__version__"])
