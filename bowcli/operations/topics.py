"""A corpus's topics, and the tables and the matrix that show them."""

from typing import Any

import numpy as np
from msgspec import Struct
lazy from sklearn.manifold import TSNE
lazy from sklearn.preprocessing import normalize

from bowcli.arrays.segments import Array
from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError
from bowcli.formats.csr import to_csr
from bowcli.learning.content_words import content_columns
from bowcli.learning.topics import NMF_STEPS, SEED, Topics, find_topics
from bowcli.model import Batch, Documents, Lists, Matrix, Picked, Rows, Sparse, Table, Vocabulary
from bowcli.operations.checks import wrong_kind
from bowcli.operations.quoting import as_cells
from bowcli.operations.statistics import ensure_statistics
from bowcli.operations.weigh import weigh
from bowcli.report import Report, plural
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Topics as Options
from bowcli.weighting import default_weighting

USUAL_TOPICS = 10
TERMS = 10
MOST_ON_A_MAP = 1200  # documents


class Analysed(Struct):
    topics: Topics
    rows: Sparse  # only for the documents' ids, labels and lengths
    weights: Any  # the CSR matrix that was factorised
    terms: Vocabulary
    columns: Array  # the columns of `terms` that `weights` has

    def top_terms(self, topic: int, number: int) -> list[str]:
        return self.terms.names(self.columns[self.topics.top_columns(topic, number)]).tolist()

    @property
    def names(self) -> list[str]:
        numbers = range(len(self.topics.shares))
        return [f"{topic + 1}: {', '.join(self.top_terms(topic, 3))}" for topic in numbers]


def analyse(
    matrix: Matrix, name: str, options: Options, runtime: Runtime, report: Report
) -> Analysed:
    if not matrix.has_terms:
        raise wrong_kind(matrix, name, "topics")
    if matrix.vocabulary.hashing and matrix.vocabulary.hashing.signed:
        raise DataError(f"{name} has signed counts, which have no topics.\nGive the text.")
    matrix = ensure_statistics(matrix, runtime, report)
    vocabulary = matrix.vocabulary
    if matrix.kind != "weights":
        matrix = weigh(matrix, default_weighting(vocabulary), runtime, report)
    columns = np.arange(vocabulary.width) if options.all_terms else content_columns(vocabulary)
    if not len(columns):
        raise DataError("Only function words and numbers are left.\nAdd --all-terms.")
    rows = Sparse.of(matrix.blocks)
    weights = normalize(to_csr([rows.as_rows()], vocabulary.width, "float32")[:, columns])
    most = min(int(np.count_nonzero(np.diff(weights.indptr))), len(columns))
    number = options.topics or min(USUAL_TOPICS, most)
    if number > most or not most:
        raise DataError(
            f"So few documents and terms allow {plural(most, 'topic|s')}.\nLower --topics."
        )
    runtime.budget.require(24 * number * sum(weights.shape), "So many topics", "Lower --topics.")
    steps = NMF_STEPS if options.method == "nmf" else None
    topics = find_topics(
        weights, number, options.method, lambda done: runtime.progress("Factorising", done, steps)
    )
    report.facts["topics"] = (
        f"{number:,} by {options.method}, from {plural(len(columns), 'term|s')}"
    )
    return Analysed(topics, rows, weights, vocabulary, columns)


def topic_table(analysed: Analysed) -> Table:
    shares = analysed.topics.shares
    terms = [analysed.top_terms(topic, TERMS) for topic in range(len(shares))]
    flat = Strings.of([term for own in terms for term in own])
    sizes = np.array(list(map(len, terms)))
    block = np.arange(1, len(shares) + 1), shares.astype(np.float32), Lists(flat, sizes, ", ")
    return Table(("topic", "share", "terms"), [block])


def document_table(analysed: Analysed) -> Table:
    """Each document's strongest topic. One without any of the terms has none."""
    weights = analysed.topics.documents
    best = np.abs(weights).argmax(axis=1)
    strongest = weights[np.arange(len(best)), best]
    topics = as_cells((best + 1).tolist())
    topics[strongest == 0] = None
    block = Picked.all_of(analysed.rows.ids), topics, strongest
    return Table(("document", "topic", "weight"), [block])


def typical_rows(analysed: Analysed) -> Array:
    """For each topic, the document that has most of its terms and least of any other's."""
    topics = analysed.topics
    return np.asarray((analysed.weights @ topics.terms.T * np.abs(topics.documents)).argmax(axis=0))


def topic_matrix(analysed: Analysed) -> Matrix:
    weights, rows = analysed.topics.documents, analysed.rows
    places, columns = np.nonzero(weights)
    sizes = np.bincount(places, minlength=len(weights))
    documents = Documents.of(Batch(ids=rows.ids, labels=rows.labels))
    block = Rows(sizes, columns, weights[places, columns], rows.lengths, documents)
    vocabulary = Vocabulary(analysis=analysed.terms.analysis, terms=Strings.of(analysed.names))
    return Matrix(blocks=Lazy([block]), vocabulary=vocabulary, kind="topics")


def map_of(analysed: Analysed) -> tuple[Array, Array]:
    """Places on a plane for a sample of the documents, by t-SNE, and their strongest topics."""
    weights, rng = analysed.topics.documents, np.random.default_rng(SEED)
    rows = rng.permutation(np.flatnonzero(weights.any(axis=1)))[:MOST_ON_A_MAP]
    if len(rows) < 4:
        raise DataError("A map needs four documents or more.")
    # The terms keep apart the documents that have the very same weights.
    hints = analysed.weights[rows] @ rng.normal(size=(len(analysed.columns), 16))
    points = np.hstack([weights[rows] / np.linalg.norm(weights[rows], axis=1)[:, None], hints / 12])
    tsne = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=400, random_state=SEED)
    return tsne.fit_transform(points), np.abs(weights[rows]).argmax(axis=1)
