"""What scikit-learn asks of an estimator, without importing it."""

from collections.abc import Iterable
from dataclasses import fields
from functools import wraps
from typing import TYPE_CHECKING, Any, Self
lazy from reprlib import Repr

lazy from sklearn.base import clone
lazy from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

from bowcli.api.parameters import VectorizerParameters
from bowcli.errors import UsageError, suggestion

DEFAULTS = {field.name: field.default for field in fields(VectorizerParameters)}


class NotFittedError(UsageError, AttributeError):
    """It has the same bases as scikit-learn's error of this name."""


class Estimator(VectorizerParameters):
    # The parameters that the caller set. They beat a configuration file, even at their defaults.
    _named: frozenset[str] = frozenset()

    if not TYPE_CHECKING:  # so that editors show the inherited signature

        @wraps(VectorizerParameters.__init__)
        def __init__(self, **parameters: Any) -> None:
            _check_names(parameters, TypeError)
            super().__init__(**parameters)
            self._named = frozenset(() if _is_copy(parameters) else parameters)

        def __setattr__(self, name: str, value: Any) -> None:
            super().__setattr__(name, value)
            if name in DEFAULTS:
                self._named |= {name}
                self._changed(name)

    def _changed(self, name: str) -> None:
        """Called when a parameter is set."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every parameter, as it was given."""
        return {name: getattr(self, name) for name in DEFAULTS}

    def set_params(self, **parameters: Any) -> Self:
        """Changes parameters for the next `fit`."""
        _check_names(parameters, UsageError)
        is_copy = _is_copy(parameters)
        for name, value in parameters.items():
            if not is_copy or value is not getattr(self, name):
                setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        short = Repr()
        short.maxstring = short.maxother = 80
        given = ", ".join(f"{name}={short.repr(value)}" for name, value in self._given().items())
        return f"{type(self).__name__}({given})"

    def _given(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self.get_params().items()
            if name in self._named or not _is_default(name, value)
        }

    def __sklearn_clone__(self) -> Self:
        return type(self)(**{n: clone(value, safe=False) for n, value in self._given().items()})

    def __sklearn_tags__(self) -> Any:
        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(preserves_dtype=[]),
            input_tags=InputTags(two_d_array=False, string=True, allow_nan=True),
        )


def _check_names(names: Iterable[str], error: type[Exception]) -> None:
    for name in names:
        if name not in DEFAULTS:
            raise error(f"There is no parameter '{name}'.{suggestion(name, DEFAULTS)}")


def _is_copy(parameters: dict[str, Any]) -> bool:
    """Whether they come from `get_params`, which lists even those that nobody named."""
    return parameters.keys() >= DEFAULTS.keys()


def _is_default(name: str, value: Any) -> bool:
    return type(value) is type(DEFAULTS[name]) and bool(value == DEFAULTS[name])
