"""Labels documents with a trained classifier, a block at a time."""

from collections.abc import Sequence

import numpy as np

from bowcli.learning.model_file import Trained
from bowcli.model import Cells, Matrix, Picked, Rows, Table
from bowcli.operations.checks import require_counts
from bowcli.operations.quoting import as_cells
from bowcli.operations.realign import move
from bowcli.operations.recipe import Columns, Source
from bowcli.operations.second import count_second
from bowcli.report import Report
from bowcli.runtime.resources import Runtime


def count_for(
    classifier: Trained, source: Source, trained_on: str, runtime: Runtime, report: Report
) -> Matrix:
    """A run's second source, in the columns of the training set."""
    vocabulary = classifier.vocabulary
    matrix = count_second(source, vocabulary.analysis, runtime, report)
    require_counts(matrix, source.name, "classify", or_binary=classifier.model.features.is_binary)
    return move(matrix, source.name, Columns(vocabulary, "vocabulary", trained_on))


def predictions(classifier: Trained, counts: Matrix, name: str) -> Table:
    """With several labels, a document has a row for each, or one with a blank label."""
    require_counts(counts, name, "the model", or_binary=classifier.model.features.is_binary)
    names = as_cells([*classifier.labels, None])

    def block(rows: Rows) -> Sequence[Cells]:
        ids, (answers, scores) = rows.documents.ids(), classifier.model.predict(rows)
        if answers.ndim == 1:
            return Picked.all_of(ids), Picked(classifier.labels, answers), scores
        # A further class, for no label, has the score of the one that came nearest.
        documents, classes = np.column_stack([answers, ~answers.any(axis=1)]).nonzero()
        shown = np.column_stack([scores, scores.max(axis=1)])[documents, classes]
        order = np.lexsort((-shown, documents))
        return Picked(ids, documents[order]), names[classes[order]], shown[order]

    return Table(("document", "label", "score"), counts.blocks.map(block))
