"""Finds the files that paths name, and opens them as text, a matrix or a vocabulary."""

from collections.abc import Collection, Sequence
from itertools import combinations

from bowcli.corpus.admission import REFUSALS
from bowcli.corpus.fields import NamedFields
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.keeping import Keeping, KeptDocuments
from bowcli.corpus.labels import Labeller
from bowcli.corpus.reading import Reading, batches
from bowcli.corpus.records import several_labels
from bowcli.corpus.walk import STANDARD_INPUT, Walk, listed_paths
from bowcli.errors import DataError
from bowcli.formats.identity import Identity
from bowcli.formats.npz_reader import MatrixFile
from bowcli.formats.shard_reader import ShardedMatrix
from bowcli.formats.text import read_bytes
from bowcli.formats.vocabulary import parse_vocabulary_file
from bowcli.model import Label, Vocabulary, each_label
from bowcli.report import Report, listing
from bowcli.runtime.budget import LARGEST_BATCH, MB
from bowcli.runtime.machine import temporary_root
from bowcli.runtime.resources import Runtime
from bowcli.settings.locations import shown
from bowcli.settings.options import Settings
from bowcli.settings.shared import Input

type Opened = Inputs | MatrixFile | Vocabulary


def keep_one_labelling(settings: Settings) -> None:
    for pair in combinations(("label_from", "label_pattern", "labels"), 2):
        settings.keep_one(*pair)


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
    jobs: int = 1,
) -> Walk:
    walk = Walk(settings, ignored, report.tally, needs_labels=needs_labels, jobs=jobs)
    for path in paths:
        if path == "-":
            report.will_read(path)
        walk.add(path)
    return walk


def name_of(paths: Sequence[str]) -> str:
    names = [STANDARD_INPUT if path == "-" else shown(path) for path in paths[:4]]
    return listing(names, 3) or "--files-from"


def labeller_for(settings: Settings, runtime: Runtime, report: Report) -> Labeller | None:
    options = settings[Input]
    if options.label_pattern is not None:
        return Labeller.by_pattern(options.label_pattern)
    if options.labels is None:
        return None
    report.will_read(options.labels)
    return Labeller(table=_read_labels(options.labels, options, runtime))


def _read_labels(path: str, options: Input, runtime: Runtime) -> dict[str, Label]:
    """Any table that an input can be, with its ids read as text. An id may have several rows."""
    own = Input(text_field=("id",), label_field=options.label_field, encoding=options.encoding)
    walk = find_files([path], own, Report())
    cure = f"--labels takes a table with the columns id and {own.label_field}."
    no_fields = NamedFields(Settings({}, {}))
    corpus = Inputs(path, walk.files, Reading(own), no_fields, runtime.folder.new_path)
    found: list[tuple[str, Label]] = []
    try:
        for batch in batches(corpus.pieces(), corpus.reading):
            found += zip(batch.texts, batch.labels, strict=True)
    except DataError as error:
        raise DataError(f"{str(error).splitlines()[0]}\n{cure}") from error
    table: dict[str, Label] = {}
    for id, label in found:
        id = id.removeprefix("./")
        if label is not None and table.setdefault(id, label) != label:
            table[id] = several_labels(each_label(table[id]) + each_label(label))
    if not table:
        raise DataError(f"{shown(path)}: it holds no labels.\n{cure}")
    return table


def open_files(
    name: str,
    walk: Walk,
    settings: Input,
    fields: NamedFields,
    runtime: Runtime,
    labeller: Labeller | None,
) -> Opened:
    reading = Reading(settings, min(LARGEST_BATCH, runtime.budget.free // 200), MB)
    reading.labeller, reading.has_several_files = labeller, len(walk.files) > 1
    inputs = Inputs(name, walk.files, reading, fields, runtime.folder.new_path)
    kind = inputs.saved_kind()
    if kind == "vocabulary":
        return parse_vocabulary_file(read_bytes(inputs.saved_path()), name)
    if kind == "shards":
        return ShardedMatrix(inputs.saved_path(), name)
    return MatrixFile(inputs.saved_path(), name) if kind == "matrix" else inputs


def keep(corpus: Inputs, keeping: Keeping, runtime: Runtime) -> KeptDocuments:
    """Has the corpus set these parts of its documents aside while it is counted."""
    corpus.reading.keeping, corpus.kept = keeping, KeptDocuments(temporary_root())
    runtime.cleanup.callback(corpus.kept.close)
    return corpus.kept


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
