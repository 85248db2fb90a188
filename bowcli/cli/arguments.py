"""Checks on the order of a command's arguments, which Typer does not keep."""

from collections.abc import Iterator, Sequence

from bowcli.errors import UsageError
from bowcli.settings.commands import GROUPS, SECOND_INPUTS, options_in
from bowcli.settings.locations import shown
from bowcli.settings.options import flag


def refuse_inputs_on_both_sides(command: str, arguments: Sequence[str]) -> None:
    """After `--predict *.txt`, all files but the first would silently join the main inputs."""
    has_input = False
    second_input: tuple[str, str] | None = None  # its flag and its value
    for option, value in _options_and_inputs(command, arguments):
        if option is None and second_input:
            name, first, second = second_input[0], shown(second_input[1]), shown(value)
            raise UsageError(
                f"{name} takes one input, so it is unclear where {second} belongs.\n"
                f"Write {name} {first} {name} {second}, or put {second} before {name}."
            )
        if option in (None, "--files-from"):
            has_input = True
        elif option and has_input and option in map(flag, SECOND_INPUTS):
            second_input = option, value


def _options_and_inputs(command: str, arguments: Sequence[str]) -> Iterator[tuple[str | None, str]]:
    """Each option with its value. An input has None for its option."""
    valued = {name: option for name, option in options_in(*GROUPS[command]).items() if option.parse}
    long_flags = set(map(flag, valued))
    short_flags = {option.short for option in valued.values() if option.short}
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if argument == "--":
            return
        if argument == "-" or not argument.startswith("-"):
            yield None, argument
        elif name in long_flags:
            yield name, value if equals else next(rest, "")
        elif "-" + argument[1:].lstrip("q0") in short_flags:  # switches may lead, as in -qo
            next(rest, "")
