from itertools import combinations

import numpy as np

from bowcli import inspection
from bowcli.arrays.hash_tables import MISSING
from bowcli.arrays.segments import Array, largest, owners
from bowcli.arrays.strings import Strings
from bowcli.counting.columns import FixedColumns
from bowcli.errors import DataError, suggestion
from bowcli.model import Cells, Matrix, Picked, Sparse, Table, Vocabulary
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.counts import with_statistics
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.overview import matrix_overview, vocabulary_overview
from bowcli.pipeline.pictures import plot
from bowcli.pipeline.queries import second_matrix
from bowcli.pipeline.saved import matrix_of, wrong_kind
from bowcli.pipeline.sources import open_any
from bowcli.pipeline.weights import weighted
from bowcli.settings.commands import Show
from bowcli.weighting import RAW, Weigher, default_weighting, formula, idf_of

TOP_DOCUMENTS = KEYWORDS = 10


def run(job: Job) -> None:
    for first, second in combinations(("keywords", "by_label", "doc", "term", "plot"), 2):
        if (first, second) != ("keywords", "by_label"):
            job.settings.keep_one(first, second)
    job.settings.keep_one("plot", "output", why="the picture is the output")
    options = job.settings[Show]
    wants_keywords = bool(options.keywords or options.by_label)
    if options.plot:
        plot(job, options.plot)
        return
    delivery, source = Delivery(job, "table"), open_any(job)
    if isinstance(source, Vocabulary):
        resolve_analysis(job, source.analysis, "the vocabulary")
        if wants_keywords or options.doc:
            raise DataError("A vocabulary has no documents.\nGive the matrix or the text.")
        if options.term:
            delivery.table(_term_table(job, source, options.term, None))
        else:
            top = inspection.term_table(source, largest(source.count, inspection.SCREEN_ROWS))
            delivery.table(overview := vocabulary_overview(source), overview, top)
        return
    matrix = matrix_of(job, source)
    if not wants_keywords and not options.doc and not options.term:
        delivery.table(*matrix_overview(matrix, source))
        return
    if matrix.kind == "scores":
        raise wrong_kind(matrix, source.name, "this view")
    matrix = with_statistics(job, matrix)
    if options.doc:
        delivery.table(_document_table(job, matrix, options.doc))
    elif options.term:
        delivery.table(_term_table(job, matrix.vocabulary, options.term, matrix))
    else:
        delivery.table(_keyword_table(job, matrix, options))


def _keyword_table(job: Job, matrix: Matrix, options: Show) -> Table:
    vocabulary, number = matrix.vocabulary, options.keywords or KEYWORDS
    if matrix.kind != "weights":
        matrix = weighted(job, matrix, default_weighting(vocabulary))
    if not options.by_label:
        blocks = matrix.blocks.map(lambda rows: inspection.keywords(rows, vocabulary, number))
        return Table(("document", "term", "weight"), blocks)
    rows = Sparse.of(matrix.blocks)
    if not any(rows.labels):
        raise DataError("No document has a label.\nUse --label-field or --label-from on the text.")
    return Table(("label", "term", "score"), inspection.label_keywords(rows, vocabulary, number))


def _counts_and_weights(
    job: Job, matrix: Matrix, rows: Sparse, chosen: Array
) -> tuple[Array, Array, Array]:
    """The chosen rows' columns, counts (blank if they are unknown) and weights, zeros included."""
    own = rows.as_rows().take(chosen)
    weighting = matrix.weighting or default_weighting(matrix.vocabulary)
    job.report.facts["weights"] = f"{formula(weighting)}; N = {matrix.vocabulary.documents:,}"
    if matrix.kind == "weights":
        return own.columns, np.full(len(own.values), None), own.values
    return (
        own.columns,
        own.values,
        Weigher(weighting, matrix.vocabulary).weights(own).astype(np.float32),
    )


def _idf(vocabulary: Vocabulary, matrix: Matrix | None, columns: Array) -> Array:
    weighting = (matrix and matrix.weighting) or default_weighting(vocabulary)
    return idf_of(weighting, vocabulary.document_frequency[columns], vocabulary.documents)


def _document_table(job: Job, matrix: Matrix, ids: tuple[str, ...]) -> Table:
    rows, header = (
        Sparse.of(matrix.blocks),
        ["term", "count", "document_frequency", "idf", "weight"],
    )
    blocks = [_document_block(job, matrix, rows, id) for id in ids]
    if len(ids) == 1:
        return Table(header, [block[1:] for block in blocks])
    del job.report.facts["length"]
    return Table(["document", *header], blocks)


def _document_block(job: Job, matrix: Matrix, rows: Sparse, id: str) -> list[Cells]:
    vocabulary = matrix.vocabulary
    if id not in rows.ids:
        hint = suggestion(id, rows.ids[:2000]) or f" The first is '{rows.ids[0]}'."
        raise DataError(f"No document has the id '{id}'.{hint}")
    row = rows.ids.index(id)
    if (copies := rows.ids.count(id)) > 1:
        job.report.notes.append(f"{copies:,} documents have this id; this is the first.")
    columns, counts, weights = _counts_and_weights(job, matrix, rows, np.array([row]))
    job.report.facts["length"] = f"{rows.lengths[row]:,}"
    order = largest(weights, len(weights))
    columns = columns[order]
    frequency, idf = vocabulary.document_frequency[columns], _idf(vocabulary, matrix, columns)
    names = vocabulary.names(columns)
    return [[id] * len(order), names, counts[order], frequency, idf, weights[order]]


def _term_table(
    job: Job, vocabulary: Vocabulary, texts: tuple[str, ...], matrix: Matrix | None
) -> Table:
    header = ["term", "document_frequency", "total_count", "idf", "document", "count", "weight"]
    rows = Sparse.of(matrix.blocks) if matrix else None
    blocks = [_term_block(job, vocabulary, text, matrix, rows) for text in texts]
    width = max(map(len, blocks))
    blank: list[Cells] = [np.array([None])]
    return Table(header[:width], [block + blank * (width - len(block)) for block in blocks])


def _term_block(
    job: Job, vocabulary: Vocabulary, text: str, matrix: Matrix | None, rows: Sparse | None
) -> list[Cells]:
    term, column = _find_term(job, vocabulary, text)
    columns = np.array([column])
    documents: list[Cells] = []
    if matrix and rows and np.any(rows.columns == column):
        holders = owners(rows.sizes)[rows.columns == column]
        found, counts, weights = _counts_and_weights(job, matrix, rows, holders)
        counts, weights = counts[found == column], weights[found == column]
        best = largest(weights, TOP_DOCUMENTS)
        documents = [Picked(rows.ids, holders[best]), counts[best], weights[best]]
        columns = columns.repeat(len(best))
    statistics = [vocabulary.document_frequency[columns], vocabulary.count[columns]]
    if (
        vocabulary.hashing
        and matrix
        and (matrix.kind == "binary" or (matrix.weighting and matrix.weighting.scheme == RAW))
    ):
        statistics[1] = np.full(len(columns), None)  # such a matrix has kept no counts
    return [[term] * len(columns), *statistics, _idf(vocabulary, matrix, columns), *documents]


def _find_term(job: Job, vocabulary: Vocabulary, text: str) -> tuple[str, int]:
    """As the analysis would spell it or, failing that, as it was typed."""
    analysed = second_matrix(job, [text], vocabulary).vocabulary.terms.tolist()
    is_whole = [term for term in analysed if term.count(" ") == text.strip().count(" ")]
    candidates = [*is_whole[: len(is_whole) == 1], text]
    candidates = candidates if vocabulary.hashing else candidates[::-1]
    columns = (
        FixedColumns(vocabulary.terms, vocabulary.hashing).place(Strings.of(candidates)).columns
    )
    for term, column in zip(candidates, columns.tolist(), strict=True):
        if column != MISSING:
            return term, column
    frequent = vocabulary.terms[largest(vocabulary.count, 20_000)].tolist()
    raise DataError(f"'{text}' is not among the terms.{suggestion(text, frequent)}")
