from collections import Counter
from functools import partial

import numpy as np

from bowcli.arrays.segments import Array, largest
from bowcli.errors import DataError, require_extra
from bowcli.formats.npz_reader import MatrixFile
from bowcli.learning.classifier import Classifier, Recipe, confusion, cross_validate, macro_f1
from bowcli.model import Lists, Matrix, Picked, Sparse, Table, Vocabulary
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.counts import counted_freely
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.queries import second_matrix
from bowcli.pipeline.saved import matrix_of, moved, require_counts, saved_matrix
from bowcli.pipeline.sources import Columns, Source, open_source
from bowcli.pipeline.weights import as_binary
from bowcli.report import plural
from bowcli.settings.commands import Classify
from bowcli.settings.shared import Pruning

TELLING_TERMS = 8
GRID_CLASSES = 6
MODELS = {"svm": "linear SVM on TF-IDF", "nb": "multinomial naive Bayes on counts"}


def run(job: Job) -> None:
    job.settings.keep_one("test", "predict")
    options = job.settings[Classify]
    require_extra("ml", "sklearn", "classify")
    delivery, source = Delivery(job, "table"), open_source(job)
    paths = options.test or options.predict
    other = open_source(job, paths, needs_labels=bool(options.test)) if paths else None
    matrix, pruning = _training_counts(job, source, options)
    is_binary = options.binary or matrix.kind == "binary"
    training = Sparse.of((as_binary(job, matrix) if is_binary else matrix).blocks)
    names = _class_names(training, source.name, 1 if other else options.folds)
    classes, recipe = _numbered(training, names), Recipe(options.model, matrix.vocabulary, pruning)
    job.report.facts["model"] = MODELS[options.model] + ", binary" * is_binary
    job.progress("Training", 0, None)
    classifier = Classifier(recipe, training.as_rows(), classes)
    if other is None:
        job.report.facts["judged by"] = f"{options.folds}-fold stratified cross-validation"
        progress = partial(job.progress, "Validating")
        predicted = cross_validate(recipe, training.as_rows(), classes, options.folds, progress)
        delivery.table(*_report(classes, predicted, classes, names, classifier, matrix.vocabulary))
        return
    unseen = _other_counts(job, other, matrix.vocabulary, source.name, is_binary)
    predicted, scores = classifier.predict(unseen.as_rows())
    if options.predict:
        block = unseen.ids, Picked(names, predicted), scores
        delivery.table(Table(("document", "label", "score"), [block]))
        return
    job.report.facts["judged by"] = f"the documents of {other.name}"
    names = names + _novel_labels(job, unseen, other.name, names)
    truth = _numbered(unseen, names)
    delivery.table(*_report(truth, predicted, classes, names, classifier, matrix.vocabulary))


def _novel_labels(job: Job, rows: Sparse, name: str, known: list[str]) -> list[str]:
    _require_labels(rows, name)
    if novel := sorted(set(filter(None, rows.labels)) - set(known)):
        job.report.notes.append(f"Labels that training never had: {', '.join(novel[:10])}")
    return novel


def _training_counts(job: Job, source: Source, options: Classify) -> tuple[Matrix, Pruning]:
    """Unpruned counts, and the pruning that each fold is to do for itself."""
    pruning = job.settings[Pruning]
    if "vocab" in job.settings.given:
        matrix, pruning = matrix_of(job, source), Pruning()
    elif isinstance(source, MatrixFile):
        matrix = saved_matrix(job, source)
        if matrix.vocabulary.limits and not (options.test or options.predict):
            job.report.notes.append(
                f"{source.name} was pruned over all its rows, held-out ones too."
            )
    else:
        matrix = counted_freely(job, source, resolve_analysis(job), Pruning())
    require_counts(matrix, source.name, "classify")
    if matrix.vocabulary.hashing and matrix.vocabulary.hashing.signed and options.model == "nb":
        raise DataError("Naive Bayes cannot use signed counts.\nHash with --no-signed.")
    return matrix, pruning


def _other_counts(
    job: Job, source: Source, vocabulary: Vocabulary, name: str, is_binary: bool
) -> Sparse:
    matrix = second_matrix(job, source, vocabulary)
    require_counts(matrix, source.name, "classify", or_binary=is_binary)
    matrix = moved(matrix, source.name, Columns(vocabulary, "vocabulary", name))
    return Sparse.of((as_binary(job, matrix) if is_binary else matrix).blocks)


def _require_labels(rows: Sparse, name: str) -> None:
    if missing := [id for id, label in zip(rows.ids, rows.labels, strict=True) if label is None]:
        raise DataError(
            f"{name}: no label on {len(missing):,} of {plural(len(rows.ids), 'document|s')}, "
            f"such as {missing[0]}.\nName the field with --label-field, or use --label-from folder."
        )


def _class_names(rows: Sparse, name: str, fewest: int) -> list[str]:
    _require_labels(rows, name)
    sizes = Counter(filter(None, rows.labels))
    smallest, size = min(sizes.items(), key=lambda item: item[1])
    if len(sizes) == 1:
        raise DataError(f"{name}: only one class, '{smallest}'.\nA classifier needs two or more.")
    if size < fewest:
        raise DataError(
            f"{name}: the class '{smallest}' has {plural(size, 'document|s')}, fewer than the "
            f"{fewest} folds.\nLower --folds, or add documents."
        )
    return sorted(sizes)


def _numbered(rows: Sparse, names: list[str]) -> Array:
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
    return np.array([numbers[label] for label in rows.labels])


def _report(
    truth: Array,
    predicted: Array,
    trained: Array,
    names: list[str],
    classifier: Classifier,
    vocabulary: Vocabulary,
) -> list[Table]:
    """The table for files and pipes, and then those for the screen."""
    table, total = confusion(truth, predicted, len(names)), len(truth)
    headline: dict[str, float] = {
        "documents": total,
        "classes": len(names),
        "accuracy": float(table.trace() / total),
        "macro_f1": macro_f1(table),
        "baseline": float(np.mean(truth == np.bincount(trained).argmax())),
    }
    cells = zip(*np.nonzero(table), strict=True)
    details = {f"confusion:{names[a]}:{names[b]}": int(table[a, b]) for a, b in cells}
    telling = list(classifier.telling_columns(TELLING_TERMS))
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
