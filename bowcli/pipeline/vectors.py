"""Turns a corpus, and any queries, into the weighted vectors that `similarity` compares."""

import numpy as np
from msgspec import Struct

from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Matrix, Search, StoredRows, Vocabulary, Weighting
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.counts import (
    counted_freely,
    matrix_of,
    require_counts,
    require_same_analysis,
    reshaped,
    shelved,
)
from bowcli.pipeline.job import Job
from bowcli.pipeline.queries import in_corpus_columns, second_matrix
from bowcli.pipeline.sources import Source, given_columns, open_source
from bowcli.pipeline.weights import as_binary, weighted
from bowcli.settings.commands import Similarity
from bowcli.settings.shared import Pruning
from bowcli.similarity.vectors import Vectors
from bowcli.weighting import Weigher, default_weighting, factors


class Comparison(Struct):
    corpus: Vectors
    queries: Vectors  # the corpus itself, unless there are queries or the weight is bm25
    vocabulary: Vocabulary  # wide enough for both
    search: Search


def comparison(job: Job, source: Source, top: int | None, threshold: float | None) -> Comparison:
    options = job.settings[Similarity]
    asked = open_source(job, options.against) if options.against else options.query
    matrix, ever_had = _corpus(job, source, has_queries=bool(asked))
    search = Search(*_metric_and_weight(job, matrix, source.name), top, threshold)
    is_asymmetric = search.weight == "bm25" and search.metric == "dot"
    counts = None
    if is_asymmetric and not asked and matrix.kind != "weights":
        blocks = shelved(job, matrix)
        matrix.blocks, counts = (Lazy(blocks, 1, StoredRows.load) for _ in range(2))
    corpus = _weighted(job, matrix, search)
    if not asked:
        vectors = Vectors.of(corpus.blocks)
        return Comparison(
            vectors, Vectors.of(counts) if counts else vectors, corpus.vocabulary, search
        )
    second = second_matrix(job, asked, corpus.vocabulary)
    if isinstance(asked, MatrixFile):
        _check_saved_queries(second, asked.name, corpus, source, is_asymmetric)
    if not (isinstance(asked, MatrixFile) and second.vocabulary.same_columns(corpus.vocabulary)):
        second = in_corpus_columns(second, corpus.vocabulary, ever_had)
    else:
        second.vocabulary = corpus.vocabulary
    if corpus.kind == "binary" or matrix.kind == "binary":
        second = (
            as_binary(second) if second.kind != "weights" or corpus.kind == "binary" else second
        )
    if corpus.weighting and second.kind != "weights" and not is_asymmetric:
        second.blocks = second.blocks.map(Weigher(corpus.weighting, second.vocabulary))
    queries = Vectors.of(second.blocks)
    wanted = np.bincount(queries.rows.columns, minlength=second.vocabulary.width) > 0
    return Comparison(Vectors.of(corpus.blocks, wanted), queries, second.vocabulary, search)


def _corpus(job: Job, source: Source, *, has_queries: bool) -> tuple[Matrix, Strings | None]:
    """The corpus, and all the terms that it had before pruning, if those can be known."""
    is_cut = "vocab" in job.settings.given or job.settings.given_for(Pruning)
    if has_queries and is_cut and not isinstance(source, MatrixFile):
        columns = given_columns(job, source)
        analysis = columns.vocabulary.analysis if columns else resolve_analysis(job)
        whole = counted_freely(job, source, analysis, Pruning())
        return reshaped(job, whole, source.name, columns), whole.vocabulary.terms
    matrix = matrix_of(job, source)
    if matrix.kind == "scores":
        require_counts(matrix, source.name, "similarity")
    if not isinstance(source, MatrixFile):
        return matrix, matrix.vocabulary.terms
    if not source.vocabulary.pruned and source.matrix().origin == "corpus":
        return matrix, source.vocabulary.terms
    if has_queries and not source.vocabulary.hashing:
        job.report.notes.append(
            f"{source.name} lacks some of its text's terms, so a query's other words are ignored."
        )
    return matrix, None


def _metric_and_weight(job: Job, matrix: Matrix, name: str) -> tuple[str, str]:
    options, given = job.settings[Similarity], job.settings.given
    weight = options.weight
    if matrix.weighting:
        own = {"bm25": "bm25", "nnn": "count", "bnn": "binary"}.get(
            matrix.weighting.scheme, "tfidf"
        )
        if given.get("weight", own) != own:
            raise UsageError(
                f"{name} is weighted already, by {own}.\nLeave out --weight, or give counts."
            )
        if options.metric == "jaccard" and factors(matrix.weighting.scheme)[1].can_be_zero:
            require_counts(matrix, name, "jaccard, since weights of zero are not stored,")
        weight = own
    elif matrix.kind == "binary" and given.get("weight") in ("count", "bm25"):
        require_counts(matrix, name, f"--weight {weight}", or_binary=False)
    if options.metric == "jaccard":
        return "jaccard", "binary"
    if weight != "bm25":
        return options.metric, weight
    if not matrix.weighting and given.get("metric", "dot") != "dot":
        raise UsageError("--weight bm25 scores by dot product.\nLeave out --metric.")
    return given.get("metric", "dot"), weight


def _weighted(job: Job, matrix: Matrix, search: Search) -> Matrix:
    if search.metric == "jaccard" or (search.weight == "binary" and not matrix.weighting):
        return as_binary(matrix)
    if matrix.weighting or search.weight == "count":
        return matrix
    if search.weight == "bm25":
        return weighted(job, matrix, Weighting("bm25", "none"))
    return weighted(job, matrix, default_weighting(matrix.vocabulary))


def _check_saved_queries(
    queries: Matrix, name: str, corpus: Matrix, source: Source, is_asymmetric: bool
) -> None:
    own, theirs = queries.vocabulary, corpus.vocabulary
    require_same_analysis(own, name, theirs, source.name)
    if not own.same_columns(theirs) and (
        isinstance(source, MatrixFile) or own.hashing or own.pruned or queries.kind == "weights"
    ):
        raise DataError(
            f"{name} and {source.name} have different columns.\n"
            f"Make {name} with the other's --vocab, or give its text."
        )
    if queries.kind == "weights" and corpus.kind != "binary":
        is_alike = queries.weighting == corpus.weighting and np.array_equal(own.count, theirs.count)
        if is_asymmetric or not is_alike:
            require_counts(queries, name, f"weighing it as {source.name} is weighed")
    elif queries.kind == "scores":
        require_counts(queries, name, "similarity")
