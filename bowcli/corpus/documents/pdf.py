"""PDF, through PDFium."""

import re
from contextlib import closing
from itertools import pairwise
from statistics import median
from threading import Lock
from typing import Any

import pypdfium2

from bowcli.corpus.documents.extraction import BadDocument, Extraction, TooLarge

PARAGRAPH_GAP = 1.25  # times the usual distance between lines
# A hyphen that ends a line, which PDFium often marks and joins itself, and the letter after it.
LINE_END_HYPHEN = r"(?:[\x02\ufffe]|-(?<=[^\W_].)[ ]*\n\n?(?=\w))(?=(.?))"

_lock = Lock()  # PDFium may not be called from two threads, even for different files


def extract(data: bytes, context: Extraction) -> str:
    pages, size = [], 0
    with _lock:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                for page in document:
                    with closing(page), closing(page.get_textpage()) as letters:
                        pages.append(_page_text(letters, context.is_split))
                    size += len(pages[-1])
                    if size > context.reading.limit:
                        raise TooLarge
        except pypdfium2.PdfiumError as error:
            if re.search("password|security", str(error), re.IGNORECASE):
                raise BadDocument.encrypted() from error
            raise BadDocument.damaged("PDF file", error) from error
    return re.sub(LINE_END_HYPHEN, _hyphen_if_meant, "\n\n".join(pages))


def _hyphen_if_meant(match: re.Match[str]) -> str:
    """The hyphen is part of the word in "COVID-19", "Anglo-Saxon" and "state-of-the-art"."""
    word = match.string[max(match.start() - 30, 0) : match.start()].rpartition(" ")[2]
    is_capital = match[1].isupper() and not word.isupper()
    return "-" if is_capital or match[1].isdigit() or word[-1:].isdigit() or "-" in word else ""


def _page_text(letters: Any, finds_paragraphs: bool) -> str:
    text: str = letters.get_text_range(errors="replace")
    lines = list(re.finditer(r"\S[^\r\n]*", text)) if finds_paragraphs else []
    if len(lines) < 2:
        return text.replace("\r\n", "\n")
    last = letters.count_chars() - 1
    starts = [letters.get_charbox(min(line.start(), last), loose=True) for line in lines]
    ends = [letters.get_charbox(min(line.end() - 1, last), loose=True) for line in lines]
    spacing, pieces = _spacing(starts, ends), [lines[0][0]]
    for n in range(1, len(lines)):
        pieces += _break_between(starts[n - 1], ends[n - 1], starts[n], spacing), lines[n][0]
    return "".join(pieces)


def _spacing(starts: list[Any], ends: list[Any]) -> float:
    """The usual distance between lines. A box is left, bottom, right and top."""
    drops = [above[1] - below[1] for above, below in pairwise(starts) if above[1] > below[1]]
    tallest = 1.8 * median(top - bottom for _, bottom, _, top in ends)
    return float(min(sorted(drops)[len(drops) // 4], tallest) if drops else tallest)


def _break_between(start: Any, end: Any, following: Any, spacing: float) -> str:
    """A gap, an indent or a new column starts a paragraph."""
    drop, indent = end[1] - following[1], following[0] - start[0]
    is_new = drop > PARAGRAPH_GAP * spacing or drop < -spacing or spacing / 2 < indent < 4 * spacing
    return "\n\n" if is_new and abs(drop) > spacing / 2 else "\n"
