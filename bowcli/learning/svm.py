"""scikit-learn's linear support vector machine, one class against the rest."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from bowcli.arrays.segments import Array

SEED = 0


class LinearSvm:
    def __init__(self, features: Any, classes: Array) -> None:
        from sklearn.svm import LinearSVC

        with warnings.catch_warnings(action="ignore"):  # advice on settings that users cannot reach
            self._model = LinearSVC(random_state=SEED).fit(features, classes)

    def predict(self, features: Any) -> tuple[Array, Array]:
        """Each row's class, and its margin."""
        scores = self._model.decision_function(features)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        return scores.argmax(axis=1), scores.max(axis=1)

    def term_weights(self) -> Iterator[Array]:
        weights = self._model.coef_
        return iter([-weights[0], weights[0]] if len(weights) == 1 else weights)
