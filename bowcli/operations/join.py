"""Joins vocabularies, or count matrices, that were made from separate parts of a corpus."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from zlib import crc32

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.threads import Lazy
from bowcli.counting.merge import as_part
from bowcli.counting.parts import Part
from bowcli.errors import DataError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import ColumnsFrom, Kind, Matrix, StoredRows, Vocabulary
from bowcli.operations.checks import require_counts, require_same_analysis
from bowcli.operations.count import prune_parts
from bowcli.operations.passes import shelve
from bowcli.operations.recipe import Recipe
from bowcli.operations.repeats import Fingerprints, Repeats
from bowcli.report import Event, Report, plural
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Pruning

type Named = tuple[str, Vocabulary | MatrixFile]


class _Input(Struct):
    """An input that is on the shelf, so that only one vocabulary at a time is in memory."""

    name: str
    kind: Kind | None  # None for a vocabulary
    columns_from: ColumnsFrom
    blank: Vocabulary  # without its terms and statistics
    part: Part
    # These are checksums, by which two inputs are compared.
    columns: object
    statistics: object
    content: object


def join(sources: Iterable[Named], pruning: Pruning, runtime: Runtime, report: Report) -> Matrix:
    """Vocabularies give a matrix without rows. Inputs with fixed columns are not pruned."""
    opened = _shelve_each(sources, runtime, report)
    first, vocabulary = next(opened)
    inputs = [first, *(own for own, _ in opened)]
    _check_alike(inputs)
    report.facts["input"] = plural(len(inputs), "part|s")
    report.tally.add(Event.DOCUMENT, sum(own.part.documents for own in inputs))
    if first.blank.hashing or any(own.columns_from != "corpus" for own in inputs):
        matrix = _stack(inputs, vocabulary)
    else:
        _check_whole(inputs)
        parts, recipe = [own.part for own in inputs], Recipe(vocabulary.analysis, pruning)
        matrix = prune_parts(parts, first.blank, recipe, runtime, report.tally)
    return replace(matrix, kind=first.kind or "counts")


def _shelve_each(
    sources: Iterable[Named], runtime: Runtime, report: Report
) -> Iterator[tuple[_Input, Vocabulary]]:
    repeats, shelf = Repeats(report.tally, runtime.budget.free), runtime.shelf
    for name, source in sources:
        if isinstance(source, Vocabulary):
            yield _as_input(runtime, name, source, None, [], ()), source
            continue
        with closing(source):
            matrix, vocabulary = source.matrix(), source.vocabulary
            require_counts(matrix, name, "merge")
            blocks = shelve(matrix, runtime)
            ids = (msgspec.json.decode(block.ids_json.read().data) for block in blocks)
            repeats.check([Fingerprints.of(some, shelf) for some in ids])
            own = _as_input(runtime, name, vocabulary, matrix, blocks, source.fingerprint)
            yield own, vocabulary


def _as_input(
    runtime: Runtime,
    name: str,
    vocabulary: Vocabulary,
    matrix: Matrix | None,
    blocks: list[StoredRows],
    checksums: tuple[int, ...],
) -> _Input:
    part = as_part(vocabulary, blocks, runtime.shelf)
    if blocks:
        part.documents = sum(len(block.sizes) for block in blocks)
    columns = vocabulary.hashing, vocabulary.width, crc32(vocabulary.terms.packed().data)
    numbers = vocabulary.document_frequency, vocabulary.count
    statistics = vocabulary.documents, vocabulary.words, *(crc32(a.data) for a in numbers)
    blank = Vocabulary(
        analysis=vocabulary.analysis, hashing=vocabulary.hashing, pruned=vocabulary.pruned
    )
    kind = matrix.kind if matrix else None
    columns_from: ColumnsFrom = matrix.columns_from if matrix else "corpus"
    content = checksums or (columns, statistics)
    return _Input(name, kind, columns_from, blank, part, columns, statistics, content)


def _check_alike(inputs: list[_Input]) -> None:
    first, seen = inputs[0], dict[object, str]()
    for own in inputs:
        require_same_analysis(first.blank, first.name, own.blank, own.name)
        if own.kind != first.kind:
            kinds = (f"a matrix of {s.kind}" if s.kind else "a vocabulary" for s in (first, own))
            raise DataError(
                f"{first.name} and {own.name} are {' and '.join(kinds)}.\nMerge one kind."
            )
        if own.content in seen:
            raise DataError(
                f"{seen[own.content]} and {own.name} are the same part, given twice.\n"
                "Give each part once."
            )
        seen[own.content] = own.name


def _check_whole(inputs: Sequence[_Input]) -> None:
    for own in inputs:
        if own.blank.hashing:
            raise _different_columns(inputs[0], own)
        if own.blank.pruned:
            raise DataError(
                f"{own.name} was pruned or cut to a list, so merged counts would be wrong.\n"
                "Make the parts without pruning or --top, and prune here."
            )


def _stack(inputs: list[_Input], vocabulary: Vocabulary) -> Matrix:
    """Parts that share their columns keep them."""
    first, origins = inputs[0], {own.columns_from for own in inputs}
    columns_from: ColumnsFrom = "corpus"
    if "vocabulary" in origins:
        columns_from = "vocabulary"
    elif "list" in origins:
        columns_from = "list"
    for own in inputs:
        if own.columns != first.columns or (
            columns_from == "vocabulary" and own.statistics != first.statistics
        ):
            raise _different_columns(first, own)
    if columns_from == "list":
        vocabulary = _with_summed_statistics(vocabulary, [own.part for own in inputs])
    blocks = list(chain.from_iterable(own.part.blocks for own in inputs))
    return Matrix(
        blocks=Lazy(blocks, 1, StoredRows.load), vocabulary=vocabulary, columns_from=columns_from
    )


def _with_summed_statistics(vocabulary: Vocabulary, parts: list[Part]) -> Vocabulary:
    frequency, count = np.zeros((2, vocabulary.width), np.int64)
    for part in parts:
        if part.terms:
            frequency += part.terms.document_frequency.read().astype(np.int64)
            count += part.terms.count.read().astype(np.int64)
    return replace(
        vocabulary,
        documents=sum(part.documents for part in parts),
        words=sum(part.words for part in parts),
        document_frequency=frequency,
        count=count,
    )


def _different_columns(one: _Input, other: _Input) -> DataError:
    return DataError(
        f"{one.name} and {other.name} have different columns or idf.\n"
        "Make all parts with one --vocab, or one --features and sign, or with neither."
    )
