from collections.abc import Iterator, Sequence

import numpy as np

from bowcli.arrays.segments import Array, owners, stable_order, steps
from bowcli.arrays.strings import STEP, Strings
from bowcli.arrays.threads import Lazy
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.plain import listed_name
from bowcli.errors import UsageError
from bowcli.inspection import TABLE_ROWS
from bowcli.model import (
    Batch,
    Cells,
    Documents,
    Lists,
    Matrix,
    Picked,
    Rows,
    Search,
    Sparse,
    Table,
    Vocabulary,
)
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.sources import Source, open_source
from bowcli.pipeline.vectors import Comparison, Measure, comparison
from bowcli.report import Event, plural
from bowcli.settings.commands import Similarity
from bowcli.settings.shared import Analysis, Input, Output
from bowcli.similarity import kernel
from bowcli.similarity.explain import Explainer
from bowcli.similarity.groups import KEPT, copies_among, near_duplicates
from bowcli.similarity.search import Neighbours, Searcher

Pairs = tuple[Array, Array, Array]  # query rows, corpus rows and scores
RANGES = {"cosine": (-1, 1), "jaccard": (0, 1), "euclidean": (0, np.inf), "dot": (-np.inf, np.inf)}
CONFLICTS = (
    ("query", "against"),
    ("groups", "unique"),
    *((mode, other) for mode in ("groups", "unique") for other in ("query", "against", "top")),
    ("unique", "explain"),
)


def run(job: Job) -> None:
    for pair in CONFLICTS:
        job.settings.keep_one(*pair)
    options = job.settings[Similarity]
    delivery = Delivery(
        job, "records" if options.unique else "table" if options.groups else "scores"
    )
    if options.explain and delivery.format == "npz":
        raise UsageError("A matrix has no place for --explain.\nWrite .tsv, .csv or .jsonl.")
    source = open_source(job)
    if isinstance(source, Inputs):
        source.reading.keeps_records = options.unique
        source.reading.keeps_digests = options.groups or options.unique
        is_own_words = (
            "vocab" not in job.settings.given and job.settings[Analysis].analyzer == "word"
        )
        if (options.groups or options.unique) and is_own_words:
            job.settings.given.setdefault("ngrams", (1, 2))  # words alone cannot tell their order
    compared = comparison(job, source)
    search = _search(options, compared.measure)
    job.report.facts["score"] = f"{search.metric} over {search.weight}"
    job.progress("Indexing", 0, None)
    if options.groups or options.unique:
        _group(job, delivery, compared, search, source)
        return
    found = _neighbours(job, compared, search)
    if delivery.format == "npz":
        delivery.matrix(_as_matrix(compared, search, found))
        return
    pairs = ((np.repeat(block.queries, block.sizes), block.rows, block.scores) for block in found)
    delivery.table(_as_table(job, delivery, compared, "neighbour", pairs))


def _search(options: Similarity, measure: Measure) -> Search:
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
        threshold = 0.9 if threshold is None else threshold
    elif threshold is None:
        top = top or 10
    return Search(measure.metric, measure.weight, top, threshold)


def _searcher(compared: Comparison, search: Search, candidates: int) -> Searcher:
    return Searcher(
        compared.corpus, compared.queries, compared.vocabulary.width, search, candidates
    )


def _neighbours(job: Job, compared: Comparison, search: Search) -> Iterator[Neighbours]:
    options, total = job.settings[Similarity], len(compared.queries)
    has_queries = bool(options.query or options.against)
    is_once = search.top is None and compared.queries is compared.corpus
    searcher = _searcher(
        compared, search, kernel.ANY if has_queries else kernel.LATER if is_once else kernel.OTHERS
    )
    pairs = unmatched = 0
    for found in searcher.neighbours(np.arange(total), job.budget.jobs):
        pairs += len(found.rows)
        unmatched += int(np.count_nonzero(found.sizes == 0))
        job.progress("Comparing", int(found.queries[-1]) + 1, total)
        yield found
    job.report.facts["pairs"] = f"{pairs:,}"
    if has_queries:
        job.report.facts["queries"] = f"{total:,}, {unmatched:,} with no match"
        if strangers := [
            compared.queries.rows.ids[row] for row in searcher.queries_sharing_nothing()
        ]:
            job.report.notes.append(
                f"No known word in {len(strangers):,} of the queries: {', '.join(strangers[:10])}"
            )


def _as_table(
    job: Job, delivery: Delivery, compared: Comparison, other: str, pairs: Iterator[Pairs]
) -> Table:
    """A screen always has the shared terms, for the rows that it shows."""
    corpus, queries = compared.corpus.rows, compared.queries.rows
    explains = job.settings[Similarity].explain or delivery.is_screen
    explainer = Explainer(corpus, queries) if explains else None

    def blocks() -> Iterator[Sequence[Cells]]:
        done = 0
        for own, theirs, scores in pairs:
            cells: list[Cells] = [Picked(queries.ids, own), Picked(corpus.ids, theirs), scores]
            if explainer:
                shown = max(TABLE_ROWS - done, 0) if delivery.is_screen else None
                columns, sizes = explainer.columns(own[:shown], theirs[:shown])
                cells.append(Lists(compared.vocabulary.names(columns), sizes, ", "))
            done += len(scores)
            yield cells

    return Table(("document", other, "score", *["terms"] * explains), blocks())


def _as_matrix(compared: Comparison, search: Search, found: Iterator[Neighbours]) -> Matrix:
    queries = compared.queries.rows

    def rows(block: Neighbours) -> Rows:
        own = slice(block.queries[0], block.queries[-1] + 1)
        order = stable_order(owners(block.sizes) * len(compared.corpus) + block.rows)
        documents = Documents.of(Batch(ids=queries.ids[own], labels=queries.labels[own]))
        return Rows(
            block.sizes, block.rows[order], block.scores[order], queries.lengths[own], documents
        )

    ids = Strings.of([id.replace("\0", "\ufffd") for id in compared.corpus.rows.ids])
    vocabulary = Vocabulary(analysis=compared.vocabulary.analysis, terms=ids)
    return Matrix(blocks=Lazy(found, 1, rows), vocabulary=vocabulary, kind="scores", search=search)


def _group(
    job: Job, delivery: Delivery, compared: Comparison, search: Search, source: Source
) -> None:
    options, rows, total = job.settings[Similarity], compared.corpus.rows, len(compared.corpus)
    matches, scores = near_duplicates(
        _searcher(compared, search, kernel.LATER),
        total,
        job.budget.jobs,
        lambda done: job.progress("Comparing", done, total),
    )
    # Documents without a term have no score, so only their text can show them to be copies.
    copies, originals = copies_among(np.flatnonzero(matches == KEPT), rows.digests)
    matches[copies], scores[copies] = originals, 1
    if termless := np.count_nonzero(rows.sizes == 0):
        found = "only exact copies of them are found" if rows.digests else "they are all kept"
        job.report.notes.append(f"{plural(int(termless), Event.EMPTY)}, so {found}.")
    kept, repeats = np.flatnonzero(matches == KEPT), np.flatnonzero(matches != KEPT)
    job.report.facts["kept"] = (
        f"{len(kept):,}, leaving out {plural(len(repeats), 'near-duplicate|s')}"
    )
    if options.groups:
        blocks = (repeats[step] for step in steps(len(repeats), STEP))
        pairs = ((block, matches[block], scores[block]) for block in blocks)
        delivery.table(_as_table(job, delivery, compared, "kept", pairs))
    elif delivery.is_screen:
        delivery.table(Table(("document",), [[Picked(rows.ids, kept)]]))
    else:
        delivery.chunks(_records(job, source, rows, kept))


def _records(job: Job, source: Source, rows: Sparse, kept: Array) -> Iterator[bytes]:
    output = job.settings[Output]
    if not isinstance(source, Inputs):  # a matrix has only ids
        return (listed_name(rows.ids[row], job.settings[Input]) for row in kept.tolist())
    chunks = (
        b"".join(rows.records[row] for row in kept[step].tolist())
        for step in steps(len(kept), STEP)
    )
    name = f"*.{output.format}" if output.format else output.output or ""
    return source.as_written(chunks, name, job.report.tally, header=output.header)
