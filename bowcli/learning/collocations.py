"""Finds word sequences that belong together, by normalised pointwise mutual information."""

import numpy as np

from bowcli.arrays.hash_tables import StringIndex
from bowcli.arrays.segments import Array, count_within, offsets
from bowcli.arrays.strings import Strings


def score_sequences(terms: Strings, counts: Array, words: int) -> tuple[Array, Array, Array]:
    """The places of the terms that have several words, their scores and their numbers of words.

    For two words the score is ln(p(xy) / (p(x) p(y))) / -ln p(xy), with p a count over `words`.
    A longer sequence scores as its weakest split in two. Every part of a term must be a term.
    """
    text = terms.packed()
    whole = Strings.split(text)
    spaces = np.flatnonzero(text == ord(" "))
    splits = count_within(spaces, whole.lengths + 1)
    split = whole[np.repeat(np.arange(len(whole)), splits)]
    left = Strings(whole.buffer, split.starts, spaces - split.starts)
    right = Strings(whole.buffer, spaces + 1, split.lengths - left.lengths - 1)
    index, surprise = StringIndex(terms), -np.log(counts / words)
    apart = surprise[index.find(left)] + surprise[index.find(right)]
    sequences = np.flatnonzero(splits)
    weakest = np.minimum.reduceat(apart, offsets(splits)[sequences])
    return sequences, (weakest / surprise[sequences] - 1).astype(np.float32), splits[sequences] + 1
