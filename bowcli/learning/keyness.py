"""How surely, and how much, a term is more frequent in one part of a corpus than in the rest."""

import numpy as np

from bowcli.arrays.segments import Array

UNSEEN = 0.5  # stands for a count of zero in a ratio, as Hardie (2014) advises


def log_likelihood(own: Array, other: Array, own_words: float, other_words: float) -> Array:
    """Dunning's (1993) G², over all four cells of the table of term against part."""
    observed = np.array([[own, own_words - own], [other, other_words - other]], np.float64)
    expected = (
        observed.sum(axis=0) * observed.sum(axis=1, keepdims=True) / (own_words + other_words)
    )
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    return np.asarray(2 * (observed * np.log(ratios)).sum(axis=(0, 1)))


def log_ratio(own: Array, other: Array, own_words: float, other_words: float) -> Array:
    """The binary logarithm of the ratio of the two relative frequencies."""
    return np.asarray(np.log2(own / own_words / (np.maximum(other, UNSEEN) / other_words)))
