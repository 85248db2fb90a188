"""What a command is given: its parsed arguments, and the places for its results."""

import os
from collections.abc import Sequence
from functools import cached_property

from bowcli.cli.console import Display
from bowcli.cli.files import Files
from bowcli.corpus.fields import NamedFields
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.keeping import Keeping
from bowcli.corpus.labels import Labeller
from bowcli.errors import UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Table
from bowcli.operations.columns import analysis_for, recipe_for
from bowcli.operations.inputs import (
    Opened,
    keep,
    keep_one_labelling,
    labeller_for,
    name_of,
    open_files,
    require_documents,
    with_listed_paths,
)
from bowcli.operations.quoting import Lookup, with_fields
from bowcli.operations.recipe import Recipe, Source
from bowcli.report import Report
from bowcli.runtime.executors import Processes
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import SECOND_INPUTS
from bowcli.settings.options import Settings
from bowcli.settings.shared import Analysis, Input, Quoting, Run


class Invocation:
    """It stays in the command line: the library is handed only the parts that it uses."""

    def __init__(self, settings: Settings, paths: Sequence[str], display: Display) -> None:
        keep_one_labelling(settings)
        self.settings, self.paths, self.display = settings, paths, display
        self.report = Report()
        self.runtime = Runtime(settings[Run], Processes, display.progress)
        self.files = Files(settings, self.report)
        self._has_second_input = any(option in settings.given for option in SECOND_INPUTS)
        self._fields = NamedFields(settings, 2 if self._has_second_input else 1)

    @cached_property
    def _labeller(self) -> Labeller | None:
        return labeller_for(self.settings, self.runtime, self.report)

    def open_any(
        self,
        paths: Sequence[str] | None = None,
        *,
        needs_labels: bool = True,
        options: Input | None = None,
    ) -> Opened:
        """By default, the command's own inputs, with the command's own options."""
        options = options or self.settings[Input]
        if paths is None:
            paths = with_listed_paths(self.paths, options, self.report)
            paths = paths if paths or options.files_from else ["-"]
        if "-" in paths and os.isatty(0):  # someone is typing there
            self.display.close()
        walk = self.files.find(paths, needs_labels=needs_labels, jobs=self.runtime.budget.jobs)
        labeller = self._labeller if needs_labels else None
        opened = open_files(name_of(paths), walk, options, self._fields, self.runtime, labeller)
        flags = set(self.settings.flags_for(Input)) - {"--files-from", "--null"}
        if isinstance(opened, MatrixFile) and flags and not self._has_second_input:
            raise UsageError(
                f"{opened.name} is a matrix, and {min(flags)} is for reading text.\nLeave it out."
            )
        return opened

    def open(
        self, paths: Sequence[str] | None = None, *, needs_labels: bool = True
    ) -> Inputs | MatrixFile:
        opened = self.open_any(paths, needs_labels=needs_labels)
        return require_documents(opened, name_of(paths or self.paths or ["-"]))

    def keep(self, source: Source, *, text: bool = False) -> Lookup | None:
        """Sets aside the fields of --field and, if it is wanted and there is any, the text."""
        names = self.settings[Quoting].field
        if isinstance(source, Inputs):
            keeping = Keeping.of(names, text=text)
            return keep(source, keeping, self.runtime).take if keeping else None
        if "field" in self.settings.flags:
            raise UsageError(
                f"{source.name} is a matrix, which has no fields.\n"
                "Give the text that it was made from, with this matrix as --vocab."
            )
        return None

    def quote(self, table: Table, look_up: Lookup | None) -> Table:
        """Adds the fields of --field to a table about single documents."""
        names = self.settings[Quoting].field
        return with_fields(table, names, {"document": look_up}) if look_up else table

    def recipe(self, source: Source) -> Recipe:
        return recipe_for(source, self.settings, self.runtime.budget, self.report)

    def analysis(self, source: Source) -> Analysis:
        return analysis_for(source, self.settings, self.runtime.budget, self.report)

    def close(self) -> None:
        """Leaves nothing behind. It can be called while another thread is still at work."""
        self.files.staging.discard()
        self.runtime.close()
