"""Finds the files that paths name, and opens them as text, a matrix or a vocabulary."""

from collections.abc import Collection, Sequence

from bowcli.corpus.admission import REFUSALS
from bowcli.corpus.fields import NamedFields
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.reading import Reading
from bowcli.corpus.walk import STANDARD_INPUT, Walk, listed_paths
from bowcli.errors import DataError
from bowcli.formats.identity import Identity
from bowcli.formats.npz_reader import MatrixFile
from bowcli.formats.text import read_bytes
from bowcli.formats.vocabulary import parse_vocabulary_file
from bowcli.model import Vocabulary
from bowcli.report import Report, listing
from bowcli.runtime.budget import LARGEST_BATCH, MB
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Input
from bowcli.settings.values import text

Opened = Inputs | MatrixFile | Vocabulary


def with_listed_paths(paths: Sequence[str], settings: Input, report: Report) -> list[str]:
    """The paths, and then those of `files_from`."""
    found = list(paths)
    for path in settings.files_from:
        report.will_read(path)
        found += listed_paths(read_bytes(path), path, null=settings.null)
    return found


def find_files(
    paths: Sequence[str],
    settings: Input,
    report: Report,
    ignored: Collection[Identity | None] = (),
    *,
    needs_labels: bool = True,
) -> Walk:
    walk = Walk(settings, ignored, report.tally, needs_labels=needs_labels)
    for path in paths:
        if path == "-":
            report.will_read(path)
        walk.add(path)
    report.paths_read += walk.folders
    report.paths_read += [
        file.path
        for file in walk.files
        if file.size is not None
        and (file.is_named or not file.path.endswith((".npz", ".vocab.json")))
    ]
    return walk


def name_of(paths: Sequence[str]) -> str:
    names = [STANDARD_INPUT if path == "-" else text(path) for path in paths[:4]]
    return listing(names, 3) or "--files-from"


def open_files(
    name: str, walk: Walk, settings: Input, fields: NamedFields, runtime: Runtime
) -> Opened:
    reading = Reading(settings, min(LARGEST_BATCH, runtime.budget.free // 200), MB)
    inputs = Inputs(name, walk.files, reading, fields, runtime.folder.new_path)
    kind = inputs.saved_kind()
    if kind == "vocabulary":
        return parse_vocabulary_file(read_bytes(inputs.saved_path()), name)
    return MatrixFile(inputs.saved_path(), name) if kind == "matrix" else inputs


def require_documents(opened: Opened, name: str) -> Inputs | MatrixFile:
    if isinstance(opened, Vocabulary):
        raise DataError(f"{name}: {REFUSALS['vocabulary']}")
    return opened


def require_text(source: Inputs | MatrixFile) -> Inputs:
    if isinstance(source, MatrixFile):
        raise DataError(
            f"{source.name}: a matrix does not keep the order of words.\nGive the text."
        )
    return source
