"""Typer's commands without its handling of types, since `settings` parses every value."""

from functools import partial
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup


class PlainCommand(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _untyped(super().get_params(ctx))


class PlainGroup(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _untyped(super().get_params(ctx))


def _untyped(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        parameter.process_value = partial(_unchecked, parameter)
        # Help would show <bool> beside a switch, as if it took a value.
        if isinstance(parameter, TyperArgument) or parameter.is_flag:
            parameter.display_type_rich = lambda ctx: None
    return parameters


def _unchecked(parameter: Any, ctx: Any, value: Any) -> Any:
    """To check a value, Typer would load Pydantic, which makes a small run 40% slower."""
    return parameter.callback(ctx, parameter, value) if parameter.callback else value
