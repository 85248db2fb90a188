"""The default word rule: where the words of folded text start and stop.

It works on clusters, which are a character and the marks that follow it.
"""

from collections.abc import Iterable

import numpy as np

from bowcli.analysis.characters import Role, code_points, pattern, roles_of
from bowcli.analysis.refinements import Entry, may_match
from bowcli.arrays.segments import Array, spread, true_runs

STACKERS = (0x17D2, 0x1039)  # Khmer and Burmese signs that put the next consonant underneath
SPLIT_VOWELS = ((0x0E4D, 0x0E32), (0x0ECD, 0x0EB2))  # Thai ำ and Lao ຳ, as NFKC spells them


def word_spans(text: str, joins: Iterable[Entry], *, breaks: bool) -> tuple[Array, Array, Array]:
    """Each word's first and past-the-last character, and its first character's role.

    The text begins and ends with a separator. With `breaks`, punctuation gives empty words.
    """
    points = code_points(text)
    roles = roles_of(points)
    for entry in joins:
        if may_match(entry, text):
            spans = [match.span() for match in pattern(entry.pattern).finditer(text)]
            starts, stops = np.array(spans, np.int64).reshape(-1, 2).T
            roles[spread(starts, stops - starts)] = Role.LETTER
    firsts, roles = _clusters(points, roles)
    sizes = np.zeros(len(roles), np.int32)  # clusters in the word that starts here, if one does
    spelled = _in_spelled_word(roles)
    starts, lengths = true_runs(spelled)
    sizes[starts] = lengths
    for script in (Role.IDEOGRAPH, Role.UNSPACED):
        _add_pairs(roles == script.value, sizes)
    sizes[roles == Role.EMOJI.value] = 1
    is_start = sizes > 0
    if breaks:
        is_start |= (roles >= Role.JOINER.value) & (roles <= Role.PUNCTUATION.value) & ~spelled
    starts = np.flatnonzero(is_start)
    return firsts[starts], firsts[starts + sizes[starts]], roles[starts]


def _clusters(points: Array, roles: Array) -> tuple[Array, Array]:
    """Each cluster's first place and role."""
    continues = roles == Role.MARK.value
    if len(unspaced := np.flatnonzero(roles == Role.UNSPACED.value)):
        before, here = points[unspaced - 1], points[unspaced]
        joined = np.isin(before, STACKERS)
        for ring, vowel in SPLIT_VOWELS:
            joined |= (before == ring) & (here == vowel)
        continues[unspaced[joined & _follows_own_script(unspaced, roles, continues)]] = True
    firsts = np.flatnonzero(~continues)
    return firsts, roles[firsts]


def _follows_own_script(places: Array, roles: Array, is_mark: Array) -> Array:
    bases = np.flatnonzero(~is_mark)
    follows: Array = roles[bases[np.searchsorted(bases, places) - 1]] == Role.UNSPACED.value
    return follows


def _in_spelled_word(roles: Array) -> Array:
    """Letters and digits, with ' or _ between any two and . or , between digits."""
    inside: Array = roles <= Role.DIGIT.value
    digit = roles == Role.DIGIT.value
    joins = (roles[1:-1] == Role.JOINER.value) & inside[:-2] & inside[2:]
    joins |= (roles[1:-1] == Role.POINT.value) & digit[:-2] & digit[2:]
    inside[1:-1] |= joins
    return inside


def _add_pairs(member: Array, sizes: Array) -> None:
    """Starts a word at each overlapping pair of members, and at each member that is alone."""
    before, here, after = member[:-2], member[1:-1], member[2:]
    sizes[1:-1] += (here & (after | ~before)).view(np.int8) + (here & after).view(np.int8)
