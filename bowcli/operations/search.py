"""Finds neighbours and near-duplicates among the vectors of a comparison."""

from collections.abc import Iterator

import numpy as np

from bowcli.arrays.segments import owners, stable_order
from bowcli.arrays.threads import Lazy
from bowcli.errors import UsageError
from bowcli.model import Batch, Documents, Rows, Search
from bowcli.operations.compare import Comparison, Measure
from bowcli.operations.finding import finder_for
from bowcli.report import Event, Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Similarity
from bowcli.similarity import layout
from bowcli.similarity.search import Neighbours

RANGES = {"cosine": (-1, 1), "jaccard": (0, 1), "euclidean": (0, np.inf), "dot": (-np.inf, np.inf)}
NEIGHBOURS = 10
DUPLICATE_SCORE = 0.9


def search_for(options: Similarity, measure: Measure) -> Search:
    top, threshold = options.top, options.threshold
    low, high = RANGES[measure.metric]
    if threshold is not None and not low <= threshold <= high:
        raise UsageError(f"--threshold: {measure.metric} scores run from {low} to {high}.")
    if options.groups or options.unique:
        if measure.is_asymmetric:
            raise UsageError(
                "bm25 ranks answers to a query; it cannot tell duplicates.\nUse tfidf."
            )
        if threshold is None and high != 1:
            raise UsageError(
                f"There is no usual threshold for {measure.metric}.\nGive --threshold."
            )
        threshold = DUPLICATE_SCORE if threshold is None else threshold
    elif threshold is None:
        top = top or NEIGHBOURS
    return Search(measure.metric, measure.weight, top, threshold)


def find_neighbours(
    compared: Comparison, search: Search, runtime: Runtime, report: Report
) -> Iterator[Neighbours]:
    candidates, total = layout.OTHERS, len(compared.queries)
    if compared.has_queries:
        candidates = layout.ANY
    elif search.top is None and compared.queries is compared.corpus:
        candidates = layout.LATER  # each pair once
    pairs, unmatched, without_terms = 0, 0, list[int]()
    find = finder_for(compared, search, candidates, runtime, report)
    for found in find(np.arange(total)):
        without_terms += found.strangers.tolist()
        pairs += len(found.rows)
        unmatched += int(np.count_nonzero(found.sizes == 0))
        runtime.progress("Comparing", int(found.queries[-1]) + 1, total)
        yield found
    report.facts["pairs"] = f"{pairs:,}"
    if compared.has_queries:
        report.facts["queries"] = f"{total:,}, {unmatched:,} with no match"
        ids = compared.queries.rows.ids
        if ids and without_terms:
            strangers = [ids[row] for row in without_terms]
            report.tally.add(Event.STRANGER, len(strangers), *strangers)
            report.notes.append(
                f"No known word in {len(strangers):,} of the queries: {', '.join(strangers[:10])}"
            )


def score_rows(compared: Comparison, found: Iterator[Neighbours]) -> Lazy[Rows]:
    """A row for each query, and a column for each document of the corpus."""
    queries = compared.queries.rows

    def rows(block: Neighbours) -> Rows:
        own = slice(block.queries[0], block.queries[-1] + 1)
        order = stable_order(owners(block.sizes) * len(compared.corpus) + block.rows)
        documents = Documents.of(Batch(ids=queries.ids[own], labels=queries.labels[own]))
        return Rows(
            block.sizes, block.rows[order], block.scores[order], queries.lengths[own], documents
        )

    return Lazy(found, 1, rows)
