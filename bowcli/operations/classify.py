"""Trains classifiers on labelled counts, and judges them on documents that they did not see."""

import warnings
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
lazy from sklearn.model_selection import KFold, StratifiedKFold

from bowcli.arrays.segments import Array
from bowcli.arrays.shelf import Shelf
from bowcli.errors import DataError
from bowcli.learning import rough_svm
from bowcli.learning.classifier import Model
from bowcli.learning.training import SEED, Method, shares_passes, train
from bowcli.model import Matrix, Rows, Sparse, Vocabulary, each_label
from bowcli.operations.checks import require_counts
from bowcli.operations.compiling import prepare_loops
from bowcli.report import Report, listing, plural
from bowcli.runtime.resources import Runtime

WORTH_WORKERS = 50_000  # values of the matrix


class Examples(Struct):
    """`targets` has each document's class or, if some have several, a yes or no for each class."""

    ids: list[str]
    labels: list[str]
    targets: Array

    @classmethod
    def of(cls, rows: Sparse, name: str, known: Examples | None = None) -> Examples:
        """With `known`, its labels keep their numbers, and new ones follow."""
        if missing := [id for id, own in zip(rows.ids, rows.labels, strict=True) if own is None]:
            raise DataError(
                f"{name}: no label on {len(missing):,} of {plural(len(rows.ids), 'document|s')}, "
                f"such as {missing[0]}.\n"
                "Name the field with --label-field, or use --label-from folder."
            )
        each, first = list(map(each_label, rows.labels)), known.labels if known else []
        labels = first + sorted({label for own in each for label in own} - set(first))
        numbers = {label: number for number, label in enumerate(labels)}
        is_multiple = set(map(len, each)) != {1}
        if known and is_multiple and known.targets.ndim == 1:
            raise DataError(f"{name}: documents with several labels, where training had one each.")
        if not is_multiple and not (known and known.targets.ndim == 2):
            return cls(rows.ids, labels, np.array([numbers[label] for (label,) in each]))
        targets = np.zeros((len(each), len(labels)), bool)
        for row, own in enumerate(each):
            targets[row, [numbers[label] for label in own]] = True
        return cls(rows.ids, labels, targets)

    @property
    def sizes(self) -> Array:
        """How many documents each class has."""
        return self.targets.sum(axis=0) if self.targets.ndim == 2 else np.bincount(self.targets)


class Evaluation(Struct):
    """What was predicted for held-out documents. `folds` has the rows of each, if any."""

    examples: Examples
    predicted: Array
    scores: Array
    folds: Sequence[Array] = ()


class Counts(Struct):
    rows: Rows
    vocabulary: Vocabulary


def hold(matrix: Matrix, name: str) -> tuple[Counts, Sparse]:
    require_counts(matrix, name, "classify")
    rows = Sparse.of(matrix.blocks)
    return Counts(rows.as_rows(), matrix.vocabulary), rows


def training_examples(rows: Sparse, name: str) -> Examples:
    examples = Examples.of(rows, name)
    if len(examples.labels) < (2 if examples.targets.ndim == 1 else 1):
        found = f"only one class, '{examples.labels[0]}'" if examples.labels else "no class"
        raise DataError(f"{name}: {found}.\nA classifier needs two or more.")
    return examples


def make_folds(examples: Examples, number: int, name: str, report: Report) -> list[Array]:
    """Each fold's held-out rows. They are stratified unless documents have several labels."""
    sizes, is_stratified = examples.sizes, examples.targets.ndim == 1
    largest = int(sizes.max()) if is_stratified else len(examples.ids)
    if largest < number:
        what = "the largest class" if is_stratified else "it"
        raise DataError(
            f"{name}: {what} has {plural(largest, 'document|s')}, fewer than the {number} folds.\n"
            "Lower --folds, or add documents."
        )
    if rare := [f"{examples.labels[n]} ({sizes[n]})" for n in np.flatnonzero(sizes < number)]:
        report.notes.append(f"Classes too rare to be in all {number} folds: {listing(rare, 20)}")
    how = "stratified cross-validation" if is_stratified else "cross-validation"
    report.facts["judged by"] = f"{number}-fold {how}"
    new_splitter = StratifiedKFold if is_stratified else KFold
    splitter = new_splitter(number, shuffle=True, random_state=SEED)
    with warnings.catch_warnings(action="ignore"):  # the note has said so
        return [held_out for _, held_out in splitter.split(examples.targets, examples.targets)]


class _Task(Struct):
    method: Method
    held_out: Array | None  # without any, the model itself is wanted
    is_worth_workers: bool
    needs_all_memory: bool = False


class _Training(Struct):
    counts: Counts
    targets: Array

    def __call__(self, task: _Task, shelf: Shelf) -> Model | tuple[Array, Array]:
        rows, vocabulary = self.counts.rows, self.counts.vocabulary
        if task.held_out is None:
            return train(task.method, vocabulary, rows, self.targets)
        seen = np.delete(np.arange(len(self.targets)), task.held_out)
        model = train(task.method, vocabulary, rows.take(seen), self.targets[seen])
        return model.predict(rows.take(task.held_out))


def train_and_validate(
    counts: Counts,
    examples: Examples,
    methods: Sequence[Method],
    folds: Sequence[Array],
    final: Method | None,
    runtime: Runtime,
) -> tuple[list[Evaluation], Model | None]:
    """Cross-validates each of the methods, and trains the `final` one on everything."""
    judged = [replace(method, is_kept=False) for method in methods]
    wanted = [*judged, final] if final else judged
    hashing = counts.vocabulary.hashing
    if hashing and hashing.signed and any(method.kind in ("nb", "nbsvm") for method in wanted):
        raise DataError("Naive Bayes cannot use signed counts.\nHash with --no-signed.")
    classes = len(examples.labels) if examples.targets.ndim == 1 else 2
    values = len(counts.rows.values)
    _load_solvers(wanted, values, classes, runtime)
    is_large = values > WORTH_WORKERS
    tasks = [_Task(final, None, is_large)] if final else []
    tasks += (_Task(method, held_out, is_large) for method in judged for held_out in folds)
    affordable = runtime.budget.free // (100 * values + (200 << 20))
    workers = runtime.executor.workers(max(min(runtime.budget.jobs, affordable, len(tasks)), 1))
    runtime.progress("Training", 0, len(tasks))
    model, answers = None, []
    results = runtime.map(_Training(counts, examples.targets), iter(tasks), workers)
    for done, result in enumerate(results, 1):
        runtime.progress("Training", done, len(tasks))
        if isinstance(result, Model):
            model = result
        else:
            answers.append(result)
    by_method = (answers[n * len(folds) : (n + 1) * len(folds)] for n in range(len(methods)))
    return [_gather(examples, folds, own) for own in by_method], model


def _load_solvers(methods: Sequence[Method], values: int, classes: int, runtime: Runtime) -> None:
    """Loads them before the workers start, so that each need not do it again."""
    if any(shares_passes(method, values, classes) for method in methods):
        prepare_loops(rough_svm.LOOPS, "the SVM", runtime, Report())
    if not all(m.kind == "nb" or shares_passes(m, values // 2, classes) for m in methods):
        import sklearn.linear_model
        import sklearn.svm  # noqa: F401


def _gather(
    examples: Examples, folds: Sequence[Array], answers: Sequence[tuple[Array, Array]]
) -> Evaluation:
    order = np.argsort(np.concatenate(folds))
    predicted, scores = (np.concatenate(own)[order] for own in zip(*answers, strict=True))
    return Evaluation(examples, predicted, scores, folds)


def evaluate(model: Model, known: Examples, rows: Sparse, name: str, report: Report) -> Evaluation:
    """Judges the model on other labelled documents, which are counted in the training columns."""
    examples = Examples.of(rows, name, known)
    predicted, scores = model.predict(rows.as_rows())
    report.facts["judged by"] = f"the documents of {name}"
    if novel := examples.labels[len(known.labels) :]:
        report.notes.append(f"Labels that training never had: {listing(novel, 10)}")
    if model.is_multiple:
        predicted, scores = (np.pad(own, ((0, 0), (0, len(novel)))) for own in (predicted, scores))
    return Evaluation(examples, predicted, scores)
