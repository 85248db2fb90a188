"""How well a classifier did, and where it went wrong."""

import numpy as np
lazy from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from bowcli.arrays.segments import Array, largest
from bowcli.learning.classifier import WITH_PROBABILITIES
from bowcli.model import Cells, Picked, Table, label_text
from bowcli.operations.classify import Evaluation, Examples


def headline(evaluation: Evaluation) -> dict[str, float]:
    """The measures of all held-out documents together, and their deviations over the folds."""
    truth, predicted = evaluation.examples.targets, evaluation.predicted
    measures = _measures(truth, predicted)
    if evaluation.folds:
        by_fold = [_measures(truth[rows], predicted[rows]) for rows in evaluation.folds]
        for name in ("accuracy", "macro_f1"):
            measures[f"{name}_std"] = float(np.std([fold[name] for fold in by_fold]))
    return measures


def _measures(truth: Array, predicted: Array) -> dict[str, float]:
    truth, predicted = _widened(truth), _widened(predicted)
    present = np.flatnonzero((truth | predicted).any(axis=0)) if truth.ndim == 2 else None
    options = {"labels": present, "zero_division": 0}
    return {
        "accuracy": float(accuracy_score(truth, predicted)),
        "macro_f1": float(f1_score(truth, predicted, average="macro", **options)),
        "micro_f1": float(f1_score(truth, predicted, average="micro", **options)),
    }


def _widened(targets: Array) -> Array:
    """Adds an empty column, since scikit-learn would mistake a single one for a list of classes."""
    return np.pad(targets, ((0, 0), (0, 1))) if targets.ndim == 2 else targets


def baseline(trained: Examples, judged: Examples) -> float:
    """The accuracy of always giving the most frequent answer of the training set."""
    answers, times = np.unique(trained.targets, axis=0, return_counts=True)
    usual = answers[times.argmax()]
    if judged.targets.ndim == 1:
        return float(np.mean(judged.targets == usual))
    usual = np.pad(usual, (0, len(judged.labels) - len(usual)))
    return float(np.mean((judged.targets == usual).all(axis=1)))


def by_class(evaluation: Evaluation) -> Table:
    labels = evaluation.examples.labels
    truth, predicted = _widened(evaluation.examples.targets), _widened(evaluation.predicted)
    *shares, sizes = precision_recall_fscore_support(
        truth, predicted, labels=range(len(labels)), average=None, zero_division=0
    )
    header = "label", "documents", "precision", "recall", "f1"
    return Table(header, [[labels, sizes.astype(int), *shares]])


def mistakes(evaluation: Evaluation, kind: str) -> Table:
    """The most confident first. With several labels, the score is that of the worst answer."""
    examples, predicted, scores = evaluation.examples, evaluation.predicted, evaluation.scores
    is_wrong = examples.targets != predicted
    if is_wrong.ndim == 2:
        confidence = np.maximum(scores, 1 - scores if kind in WITH_PROBABILITIES else -scores)
        is_wrong, scores = is_wrong.any(axis=1), np.where(is_wrong, confidence, 0).max(axis=1)
    wrong = np.flatnonzero(is_wrong)
    wrong = wrong[largest(scores[wrong], len(wrong))]
    answers = [_names(own[wrong], examples.labels) for own in (examples.targets, predicted)]
    block = [Picked(examples.ids, wrong), *answers, scores[wrong]]
    return Table(("document", "label", "predicted", "score"), [block])


def _names(answers: Array, labels: list[str]) -> Cells:
    if answers.ndim == 1:
        return Picked(labels, answers)
    return [label_text(tuple(labels[n] for n in np.flatnonzero(row))) for row in answers]
