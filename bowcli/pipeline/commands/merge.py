from collections.abc import Iterator
from itertools import chain
from zlib import crc32

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.counting.merge import as_part
from bowcli.counting.parts import Part
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import ColumnsFrom, Kind, Matrix, StoredRows, Vocabulary
from bowcli.pipeline.counts import pruned, shelved
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.repeats import Fingerprints, Repeats
from bowcli.pipeline.saved import require_counts, require_same_analysis
from bowcli.pipeline.sources import open_any
from bowcli.pipeline.summary import describe_vocabulary
from bowcli.report import Event, plural
from bowcli.settings.shared import Pruning
from bowcli.settings.values import text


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


def run(job: Job) -> None:
    opened = _open_all(job)
    first, vocabulary = next(opened)
    if first.kind is None:
        delivery = Delivery(job, "vocabulary")
    else:
        delivery = Delivery(job, "matrix", has_terms=vocabulary.hashing is None)
    shards = [first, *(shard for shard, _ in opened)]
    _check_alike(shards)
    job.report.facts["input"] = plural(len(shards), "part|s")
    job.report.tally.add(Event.DOCUMENT, sum(shard.part.documents for shard in shards))
    if first.blank.hashing or any(shard.columns_from != "corpus" for shard in shards):
        matrix = _stacked(job, shards, vocabulary)
    else:
        matrix = _joined(job, shards)
    if first.kind is None:
        describe_vocabulary(job, matrix.vocabulary, "corpus")
        delivery.vocabulary(matrix.vocabulary)
    else:
        delivery.matrix(replace(matrix, kind=first.kind))


def _open_all(job: Job) -> Iterator[tuple[_Shard, Vocabulary]]:
    repeats, paths = Repeats(job.report.tally, job.budget.free), job.paths or ["-"]
    for done, path in enumerate(paths):
        job.progress("Reading", done, len(paths))
        source = open_any(job, [path])
        if isinstance(source, Vocabulary):
            yield _shard(job, text(path), source, None, [], ()), source
        elif isinstance(source, MatrixFile):
            matrix = source.matrix()
            require_counts(matrix, source.name, "merge")
            blocks = shelved(job, matrix)
            ids = (msgspec.json.decode(block.ids_json.read().data) for block in blocks)
            repeats.check([Fingerprints.of(some, job.shelf) for some in ids])
            yield (
                _shard(job, source.name, source.vocabulary, matrix, blocks, source.fingerprint),
                source.vocabulary,
            )
            source.close()
        else:
            raise DataError(
                f"{source.name}: neither a vocabulary nor a matrix.\n"
                "Make the parts with bowcli vocab, vectorize or hash."
            )


def _shard(
    job: Job,
    name: str,
    vocabulary: Vocabulary,
    matrix: Matrix | None,
    blocks: list[StoredRows],
    checksums: tuple[int, ...],
) -> _Shard:
    part = as_part(vocabulary, blocks, job.shelf)
    if blocks:
        part.documents = sum(len(block.sizes) for block in blocks)
    columns = vocabulary.hashing, vocabulary.width, crc32(vocabulary.terms.packed().data)
    numbers = vocabulary.document_frequency, vocabulary.count
    statistics = vocabulary.documents, vocabulary.words, *(crc32(a.data) for a in numbers)
    blank = Vocabulary(
        analysis=vocabulary.analysis,
        terms=Strings.of([]),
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


def _joined(job: Job, shards: list[_Shard]) -> Matrix:
    for shard in shards:
        if shard.blank.hashing:
            raise _different_columns(shards[0], shard)
        if shard.blank.pruned:
            raise DataError(
                f"{shard.name} was pruned or cut to a list, so merged counts would be wrong.\n"
                "Make the parts without pruning or --top, and prune here."
            )
    return pruned(job, [shard.part for shard in shards], shards[0].blank, job.settings[Pruning])


def _stacked(job: Job, shards: list[_Shard], vocabulary: Vocabulary) -> Matrix:
    """Parts that share their columns keep them."""
    if flags := job.settings.flags_for(Pruning):
        raise UsageError(f"These parts have fixed columns, which {flags[0]} cannot change.")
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
