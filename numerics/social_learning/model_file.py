"""A model of social learning, from a TOML file."""

from pathlib import Path

from ...theory import InputError
from ...theory.errors import quoted, unknown
from ...theory.social.model import SocialModel
from ..files.toml_files import HEADER_KEYS, read_toml

MAX_MEGABYTES = 2
_REQUIRED = ("P", "c", "f", "d", "rho")
_KEYS = (*_REQUIRED, "B", "modes", *HEADER_KEYS)
_HINT = 'write decimals as 0.5 and fractions in quotes, as "1/3"'


def read_social_model(file: str | Path) -> SocialModel:
    """Read a model of social learning from a TOML file.

    Parameters
    ----------
    file
        Its keys are the parameters of `SocialModel`. Decimals are read exactly, and a fraction is
        written in quotes, as "1/3".

    Returns
    -------
    SocialModel

    Examples
    --------
    >>> read_social_model("examples/three_states.toml").states
    3
    """
    path = Path(file)
    keys = read_toml(
        path, MAX_MEGABYTES, parse_float=lambda number: number.replace("_", ""), hint=_HINT
    )
    if strange := [key for key in keys if key not in _KEYS]:
        raise unknown(f"key in {quoted(path)}:", strange[0], _KEYS)
    if missing := [key for key in _REQUIRED if key not in keys]:
        raise InputError(f"{quoted(path)} has no value for {', '.join(missing)}")
    try:
        return SocialModel(**keys)
    except InputError as error:
        raise InputError(f"in {quoted(path)}, {error}") from None


def as_social_model(model: SocialModel | str | Path) -> SocialModel:
    if not isinstance(model, SocialModel | str | Path):
        raise InputError(f"expected a SocialModel or the path of a file, not {quoted(model)}")
    return model if isinstance(model, SocialModel) else read_social_model(model)
