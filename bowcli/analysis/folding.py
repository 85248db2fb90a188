"""Makes the spellings of one word equal: normal form, case and, on request, accents.

Text comes in pieces separated by zero characters, which no step removes or crosses.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from unicodedata import combining, is_normalized, normalize

import numpy as np

from bowcli.analysis.characters import character_classes, code_points, pattern, spell
from bowcli.analysis.refinements import (
    BARE_LETTERS,
    FINAL_SIGMA,
    HAMZA,
    LANGUAGE_LETTERS,
    RESPELLINGS,
    TYPED_AS,
    Entry,
    may_match,
    that_apply,
)
from bowcli.settings.shared import Analysis

NON_JOINER = "\u200c"
FULL_WIDTH_OFFSET = ord("！") - ord("!")

SYMBOL = r"([\p{NFKC_QC=N}--[\p{L}\p{M}\p{Nd}\p{Nl}]])"
# Normalising a run of marks takes quadratic time, and a word this long is dropped anyway.
MARK_FLOOD = r"([\p{M}ﾞﾟ]{300})[\p{M}ﾞﾟ]+"
ACCENTS = (
    r"(?=\p{Mn})(?:(?<=[\p{Latin}\p{Greek}])\p{Mn}+"
    r"|(?<=[аеиоуыэюяАЕИОУЫЭЮЯ])[\u0300\u0301]|(?<=[еЕ])\u0308"  # Russian stress marks, and ё
    r"|[\u064b-\u0652\u0670\p{Hebrew}])"  # the optional vowels of Arabic and Hebrew
)


class Spelling(IntEnum):
    KEPT = 1
    SPACE = 2
    APOSTROPHE = 3
    FULL_WIDTH = 4
    INVISIBLE = 5


_spellings_of = character_classes(
    {
        Spelling.SPACE: r"[\p{Zs}\u200b--\x20]",
        Spelling.APOSTROPHE: "’",
        Spelling.FULL_WIDTH: "[！-～]",
        Spelling.INVISIBLE: r"\p{Default_Ignorable_Code_Point}",
    },
    otherwise=Spelling.KEPT,
)


def folder(analysis: Analysis) -> Callable[[str], str]:
    return partial(_fold_as_sklearn, analysis) if analysis.compat else Folder(analysis)


class Folder:
    """`for_stemmer` keeps accents and the Persian non-joiner, which `finish` then removes."""

    def __init__(self, analysis: Analysis, *, for_stemmer: bool = False) -> None:
        self._analysis = analysis
        self._strips_accents = analysis.strip_accents and not for_stemmer
        self._keeps_non_joiner = for_stemmer and analysis.stem == "persian"
        self._typed_as = list(that_apply(TYPED_AS, analysis))
        sigma = (FINAL_SIGMA,) if analysis.lowercase else ()
        self._respellings = list(that_apply(RESPELLINGS + sigma, analysis))
        self._letters = {}
        if analysis.has("language-letters"):
            self._letters = LANGUAGE_LETTERS.get(analysis.language or "", {})

    @property
    def signs(self) -> str:
        """The characters whose folding may depend on their neighbours, other than marks."""
        return "".join(entry.signs for entry in self._respellings)

    def __call__(self, text: str) -> str:
        text = _substitute(self._typed_as, text)
        if not text.isascii():
            text = _normalised(_respelled(text, self._keeps_non_joiner))
        if self._analysis.lowercase:
            if self._analysis.language == "turkish":
                text = text.replace("I", "ı")
            text = text.casefold().replace("i\u0307", "i")  # İ folds to i and a second dot
        if text.isascii() and self._analysis.language != "catalan":
            return text
        return self._compose(_substitute(self._respellings, text), self._strips_accents)

    def finish(self, text: str) -> str:
        return self._compose(text.replace(NON_JOINER, ""), self._analysis.strip_accents)

    def _compose(self, text: str, strips_accents: bool) -> str:
        if strips_accents:
            text = pattern(ACCENTS).sub("", normalize("NFD", text))
            if self._analysis.has("more-accents"):
                text = _translate(pattern(HAMZA).sub("", text), BARE_LETTERS)
        # Case folding can take a letter apart, so this is needed even where accents stay.
        text = "\0".join(map(partial(normalize, "NFC"), text.split("\0")))
        return _translate(text, self._letters)


def _substitute(entries: list[Entry], text: str) -> str:
    for entry in entries:
        if may_match(entry, text):
            text = pattern(entry.pattern).sub(entry.replacement, text)
    return text


def _translate(text: str, letters: dict[str, str]) -> str:
    """For a few rare letters, this is far quicker than `str.translate`."""
    for letter, replacement in letters.items():
        text = text.replace(letter, replacement)
    return text


def _respelled(text: str, keeps_non_joiner: bool) -> str:
    points = code_points(text)
    spellings = _spellings_of(points)
    if keeps_non_joiner:
        spellings[points == ord(NON_JOINER)] = Spelling.KEPT
    places = np.flatnonzero(spellings != Spelling.KEPT.value)
    if not len(places):
        return text
    points, spellings = points.copy(), spellings[places]
    points[places[spellings == Spelling.SPACE]] = ord(" ")
    points[places[spellings == Spelling.APOSTROPHE]] = ord("'")
    points[places[spellings == Spelling.FULL_WIDTH]] -= FULL_WIDTH_OFFSET
    return spell(np.delete(points, places[spellings == Spelling.INVISIBLE]))


def _normalised(text: str) -> str:
    # Piece by piece, because checking a piece is far quicker than normalising it.
    pieces = text.split("\0")
    return "\0".join([p if is_normalized("NFKC", p) else _around_symbols(p) for p in pieces])


def _around_symbols(text: str) -> str:
    """NFKC, except that a symbol such as ™ stays a symbol."""
    parts = pattern(SYMBOL).split(pattern(MARK_FLOOD).sub(r"\1", text))
    parts[::2] = [normalize("NFKC", part) for part in parts[::2]]
    return "".join(parts)


def _fold_as_sklearn(analysis: Analysis, text: str) -> str:
    if analysis.lowercase:
        text = text.lower()
    if analysis.strip_accents and not text.isascii():
        text = normalize("NFKD", text)
        text = text.translate({ord(c): None for c in set(text) if combining(c)})
    return text
