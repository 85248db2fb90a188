"""What `show` says of a whole matrix or vocabulary."""

from collections import Counter

import numpy as np

from bowcli.formats.npz_reader import MatrixFile
from bowcli.inspection import grid_table
from bowcli.model import Matrix, Rows, Sparse, Table, Vocabulary
from bowcli.pipeline.analysis import describe_analysis
from bowcli.pipeline.outputs import SCREEN_COLUMNS, SCREEN_ROWS
from bowcli.pipeline.sources import Source
from bowcli.weighting import formula

MOST_LABELS = 50


def vocabulary_overview(vocabulary: Vocabulary) -> Table:
    sizes = {
        "documents": vocabulary.documents,
        "words": vocabulary.words,
        "terms": vocabulary.width,
    }
    weights = {"weighting": formula(vocabulary.weighting)} if vocabulary.weighting else {}
    return Table.of_measures({"kind": "vocabulary", **sizes, **_settings(vocabulary), **weights})


def matrix_overview(matrix: Matrix, source: Source) -> list[Table]:
    """The table for files and pipes, and then those for the screen."""
    vocabulary, labels = matrix.vocabulary, Counter[str | None]()
    first: list[Rows] = []
    documents = values = empty = 0
    for rows in matrix.blocks:
        first += [rows] * (documents < SCREEN_ROWS)
        documents, values = documents + len(rows.sizes), values + len(rows.values)
        empty += int(np.count_nonzero(rows.sizes == 0))
        labels.update(rows.documents.labels())
    measures: dict[str, object] = {
        "kind": matrix.kind,
        "documents": documents,
        "columns": vocabulary.width,
        "values": values,
        "density": values / (documents * vocabulary.width),
        "empty_rows": empty,
    }
    if isinstance(source, MatrixFile):
        measures |= {"dtype": source.dtype, "bytes": source.size}
    measures |= _settings(vocabulary)
    if matrix.origin != "corpus":
        measures["columns_from"] = f"a given {matrix.origin}"
    if matrix.weighting:
        measures["weighting"] = formula(matrix.weighting)
    if matrix.search:
        measures["score"] = f"{matrix.search.metric} over {matrix.search.weight}"
    if named := sorted(filter(None, labels)):
        measures["labels"] = len(named)
        measures |= {f"label:{label}": labels[label] for label in named[:MOST_LABELS]}
    overview = Table.of_measures(measures)
    return [
        overview,
        overview,
        grid_table(Sparse.of(first), vocabulary, SCREEN_ROWS, SCREEN_COLUMNS),
    ]


def _settings(vocabulary: Vocabulary) -> dict[str, object]:
    settings: dict[str, object] = {"analysis": describe_analysis(vocabulary.analysis)}
    if vocabulary.hashing:
        return settings | {"hashing": "signed" if vocabulary.hashing.signed else "unsigned"}
    return settings | {"pruned": "yes" if vocabulary.pruned else "no"}
