"""Cuts a large CSV or TSV file into windows of whole rows.

A line break ends a row unless it lies within quotes. Most often a nearby quote settles that, since
one that follows a cell's text opens nothing. Otherwise all the quotes before it are counted. That
is certain only while each opens a cell, closes one or is doubled, so it stops at any other quote.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.segments import Array, Bytes
from bowcli.corpus.blocks import count_lines
from bowcli.corpus.opening import Window
from bowcli.corpus.reading import Crew, Origin, Reading
from bowcli.corpus.regular import QUOTE, quotes_bound_cells
from bowcli.corpus.windows import lines_in
from bowcli.formats.text import open_bytes, unreadable

MOST_LINES_BACK = 2000  # how far from the end of a stretch to look for the end of a row


def table_windows(
    origin: Origin, rest: Window, is_tsv: bool, reading: Reading, crew: Crew
) -> Iterator[tuple[Window, bool]]:
    """The windows within `rest`, each with whether it may be too much for one worker."""
    try:
        while stop := _sure_row_end(origin, rest, crew.wanted_bytes, reading):
            yield replace(rest, stop=stop), False  # its worker starts while its lines are counted
            lines = lines_in(origin, slice(rest.start, stop), reading)
            rest = replace(rest, start=stop, line=rest.line + lines)
        # A stray quote can change what the quotes just before it mean, so a stretch becomes a
        # window only if the next one is sound too.
        for (size, lines), _ in pairwise(_whole_rows(origin, rest, is_tsv, reading)):
            if rest.stop - rest.start <= crew.wanted_bytes:
                break
            yield replace(rest, stop=rest.start + size), False
            rest = replace(rest, start=rest.start + size, line=rest.line + lines)
    except OSError as error:
        raise unreadable(origin.path, error) from error
    yield rest, rest.stop - rest.start > crew.wanted_bytes


def _sure_row_end(origin: Origin, rest: Window, skipped: int, reading: Reading) -> int | None:
    """The end of a line whose last quote opens no cell, if one soon follows the skipped bytes."""
    assert rest.layout is not None
    start, length = rest.start + skipped, reading.window_bytes // 4
    # To count the blank rows above a skipped row, its worker would have to see the next one.
    if start + length >= rest.stop or reading.input.on_error == "skip":
        return None
    # Text, and then an odd number of quotes: they close a quoted cell, or are part of a plain one.
    last_quote = rf'[^{re.escape(rest.layout.separator)}\r\n "\\] *+"(?:"")*+[^"\r\n]*+\r?\n'
    with open_bytes(origin.path) as file:
        file.seek(start)
        match = re.search(last_quote.encode(), file.read(length))
    return start + match.end() if match else None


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
