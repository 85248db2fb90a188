"""Trains and judges a classifier. Even its columns and idf come from the training rows alone."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array, largest
from bowcli.counting.parts import Statistics
from bowcli.counting.pruning import kept_terms, limits_for
from bowcli.errors import DataError
from bowcli.formats.csr import to_csr
from bowcli.learning.bayes import NaiveBayes
from bowcli.learning.svm import LinearSvm
from bowcli.model import Rows, Vocabulary
from bowcli.settings.shared import Pruning
from bowcli.weighting import Weigher, default_weighting

SEED = 0


class Method(Struct):
    model: str
    vocabulary: Vocabulary
    pruning: Pruning


class Model:
    """Classes are numbered from zero, and each must be among the training rows."""

    def __init__(self, method: Method, rows: Rows, classes: Array) -> None:
        statistics = Statistics(method.vocabulary.width)
        statistics.add(rows)
        self._is_kept = _kept_columns(method, statistics)
        self._columns = np.flatnonzero(self._is_kept)
        self._weigh: Callable[[Rows], Rows] = lambda rows: rows
        if method.model == "svm":
            vocabulary = statistics.fill(method.vocabulary)
            self._weigh = Weigher(default_weighting(vocabulary), vocabulary, "float64")
        model = LinearSvm if method.model == "svm" else NaiveBayes
        self._model: LinearSvm | NaiveBayes = model(self._features(rows), classes)

    def predict(self, rows: Rows) -> tuple[Array, Array]:
        """Each row's class, and its probability (naive Bayes) or margin (SVM)."""
        classes, scores = self._model.predict(self._features(rows))
        return classes, scores.astype(np.float32)

    def telling_columns(self, number: int) -> Iterator[tuple[Array, Array]]:
        """For each class, the columns that speak most for it, and their weights."""
        for row in self._model.term_weights():
            best = largest(row, number)
            best = best[row[best] > 0]
            yield self._columns[best], row[best]

    def _features(self, rows: Rows) -> Any:
        rows = self._weigh(rows.where(self._is_kept[rows.columns]))
        columns = np.searchsorted(self._columns, np.arange(len(self._is_kept)))[rows.columns]
        return to_csr([replace(rows, columns=columns)], len(self._columns), "float64")


def _kept_columns(method: Method, statistics: Statistics) -> Array:
    limits = limits_for(method.pruning, statistics.documents, method.vocabulary.analysis)
    kept = kept_terms(limits, statistics.frequency, statistics.count)
    if not kept.any():
        raise DataError(
            "The training documents have no term left.\nCheck --min-df, --max-df or --vocab."
        )
    return kept


def cross_validate(
    method: Method, rows: Rows, classes: Array, folds: int, progress: Callable[[int, int], None]
) -> Array:
    """Each row's class as predicted by the classifier that did not see it."""
    from sklearn.model_selection import StratifiedKFold

    predicted = np.empty_like(classes)
    splits = StratifiedKFold(folds, shuffle=True, random_state=SEED).split(classes, classes)
    for done, (training, held_out) in enumerate(splits):
        progress(done, folds)
        classifier = Model(method, rows.take(training), classes[training])
        predicted[held_out] = classifier.predict(rows.take(held_out))[0]
    return predicted
