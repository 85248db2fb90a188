"""Builds the Typer commands from the settings' declarations."""

import os
import sys
from collections.abc import Callable, Iterator
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

import bowcli
from bowcli.cli.arguments import refuse_inputs_on_both_sides
from bowcli.cli.help import COMMANDS, COMMON_OPTIONS, IGNORED, OVERVIEW, PANELS
from bowcli.cli.plain_typer import PlainCommand, PlainGroup
from bowcli.settings.commands import GROUPS
from bowcli.settings.options import (
    Group,
    Settings,
    default_text,
    flag,
    flags_of,
    options_of,
    parse_value,
)
from bowcli.settings.shared import SHARED
lazy from bowcli.formats.config import read_config

INPUTS = "Files, folders, a matrix, or - for standard input, which is the default."
OTHER_INPUTS = {
    "merge": "Vocabularies or count matrices.",
    "match": "Two tables or lists: the rows to look up, and then those to find them in.",
    "predict": "The model, and then files, folders or - for standard input, which is the default.",
}
LONGEST_METAVAR = 10  # a longer list of choices would squeeze every help text

type Runner = Callable[[str, Settings, list[str]], None]


def build_app(arguments: list[str], runner: Runner) -> typer.Typer:
    """If a command is named, it builds only that one: building them all would slow every run."""
    wanted = arguments[0] if arguments else ""
    is_brief = "-h" in arguments or len(arguments) == 1
    app = typer.Typer(
        cls=PlainGroup,
        help=f"{OVERVIEW.summary}\n\n{OVERVIEW.details}",
        epilog="\n\n".join(["Examples:", *OVERVIEW.examples]),
        no_args_is_help=True,
        add_completion=wanted not in COMMANDS,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_main_options)
    for panel, names in PANELS.items():
        for name in names:
            if name == wanted or wanted not in COMMANDS:
                _register(app, name, panel, runner, is_brief)
    return app


def _register(app: typer.Typer, name: str, panel: str, runner: Runner, is_brief: bool) -> None:
    help = COMMANDS[name]
    examples = "\n".join(["\b", "Examples:", *(f"  {line}" for line in help.examples)])
    paragraphs = [help.summary, examples] if is_brief else [help.summary, examples, help.details]
    epilog = f"bowcli {name} --help has all the options." if is_brief else None
    text = "\n\n".join(paragraphs)
    add = app.command(name, cls=PlainCommand, help=text, epilog=epilog, rich_help_panel=panel)
    add(_command(name, runner, is_brief))


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"bowcli {bowcli.__version__}")
        raise typer.Exit


def _main_options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    pass


def _command(name: str, runner: Runner, is_brief: bool) -> Callable[..., None]:
    def command(called: typer.Context, inputs: list[str] | None, **values: Any) -> None:
        refuse_inputs_on_both_sides(name, sys.argv[2:])
        flags = _parsed(name, values)
        file = {}
        if "config" in flags:
            file = read_config(flags["config"], name)
        settings = Settings(flags, file)
        if not inputs and "files_from" not in settings.given and os.isatty(0):
            typer.echo(called.get_help())
            raise typer.Exit(2)
        runner(name, settings, inputs or [])

    argument = typer.Argument(
        None,
        help=OTHER_INPUTS.get(name, INPUTS),
        metavar="INPUT",
        show_default=False,
        hidden=is_brief and name not in OTHER_INPUTS,
    )
    parameters = [
        Parameter("called", Parameter.KEYWORD_ONLY, annotation=typer.Context),
        _parameter("inputs", list[str], argument),
    ]
    for group in GROUPS[name]:
        parameters += _parameters(group, name, is_brief)
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _parameter(name: str, kind: Any, info: Any) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind | None, default=info)


def _parameters(group: type[Group], command: str, is_brief: bool) -> Iterator[Parameter]:
    """Every default is None, so that a flag left out can be told from one that was given."""
    panel = "Options" if is_brief else SHARED.get(group, "Options")
    for name, option in options_of(group).items():
        flags, default = flags_of(group, name), default_text(group, name)
        kind = bool if option.parse is None else list[str] if option.repeatable else str
        metavar, help = option.metavar or None, option.help
        if len(option.metavar) > LONGEST_METAVAR:
            metavar, help = "CHOICE", f"{help} One of {option.metavar.replace('|', ', ')}."
        help += f" Default: {default}." if default else ""
        is_rare = is_brief and name not in COMMON_OPTIONS
        is_hidden = group in SHARED and (is_rare or name in IGNORED.get(command, ()))
        info = typer.Option(
            None,
            *flags,
            help=help,
            metavar=metavar,
            show_default=False,
            rich_help_panel=panel,
            hidden=is_hidden,
        )
        yield _parameter(name, kind, info)
        if option.parse is None:  # the opposite switch only serves to overrule a configuration
            opposite = flag(name if flags[0] != flag(name) else f"no_{name}")
            yield _parameter(f"opposite_{name}", bool, typer.Option(None, opposite, hidden=True))


def _parsed(command: str, values: dict[str, Any]) -> dict[str, Any]:
    flags = {}
    for group in GROUPS[command]:
        for name, option in options_of(group).items():
            if option.parse and values[name] not in (None, []):
                flags[name] = parse_value(option, values[name], flag(name))
            elif not option.parse and (values[name] or values[f"opposite_{name}"]):
                default = bool(getattr(group(), name))
                flags[name] = not default if values[name] else default
    return flags
