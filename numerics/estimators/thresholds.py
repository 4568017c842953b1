"""The built-in estimators, under the names by which `locate` and `analyze` ask for them."""

from typing import Any

from .registry import ESTIMATORS as ESTIMATORS
from .registry import read_estimator


class Design:
    read: Any = staticmethod(read_estimator)
    estimator: str
    rule: Any
