"""Finds, in a batch's bytes, those that the default word rule must see.

Punctuation is kept wherever its neighbours could make it part of a word. Keeping too much costs
only time, since the rule decides; keeping too little would cut a word.
"""

import numpy as np

from bowcli.arrays.segments import Array, Bytes, Mask, spread
from bowcli.settings.shared import Analysis

LONGEST_EMOTICON = 7
_ENDS_EMOTICON = np.zeros(256, bool)
_ENDS_EMOTICON[[*range(ord(" ") + 1), *b".,!?", *range(128, 256)]] = True


def is_letter(text: Bytes) -> Mask:
    return (text | 0x20) - np.uint8(ord("a")) < 26


def is_digit(text: Bytes) -> Mask:
    return text - np.uint8(ord("0")) < 10


def may_be_in_word(text: Bytes, letter: Mask, analysis: Analysis) -> Mask:
    """The text starts with a space, and ends with more than `LONGEST_EMOTICON` of them."""
    foreign, digit = text > 127, is_digit(text)
    inside: Mask = letter | digit | foreign
    is_visible = text > ord(" ")
    inside[_at_edges(text, inside, foreign)] = True
    if analysis.has("tags"):
        inside |= (text == ord("#")) | (text == ord("@")) | (text == ord("_"))
    # Only punctuation with something on both sides can join, and that is rare.
    places = np.flatnonzero((is_visible[1:-1] > inside[1:-1]) & inside[2:] & inside[:-2]) + 1
    signs = text[places]
    joins = _is_one_of(signs, b"'_`&\".-" if analysis.has("hyphens") else b"'_`&\".")
    joins |= (signs == ord(",")) & ~letter[places - 1] & ~letter[places + 1]
    is_sentence_end = letter[places + 1] & letter[places + 2] & letter[places - 1]
    if analysis.language != "catalan":
        joins &= ~((signs == ord(".")) & is_sentence_end)
    if analysis.has("emoticons"):
        _keep_emoticons(text, is_visible, inside)
    inside[places[joins]] = True
    return inside


def _at_edges(text: Bytes, inside: Mask, foreign: Mask) -> Array:
    """Where signs stand that may end a word, as in C++, C# and a geresh, or start a keycap."""
    middle = text[1:-1]
    is_sign = (middle == ord("+")) | (middle == ord("#"))
    if foreign.any():
        is_sign |= ((middle == ord("'")) | (middle == ord("`"))) & (foreign[:-2] | foreign[2:])
        is_sign |= (middle == ord("*")) & foreign[2:]
    places = np.flatnonzero(is_sign) + 1
    follows_word = inside[places - 1] | (inside[places - 2] & (text[places - 1] == ord("+")))
    return places[follows_word | foreign[places + 1]]  # type: ignore[no-any-return]


def _keep_emoticons(text: Bytes, is_visible: Mask, inside: Mask) -> None:
    """Keeps the whole of each short run of signs that starts like an emoticon."""
    is_opener = (text[1:] - np.uint8(ord(":")) < 4) | (text[1:] == ord("^"))  # : ; < = and ^
    (starts,) = (is_opener[:-1] & is_visible[2:]).nonzero()
    starts = starts[(text[starts] <= ord(" ")) | (text[starts] > 127)] + 1
    if len(starts):
        ahead = text[starts[:, None] + np.arange(LONGEST_EMOTICON + 1)]
        inside[spread(starts, _ENDS_EMOTICON[ahead].argmax(axis=1))] = True


def _is_one_of(signs: Bytes, members: bytes) -> Mask:
    table = np.zeros(256, bool)
    table[list(members)] = True
    return table[signs]
