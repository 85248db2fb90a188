"""Text as an array of code points, and Unicode's properties of each."""

import unicodedata
from collections.abc import Mapping
from enum import IntEnum
from functools import cache

import numpy as np

from bowcli.arrays.segments import Array

CODE_POINTS = 0x110000


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def spell(points: Array) -> str:
    return str(points.astype("<u4", copy=False).data, "utf-32-le")


@cache
def unicode_version() -> str:
    """Python's tables, and those of `regex`, which names no version but grows with each."""
    import regex

    known = regex.findall(r"\P{Cn}+", spell(np.r_[:0xD800, 0xE000:CODE_POINTS]))
    return f"{unicodedata.unidata_version} and {sum(map(len, known)):,} characters in regex"


class Classifier:
    """Gives each character the first class whose set holds it, asking `regex` once for each."""

    def __init__(self, classes: Mapping[int, str], otherwise: int) -> None:
        self._classes, self._otherwise = classes, otherwise
        self._known = np.zeros(CODE_POINTS, np.uint8)  # zero until a character is first met

    def __call__(self, points: Array) -> Array:
        found = self._known.take(points, mode="clip")
        if found.all():
            return found
        self._learn(np.flatnonzero(np.bincount(points[found == 0])))
        return self._known.take(points, mode="clip")

    def _learn(self, points: Array) -> None:
        import regex

        characters, found = spell(points), np.full(len(points), self._otherwise, np.uint8)
        for kind, members in reversed(list(self._classes.items())):
            matches = regex.findall(members, characters, regex.V1)
            found[np.searchsorted(points, code_points("".join(matches)))] = kind
        self._known[points] = found  # only now, since other threads read it without a lock


class Kind(IntEnum):
    """A character's part in the word rule."""

    LETTER = 1
    DIGIT = 2
    IDEOGRAPH = 3  # Chinese and Japanese
    UNSPACED = 4  # Thai, Lao, Khmer and Burmese
    MARK = 5
    JOINER = 6
    POINT = 7
    PUNCTUATION = 8
    SPACE = 9
    EMOJI = 10


EMOJI_STAND_IN = "\x01"
_UNSPACED = r"[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]"

kinds_of = Classifier(
    {
        Kind.MARK: rf"[\p{{GCB=Extend}}\p{{GCB=SpacingMark}}[\p{{M}}--{_UNSPACED}]--\p{{Sk}}]",
        Kind.DIGIT: r"\p{Nd}",
        Kind.IDEOGRAPH: r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]]",
        Kind.UNSPACED: rf"[[\p{{L}}\p{{M}}]&&{_UNSPACED}]",
        Kind.LETTER: r"[\p{L}\p{Nl}]",
        Kind.JOINER: r"['_]",
        Kind.POINT: r"[.,]",
        Kind.EMOJI: EMOJI_STAND_IN,
        Kind.SPACE: r"[\s\x00-\x1f]",
    },
    otherwise=Kind.PUNCTUATION,
)
