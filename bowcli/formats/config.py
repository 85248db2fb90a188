"""Reads a YAML configuration. Every scalar is text, parsed as the flag's would be."""

import os
from collections.abc import Iterator
from typing import Any

import yaml

from bowcli.errors import DataError, UsageError, suggestion
from bowcli.formats.text import decode_file, read_bytes
from bowcli.settings.commands import GROUPS, options_in
from bowcli.settings.locations import is_url, shown
from bowcli.settings.options import Option, parse_value
from bowcli.settings.shared import SHARED
from bowcli.settings.values import text
lazy from bowcli.formats.wordlists import list_source

LARGEST_FILE = 1 << 20
MOST_ALIASES = 100
DEEPEST = 10
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
NULLS = ("", "~", "null", "Null", "NULL")


def read_config(path: str, command: str) -> dict[str, Any]:
    """The values for one command. The sections of the others are checked too."""
    file, shared = _File(path), options_in(*SHARED)
    top: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, node in file.entries(file.root()):
        if key.value not in GROUPS or (key.value in shared and not _is_mapping(node)):
            top |= file.value(key, node, shared, at_top=True)
            continue
        options = options_in(*GROUPS[key.value])
        for inner, value in file.entries(node):
            parsed = file.value(inner, value, options, at_top=False)
            if key.value == command:
                own |= parsed
    known = options_in(*GROUPS[command])
    return {name: v for name, v in (top | own).items() if name in known and v is not None}


def _is_mapping(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode)


def _is_null(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style and node.value in NULLS


class _File:
    def __init__(self, path: str) -> None:
        self._path = path

    def root(self) -> yaml.Node | None:
        try:
            data = read_bytes(self._path, LARGEST_FILE + 1)
            if len(data) > LARGEST_FILE:
                raise UsageError(f"{shown(self._path)}: past the limit of 1M for a configuration.")
            source = decode_file(data, self._path)
            self._check_size(source)
            return yaml.compose(source, yaml.BaseLoader)
        except DataError as error:
            raise UsageError(str(error)) from error
        except yaml.MarkedYAMLError as error:
            place = self._place(error.problem_mark)
            raise UsageError(f"{place}: not valid YAML: {error.problem}.") from error
        except yaml.YAMLError as error:
            cause = str(error).partition("\n")[0]
            raise UsageError(f"{shown(self._path)}: not valid YAML: {cause}.") from error

    def entries(self, node: yaml.Node | None) -> Iterator[tuple[yaml.Node, yaml.Node]]:
        if node is None or _is_null(node):
            return
        if not _is_mapping(node):
            raise self._error(node, "expected options, as in 'min_df: 2'.")
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be an option's name.")
            identity = key.value.replace("-", "_"), _is_mapping(value)
            if identity in seen:
                raise self._error(key, f"'{key.value}' is given twice.")
            seen.add(identity)
            yield key, value

    def value(
        self, key: yaml.Node, node: yaml.Node, options: dict[str, Option], *, at_top: bool
    ) -> dict[str, Any]:
        name = key.value.replace("-", "_")
        if f"{name}_" in options:  # a keyword of Python, such as try
            name += "_"
        switch = options.get(name.removeprefix("no_"))
        if switch and switch.parse is None:
            return {name.removeprefix("no_"): self._switch(node, name)}
        if name not in options or name == "config":
            raise self._error(key, _unknown(name, options, at_top))
        if _is_null(node):
            return {name: None}
        option, place = options[name], f"{self._place(node.start_mark)}: {name}"
        is_list = isinstance(node, yaml.SequenceNode)
        texts = [self._scalar(item) for item in (node.value if is_list else [node])]
        if option.joiner and is_list:
            texts = [option.joiner.join(texts)]
        elif is_list and not option.repeatable:
            raise self._error(node, f"{name} takes one value.")
        if name in ("stop_words", "phrases"):
            return {name: tuple(self._list_entry(entry, name, is_list) for entry in texts)}
        texts = list(map(self._beside, texts)) if option.is_path else texts
        return {name: parse_value(option, texts if option.repeatable else texts[0], place)}

    def _switch(self, node: yaml.Node, name: str) -> bool | None:
        if _is_null(node):
            return None
        value = SWITCHES.get(self._scalar(node).lower())
        if value is None:
            raise self._error(node, f"{name} takes true or false.")
        return not value if name.startswith("no_") else value

    def _scalar(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self._error(node, "expected a plain value here.")
        if "\0" in node.value or text(node.value) != node.value:
            raise self._error(node, "this value is not valid text.")
        return str(node.value)

    def _list_entry(self, entry: str, name: str, in_list: bool) -> str:
        """The name of a built-in list, a file, or, in a YAML list, one word."""
        return list_source(entry, self._beside(entry), name, in_list=in_list)

    def _beside(self, path: str) -> str:
        """A relative path starts at the configuration's own folder."""
        if path in ("", "-") or is_url(path):
            return path
        local = os.path.expanduser(os.fsdecode(path.encode()))
        return os.path.join(os.path.dirname(self._path), local)

    def _check_size(self, source: str) -> None:
        aliases = depth = 0
        for event in yaml.parse(source, yaml.BaseLoader):
            if isinstance(event, yaml.AliasEvent):
                aliases += 1
            elif isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if aliases > MOST_ALIASES or depth > DEEPEST:
                limits = f"past the limit of {MOST_ALIASES} aliases or {DEEPEST} levels."
                raise UsageError(f"{self._place(event.start_mark)}: {limits}")

    def _place(self, mark: Any) -> str:
        return f"{shown(self._path)}:{mark.line + 1}"

    def _error(self, node: yaml.Node, cause: str) -> UsageError:
        return UsageError(f"{self._place(node.start_mark)}: {cause}")


def _unknown(name: str, options: dict[str, Option], at_top: bool) -> str:
    owners = [command for command, groups in GROUPS.items() if name in options_in(groups[0])]
    if owners and at_top:
        section = f"{owners[0]}: {{{name}: ...}}"
        return f"'{name}' is a command's own option.\nPut it in a section: {section}"
    choices = [*options, *GROUPS] if at_top else options
    return f"unknown key '{name}'.{suggestion(name, set(choices) - {'config'})}"
