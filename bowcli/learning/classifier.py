"""Trains and judges a classifier. Even its columns and idf come from the training rows alone."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array, largest, offsets
from bowcli.counting.parts import Statistics
from bowcli.counting.pruning import Highest, limits_for, within
from bowcli.errors import DataError
from bowcli.learning.bayes import NaiveBayes
from bowcli.learning.svm import LinearSvm
from bowcli.model import Rows, Vocabulary
from bowcli.report import Tally
from bowcli.settings.shared import Pruning
from bowcli.weighting import Weigher, default_weighting

SEED = 0


class Recipe(Struct):
    model: str
    vocabulary: Vocabulary
    pruning: Pruning


class Classifier:
    """Classes are numbered from zero, and each must be among the training rows."""

    def __init__(self, recipe: Recipe, rows: Rows, classes: Array) -> None:
        statistics = Statistics(recipe.vocabulary.width)
        statistics.add(rows)
        self._is_kept = _kept_columns(recipe, statistics)
        self._columns = np.flatnonzero(self._is_kept)
        self._weigh: Callable[[Rows], Rows] = lambda rows: rows
        if recipe.model == "svm":
            vocabulary = statistics.fill(recipe.vocabulary)
            self._weigh = Weigher(default_weighting(vocabulary), vocabulary, "float64")
        model = LinearSvm if recipe.model == "svm" else NaiveBayes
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
        from scipy.sparse import csr_matrix

        rows = self._weigh(rows.where(self._is_kept[rows.columns]))
        columns = np.searchsorted(self._columns, np.arange(len(self._is_kept)))[rows.columns]
        shape = len(rows.sizes), len(self._columns)
        return csr_matrix((rows.values, columns, offsets(rows.sizes)), shape, np.float64)


def _kept_columns(recipe: Recipe, statistics: Statistics) -> Array:
    limits = limits_for(recipe.pruning, statistics.documents, recipe.vocabulary.analysis)
    kept = within(replace(limits, min_df=max(limits.min_df, 1)), statistics.frequency, Tally())
    if limits.max_features:
        counts = statistics.count[kept]
        kept[np.flatnonzero(kept)] = Highest(limits.max_features, [counts]).choose(counts, Tally())
    if not kept.any():
        raise DataError(
            "The training documents have no term left.\nCheck --min-df, --max-df or --vocab."
        )
    return kept


def cross_validate(
    recipe: Recipe, rows: Rows, classes: Array, folds: int, progress: Callable[[int, int], None]
) -> Array:
    """Each row's class as predicted by the classifier that did not see it."""
    from sklearn.model_selection import StratifiedKFold

    predicted = np.empty_like(classes)
    splits = StratifiedKFold(folds, shuffle=True, random_state=SEED).split(classes, classes)
    for done, (training, held_out) in enumerate(splits):
        progress(done, folds)
        classifier = Classifier(recipe, rows.take(training), classes[training])
        predicted[held_out] = classifier.predict(rows.take(held_out))[0]
    return predicted


def confusion(truth: Array, predicted: Array, classes: int) -> Array:
    """Documents by true class (rows) and predicted class (columns)."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def macro_f1(table: Array) -> float:
    involved = table.sum(axis=0) + table.sum(axis=1)
    return float(np.mean(2 * table.diagonal()[involved > 0] / involved[involved > 0]))
