"""Turns a corpus, and any queries, into the weighted vectors that `similarity` compares."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Matrix, Rows, StoredRows, Vocabulary, Weighting
from bowcli.operations.checks import require_counts, require_same_analysis, wrong_kind
from bowcli.operations.compiling import expect_loops
from bowcli.operations.count import count
from bowcli.operations.passes import shelve
from bowcli.operations.realign import realign
from bowcli.operations.recipe import Recipe, Source
from bowcli.operations.second import count_second, in_corpus_columns
from bowcli.operations.vectorize import vectorize
from bowcli.operations.weigh import make_binary, weigh
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Similarity
from bowcli.similarity import kernel
from bowcli.similarity.vectors import Vectors
from bowcli.weighting import RAW, Weigher, binary, default_weighting, factors

SURELY_LARGE = 1 << 20  # bytes of a corpus, whose search among itself needs machine code


class Measure(Struct):
    metric: str
    weight: str

    @property
    def is_asymmetric(self) -> bool:
        """Whether the corpus is weighted while the queries stay plain counts."""
        return (self.metric, self.weight) == ("dot", "bm25")


class Comparison(Struct):
    corpus: Vectors
    queries: Vectors  # the corpus itself, unless there are queries or the measure is asymmetric
    width: int
    measure: Measure
    has_queries: bool


def compare(
    source: Source,
    asked: Source | Sequence[str] | None,
    recipe: Recipe,
    options: Similarity,
    runtime: Runtime,
    report: Report,
) -> tuple[Comparison, Vocabulary]:
    """The vectors of the source and of the queries `asked`, and a vocabulary for both."""
    if asked is None:
        if (source.size or 0) > SURELY_LARGE:
            expect_loops(kernel.LOOPS, runtime)  # these take the longest to compile
        matrix, ever_had = vectorize(source, recipe, runtime, report), None
    else:
        matrix, ever_had = _searched_corpus(source, recipe, runtime, report)
    if matrix.kind == "scores":
        raise wrong_kind(matrix, source.name, "similarity")
    if matrix.kind == "topics":
        return _by_topics(matrix, source.name, asked, options), matrix.vocabulary
    report.facts["terms"] = "" if matrix.vocabulary.hashing else f"{matrix.vocabulary.width:,}"
    measure = _measure(options, matrix, source.name)
    if asked is None:
        return _among_itself(matrix, measure, runtime, report), matrix.vocabulary
    corpus = _weigh_for(measure, matrix, runtime, report)
    second = count_second(asked, corpus.vocabulary.analysis, runtime, report)
    if isinstance(asked, MatrixFile):
        _check_saved_columns(second, asked.name, corpus, source, report)
        _check_saved_kind(second, asked.name, corpus, source.name, measure)
    second = _like_corpus(second, corpus, ever_had, measure)
    compared = compare_vectors(corpus.blocks, second.blocks, second.vocabulary.width, measure)
    return compared, second.vocabulary


def compare_vectors(
    corpus: Lazy[Rows], queries: Lazy[Rows] | None, width: int, measure: Measure
) -> Comparison:
    """For rows that are weighted already."""
    if queries is None:
        vectors = Vectors.of(corpus)
        return Comparison(vectors, vectors, width, measure, has_queries=False)
    asked = Vectors.of(queries)
    wanted = np.zeros(width, bool)
    wanted[asked.rows.columns] = True
    narrowed = Vectors.of(corpus, wanted if 2 * np.count_nonzero(wanted) < width else None)
    return Comparison(narrowed, asked, width, measure, has_queries=True)


def _by_topics(
    matrix: Matrix, name: str, asked: Source | Sequence[str] | None, options: Similarity
) -> Comparison:
    if asked is not None or options.weight or options.metric == "jaccard":
        raise UsageError(
            f"{name} holds topics, so its rows can only be compared with each other, as they are.\n"
            "Give the text for queries, weights or sets of terms."
        )
    measure = Measure(options.metric or "cosine", "topics")
    return compare_vectors(matrix.blocks, None, matrix.vocabulary.width, measure)


def _among_itself(matrix: Matrix, measure: Measure, runtime: Runtime, report: Report) -> Comparison:
    is_asymmetric = measure.is_asymmetric and matrix.kind == "counts"
    if is_asymmetric:  # the counts are read twice: to be weighed, and as the queries
        matrix = replace(matrix, blocks=Lazy(shelve(matrix, runtime), 1, StoredRows.load))
    weights = _weigh_for(measure, matrix, runtime, report).blocks
    compared = compare_vectors(weights, None, matrix.vocabulary.width, measure)
    return replace(compared, queries=Vectors.of(matrix.blocks)) if is_asymmetric else compared


def _searched_corpus(
    source: Source, recipe: Recipe, runtime: Runtime, report: Report
) -> tuple[Matrix, Strings | None]:
    """The corpus, and all the terms that it had before pruning, if those can be known."""
    if not isinstance(source, MatrixFile):
        whole = count(source, Recipe(recipe.analysis), runtime, report)
        return realign(whole, source.name, recipe, runtime, report.tally), whole.vocabulary.terms
    matrix = vectorize(source, recipe, runtime, report)
    is_whole = source.matrix().has_all_terms
    if not is_whole and not source.vocabulary.hashing:
        note = "lacks some of its text's terms, so a query's other words are ignored."
        report.notes.append(f"{source.name} {note}")
    return matrix, source.vocabulary.terms if is_whole else None


def _measure(options: Similarity, matrix: Matrix, name: str) -> Measure:
    weight = _weight_of(matrix.weighting) if matrix.weighting else options.weight or "tfidf"
    if options.weight not in (None, weight):
        raise UsageError(
            f"{name} is weighted already, by {weight}.\nLeave out --weight, or give counts."
        )
    if matrix.kind == "binary" and weight in ("count", "bm25"):
        raise wrong_kind(matrix, name, f"--weight {weight}")
    if options.metric == "jaccard":
        _require_presence(matrix, name)
        return Measure("jaccard", "binary")
    return Measure(options.metric or ("dot" if weight == "bm25" else "cosine"), weight)


def _weight_of(weighting: Weighting) -> str:
    if weighting.scheme == RAW:
        return "binary" if weighting.binary else "count"
    return "bm25" if weighting.scheme == "bm25" else "tfidf"


def _require_presence(matrix: Matrix, name: str) -> None:
    if matrix.weighting and factors(matrix.weighting.scheme)[1].can_be_zero:
        raise wrong_kind(matrix, name, "comparing sets of terms, some of which weigh nothing,")


def _weigh_for(measure: Measure, matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    if measure.metric == "jaccard" or (measure.weight == "binary" and not matrix.weighting):
        return make_binary(matrix, runtime, report)
    if matrix.weighting or measure.weight == "count":
        return matrix
    weighting = default_weighting(matrix.vocabulary)
    if _weight_of(weighting) != measure.weight:  # the vocabulary's is of the other sort
        plain = default_weighting(replace(matrix.vocabulary, weighting=None))
        weighting = Weighting("bm25", "none") if measure.weight == "bm25" else plain
    return weigh(matrix, weighting, runtime, report)


def _like_corpus(
    queries: Matrix, corpus: Matrix, ever_had: Strings | None, measure: Measure
) -> Matrix:
    """In the corpus's columns, and weighed as it is."""
    if queries.vocabulary.same_columns(corpus.vocabulary):
        queries.vocabulary = corpus.vocabulary
    else:
        queries = in_corpus_columns(queries, corpus.vocabulary, ever_had)
    if corpus.kind == "binary":
        queries.blocks = queries.blocks.map(binary)
    elif corpus.weighting and queries.kind != "weights" and not measure.is_asymmetric:
        queries.blocks = queries.blocks.map(Weigher(corpus.weighting, queries.vocabulary))
    return queries


def _check_saved_columns(
    queries: Matrix, name: str, corpus: Matrix, source: Source, report: Report
) -> None:
    require_same_analysis(queries.vocabulary, name, corpus.vocabulary, source.name)
    if queries.vocabulary.same_columns(corpus.vocabulary):
        if queries.columns_from != "corpus" and not queries.vocabulary.hashing:
            note = "has no words outside its vocabulary, so they count in no norm; its text would."
            report.notes.append(f"{name} {note}")
    elif isinstance(source, MatrixFile) or not queries.has_all_terms or queries.kind == "weights":
        raise DataError(
            f"{name} and {source.name} have different columns.\nGive the text of {name}."
        )


def _check_saved_kind(
    queries: Matrix, name: str, corpus: Matrix, corpus_name: str, measure: Measure
) -> None:
    if corpus.kind == "binary" and queries.has_terms:
        _require_presence(queries, name)
        return
    has_same_idf = np.array_equal(queries.vocabulary.count, corpus.vocabulary.count)
    is_alike = queries.kind == "weights" and queries.weighting == corpus.weighting and has_same_idf
    if measure.is_asymmetric or not is_alike:
        takes_binary = bool(corpus.weighting and corpus.weighting.binary)
        require_counts(queries, name, f"weighing it like {corpus_name}", or_binary=takes_binary)
