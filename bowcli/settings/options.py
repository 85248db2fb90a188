"""How an option is declared, and how the given values become a command's settings."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from inspect import get_annotations
from typing import Any

from msgspec import Struct
from msgspec.structs import force_setattr

from bowcli.errors import UsageError
from bowcli.settings import values
from bowcli.settings.word_rules import shortest_spelling


class Option(Struct, frozen=True):
    """Annotates a field of a `Group`. One without `parse` is a switch."""

    help: str
    parse: Callable[[str], Any] | None = None
    metavar: str = ""
    short: str = ""
    repeatable: bool = False
    is_path: bool = False  # in a configuration file, relative to that file
    joiner: str = ""  # if set, a list stands for its items joined by this
    default_text: str = ""  # for a default that the field's value does not show


class Group(Struct, frozen=True):
    """Options that belong together. A value may be given as its text, and is checked at once."""

    def __post_init__(self) -> None:
        options = options_of(type(self))
        for name, default in zip(self.__struct_fields__, self.__struct_defaults__, strict=True):
            if name in options and (value := getattr(self, name)) is not default:
                force_setattr(self, name, check_value(options[name], value, flag(name)))

    def stated(self) -> dict[str, Any]:
        """The values that are not None."""
        fields = {name: getattr(self, name) for name in self.__struct_fields__}
        return {name: value for name, value in fields.items() if value is not None}


@cache
def options_of(group: type[Group]) -> dict[str, Option]:
    hints = get_annotations(group).items()
    return {name: hint.__metadata__[0] for name, hint in hints if hasattr(hint, "__metadata__")}


def flag(name: str) -> str:
    """`min_df` gives --min-df. A keyword of Python has a final underscore, which is dropped."""
    return "--" + name.removesuffix("_").replace("_", "-")


def flags_of(group: type[Group], name: str) -> list[str]:
    """The long flag and any short one. A switch that is on by default gets --no-NAME."""
    option = options_of(group)[name]
    long = flag(f"no_{name}" if getattr(group(), name) is True else name)
    return [long, option.short] if option.short else [long]


def default_text(group: type[Group], name: str) -> str:
    option, value = options_of(group)[name], getattr(group(), name)
    if option.default_text or option.parse is None or value is None:
        return option.default_text
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def spelled(name: str, value: object) -> str:
    """An option and its value, as they would be typed."""
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    if name == "word_rules":
        value = shortest_spelling(str(value))
    if name == "ngrams" and isinstance(value, tuple):
        value = "-".join(map(str, dict.fromkeys(value)))
    return f"{flag(name)} {', '.join(value) if isinstance(value, tuple) else value}"


def parse_value(option: Option, value: Any, place: str) -> Any:
    """Parses a flag's or a key's text, or list of texts; a switch has its value already."""
    if option.parse is None:
        return value
    try:
        return tuple(map(option.parse, value)) if option.repeatable else option.parse(value)
    except ValueError as error:
        raise UsageError(f"{place}: {error}") from error


def check_value(option: Option, value: Any, place: str) -> Any:
    """A Python value goes through the same parser as a flag's text."""
    if option.parse is None:
        if str(value) not in ("True", "False", "1", "0") or isinstance(value, str):
            raise UsageError(f"{place}: {value!r} is not True or False.")
        return bool(value)
    if not option.repeatable:
        texts: Any = _as_text(option, value, place)
    else:
        is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        texts = tuple(_as_text(option, one, place) for one in (value if is_several else [value]))
    return texts if option.parse is values.text else parse_value(option, texts, place)


def _as_text(option: Option, value: Any, place: str) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, str):
        return value
    if option.parse in (values.text, values.path, str):
        raise UsageError(f"{place}: {value!r} is not text.")
    is_list = option.joiner and isinstance(value, tuple | list)
    return option.joiner.join(map(str, value)) if is_list else str(value)


class Settings:
    """The values given for one command. A flag beats the file, and the file beats the default."""

    def __init__(self, flags: Mapping[str, Any], file: Mapping[str, Any]) -> None:
        self.flags = flags
        self.given = {**file, **flags}

    def __getitem__[G: Group](self, group: type[G]) -> G:
        return group(**self.given_for(group))

    def given_for(self, group: type[Group]) -> dict[str, Any]:
        return {name: self.given[name] for name in options_of(group) if name in self.given}

    def without(self, *names: str) -> Settings:
        return Settings(
            {name: value for name, value in self.flags.items() if name not in names},
            {name: value for name, value in self.given.items() if name not in names},
        )

    def keep_one(self, first: str, second: str, why: str = "") -> None:
        """Of two options that exclude each other, a flag beats the file."""
        if all(self.given.get(name) not in (None, False, ()) for name in (first, second)):
            from_file = [name for name in (first, second) if name not in self.flags]
            if len(from_file) != 1:
                reason = f": {why}" if why else ""
                raise UsageError(
                    f"{flag(first)} and {flag(second)} cannot be used together{reason}."
                )
            del self.given[from_file[0]]

    def flags_for(self, group: type[Group]) -> list[str]:
        return [flag(name) for name in options_of(group) if name in self.flags]
