"""What `show` says of a whole matrix or vocabulary."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from bowcli.formats.npz_reader import MatrixFile
from bowcli.inspection import grid_table
from bowcli.model import Label, Matrix, Rows, Table, Vocabulary, each_label
from bowcli.operations.analysis import describe_analysis
from bowcli.operations.recipe import Source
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
    vocabulary, labels = matrix.vocabulary, Counter[Label]()
    totals = Counter[str]()

    def tallied() -> Iterator[Rows]:
        for rows in matrix.blocks:
            totals.update(values=len(rows.values), empty=int(np.count_nonzero(rows.sizes == 0)))
            labels.update(rows.documents.labels())
            yield rows

    corner = grid_table(tallied(), vocabulary)
    documents, values = labels.total(), totals["values"]
    measures: dict[str, object] = {
        "kind": matrix.kind,
        "documents": documents,
        "columns": vocabulary.width,
        "values": values,
        "density": values / (documents * vocabulary.width),
        "empty_rows": totals["empty"],
    }
    if isinstance(source, MatrixFile):
        measures |= {"dtype": source.dtype, "bytes": source.size}
    measures |= _settings(vocabulary)
    if matrix.columns_from != "corpus":
        measures["columns_from"] = f"a given {matrix.columns_from}"
    if matrix.weighting:
        measures["weighting"] = formula(matrix.weighting)
    if matrix.search:
        measures["score"] = f"{matrix.search.metric} over {matrix.search.weight}"
    sizes = Counter[str]()
    for label, number in labels.items():
        sizes.update(dict.fromkeys(each_label(label), number))
    if sizes:
        measures["labels"] = len(sizes)
        measures |= {f"label:{name}": sizes[name] for name in sorted(sizes)[:MOST_LABELS]}
    overview = Table.of_measures(measures)
    return [overview, overview, corner]


def _settings(vocabulary: Vocabulary) -> dict[str, object]:
    settings: dict[str, object] = {"analysis": describe_analysis(vocabulary.analysis)}
    if vocabulary.hashing:
        return settings | {"hashing": "signed" if vocabulary.hashing.signed else "unsigned"}
    return settings | {"pruned": "yes" if vocabulary.pruned else "no"}
