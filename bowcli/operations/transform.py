"""Gives new texts the columns and the weights of a finished matrix."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from msgspec.structs import replace

from bowcli.arrays.hash_tables import DictionaryTable, StringTable
from bowcli.arrays.segments import steps
from bowcli.corpus.memory import Texts
from bowcli.counting.lexicon import Lexicon
from bowcli.model import Kind, Rows, Vocabulary, Weighting
from bowcli.operations.count import count
from bowcli.operations.recipe import Columns, Recipe
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Run
from bowcli.weighting import Weigher, binary
lazy from bowcli.formats.csr import to_csr

# For fewer bytes of text than these, a lexicon is quicker than a full count.
MOST_WITH_WORDS, MOST_WITH_NGRAMS = 4 << 20, 1 << 17
TINY = 1 << 14  # for fewer bytes still, a dictionary is quicker than a hash table of arrays
TEXTS_A_BLOCK = 2000


class Transformer:
    """Safe across threads. What it learns between calls is not pickled."""

    def __init__(
        self, vocabulary: Vocabulary, kind: Kind, weighting: Weighting | None, dtype: str
    ) -> None:
        self.vocabulary, self.kind, self.weighting, self.dtype = vocabulary, kind, weighting, dtype
        self.columns = Columns(vocabulary, "vocabulary", "the vocabulary")
        self.weigher = Weigher(weighting, vocabulary, dtype) if weighting else None
        self._for_tiny = Lexicon(vocabulary.analysis, self.columns.fixed, DictionaryTable)
        self._for_small = Lexicon(vocabulary.analysis, self.columns.fixed, StringTable)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Transformer, (self.vocabulary, self.kind, self.weighting, self.dtype)

    def __call__(self, texts: Texts, run: Run) -> Any:
        """A CSR matrix."""
        return to_csr(self.map(self._finish, texts, run), self.vocabulary.width, self.dtype)

    def map[T](self, step: Callable[[Rows], T], texts: Texts, run: Run) -> list[T]:
        """What `step` makes of each block of the texts' counts."""
        analysis = self.vocabulary.analysis
        few = texts.few(MOST_WITH_WORDS if analysis.ngrams == (1, 1) else MOST_WITH_NGRAMS)
        if few is not None and (not few or Lexicon.suits(analysis)):
            lexicon = self._for_tiny if (texts.size or 0) < TINY else self._for_small
            return [step(lexicon.count(few[some])) for some in steps(len(few), TEXTS_A_BLOCK)]
        recipe = Recipe(analysis, columns=self.columns)
        with closing(Runtime(replace(run, scheduler=None) if few else run)) as runtime:
            return list(count(texts, recipe, runtime, Report()).blocks.map(step))

    def _finish(self, counts: Rows) -> Rows:
        if self.weigher:
            return self.weigher(counts)
        return binary(counts) if self.kind == "binary" else counts
