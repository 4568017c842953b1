"""A model of social learning, from a TOML file."""

import tomllib
from pathlib import Path

from ..theory import InputError
from ..theory.errors import quoted, unknown
from ..theory.social_model import SocialModel
from .files import read_text

VERSION, MAX_MEGABYTES = 1, 2
_REQUIRED = ("P", "c", "f", "d", "rho")
_KEYS = (*_REQUIRED, "B", "modes", "version", "title")


def read_social_model(path: str | Path) -> SocialModel:
    """Decimals are read exactly, and a fraction is written in quotes."""
    text = read_text(Path(path), MAX_MEGABYTES)
    try:
        keys = tomllib.loads(text, parse_float=lambda number: number.replace("_", ""))
    except (ValueError, RecursionError) as error:
        hint = 'write decimals as 0.5 and fractions in quotes, as "1/3"'
        raise InputError(f"{quoted(path)} is not TOML: {error}; {hint}") from None
    if (version := str(keys.pop("version", VERSION))) != str(VERSION):
        raise InputError(f"{quoted(path)} has version {quoted(version)}, and this release reads 1")
    if strange := [key for key in keys if key not in _KEYS]:
        raise unknown(f"key in {quoted(path)}:", strange[0], _KEYS)
    if missing := [key for key in _REQUIRED if key not in keys]:
        raise InputError(f"{quoted(path)} has no value for {', '.join(missing)}")
    keys.pop("title", None)
    try:
        return SocialModel(**keys)
    except InputError as error:
        raise InputError(f"in {quoted(path)}, {error}") from None


def as_social_model(model: SocialModel | str | Path) -> SocialModel:
    if not isinstance(model, SocialModel | str | Path):
        raise InputError(f"expected a SocialModel or the path of a file, not {quoted(model)}")
    return model if isinstance(model, SocialModel) else read_social_model(model)
