"""Joins vocabularies, or count matrices, that were made from separate shards of a corpus."""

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
from bowcli.operations.recipe import Recipe
from bowcli.operations.repeats import Fingerprints, Repeats
from bowcli.operations.statistics import shelve
from bowcli.report import Event, Report, plural
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Pruning

Named = tuple[str, Vocabulary | MatrixFile]


class _Shard(Struct):
    """An input, once it is on the shelf: only one vocabulary at a time is in memory."""

    name: str
    kind: Kind | None  # None for a vocabulary
    columns_from: ColumnsFrom
    blank: Vocabulary  # without its terms and statistics
    part: Part
    # Checksums, each equal for shards that have the same:
    columns: object
    statistics: object
    content: object


def join(inputs: Iterable[Named], pruning: Pruning, runtime: Runtime, report: Report) -> Matrix:
    """Vocabularies give a matrix without rows. Inputs with fixed columns are not pruned."""
    opened = _shelve_each(inputs, runtime, report)
    first, vocabulary = next(opened)
    shards = [first, *(shard for shard, _ in opened)]
    _check_alike(shards)
    report.facts["input"] = plural(len(shards), "part|s")
    report.tally.add(Event.DOCUMENT, sum(shard.part.documents for shard in shards))
    if first.blank.hashing or any(shard.columns_from != "corpus" for shard in shards):
        matrix = _stack(shards, vocabulary)
    else:
        _check_whole(shards)
        parts, recipe = [shard.part for shard in shards], Recipe(vocabulary.analysis, pruning)
        matrix = prune_parts(parts, first.blank, recipe, runtime, report.tally)
    return replace(matrix, kind=first.kind or "counts")


def _shelve_each(
    inputs: Iterable[Named], runtime: Runtime, report: Report
) -> Iterator[tuple[_Shard, Vocabulary]]:
    repeats, shelf = Repeats(report.tally, runtime.budget.free), runtime.shelf
    for name, source in inputs:
        if isinstance(source, Vocabulary):
            yield _shard(runtime, name, source, None, [], ()), source
            continue
        with closing(source):
            matrix, vocabulary = source.matrix(), source.vocabulary
            require_counts(matrix, name, "merge")
            blocks = shelve(matrix, runtime)
            ids = (msgspec.json.decode(block.ids_json.read().data) for block in blocks)
            repeats.check([Fingerprints.of(some, shelf) for some in ids])
            yield _shard(runtime, name, vocabulary, matrix, blocks, source.fingerprint), vocabulary


def _shard(
    runtime: Runtime,
    name: str,
    vocabulary: Vocabulary,
    matrix: Matrix | None,
    blocks: list[StoredRows],
    checksums: tuple[int, ...],
) -> _Shard:
    part = as_part(vocabulary, blocks, runtime.shelf)
    if blocks:
        part.documents = sum(len(block.sizes) for block in blocks)
    columns = vocabulary.hashing, vocabulary.width, crc32(vocabulary.terms.packed().data)
    numbers = vocabulary.document_frequency, vocabulary.count
    statistics = vocabulary.documents, vocabulary.words, *(crc32(a.data) for a in numbers)
    blank = Vocabulary(
        analysis=vocabulary.analysis,
        hashing=vocabulary.hashing,
        pruned=vocabulary.pruned,
    )
    kind = matrix.kind if matrix else None
    columns_from: ColumnsFrom = matrix.columns_from if matrix else "corpus"
    return _Shard(
        name,
        kind,
        columns_from,
        blank,
        part,
        columns,
        statistics,
        checksums or (columns, statistics),
    )


def _check_alike(shards: list[_Shard]) -> None:
    first, seen = shards[0], dict[object, str]()
    for shard in shards:
        require_same_analysis(first.blank, first.name, shard.blank, shard.name)
        if shard.kind != first.kind:
            kinds = (f"a matrix of {s.kind}" if s.kind else "a vocabulary" for s in (first, shard))
            raise DataError(
                f"{first.name} and {shard.name} are {' and '.join(kinds)}.\nMerge one kind."
            )
        if shard.content in seen:
            raise DataError(
                f"{seen[shard.content]} and {shard.name} are the same part, given twice.\n"
                "Give each part once."
            )
        seen[shard.content] = shard.name


def _check_whole(shards: Sequence[_Shard]) -> None:
    for shard in shards:
        if shard.blank.hashing:
            raise _different_columns(shards[0], shard)
        if shard.blank.pruned:
            raise DataError(
                f"{shard.name} was pruned or cut to a list, so merged counts would be wrong.\n"
                "Make the parts without pruning or --top, and prune here."
            )


def _stack(shards: list[_Shard], vocabulary: Vocabulary) -> Matrix:
    """Parts that share their columns keep them."""
    first, origins = shards[0], {shard.columns_from for shard in shards}
    columns_from: ColumnsFrom = (
        "vocabulary" if "vocabulary" in origins else "list" if "list" in origins else "corpus"
    )
    for shard in shards:
        if shard.columns != first.columns or (
            columns_from == "vocabulary" and shard.statistics != first.statistics
        ):
            raise _different_columns(first, shard)
    if columns_from == "list":
        totals = np.zeros((2, vocabulary.width), np.int64)
        for terms in (shard.part.terms for shard in shards if shard.part.terms):
            totals += (
                terms.document_frequency.read().astype(np.int64),
                terms.count.read().astype(np.int64),
            )
        documents = sum(shard.part.documents for shard in shards)
        words = sum(shard.part.words for shard in shards)
        vocabulary = replace(
            vocabulary,
            documents=documents,
            words=words,
            document_frequency=totals[0],
            count=totals[1],
        )
    blocks = list(chain.from_iterable(shard.part.blocks for shard in shards))
    return Matrix(
        blocks=Lazy(blocks, 1, StoredRows.load), vocabulary=vocabulary, columns_from=columns_from
    )


def _different_columns(one: _Shard, other: _Shard) -> DataError:
    return DataError(
        f"{one.name} and {other.name} have different columns or idf.\n"
        "Make all parts with one --vocab, or one --features and sign, or with neither."
    )
