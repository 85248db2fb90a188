"""Tables that explain a matrix: its keywords, one document, or one term."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from bowcli import inspection
from bowcli.analysis.advice import advice_for
from bowcli.arrays.hash_tables import MISSING
from bowcli.arrays.segments import Array, largest, owners
from bowcli.arrays.strings import Strings
from bowcli.counting.columns import FixedColumns
from bowcli.counting.sequences import terms_in_order
from bowcli.errors import DataError, suggestion
from bowcli.model import Cells, Matrix, Picked, Sparse, Table, Vocabulary
from bowcli.report import Report
from bowcli.settings.shared import Analysis
from bowcli.weighting import RAW, Weigher, default_weighting, formula, idf_of

TOP_DOCUMENTS = 10
NO_LABELS = (
    "No document has a label.\nUse --label-field, --label-from or --label-pattern on the text."
)


def keyword_table(weights: Matrix, number: int) -> Table:
    blocks = weights.blocks.map(lambda rows: inspection.keywords(rows, weights.vocabulary, number))
    return Table(("document", "term", "weight"), blocks)


def label_table(weights: Matrix, number: int) -> Table:
    rows = Sparse.of(weights.blocks)
    if not any(rows.labels):
        raise DataError(NO_LABELS)
    blocks = inspection.label_keywords(rows, weights.vocabulary, number)
    return Table(("label", "term", "score"), blocks)


def document_table(matrix: Matrix, ids: Sequence[str], report: Report) -> Table:
    rows = Sparse.of(matrix.blocks)
    header = ["term", "count", "document_frequency", "idf", "weight"]
    blocks = [_document_block(matrix, rows, id, report) for id in ids]
    if len(ids) > 1:
        return Table(["document", *header], blocks)
    report.facts["length"] = f"{rows.lengths[rows.ids.index(ids[0])]:,}"
    return Table(header, [block[1:] for block in blocks])


def term_table(
    vocabulary: Vocabulary, matrix: Matrix | None, texts: Sequence[str], report: Report
) -> Table:
    header = ["term", "document_frequency", "total_count", "idf", "document", "count", "weight"]
    rows = Sparse.of(matrix.blocks) if matrix else None
    blocks = [_term_block(vocabulary, text, matrix, rows, report) for text in texts]
    width = max(map(len, blocks))
    blank: list[Cells] = [np.array([None])]
    return Table(header[:width], [block + blank * (width - len(block)) for block in blocks])


def find_term(vocabulary: Vocabulary, text: str) -> tuple[str, int]:
    """The term and its column: as it was typed or, failing that, as the analysis spells it."""
    (analysed,) = terms_in_order([text], vocabulary.analysis)
    whole = {term for term in analysed if term.count(" ") == text.strip().count(" ")}
    candidates = [text, *whole] if len(whole) == 1 else [text]
    if vocabulary.hashing:  # any spelling has a column, so the analysed one must come first
        candidates.reverse()
    placement = FixedColumns(vocabulary.terms, vocabulary.hashing).place(Strings.of(candidates))
    for term, column in zip(candidates, placement.columns.tolist(), strict=True):
        if column != MISSING:
            return term, column
    frequent = vocabulary.terms[largest(vocabulary.count, 20_000)].tolist()
    advice = advise(text, vocabulary.analysis, is_one_term=True)
    cure = f"\n{advice}" if advice else suggestion(text, frequent)
    raise DataError(f"'{text}' is not among the terms.{cure}")


def advise(text: str, analysis: Analysis, *, is_one_term: bool = False) -> str:
    (words,) = terms_in_order([text], replace(analysis, ngrams=(1, 1)))
    return advice_for(text, len(words), analysis, is_one_term=is_one_term)


def _counts_and_weights(
    matrix: Matrix, rows: Sparse, chosen: Array, report: Report
) -> tuple[Array, Array, Array]:
    """The chosen rows' columns, counts (blank if they are unknown) and weights, zeros included."""
    own = rows.as_rows().take(chosen)
    weighting = matrix.weighting or default_weighting(matrix.vocabulary)
    report.facts["weights"] = f"{formula(weighting)}; N = {matrix.vocabulary.documents:,}"
    if matrix.kind == "weights":
        return own.columns, np.full(len(own.values), None), own.values
    weights = Weigher(weighting, matrix.vocabulary).weights(own)
    return own.columns, own.values, weights.astype(np.float32)


def _idf(vocabulary: Vocabulary, matrix: Matrix | None, columns: Array) -> Array:
    weighting = (matrix and matrix.weighting) or default_weighting(vocabulary)
    return idf_of(weighting, vocabulary.document_frequency[columns], vocabulary.documents)


def _document_block(matrix: Matrix, rows: Sparse, id: str, report: Report) -> list[Cells]:
    vocabulary = matrix.vocabulary
    if id not in rows.ids:
        hint = suggestion(id, rows.ids[:2000]) or f" The first is '{rows.ids[0]}'."
        raise DataError(f"No document has the id '{id}'.{hint}")
    if (copies := rows.ids.count(id)) > 1:
        report.notes.append(f"{copies:,} documents have this id; this is the first.")
    row = np.array([rows.ids.index(id)])
    columns, counts, weights = _counts_and_weights(matrix, rows, row, report)
    order = largest(weights, len(weights))
    columns = columns[order]
    frequency, idf = vocabulary.document_frequency[columns], _idf(vocabulary, matrix, columns)
    names = vocabulary.names(columns)
    return [[id] * len(order), names, counts[order], frequency, idf, weights[order]]


def _term_block(
    vocabulary: Vocabulary, text: str, matrix: Matrix | None, rows: Sparse | None, report: Report
) -> list[Cells]:
    term, column = find_term(vocabulary, text)
    columns = np.array([column])
    documents: list[Cells] = []
    if matrix and rows and np.any(rows.columns == column):
        holders = owners(rows.sizes)[rows.columns == column]
        found, counts, weights = _counts_and_weights(matrix, rows, holders, report)
        counts, weights = counts[found == column], weights[found == column]
        best = largest(weights, TOP_DOCUMENTS)
        documents = [Picked(rows.ids, holders[best]), counts[best], weights[best]]
        columns = columns.repeat(len(best))
    totals = np.full(len(columns), None) if _lost_counts(matrix) else vocabulary.count[columns]
    frequency, idf = vocabulary.document_frequency[columns], _idf(vocabulary, matrix, columns)
    return [[term] * len(columns), frequency, totals, idf, *documents]


def _lost_counts(matrix: Matrix | None) -> bool:
    """A hashed matrix stores no totals, and once it is scaled its rows do not give them."""
    if matrix is None or not matrix.vocabulary.hashing:
        return False
    return matrix.kind == "binary" or bool(matrix.weighting and matrix.weighting.scheme == RAW)
