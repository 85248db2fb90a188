"""`bowcli.neighbours`."""

from contextlib import closing
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from bowcli.api.spelling import python_errors
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError
from bowcli.formats.csr import from_csr, to_csr
from bowcli.model import Rows
from bowcli.operations.compare import Measure, compare_vectors
from bowcli.operations.search import find_neighbours, score_rows, search_for
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Metric, Similarity
from bowcli.settings.shared import Run
from bowcli.weighting import binary

LARGEST_VALUE = 1e15  # the search adds up products in float32


def neighbours(
    X: Any,
    top: int | None = None,
    *,
    metric: Metric = "cosine",
    threshold: float | None = None,
    queries: Any = None,
    jobs: int | None = None,
) -> csr_matrix:
    """The exact nearest rows of the matrix `X`, as `bowcli similarity -o scores.npz` gives them.

    Row i of the result holds the scores of the neighbours of row i of `queries` or, without
    queries, of `X` itself. A row is never its own neighbour. A distance of zero is stored.

    top: Neighbours for each row. Default: 10, or with a threshold all.
    metric: cosine, jaccard, euclidean or dot. The values are taken as float32.
    threshold: Only pairs at least this close. Without `top` and `queries`, each pair comes once.
    queries: A matrix with the same columns as `X`.
    jobs: Cores to use. Default: all that it may use.
    """
    with python_errors(), closing(Runtime(Run(jobs=jobs))) as runtime:
        options = Similarity(metric=metric, top=top, threshold=threshold)
        measure = Measure(options.metric or "cosine", "given")
        search = search_for(options, measure)
        corpus = _canonical(X, "X")
        asked = corpus if queries is None else _canonical(queries, "queries")
        rows, width = corpus.shape
        if asked.shape[1] != width:
            raise DataError(f"X has {width:,} columns, and queries {asked.shape[1]:,}.")
        if not (rows and width and asked.shape[0]):
            return csr_matrix((asked.shape[0], rows), dtype=np.float32)
        query_blocks = None if queries is None else _blocks(asked, measure)
        compared = compare_vectors(_blocks(corpus, measure), query_blocks, width, measure)
        found = find_neighbours(compared, search, runtime, Report())
        return to_csr(score_rows(compared, found), rows, "float32")


def _blocks(matrix: csr_matrix, measure: Measure) -> Lazy[Rows]:
    blocks = Lazy[Rows]([from_csr(matrix)])
    return blocks.map(binary) if measure.metric == "jaccard" else blocks


def _canonical(matrix: Any, name: str) -> csr_matrix:
    """A copy with sorted columns, and no zero or repeated cell."""
    if getattr(matrix, "ndim", None) != 2:
        raise TypeError(f"{name} must be a two-dimensional SciPy or NumPy matrix.")
    copy = csr_matrix(matrix, dtype=np.float32, copy=True)
    copy.sum_duplicates()
    copy.eliminate_zeros()
    if not np.abs(copy.data).max(initial=0) <= LARGEST_VALUE:
        raise DataError(f"{name} holds NaN, or a value beyond ±{LARGEST_VALUE:g}.")
    return copy
