"""Turns a corpus, and any queries, into the weighted vectors that `similarity` compares."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Matrix, StoredRows, Vocabulary, Weighting
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.counts import counted_freely, shelved
from bowcli.pipeline.job import Job
from bowcli.pipeline.queries import in_corpus_columns, second_matrix
from bowcli.pipeline.saved import (
    matrix_of,
    require_counts,
    require_same_analysis,
    reshaped,
    wrong_kind,
)
from bowcli.pipeline.sources import Source, given_columns, open_source
from bowcli.pipeline.weights import as_binary, weighted
from bowcli.settings.commands import Similarity
from bowcli.settings.shared import Pruning
from bowcli.similarity.vectors import Vectors
from bowcli.weighting import RAW, Weigher, default_weighting, factors


class Measure(Struct):
    metric: str
    weight: str

    @property
    def is_asymmetric(self) -> bool:
        """Whether weights meet a query's plain counts."""
        return (self.metric, self.weight) == ("dot", "bm25")


class Comparison(Struct):
    corpus: Vectors
    queries: Vectors  # the corpus itself, unless there are queries or the measure is asymmetric
    vocabulary: Vocabulary  # wide enough for both
    measure: Measure


def comparison(job: Job, source: Source) -> Comparison:
    options = job.settings[Similarity]
    asked: Source | Sequence[str] = options.query
    if options.against:
        asked = open_source(job, options.against, needs_labels=False)
    matrix, ever_had = _corpus(job, source, has_queries=bool(asked))
    job.report.facts["terms"] = "" if matrix.vocabulary.hashing else f"{matrix.vocabulary.width:,}"
    measure = _measure(job, matrix, source.name)
    if not asked:
        return _among_itself(job, matrix, measure)
    corpus = _weighted(job, matrix, measure)
    second = _queries(job, asked, corpus, source, ever_had, measure)
    queries = Vectors.of(second.blocks)
    wanted = np.bincount(queries.rows.columns, minlength=second.vocabulary.width) > 0
    return Comparison(Vectors.of(corpus.blocks, wanted), queries, second.vocabulary, measure)


def _among_itself(job: Job, matrix: Matrix, measure: Measure) -> Comparison:
    counts = None
    if measure.is_asymmetric and matrix.kind == "counts":
        blocks = Lazy(shelved(job, matrix), 1, StoredRows.load)
        matrix, counts = replace(matrix, blocks=blocks), Vectors.of(blocks)
    vectors = Vectors.of(_weighted(job, matrix, measure).blocks)
    return Comparison(vectors, counts or vectors, matrix.vocabulary, measure)


def _corpus(job: Job, source: Source, *, has_queries: bool) -> tuple[Matrix, Strings | None]:
    """The corpus, and all the terms that it had before pruning, if those can be known."""
    if isinstance(source, MatrixFile):
        matrix, is_whole = matrix_of(job, source), source.matrix().has_all_terms
        if matrix.kind == "scores":
            raise wrong_kind(matrix, source.name, "similarity")
        if has_queries and not is_whole and not source.vocabulary.hashing:
            note = "lacks some of its text's terms, so a query's other words are ignored."
            job.report.notes.append(f"{source.name} {note}")
        return matrix, source.vocabulary.terms if is_whole else None
    if not has_queries:
        return matrix_of(job, source), None
    columns = given_columns(job, source)
    analysis = columns.vocabulary.analysis if columns else resolve_analysis(job)
    whole = counted_freely(job, source, analysis, Pruning())
    return reshaped(job, whole, source.name, columns), whole.vocabulary.terms


def _measure(job: Job, matrix: Matrix, name: str) -> Measure:
    given, options = job.settings.given, job.settings[Similarity]
    if options.weight == "bm25" and options.metric != "dot" and not matrix.weighting:
        job.settings.keep_one("weight", "metric", why="bm25 scores by dot product")
        options = job.settings[Similarity]
    weight = _weight_of(matrix.weighting) if matrix.weighting else options.weight
    if given.get("weight", weight) != weight:
        raise UsageError(
            f"{name} is weighted already, by {weight}.\nLeave out --weight, or give counts."
        )
    if matrix.kind == "binary" and weight in ("count", "bm25"):
        raise wrong_kind(matrix, name, f"--weight {weight}")
    if options.metric == "jaccard":
        _require_presence(matrix, name)
        return Measure("jaccard", "binary")
    return Measure(given.get("metric", "dot" if weight == "bm25" else options.metric), weight)


def _weight_of(weighting: Weighting) -> str:
    if weighting.scheme == RAW:
        return "binary" if weighting.binary else "count"
    return "bm25" if weighting.scheme == "bm25" else "tfidf"


def _require_presence(matrix: Matrix, name: str) -> None:
    if matrix.weighting and factors(matrix.weighting.scheme)[1].can_be_zero:
        raise wrong_kind(matrix, name, "comparing sets of terms, some of which weigh nothing,")


def _weighted(job: Job, matrix: Matrix, measure: Measure) -> Matrix:
    if measure.metric == "jaccard" or (measure.weight == "binary" and not matrix.weighting):
        return as_binary(job, matrix)
    if matrix.weighting or measure.weight == "count":
        return matrix
    weighting = default_weighting(matrix.vocabulary)
    if _weight_of(weighting) != measure.weight:  # the vocabulary's is of the other sort
        plain = default_weighting(replace(matrix.vocabulary, weighting=None))
        weighting = Weighting("bm25", "none") if measure.weight == "bm25" else plain
    return weighted(job, matrix, weighting)


def _queries(
    job: Job,
    asked: Source | Sequence[str],
    corpus: Matrix,
    source: Source,
    ever_had: Strings | None,
    measure: Measure,
) -> Matrix:
    """In the corpus's columns, and weighed as it is."""
    queries = second_matrix(job, asked, corpus.vocabulary)
    if isinstance(asked, MatrixFile):
        _check_saved_columns(job, queries, asked.name, corpus, source)
        _check_saved_kind(queries, asked.name, corpus, source.name, measure)
    if queries.vocabulary.same_columns(corpus.vocabulary):
        queries.vocabulary = corpus.vocabulary
    else:
        queries = in_corpus_columns(queries, corpus.vocabulary, ever_had)
    if corpus.kind == "binary":
        return as_binary(job, queries)
    if corpus.weighting and queries.kind != "weights" and not measure.is_asymmetric:
        queries.blocks = queries.blocks.map(Weigher(corpus.weighting, queries.vocabulary))
    return queries


def _check_saved_columns(
    job: Job, queries: Matrix, name: str, corpus: Matrix, source: Source
) -> None:
    require_same_analysis(queries.vocabulary, name, corpus.vocabulary, source.name)
    if queries.vocabulary.same_columns(corpus.vocabulary):
        if queries.columns_from != "corpus" and not queries.vocabulary.hashing:
            note = "has no words outside its vocabulary, so they count in no norm; its text would."
            job.report.notes.append(f"{name} {note}")
    elif isinstance(source, MatrixFile) or not queries.has_all_terms or queries.kind == "weights":
        raise DataError(
            f"{name} and {source.name} have different columns.\nGive the text of {name}."
        )


def _check_saved_kind(
    queries: Matrix, name: str, corpus: Matrix, corpus_name: str, measure: Measure
) -> None:
    if corpus.kind == "binary" and queries.kind != "scores":
        _require_presence(queries, name)
        return
    has_same_idf = np.array_equal(queries.vocabulary.count, corpus.vocabulary.count)
    is_alike = queries.kind == "weights" and queries.weighting == corpus.weighting and has_same_idf
    if measure.is_asymmetric or not is_alike:
        takes_binary = bool(corpus.weighting and corpus.weighting.binary)
        require_counts(queries, name, f"weighing it like {corpus_name}", or_binary=takes_binary)
