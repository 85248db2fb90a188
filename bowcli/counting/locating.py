"""Finds where terms stand in a text, for passages and concordances.

The engine does not keep positions, so this analyses each run of text between spaces on its own.
"""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bowcli.analysis.markup import without_markup
from bowcli.counting.sequences import terms_in_order
from bowcli.settings.shared import Analysis

MOST_REMEMBERED = 500_000  # runs of text


class Found(NamedTuple):
    start: int
    stop: int
    term: str


class Locator:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._by_word = replace(
            analysis, ngrams=(1, 1), phrases=(), strip_html=False, strip_urls=False
        )
        self._as_written = replace(
            self._by_word, stem=None, stop_words=(), min_length=1, numbers=True
        )
        self._words: dict[str, list[Found]] = {}  # each run's words, and where they stand in it

    def prepare(self, texts: Sequence[str]) -> list[str]:
        """The texts as `find` takes them: without markup, and with single spaces."""
        runs = [text.split() for text in without_markup(list(texts), self._analysis)]
        if self._analysis.analyzer == "word":
            if len(self._words) > MOST_REMEMBERED:
                self._words = {}
            self._learn(list({run for own in runs for run in own}.difference(self._words)))
        return list(map(" ".join, runs))

    def find(self, text: str, terms: Collection[str]) -> list[Found]:
        """Every occurrence of the terms in a prepared text, in order."""
        if self._analysis.analyzer != "word":
            return sorted(found for term in terms for found in _search(term, text))
        wanted = {self._words_of(term): term for term in terms}
        recent: deque[Found] = deque(maxlen=max(map(len, wanted), default=1))
        last_words, found = {words[-1] for words in wanted}, []
        for start, word in self._each_word(text, last_words if recent.maxlen == 1 else None):
            recent.append(Found(start + word.start, start + word.stop, word.term))
            if word.term not in last_words:
                continue
            for first in range(len(recent)):
                if term := wanted.get(tuple(own.term for own in recent)[first:]):
                    found.append(Found(recent[first].start, recent[-1].stop, term))
        return sorted(found)

    def _words_of(self, term: str) -> tuple[str, ...]:
        """A listed phrase is not stemmed and may hold stop words, so it is analysed like text."""
        if term in self._analysis.phrases:
            self._learn(term.split())
            return tuple(word.term for run in term.split() for word in self._words[run]) or (term,)
        return tuple(term.split(" "))

    def _each_word(self, text: str, only: set[str] | None) -> Iterator[tuple[int, Found]]:
        start = 0
        for run in text.split(" ") if text else ():
            for word in self._words[run]:
                if only is None or word.term in only:
                    yield start, word
            start += len(run) + 1

    def _learn(self, runs: list[str]) -> None:
        written = terms_in_order(runs, self._as_written)
        distinct = list({word for words in written for word in words})
        if self._by_word == self._as_written:
            finished = {word: [word] for word in distinct}
        else:
            finished = dict(zip(distinct, terms_in_order(distinct, self._by_word), strict=True))
        for run, words in zip(runs, written, strict=True):
            spans = zip(_spans(run, words), words, strict=True)
            self._words[run] = [Found(*span, t) for span, word in spans for t in finished[word][:1]]


def _search(term: str, text: str) -> Iterator[Found]:
    """Finds an n-gram of characters, without the spaces at its ends."""
    if characters := term.strip():
        for match in re.finditer(re.escape(characters), text, re.IGNORECASE):
            yield Found(*match.span(), term)


def _spans(run: str, words: list[str]) -> Iterator[tuple[int, int]]:
    """A word that folding changed too much to be found gets the rest of the run."""
    lowered, place = run.lower().replace("’", "'"), 0
    lowered = lowered if len(lowered) == len(run) else run
    for word in words:
        if (start := lowered.find(word.lower(), place)) >= 0:
            # Pairs of characters overlap, and other words do not.
            place = start + (1 if word[0] >= "\u0e00" else len(word))
            yield start, start + len(word)
        else:
            rest = re.search(r"\w.*(?<![\])}.,;:!?\"'»”’])", run[place:])
            yield (place + rest.start(), place + rest.end()) if rest else (0, len(run))
