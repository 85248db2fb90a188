"""Which terms a vocabulary keeps."""

import math
from collections import Counter
from collections.abc import Iterable
lazy from fractions import Fraction

import numpy as np

from bowcli.arrays.segments import Array, Mask
from bowcli.model import Limits
from bowcli.report import Event, Tally
from bowcli.settings.shared import Analysis, Pruning


def limits_for(pruning: Pruning, documents: int, analysis: Analysis) -> Limits:
    low = _documents(pruning.min_df or "1", documents, analysis)
    high = _documents(pruning.max_df or "100%", documents, analysis)
    return Limits(math.ceil(low), math.floor(high), pruning.max_features)


def _documents(bound: str, documents: int, analysis: Analysis) -> float:
    if (number := bound.removesuffix("doc")).isdigit():
        return int(number)
    if bound == "100%":
        return documents
    share = Fraction(bound.rstrip("%")) / (100 if bound.endswith("%") else 1)
    # scikit-learn multiplies floats, so for it 7% of 100 is a little more than 7.
    return (float(share) if analysis.compat else share) * documents  # type: ignore[return-value]


def within(limits: Limits, frequency: Array, tally: Tally) -> Array:
    rare = frequency < limits.min_df
    common = ~rare & (frequency > limits.max_df)
    tally.add(Event.RARE, np.count_nonzero(rare))
    tally.add(Event.COMMON, np.count_nonzero(common))
    return ~(rare | common)


def kept_terms(limits: Limits, frequency: Array, count: Array) -> Mask:
    """All of pruning at once, for statistics that are in memory."""
    kept = within(limits, frequency, Tally()) & (frequency > 0)
    if limits.max_features:
        counts = count[kept]
        highest = Highest(limits.max_features, [histogram_of(counts)])
        kept[np.flatnonzero(kept)] = highest.choose(counts, Tally())
    return np.asarray(kept)


def histogram_of(counts: Array) -> dict[int, int]:
    values, numbers = np.unique(counts, return_counts=True)
    return dict(zip(values.tolist(), numbers.tolist(), strict=True))


class Highest:
    """Chooses the `most` highest of counts that come in pieces; ties go to the earliest."""

    def __init__(self, most: int, histograms: Iterable[dict[int, int]]) -> None:
        histogram: Counter[int] = Counter()
        for own in histograms:
            histogram.update(own)
        self._lowest, self._ties_left = 0, most
        for value in sorted(histogram, reverse=True):
            if histogram[value] >= self._ties_left:
                self._lowest = value
                break
            self._ties_left -= histogram[value]

    def quota(self, histogram: dict[int, int]) -> int:
        """How many `choose` would take of the next piece."""
        ties = min(histogram.get(self._lowest, 0), self._ties_left)
        self._ties_left -= ties
        return ties + sum(number for value, number in histogram.items() if value > self._lowest)

    def choose(self, counts: Array, tally: Tally) -> Array:
        """Call it with the same pieces again, in order."""
        chosen = counts > self._lowest
        ties = np.flatnonzero(counts == self._lowest)[: self._ties_left]
        chosen[ties] = True
        self._ties_left -= len(ties)
        tally.add(Event.SURPLUS, np.count_nonzero(~chosen))
        return chosen
