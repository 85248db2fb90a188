"""The corpus of a Python program's own strings: any iterable, or a column of a table."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, filterfalse
from typing import Any

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import portions
from bowcli.corpus.keeping import KeptDocuments
from bowcli.corpus.reading import BYTES_A_DOCUMENT, Crew, Piece, Reading
from bowcli.errors import DataError
from bowcli.model import Batch
from bowcli.report import Event, Report
from bowcli.settings.shared import Input
from bowcli.settings.values import format_size

FEW_BYTES = 1 << 16
NO_LIMIT = Input(max_document_size=1 << 30)


class _Some(Struct):
    texts: list[str]
    size: int
    cargo: int

    def read(self, reading: Reading, batch: Batch) -> int:
        batch.add_texts(without_surrogates(self.texts))
        return self.size


class Texts:
    """None and NaN are empty documents. The documents have no ids."""

    name = "the texts"
    is_paused = False
    kept: KeptDocuments | None = None

    def __init__(self, texts: Iterable[str | None]) -> None:
        self.reading = Reading(NO_LIMIT)
        items = _as_list_or_iterator(texts)
        self._rest = None if isinstance(items, list) else items
        self.first = _checked(items if isinstance(items, list) else self._take(FEW_BYTES), 0)
        self.size: int | None = None
        if self._rest is None:
            self.size = sum(map(len, self.first)) + BYTES_A_DOCUMENT * len(self.first)

    def few(self, most: int) -> list[str] | None:
        """All the texts, if they are at hand and have fewer than `most` bytes."""
        if self.size is None or self.size >= most:
            return None
        return without_surrogates(self.first)

    def pieces(self, crew: Crew | None = None) -> Iterator[Piece]:
        # Threads share a list that is here already, so it need not be cut small to save memory.
        is_shared, done = self.size is not None and self.reading.is_local, 0
        for items in chain([self.first], iter(lambda: self._take(self.reading.batch_bytes), [])):
            texts = items if items is self.first else _checked(items, done)
            sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + BYTES_A_DOCUMENT
            self._check_sizes(sizes, done)
            for some in portions(sizes, self.reading.batch_bytes // 8):  # small ones share evenly
                size = int(sizes[some].sum())
                yield _Some(texts[some], size, 0 if is_shared else size)
            done += len(texts)

    def finish(self, report: Report) -> None:
        if not report.tally[Event.DOCUMENT]:
            raise DataError(
                "There are no documents.\nIf they come from a generator, it is used up."
            )

    def _take(self, size: int) -> list[Any]:
        taken = []
        for item in self._rest or ():
            taken.append(item)
            size -= BYTES_A_DOCUMENT + (len(item) if isinstance(item, str) else 0)
            if size <= 0:
                return taken
        self._rest = None
        return taken

    def _check_sizes(self, sizes: np.ndarray[Any, Any], first: int) -> None:
        if sizes.max(initial=0) > self.reading.limit:
            raise DataError(
                f"Document {first + sizes.argmax():,} is larger than the "
                f"{format_size(self.reading.limit)} that fits.\nCut it up, or raise --memory."
            )


def _as_list_or_iterator(texts: Any) -> list[Any] | Iterator[Any]:
    if isinstance(texts, list):
        return texts
    if isinstance(texts, str | bytes | os.PathLike):
        raise TypeError(
            "Expected several documents, not one string or path.\n"
            "Write [text] for one document, or read files with bowcli.read."
        )
    is_table = hasattr(type(texts), "columns") or isinstance(texts, Mapping)
    if is_table or getattr(texts, "ndim", 1) != 1:
        raise TypeError(
            f"Expected one column of text, not a whole {type(texts).__name__}.\n"
            "Give frame['text']; in a ColumnTransformer, write 'text' and not ['text']."
        )
    for method in ("to_pylist", "to_list", "tolist"):  # Arrow; Polars and pandas; NumPy
        if hasattr(texts, method):
            return list(getattr(texts, method)())
    return list(texts) if isinstance(texts, tuple) else iter(texts)


def _checked(items: list[Any], first: int) -> list[str]:
    if set(map(type, items)) - {str}:
        return [_as_text(item, number) for number, item in enumerate(items, first)]
    return items


def _as_text(item: Any, number: int) -> str:
    if isinstance(item, str):
        return str.__str__(item)  # a plain string, whatever a subclass would print
    is_nan = isinstance(item, float | np.floating) and np.isnan(item)
    if item is None or is_nan or type(item).__name__ == "NAType":  # the last is pandas's
        return ""
    cure = "Decode it." if isinstance(item, bytes) else "Convert it to a string."
    if isinstance(item, os.PathLike) or hasattr(item, "text"):
        cure = "Give the `text` of each document that bowcli.read yields."
    raise TypeError(f"Document {number:,} is of type {type(item).__name__}, not text.\n{cure}")


def without_surrogates(texts: list[str]) -> list[str]:
    """Each lone surrogate becomes U+FFFD, as it does in JSON."""
    try:
        for text in filterfalse(str.isascii, texts):
            text.encode("utf-32")  # the quickest check
    except UnicodeEncodeError:
        return [re.sub("[\ud800-\udfff]", "\ufffd", text) for text in texts]
    return texts
