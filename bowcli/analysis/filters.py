"""What becomes of each distinct word: it is dropped, stemmed or kept."""

from functools import lru_cache

import numpy as np
lazy from Stemmer import Stemmer

from bowcli.analysis.characters import Role, code_points, roles_of
from bowcli.arrays.hash_tables import MISSING, StringIndex
from bowcli.arrays.segments import Array, reduce_each
from bowcli.arrays.strings import Strings
from bowcli.report import Event
from bowcli.settings.shared import Analysis

LONGEST_WORD = 255


def too_long(words: Strings, analysis: Analysis) -> Array:
    """Which words are too long. With `compat` none is, since scikit-learn has no such limit."""
    if analysis.compat:
        return np.zeros(len(words), bool)
    dropped: Array = words.lengths > LONGEST_WORD
    if dropped.any():
        dropped[dropped] = words[dropped].characters() > LONGEST_WORD
    return dropped


def reasons_to_drop(words: Strings, analysis: Analysis) -> dict[Event, Array]:
    """For each reason, the words that it drops. The first reason that holds is the one reported."""
    reasons = {Event.TOO_LONG: too_long(words, analysis)}
    if analysis.min_length > 1:
        reasons[Event.TOO_SHORT] = words.characters() < analysis.min_length
    if not analysis.numbers:
        reasons[Event.NUMBER] = _is_number(words)
    if analysis.stop_words:
        reasons[Event.STOP_WORD] = _index_of(analysis.stop_words).find(words) != MISSING
    return reasons


@lru_cache(maxsize=2)
def _index_of(stop_words: tuple[str, ...]) -> StringIndex:
    return StringIndex(Strings.of(stop_words))


def stems(words: Strings, language: str) -> Strings:
    stemmer = Stemmer(language, 0)  # no cache: every word comes once
    stemmed = Strings.of(stemmer.stemWords(words.tolist()))
    emptied = stemmed.lengths == 0  # a word that is all ending stays as it is
    return stemmed.replaced(emptied, words[emptied])


def _is_number(words: Strings) -> Array:
    roles = roles_of(code_points(str(words.packed(b"").data, "utf-8")))
    digit, sizes = roles == Role.DIGIT.value, words.characters()
    other = ~(digit | (roles == Role.POINT.value) | (roles == Role.JOINER.value))
    number: Array = reduce_each(np.logical_or, digit, sizes)
    number &= ~reduce_each(np.logical_or, other, sizes)
    return number
