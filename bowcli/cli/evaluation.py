"""The tables in which `classify` reports how well it did."""

from collections.abc import Sequence

import numpy as np
lazy from sklearn.metrics import confusion_matrix

from bowcli.arrays.segments import Array, largest
from bowcli.learning.model_file import Trained
from bowcli.model import Cells, Lists, Table
from bowcli.operations.classify import Evaluation, Examples
from bowcli.operations.measures import baseline, by_class, headline
from bowcli.operations.trials import Trial

TELLING_TERMS = 8
GRID_CLASSES = 6
LISTED_MISTAKES = 4


def evaluation_tables(
    evaluation: Evaluation, trained: Examples, classifier: Trained
) -> list[Table]:
    """The table for files and pipes, and then those for the screen."""
    judged, measures = evaluation.examples, headline(evaluation)
    opening: dict[str, float] = {"documents": len(judged.ids), "classes": len(judged.labels)}
    opening |= {name: measures.pop(name) for name in ("accuracy", "macro_f1")}
    opening |= {"baseline": baseline(trained, judged), **measures}
    classes = by_class(evaluation)
    (block,) = classes.blocks
    details = {
        f"{measure}:{label}": float(value)
        for measure, values in zip(classes.header[2:], block[2:], strict=True)
        for label, value in zip(judged.labels, np.asarray(values), strict=True)
    }
    has_one_label_each = judged.targets.ndim == 1
    confusions, shown = _confusions(evaluation) if has_one_label_each else ({}, [])
    weights, terms = _telling_terms(classifier)
    whole = Table.of_measures(opening | confusions | weights | details)
    return [whole, Table.of_measures(opening), *shown, classes, terms]


def ranking_table(ranked: Sequence[tuple[Trial, dict[str, float]]]) -> Table:
    names, measures = list(ranked[0][0].values), list(ranked[0][1])
    block: list[Cells] = [[trial.values[name] for trial, _ in ranked] for name in names]
    block += (np.array([own[measure] for _, own in ranked]) for measure in measures)
    return Table([*names, *measures], [block])


def _telling_terms(classifier: Trained) -> tuple[dict[str, float], Table]:
    vocabulary, labels = classifier.vocabulary, classifier.labels
    telling = list(classifier.model.telling_columns(TELLING_TERMS))
    weights = {
        f"term:{label}:{term}": round(weight, 6)
        for label, (columns, values) in zip(labels, telling, strict=True)
        for term, weight in zip(vocabulary.names(columns).tolist(), values.tolist(), strict=True)
    }
    terms = vocabulary.names(np.concatenate([columns for columns, _ in telling]))
    lists = Lists(terms, np.array([len(columns) for columns, _ in telling]), ", ")
    return weights, Table(("label", "telling terms"), [[labels, lists]])


def _confusions(evaluation: Evaluation) -> tuple[dict[str, float], list[Table]]:
    names, truth = evaluation.examples.labels, evaluation.examples.targets
    table = confusion_matrix(truth, evaluation.predicted, labels=range(len(names)))
    cells = zip(*np.nonzero(table), strict=True)
    measures: dict[str, float] = {
        f"confusion:{names[a]}:{names[b]}": int(table[a, b]) for a, b in cells
    }
    return measures, [_confusion_table(table, names)]


def _confusion_table(table: Array, names: list[str]) -> Table:
    if len(names) <= GRID_CLASSES:
        return Table(["true \\ predicted", *names], [[names, *table.T]])
    wrong = table - np.diag(table.diagonal())  # a grid would not fit, so list each class's mistakes
    texts = [
        ", ".join(f"{names[c]} ({row[c]:,})" for c in largest(row, LISTED_MISTAKES) if row[c])
        for row in wrong
    ]
    return Table(("label", "right", "taken for"), [[names, table.diagonal(), texts]])
