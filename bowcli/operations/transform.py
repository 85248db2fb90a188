"""Gives new texts the columns and the weights of a finished matrix."""

from collections.abc import Iterable
from contextlib import closing
from typing import Any

from msgspec.structs import replace

from bowcli.corpus.memory import Texts
from bowcli.counting.lexicon import Lexicon
from bowcli.formats.csr import to_csr
from bowcli.model import Kind, Rows, Vocabulary, Weighting
from bowcli.operations.count import count
from bowcli.operations.recipe import Columns, Recipe
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Run
from bowcli.weighting import Weigher, binary


class Transformer:
    """Safe across threads. What it learns between calls is not pickled."""

    def __init__(
        self, vocabulary: Vocabulary, kind: Kind, weighting: Weighting | None, dtype: str
    ) -> None:
        self.vocabulary, self.kind, self.weighting, self.dtype = vocabulary, kind, weighting, dtype
        self.columns = Columns(vocabulary, "vocabulary", "the vocabulary")
        self.weigher = Weigher(weighting, vocabulary, dtype) if weighting else None
        self._lexicon = None
        if Lexicon.suits(vocabulary.analysis):
            self._lexicon = Lexicon(vocabulary.analysis, self.columns.fixed)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Transformer, (self.vocabulary, self.kind, self.weighting, self.dtype)

    def __call__(self, texts: Texts, run: Run) -> Any:
        """A CSR matrix."""
        few = texts.few()
        if few == []:
            return self._to_csr([])
        if few and self._lexicon:
            return self._to_csr([self._finish(self._lexicon.count(few))])
        recipe = Recipe(self.vocabulary.analysis, columns=self.columns)
        with closing(Runtime(replace(run, scheduler=None) if few else run)) as runtime:
            return self._to_csr(count(texts, recipe, runtime, Report()).blocks.map(self._finish))

    def _finish(self, counts: Rows) -> Rows:
        if self.weigher:
            return self.weigher(counts)
        return binary(counts) if self.kind == "binary" else counts

    def _to_csr(self, blocks: Iterable[Rows]) -> Any:
        return to_csr(blocks, self.vocabulary.width, self.dtype)
