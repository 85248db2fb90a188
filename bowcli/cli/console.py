"""All that a person sees: progress, the summary, errors, and tables on a terminal."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

lazy from rich.console import Console
lazy from rich.table import Table as RichTable
lazy from rich.text import Text

from bowcli.cli.progress import Bar
from bowcli.cli.safety import printable
from bowcli.report import LOST, Report
lazy from bowcli.cli.screen import render
lazy from bowcli.model import Table


def console(*, stderr: bool) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def print_error(message: str) -> None:
    lines = "\n".join(map(printable, message.split("\n")))
    console(stderr=True).print(Text.assemble(("error: ", "bold red"), lines), soft_wrap=True)


class Display:
    def __init__(self, *, is_quiet: bool) -> None:
        self._is_quiet, self._bar = is_quiet, None
        if not is_quiet and os.isatty(2):
            self._bar = Bar(partial(console, stderr=True))

    def close(self) -> None:
        """Ends the progress bar, as must happen before anything else goes to the terminal."""
        if self._bar:
            self._bar.close()

    def progress(self, stage: str, done: int | Callable[[], int], total: int | None) -> None:
        if self._bar:
            self._bar.update(stage, done, total)

    def table(self, table: Table) -> None:
        out = console(stderr=False)
        renderables = render(table, out.width)
        self.close()
        out.print(*renderables, sep="\n")
        out.print()

    def show(self, view: Callable[[int], Iterable[Any]]) -> None:
        """`view` takes the screen's width, and gives what Rich can print."""
        out = console(stderr=False)
        renderables = list(view(out.width))
        self.close()
        for renderable in renderables:
            out.print(renderable)

    def summary(self, report: Report) -> None:
        if self._is_quiet:
            if lost := report.lost.describe(LOST):
                sys.stderr.write(
                    f"bowcli: not in the result: {lost}. Leave out -q for their names.\n"
                )
            return
        lines = [(name, fact, "cyan") for name, fact in report.facts.items()]
        lines += [("note", note, "yellow") for note in report.notes]
        if not os.isatty(2):  # a log is searched, so keep each finding on one line
            width = max(len(name) for name, _, _ in lines)
            sys.stderr.writelines(
                f"{name:>{width}}  {printable(fact)}\n" for name, fact, _ in lines
            )
            return
        grid = RichTable.grid(padding=(0, 2))
        grid.add_column(justify="right", no_wrap=True)
        grid.add_column(overflow="fold")
        for name, fact, style in lines:
            grid.add_row(Text(name, style), Text(printable(fact)))
        console(stderr=True).print(grid)
