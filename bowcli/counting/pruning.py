"""Which terms a vocabulary keeps."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np

from bowcli.arrays.segments import Array
from bowcli.model import Limits
from bowcli.report import Event, Tally
from bowcli.settings.shared import Analysis, Pruning


def limits_for(pruning: Pruning, documents: int, analysis: Analysis) -> Limits:
    low, high = (_documents(b, documents, analysis) for b in (pruning.min_df, pruning.max_df))
    return Limits(math.ceil(low), math.floor(high), pruning.max_features)


def _documents(bound: str, documents: int, analysis: Analysis) -> float:
    if bound.isdigit():
        return int(bound)
    if bound == "100%":
        return documents
    from fractions import Fraction

    share = Fraction(bound.rstrip("%")) / (100 if bound.endswith("%") else 1)
    # scikit-learn multiplies floats, so for it 7% of 100 is a little more than 7.
    return (float(share) if analysis.compat else share) * documents  # type: ignore[return-value]


def within(limits: Limits, frequency: Array, tally: Tally) -> Array:
    rare = frequency < limits.min_df
    common = ~rare & (frequency > limits.max_df)
    tally.add(Event.RARE, np.count_nonzero(rare))
    tally.add(Event.COMMON, np.count_nonzero(common))
    return ~(rare | common)


class Highest:
    """Chooses the `most` highest of counts that come in pieces; ties go to the earliest."""

    def __init__(self, most: int, pieces: Iterable[Array]) -> None:
        histogram: Counter[int] = Counter()
        for counts in pieces:
            values, numbers = np.unique(counts, return_counts=True)
            histogram.update(dict(zip(values.tolist(), numbers.tolist(), strict=True)))
        self._lowest, self._ties_left = 0, most
        for value in sorted(histogram, reverse=True):
            if histogram[value] >= self._ties_left:
                self._lowest = value
                break
            self._ties_left -= histogram[value]

    def choose(self, counts: Array, tally: Tally) -> Array:
        """Call it with the same pieces again, in order."""
        chosen = counts > self._lowest
        ties = np.flatnonzero(counts == self._lowest)[: self._ties_left]
        chosen[ties] = True
        self._ties_left -= len(ties)
        tally.add(Event.SURPLUS, np.count_nonzero(~chosen))
        return chosen
