"""The tables in which `classify` reports how well it did."""

import numpy as np

from bowcli.arrays.segments import Array, largest
from bowcli.model import Lists, Table
from bowcli.operations.classify import Evaluation, Trained

TELLING_TERMS = 8
GRID_CLASSES = 6


def evaluation_tables(evaluation: Evaluation, trained: Trained) -> list[Table]:
    """The table for files and pipes, and then those for the screen."""
    from sklearn.metrics import confusion_matrix, f1_score

    names, truth, vocabulary = evaluation.labels, evaluation.truth, trained.method.vocabulary
    table = confusion_matrix(truth, evaluation.predicted, labels=range(len(names)))
    total = len(truth)
    headline: dict[str, float] = {
        "documents": total,
        "classes": len(names),
        "accuracy": float(table.trace() / total),
        "macro_f1": float(f1_score(truth, evaluation.predicted, average="macro")),
        "baseline": float(np.mean(truth == np.bincount(trained.classes).argmax())),
    }
    cells = zip(*np.nonzero(table), strict=True)
    details = {f"confusion:{names[a]}:{names[b]}": int(table[a, b]) for a, b in cells}
    telling = list(trained.model.telling_columns(TELLING_TERMS))
    weights = {
        f"term:{name}:{term}": round(weight, 6)
        for name, (columns, values) in zip(names, telling, strict=False)
        for term, weight in zip(vocabulary.names(columns).tolist(), values.tolist(), strict=True)
    }
    terms = Lists(
        vocabulary.names(np.concatenate([columns for columns, _ in telling])),
        np.array([len(columns) for columns, _ in telling]),
        ", ",
    )
    return [
        Table.of_measures(headline | details | weights),
        Table.of_measures(headline),
        _confusion_table(table, names),
        Table(("label", "telling terms"), [[names[: len(telling)], terms]]),
    ]


def _confusion_table(table: Array, names: list[str]) -> Table:
    if len(names) <= GRID_CLASSES:
        return Table(["true \\ predicted", *names], [[names, *table.T]])
    wrong = table - np.diag(table.diagonal())  # a grid would not fit, so list each class's mistakes
    mistaken = [[c for c in largest(row, 4) if row[c]] for row in wrong]
    texts = [
        ", ".join(f"{names[c]} ({row[c]:,})" for c in cs)
        for row, cs in zip(wrong, mistaken, strict=True)
    ]
    return Table(
        ("label", "documents", "right", "taken for"),
        [[names, table.sum(axis=1), table.diagonal(), texts]],
    )
