"""Views of a matrix or a vocabulary that a person can read."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bowcli.arrays.segments import Array, largest, largest_in_each, owners, steps
from bowcli.arrays.strings import STEP
from bowcli.model import Cells, Label, Picked, Rows, Sparse, Table, Vocabulary, each_label

SCREEN_ROWS, SCREEN_COLUMNS = 20, 30  # of a matrix or a vocabulary
TABLE_ROWS = 100  # of any other table on a screen
MIN_DFS = (2, 5, 10, 100)


def term_table(vocabulary: Vocabulary, columns: Array | None = None) -> Table:
    chosen: Iterable[Array | slice] = (
        steps(vocabulary.width, STEP) if columns is None else [columns]
    )
    arrays = vocabulary.terms, vocabulary.document_frequency, vocabulary.count
    blocks = ([array[step] for array in arrays] for step in chosen)
    return Table(("term", "document_frequency", "count"), blocks)


def min_df_choices(vocabulary: Vocabulary) -> Iterator[tuple[int, int, float]]:
    """For a few values of --min-df, the terms that would be left and their share of the text."""
    for least in MIN_DFS:
        kept = vocabulary.document_frequency >= least
        terms = int(np.count_nonzero(kept))
        if 0 < terms < vocabulary.width:
            yield least, terms, float(vocabulary.count.sum(where=kept) / vocabulary.words)


def estimated_terms(occupied: int, width: int) -> float:
    """How many distinct terms would fill this many columns, on average."""
    if occupied >= width:
        return np.inf
    if not occupied:  # signs cancelled, or there was no term
        return 0
    return float(np.log1p(-occupied / width) / np.log1p(-1 / width))


def collision_rate(terms: float, width: int) -> float:
    """The share of terms that share their column with another."""
    return float(1 - (1 - 1 / width) ** max(terms - 1, 0))


def _grid(rows: Sparse, vocabulary: Vocabulary) -> tuple[list[str], Array]:
    """The first rows as a dense table: all columns if they are few, else the most used ones."""
    sizes = rows.sizes[:SCREEN_ROWS]
    columns, values = rows.columns[: sizes.sum()], rows.values[: sizes.sum()]
    used, places = np.unique(columns, return_inverse=True)
    dense = np.zeros((len(sizes), len(used)), values.dtype)
    dense[owners(sizes), places] = values
    shown = np.arange(len(used))
    if len(used) > SCREEN_COLUMNS:
        shown = largest(np.abs(dense.astype(float)).sum(axis=0), SCREEN_COLUMNS)
    return vocabulary.names(used[shown]).tolist(), dense[:, shown]


def grid_table(blocks: Iterable[Rows], vocabulary: Vocabulary) -> Table:
    """A matrix's first rows, as textbooks print it."""
    first, documents = [], 0
    for rows in blocks:
        if documents < SCREEN_ROWS:
            first.append(rows)
        documents += len(rows.sizes)
    corner = Sparse.of(first)
    names, dense = _grid(corner, vocabulary)
    block: list[Cells] = [corner.ids[:SCREEN_ROWS], *dense.T]
    return Table(["document", *names], [block], (documents, 1 + vocabulary.width))


def keywords(rows: Rows, vocabulary: Vocabulary, number: int) -> Sequence[Cells]:
    best = largest_in_each(rows.values, rows.sizes, number)
    documents = Picked(rows.documents.ids(), owners(np.minimum(rows.sizes, number)))
    return documents, vocabulary.names(rows.columns[best]), rows.values[best]


def rows_by_label(labels: Sequence[Label]) -> dict[str, Array]:
    """Each label's rows, with the labels sorted. A document with several is under each."""
    members: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        for name in each_label(label):
            members.setdefault(name, []).append(row)
    return {name: np.array(members[name]) for name in sorted(members)}


def label_keywords(rows: Sparse, vocabulary: Vocabulary, number: int) -> Iterator[Sequence[Cells]]:
    """A term's score is its mean weight in a label's documents, less its mean in all others."""
    totals, whole = np.bincount(rows.columns, rows.values, vocabulary.width), rows.as_rows()
    for name, members in rows_by_label(rows.labels).items():
        own = whole.take(members)
        columns, inverse = np.unique(own.columns, return_inverse=True)
        sums = np.bincount(inverse, own.values, len(columns))
        others = max(len(rows.sizes) - len(members), 1)
        scores = (sums / len(members) - (totals[columns] - sums) / others).astype(np.float32)
        best = largest(scores, number)
        best = best[scores[best] > 0]
        yield [name] * len(best), vocabulary.names(columns[best]), scores[best]
