"""Cuts a large CSV or TSV file into windows of whole rows.

A line break ends a row if an even number of quotes comes before it. That is certain only while
every quote opens a cell, closes one or is doubled, so the cutting stops at the first other quote.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.segments import Array, Bytes
from bowcli.corpus.blocks import count_lines
from bowcli.corpus.opening import Window
from bowcli.corpus.reading import Crew, Origin, Reading
from bowcli.corpus.regular import QUOTE, quotes_bound_cells
from bowcli.formats.text import open_bytes, unreadable

MOST_LINES_BACK = 2000  # how far from the end of a stretch to look for the end of a row


def table_windows(
    origin: Origin, rest: Window, is_tsv: bool, reading: Reading, crew: Crew
) -> Iterator[tuple[Window, bool]]:
    """The windows within `rest`, each with whether it may be too much for one worker."""
    try:
        # A stray quote can change what the quotes just before it mean, so a stretch becomes a
        # window only if the next one is sound too.
        for (size, lines), _ in pairwise(_whole_rows(origin, rest, is_tsv, reading)):
            yield replace(rest, stop=rest.start + size), False
            rest = replace(rest, start=rest.start + size, line=rest.line + lines)
            if rest.stop - rest.start <= crew.uncut_bytes:
                break
    except OSError as error:
        raise unreadable(origin.path, error) from error
    yield rest, rest.stop - rest.start > crew.uncut_bytes


def _whole_rows(
    origin: Origin, rest: Window, is_tsv: bool, reading: Reading
) -> Iterator[tuple[int, int]]:
    """Gives the size and the number of lines of each stretch of whole rows, while it can."""
    assert rest.layout is not None
    separator = rest.layout.separator
    start, length = rest.start, reading.window_bytes
    with open_bytes(origin.path) as file:
        while start < rest.stop:
            file.seek(start)
            data = file.read(length)
            reading.check_unchanged(origin, file)
            text = np.frombuffer(data, np.uint8)
            quotes = np.flatnonzero(text == QUOTE)
            stop = _after_last_row(data, quotes, separator)
            if not stop and start + length < rest.stop and 2 * length <= reading.limit:
                length *= 2  # for a long row
                continue
            text, quotes = text[:stop], quotes[: quotes.searchsorted(stop)]
            if not stop or (is_tsv and len(quotes)):
                return
            if not quotes_bound_cells(text, quotes, separator) or _has_bare_return(data, text):
                return
            yield stop, count_lines(text.data)
            start, length = start + stop, reading.window_bytes


def _after_last_row(data: bytes, quotes: Array, separator: str) -> int:
    """Where the last row that is not blank ends, or zero if none is found.

    A worker would take blank rows at the end of its window for the end of the file.
    """
    end = data.rfind(b"\n")
    for _ in range(MOST_LINES_BACK):
        if end < 0:
            break
        if (passed := quotes.searchsorted(end)) % 2:  # within a cell, and so back to its last quote
            end = data.rfind(b"\n", 0, quotes[passed - 1])
            continue
        before = data.rfind(b"\n", 0, end)
        if data[before + 1 : end].decode(errors="replace").replace(separator, "").strip():
            return end + 1
        end = before
    return 0


def _has_bare_return(data: bytes, text: Bytes) -> bool:
    """A CR without LF ends a line too, but `count_lines` would miss it."""
    return b"\r" in data and bool(np.any((text[:-1] == ord("\r")) & (text[1:] != ord("\n"))))
