"""Multinomial naive Bayes with add-one smoothing, in memory that grows with the counts alone.

scikit-learn's holds several dense arrays of classes by terms, gigabytes for a few hundred classes.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from bowcli.arrays.segments import Array, steps

SCORES = 1 << 20  # of documents by classes, held at a time


class NaiveBayes:
    """A term's log probability in a class is its `_gain` there, less the class's `_cost`."""

    def __init__(self, features: Any, classes: Array) -> None:
        documents = np.arange(len(classes))
        counts = csr_matrix((np.ones(len(classes)), (classes, documents))) @ features
        self._gain = counts.log1p()
        self._cost = np.log(np.ravel(counts.sum(axis=1)) + features.shape[1])
        self._prior = np.log(np.bincount(classes) / len(classes))

    def predict(self, features: Any) -> tuple[Array, Array]:
        """Each row's likeliest class, and its probability."""
        best, probability = np.empty(features.shape[0], np.int64), np.empty(features.shape[0])
        by_term = self._gain.T.tocsr()
        for step in steps(len(best), SCORES // len(self._prior) + 1):
            rows = features[step]
            joint = (
                (rows @ by_term).toarray() - np.outer(rows.sum(axis=1), self._cost) + self._prior
            )
            best[step] = joint.argmax(axis=1)
            probability[step] = 1 / np.exp(joint - joint.max(axis=1, keepdims=True)).sum(axis=1)
        return best, probability

    def term_weights(self) -> Iterator[Array]:
        """For each class, each term's log ratio to the others, weighed down if it is rare."""
        total = np.ravel(self._gain.sum(axis=0)) - self._cost.sum()
        for number, cost in enumerate(self._cost):
            own = self._gain[number].toarray()[0] - cost
            yield np.exp(own) * (own - (total - own) / (len(self._cost) - 1))
