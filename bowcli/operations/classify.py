"""Trains a classifier on a labelled source, judges it, and labels other documents."""

from collections import Counter
from functools import partial

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array
from bowcli.errors import DataError
from bowcli.learning.classifier import Method, Model, cross_validate
from bowcli.model import Sparse, label_text
from bowcli.operations.checks import require_counts
from bowcli.operations.realign import move
from bowcli.operations.recipe import Columns, Recipe, Source
from bowcli.operations.second import count_second
from bowcli.operations.vectorize import vectorize
from bowcli.operations.weigh import make_binary
from bowcli.report import Report, plural
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Classify

MODELS = {"svm": "linear SVM on TF-IDF", "nb": "multinomial naive Bayes on counts"}


class Trained(Struct):
    name: str  # of the source
    rows: Sparse
    labels: list[str]  # in the order of the classes' numbers
    classes: Array
    method: Method
    model: Model
    is_binary: bool


class Evaluation(Struct):
    """The true and the predicted classes of held-out documents."""

    labels: list[str]
    truth: Array
    predicted: Array


def train(
    source: Source, recipe: Recipe, options: Classify, runtime: Runtime, report: Report
) -> Trained:
    """Counts without pruning, since each fold must prune for itself."""
    matrix = vectorize(source, Recipe(recipe.analysis, columns=recipe.columns), runtime, report)
    uses_folds, vocabulary = not (options.test or options.predict), matrix.vocabulary
    if vocabulary.limits and uses_folds and not recipe.columns:
        report.notes.append(f"{source.name} was pruned over all its rows, held-out ones too.")
    require_counts(matrix, source.name, "classify")
    if vocabulary.hashing and vocabulary.hashing.signed and options.model == "nb":
        raise DataError("Naive Bayes cannot use signed counts.\nHash with --no-signed.")
    is_binary = options.binary or matrix.kind == "binary"
    rows = Sparse.of((make_binary(matrix, runtime, report) if is_binary else matrix).blocks)
    labels = _class_names(rows, source.name, options.folds if uses_folds else 1)
    classes, method = _numbered(rows, labels), Method(options.model, vocabulary, recipe.pruning)
    report.facts["model"] = MODELS[options.model] + (", binary" if is_binary else "")
    runtime.progress("Training", 0, None)
    model = Model(method, rows.as_rows(), classes)
    return Trained(source.name, rows, labels, classes, method, model, is_binary)


def validate(trained: Trained, folds: int, runtime: Runtime, report: Report) -> Evaluation:
    report.facts["judged by"] = f"{folds}-fold stratified cross-validation"
    rows, progress = trained.rows.as_rows(), partial(runtime.progress, "Validating")
    predicted = cross_validate(trained.method, rows, trained.classes, folds, progress)
    return Evaluation(trained.labels, trained.classes, predicted)


def predict(
    trained: Trained, source: Source, runtime: Runtime, report: Report
) -> tuple[Sparse, Array, Array]:
    """The source's rows, and each one's class and score."""
    vocabulary = trained.method.vocabulary
    matrix = count_second(source, vocabulary.analysis, runtime, report)
    require_counts(matrix, source.name, "classify", or_binary=trained.is_binary)
    matrix = move(matrix, source.name, Columns(vocabulary, "vocabulary", trained.name))
    rows = Sparse.of((make_binary(matrix, runtime, report) if trained.is_binary else matrix).blocks)
    return rows, *trained.model.predict(rows.as_rows())


def evaluate(trained: Trained, source: Source, runtime: Runtime, report: Report) -> Evaluation:
    rows, predicted, _ = predict(trained, source, runtime, report)
    report.facts["judged by"] = f"the documents of {source.name}"
    _require_labels(rows, source.name)
    if novel := sorted(set(map(label_text, rows.labels)) - set(trained.labels)):
        report.notes.append(f"Labels that training never had: {', '.join(novel[:10])}")
    labels = trained.labels + novel
    return Evaluation(labels, _numbered(rows, labels), predicted)


def _require_labels(rows: Sparse, name: str) -> None:
    if missing := [id for id, label in zip(rows.ids, rows.labels, strict=True) if label is None]:
        raise DataError(
            f"{name}: no label on {len(missing):,} of {plural(len(rows.ids), 'document|s')}, "
            f"such as {missing[0]}.\nName the field with --label-field, or use --label-from folder."
        )


def _class_names(rows: Sparse, name: str, fewest: int) -> list[str]:
    _require_labels(rows, name)
    sizes = Counter(map(label_text, rows.labels))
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
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers[label_text(label)] for label in rows.labels])
