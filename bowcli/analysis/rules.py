"""The three ways to find words: the default rule, scikit-learn's, and a user's pattern.

A rule works in two steps. It cuts documents into chunks, quickly, at bytes where it could never
join. Then it finds the words of each distinct chunk, which most often is one plain word already.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, pairwise

import numpy as np
lazy import regex

from bowcli.analysis.boundaries import word_spans
from bowcli.analysis.characters import Role, pattern
from bowcli.analysis.chunking import is_digit, is_letter, may_be_in_word
from bowcli.analysis.emoji import extract_emoji
from bowcli.analysis.folding import Folder, folder
from bowcli.analysis.letterwise import LetterwiseFolder
from bowcli.analysis.refinements import JOINS, that_apply
from bowcli.arrays.packed import spaced
from bowcli.arrays.segments import (
    Array,
    Bytes,
    Mask,
    count_within,
    offsets,
    reduce_each,
    true_runs,
)
from bowcli.arrays.strings import Strings, padded
from bowcli.errors import UsageError
from bowcli.settings.shared import Analysis, TokenizedAnalysis, Tokenizer

type Found = tuple[Strings, Array]
"""Strings, and how many of them each document or chunk gave."""

ELISIONS = {
    "catalan": "d l m n s t",
    "french": "c d j l m n qu s t jusqu lorsqu puisqu quoiqu",
    "italian": "c d l m n s t v un all agl coll dall dagl dell degl nell negl sull sugl "
    "anch com cos dov quell quest senz tutt",
}


class Rule(ABC):
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.fold = self.fold_fully = folder(analysis)

    @abstractmethod
    def chunks(self, texts: Sequence[str]) -> Found: ...

    def is_word(self, chunks: Strings) -> Mask:
        """Which chunks are one finished word, so that `words` need not see them."""
        return np.ones(len(chunks), bool)

    def words(self, chunks: Strings) -> Found:
        """An empty word stands for punctuation that n-grams may not cross."""
        return chunks, np.ones(len(chunks), np.int64)

    def finish(self, words: Strings) -> Strings:
        """Removes what only the stemmer needed to see."""
        return words

    def cut(self, texts: list[str]) -> list[list[str]]:
        """Each text's words, for the entries of a word list."""
        chunks, chunk_counts = self.chunks(texts)
        words, word_counts = self.words(chunks)
        bounds = offsets(word_counts)[offsets(chunk_counts)]
        spelled = self.finish(words).tolist()
        return [spelled[start:stop] for start, stop in pairwise(bounds.tolist())]


class DefaultRule(Rule):
    def __init__(self, analysis: Analysis) -> None:
        super().__init__(analysis)
        self._joins = list(that_apply(JOINS, analysis))
        needs_more = analysis.strip_accents or analysis.stem == "persian"
        self._is_unfinished = bool(analysis.stem and needs_more and analysis.has("stem-first"))
        self.fold = self._folder = Folder(analysis, for_stemmer=self._is_unfinished)
        self._fold_chunks = LetterwiseFolder(self._folder)

    def finish(self, words: Strings) -> Strings:
        if not self._is_unfinished:
            return words
        finished = Strings.split(self._folder.finish(str(words.packed().data, "utf-8")).encode())
        emptied = finished.lengths == 0
        return finished.replaced(emptied, words[emptied])

    def chunks(self, texts: Sequence[str]) -> Found:
        text, sizes = spaced(texts)
        letter = is_letter(text)
        if self.analysis.lowercase:
            lowered = letter & (text != ord("I")) if self._is_turkish else letter
            text |= lowered.view(np.uint8) * np.uint8(0x20)
        if self.analysis.break_at_punctuation:
            return _runs(text, text > ord(" "), sizes)
        return _runs(text, may_be_in_word(text, letter, self.analysis), sizes)

    def is_word(self, chunks: Strings) -> Mask:
        """Those of ASCII letters, digits and sure joiners. The first 16 bytes settle most."""
        odd = self._is_odd(chunks.keys(2).view(np.uint8)).view(np.uint64)
        is_word: Mask = (odd[:, 0] | odd[:, 1]) == 0
        if len(places := np.flatnonzero(is_word & (chunks.lengths > 16))):
            longer = chunks[places]
            odd = self._is_odd(longer.packed())
            is_word[places] = ~reduce_each(np.logical_or, odd, longer.lengths + 1)
        return is_word

    def _is_odd(self, text: Bytes) -> Mask:
        odd: Mask = ~(is_letter(text) | is_digit(text) | (text == 0))
        for joiner in _sure_joiners(self.analysis):
            odd &= text != joiner
        return odd | (text == ord("I")) if self._is_turkish else odd

    def words(self, chunks: Strings) -> Found:
        text, emoji = extract_emoji("\0" + str(chunks.packed().data, "utf-8"), self.analysis)
        text = self._without_elision(self._fold_chunks(text))
        breaks = self.analysis.break_at_punctuation
        starts, stops, roles = word_spans(text, self._joins, breaks=breaks)
        data = np.frombuffer(text.encode(), np.uint8)
        places = np.flatnonzero((data & 0xC0) != 0x80)  # of each character's first byte
        words = Strings(padded(data), places[starts], places[stops] - places[starts])
        counts = np.diff(np.searchsorted(words.starts, np.flatnonzero(data == 0)))
        if emoji:
            words = words.replaced(roles == Role.EMOJI.value, Strings.of(emoji))
        return words, counts

    @property
    def _is_turkish(self) -> bool:
        return self.analysis.language == "turkish"

    def _without_elision(self, text: str) -> str:
        """l'avion becomes l and avion; aujourd'hui stays whole."""
        if self.analysis.language not in ELISIONS:
            return text
        elided = ELISIONS[self.analysis.language].replace(" ", "|")
        return pattern(rf"'(?<=(?<![\p{{L}}\p{{M}}])(?i:{elided})')(?=\p{{L}})").sub(" ", text)


class SklearnRule(Rule):
    """Two or more of `re`'s word characters, which are not quite those of `regex`."""

    def chunks(self, texts: Sequence[str]) -> Found:
        text, sizes = spaced(map(self.fold, texts))  # whole, since a final sigma needs context
        inside = is_letter(text) | is_digit(text) | (text == ord("_")) | (text > 127)
        return _runs(text, inside, sizes)

    def is_word(self, chunks: Strings) -> Mask:
        foreign = reduce_each(np.logical_or, chunks.packed() > 127, chunks.lengths + 1)
        is_word: Array = ~foreign & (chunks.lengths > 1)
        return is_word

    def words(self, chunks: Strings) -> Found:
        return _matches(re.compile(r"\w\w+").findall, chunks.tolist())


class CustomRule(Rule):
    """A user's function sees each whole folded document, so every chunk is a word."""

    def __init__(self, analysis: Analysis, find_words: Callable[[str], list[str]]) -> None:
        super().__init__(analysis)
        self._find_words = find_words

    def chunks(self, texts: Sequence[str]) -> Found:
        words, counts = _matches(self._find_words, [self.fold(without_zeros(t)) for t in texts])
        filled = np.flatnonzero(words.lengths)
        return words[filled], count_within(filled, counts)


class TokenizerRule(CustomRule):
    def __init__(self, analysis: TokenizedAnalysis) -> None:
        super().__init__(analysis, partial(_call_tokenizer, analysis.tokenizer))

    def cut(self, texts: list[str]) -> list[list[str]]:
        """A tokenizer may cut a word differently when it stands alone, so spaces decide."""
        return [self.fold(text).split() for text in texts]


def _sure_joiners(analysis: Analysis) -> bytes:
    """Signs that `may_be_in_word` keeps in ASCII only where they join, as in don't and a_b."""
    if analysis.break_at_punctuation or analysis.has("tags"):  # these keep signs anywhere
        return b""
    return b"_" if analysis.language in ELISIONS else b"_'"


def rule_for(analysis: Analysis) -> Rule:
    if isinstance(analysis, TokenizedAnalysis):
        return TokenizerRule(analysis)
    if analysis.token_pattern is not None:
        return CustomRule(analysis, _finder(analysis.token_pattern, analysis))
    return SklearnRule(analysis) if analysis.compat else DefaultRule(analysis)


def _finder(source: str, analysis: Analysis) -> Callable[[str], list[str]]:
    try:
        compiled = re.compile(source) if analysis.compat else regex.compile(source)
    except (re.error, regex.error, RecursionError, OverflowError) as error:
        raise UsageError(f"--token-pattern: {error}.") from error
    if compiled.groups > 1:
        raise UsageError("--token-pattern: more than one group.\nWrite the others as (?:...).")
    return compiled.findall


def _call_tokenizer(tokenizer: Tokenizer, text: str) -> list[str]:
    found = tokenizer(text)
    if not isinstance(found, str):
        words = list(found)
        if all(isinstance(word, str) and "\0" not in word for word in words):
            return words
    raise TypeError(
        "A tokenizer must give a list of strings. With spaCy, take each token's `text`."
    )


def without_zeros(text: str) -> str:
    return text.replace("\0", " ")


def _runs(text: Bytes, inside: Mask, sizes: Array) -> Found:
    starts, lengths = true_runs(inside)
    return Strings(text, starts, lengths), count_within(starts, sizes)


def _matches(find_all: Callable[[str], list[str]], texts: list[str]) -> Found:
    found = list(map(find_all, texts))
    counts = np.fromiter(map(len, found), np.int64, len(found))
    return Strings.of(list(chain.from_iterable(found))), counts
