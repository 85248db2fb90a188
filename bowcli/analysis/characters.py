"""Text as an array of code points, and Unicode's properties of each."""

import unicodedata
from collections.abc import Callable, Mapping
from enum import IntEnum
from functools import cache, cached_property

import numpy as np
lazy import regex

from bowcli.arrays.segments import Array, look_up

CODE_POINTS = 0x110000


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def spell(points: Array) -> str:
    return str(points.astype("<u4", copy=False).data, "utf-32-le")


@cache
def pattern(source: str) -> regex.Pattern[str]:
    """Compiled on first use, so that a run on plain ASCII never imports `regex`."""
    return regex.compile(source, regex.V1)


@cache
def unicode_version() -> str:
    """Python's version, and how many characters `regex` knows, since it names no version."""
    known = regex.findall(r"\P{Cn}+", spell(np.r_[:0xD800, 0xE000:CODE_POINTS]))
    return f"{unicodedata.unidata_version} and {sum(map(len, known)):,} characters in regex"


class CharacterTable:
    """Remembers a value for each character. `learn` works out new values, which may not be zero."""

    def __init__(self, dtype: type, learn: Callable[[Array], Array]) -> None:
        self._dtype, self._learn = dtype, learn

    @cached_property
    def _known(self) -> Array:
        return np.zeros(CODE_POINTS, self._dtype)

    def __call__(self, points: Array) -> Array:
        found = look_up(self._known, points)
        if found.all():
            return found
        places = np.flatnonzero(found == 0)
        unknown = points[places]
        new = np.flatnonzero(np.bincount(unknown))
        self._known[new] = self._learn(new)  # in one step, since other threads read without a lock
        found[places] = look_up(self._known, unknown)
        return found


def character_classes(classes: Mapping[int, str], otherwise: int) -> CharacterTable:
    """Gives each character the first class whose set holds it."""

    def learn(points: Array) -> Array:
        characters, found = spell(points), np.full(len(points), otherwise, np.uint8)
        for kind, members in reversed(list(classes.items())):
            matches = pattern(members).findall(characters)
            found[np.searchsorted(points, code_points("".join(matches)))] = kind
        return found

    return CharacterTable(np.uint8, learn)


class Role(IntEnum):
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

roles_of = character_classes(
    {
        Role.MARK: rf"[\p{{GCB=Extend}}\p{{GCB=SpacingMark}}[\p{{M}}--{_UNSPACED}]--\p{{Sk}}]",
        Role.DIGIT: r"\p{Nd}",
        Role.IDEOGRAPH: r"[[\p{L}\p{Nl}]&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]]",
        Role.UNSPACED: rf"[[\p{{L}}\p{{M}}]&&{_UNSPACED}]",
        Role.LETTER: r"[\p{L}\p{Nl}]",
        Role.JOINER: r"['_]",
        Role.POINT: r"[.,]",
        Role.EMOJI: EMOJI_STAND_IN,
        Role.SPACE: r"[\s\x00-\x1f]",
    },
    otherwise=Role.PUNCTUATION,
)


_KEPT, _SEPARATOR, _WITHIN_WORD = 1, 2, 3
_punctuation = character_classes({_WITHIN_WORD: "[.']", _SEPARATOR: r"[\p{P}\p{Sm}\p{Sk}]"}, _KEPT)


def without_punctuation(points: Array) -> Array:
    """Points and apostrophes go, and other punctuation becomes a space."""
    kinds = _punctuation(points)
    spaced = np.where(kinds == _SEPARATOR, np.uint32(ord(" ")), points)
    return spaced.compress(kinds != _WITHIN_WORD)
