"""A trained classifier: from counts to labels."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.hash_tables import MISSING
from bowcli.arrays.segments import Array, largest, look_up, portions
from bowcli.learning.linear import Linear
from bowcli.model import Rows, Vocabulary, Weighting
from bowcli.weighting import Weigher, binary

WITH_PROBABILITIES = ("nb", "logistic")
MOST_SCORES = 1 << 20  # held at a time; a document has one for each class


class Features(Struct, dict=True):
    """How counts become what the model sees."""

    columns: Array  # the columns of the counts that the model uses
    source_width: int
    statistics: Vocabulary  # of those columns in the training set; it has no terms
    weighting: Weighting | None
    is_binary: bool

    def __call__(self, rows: Rows) -> Rows:
        if len(self.columns) < self.source_width:
            rows = replace(rows, columns=look_up(self._places, rows.columns))
            rows = rows.where(rows.columns != MISSING)
        rows = binary(rows) if self.is_binary else rows
        return self._weigher(rows) if self._weigher else rows

    @cached_property
    def _places(self) -> Array:
        places = np.full(self.source_width, MISSING, np.int32)
        places[self.columns] = np.arange(len(self.columns))
        return places

    @cached_property
    def _weigher(self) -> Weigher | None:
        return Weigher(self.weighting, self.statistics, "float64") if self.weighting else None


class Model(Struct):
    """With `is_multiple`, each class has its own yes or no. Without, a row gets the best class.

    If there are only two classes to choose from, one output may serve for both.
    """

    kind: str
    features: Features
    linear: Linear
    classes: Array  # those that training saw
    is_multiple: bool

    def predict(self, counts: Rows) -> tuple[Array, Array]:
        """Each row's class and score or, with `is_multiple`, all classes' answers and scores."""
        rows = self.features(counts)
        if len(rows.sizes) * len(self.classes) <= MOST_SCORES:
            return self._decide(self.linear.scores(rows))
        everything = np.arange(len(rows.sizes))
        blocks = portions(np.full(len(everything), len(self.classes)), MOST_SCORES)
        found = [self._decide(self.linear.scores(rows.take(everything[b]))) for b in blocks]
        answers, scores = map(np.concatenate, zip(*found, strict=True))
        return answers, scores

    def telling_columns(self, number: int) -> Iterator[tuple[Array, Array]]:
        """For each class, the columns of the counts that speak most for it, and their weights."""
        for weights in self._term_weights():
            best = largest(weights, number)
            best = best[weights[best] > 0]
            yield self.features.columns[best], weights[best]

    def _decide(self, scores: Array) -> tuple[Array, Array]:
        has_probabilities = self.kind in WITH_PROBABILITIES
        if self.is_multiple:
            shown = (1 + np.tanh(scores / 2)) / 2 if has_probabilities else scores
            return scores > 0, shown.astype(np.float32)
        if scores.shape[1] < len(self.classes):
            # The one output speaks for the second class, and against the first.
            first = np.zeros_like(scores) if has_probabilities else -scores
            scores = np.hstack([first, scores])
        best = scores.max(axis=1)
        if has_probabilities:
            best = 1 / np.exp(scores - best[:, None]).sum(axis=1)
        return self.classes[scores.argmax(axis=1)], best.astype(np.float32)

    def _term_weights(self) -> Iterator[Array]:
        linear = self.linear
        if self.kind == "nb" and not self.is_multiple:
            # A term's log ratio to the other classes, weighed down if it is rare.
            total = np.bincount(linear.columns, linear.values, linear.width) + linear.slopes.sum()
            for gains, slope in zip(linear.each_output(), linear.slopes, strict=True):
                own = gains + slope
                yield np.exp(own) * (own - (total - own) / (len(self.classes) - 1))
            return
        for weights, slope in zip(linear.each_output(), linear.slopes, strict=True):
            if len(linear.slopes) < len(self.classes):
                yield -weights
            yield weights + slope
