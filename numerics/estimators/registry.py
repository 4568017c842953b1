"""The built-in stopping rules by name, and the reading of `estimator=` and its options."""

from ...theory import Channel, InputError
from ...theory.errors import quoted
from ...theory.exact.balls import to_float
from ...theory.exact.decimals import Scalar
from ...theory.exact.inputs import choice
from ...theory.stopping_times import error_level
from .base import Estimator
from .bayes import BayesEstimator
from .msprt import LevelsEstimator, MsprtEstimator
from .threshold import ThresholdEstimator
from .user_rule import RuleFunction, UserEstimator

ESTIMATORS: dict[str, type[Estimator]] = {
    kind.name: kind
    for kind in (
        BayesEstimator,
        MsprtEstimator,
        LevelsEstimator,
        ThresholdEstimator,
    )
}


def read_estimator(
    estimator: str | RuleFunction, channel: Channel, alpha: Scalar, **options: Scalar | None
) -> Estimator:
    """The estimator with this name, or the user's function as one. An option of None is unset."""
    given = {option: value for option, value in options.items() if value is not None}
    if callable(estimator):
        _check_options(given, UserEstimator, "a function")
        return UserEstimator(channel, _read_alpha(alpha), estimator)
    kind = ESTIMATORS[choice(estimator, "the estimator, unless it is a function,", ESTIMATORS)]
    _check_options(given, kind, kind.name)
    return kind(channel, _read_alpha(alpha), **given)


def _check_options(given: dict[str, Scalar], kind: type[Estimator], name: str) -> None:
    for option in given:
        if option not in kind.options:
            owners = [other.name for other in ESTIMATORS.values() if option in other.options]
            raise InputError(
                f"{option} belongs to the estimator {' or '.join(owners)}, not to {name}"
            )


def _read_alpha(alpha: Scalar) -> float:
    level = to_float(error_level(alpha))
    if not 1e-300 < level < 1e300:
        raise InputError(f"a simulation needs alpha from 1e-300 to 1e300, not {quoted(alpha)}")
    return level
