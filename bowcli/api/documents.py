"""`bowcli.read`."""

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Unpack

from bowcli.api.loading import public_label
from bowcli.api.parameters import READ_HELP, Path, ReadOptions
from bowcli.api.spelling import python_errors, warn_of
from bowcli.corpus.fields import NamedFields
from bowcli.corpus.reading import batches
from bowcli.errors import UsageError, suggestion
from bowcli.operations import inputs
from bowcli.report import Event, Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.options import Settings, options_of
from bowcli.settings.shared import Input, Run


@dataclass(frozen=True, slots=True)
class Document:
    """One document of an input."""

    id: str
    """Its id field or, without one, its path and line."""
    text: str
    """Its text, as the word rule gets it."""
    label: str | list[str] | None
    """Its label or its list of labels, if it has any."""


def read(*paths: Path, **options: Unpack[ReadOptions]) -> Iterator[Document]:
    """The documents of files and folders, one by one, exactly as a command would read them.

    Documents that are left out, such as those that `on_error="skip"` drops, give a warning at the
    end. The options are named as in a configuration file:
    """
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if name not in options_of(Input):
            raise TypeError(f"read has no option '{name}'.{suggestion(name, options_of(Input))}")
    with python_errors():
        checked = Input(**given)
        if not paths and not checked.files_from:
            raise UsageError("Name a file or a folder to read.")
        settings = Settings({name: getattr(checked, name) for name in given}, {})
        inputs.keep_one_labelling(settings)
    return _documents([os.fspath(path) for path in paths], settings)


def _documents(paths: list[str], settings: Settings) -> Iterator[Document]:
    report, options = Report(), settings[Input]
    with python_errors(), closing(Runtime(Run())) as runtime:
        paths = inputs.with_listed_paths(paths, options, report)
        name, walk = inputs.name_of(paths), inputs.find_files(paths, options, report)
        labeller = inputs.labeller_for(settings, runtime, report)
        opened = inputs.open_files(name, walk, options, NamedFields(settings), runtime, labeller)
        corpus = inputs.require_text(inputs.require_documents(opened, name))
        corpus.reading.affordable = runtime.budget.free
        for batch in batches(corpus.pieces(), corpus.reading):
            report.tally.absorb(batch.tally)
            report.tally.add(Event.DOCUMENT, len(batch.texts))
            yield from map(
                Document, batch.ids, batch.texts, map(public_label, batch.labels), strict=True
            )
        corpus.finish(report)
    report.note_events(report.tally)
    warn_of(report)


read.__doc__ = f"{read.__doc__}{READ_HELP}"
