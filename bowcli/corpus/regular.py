"""Cuts CSV or TSV rows apart all at once, where nothing about them needs the parser's judgement.

That is so if every quote opens a cell, closes one or is doubled, and every row has all its cells.
"""

import numpy as np
from msgspec import Struct

from bowcli.arrays.packed import PackedTexts
from bowcli.arrays.segments import Array, Bytes, look_up, mask_of, spread
from bowcli.corpus.headers import as_keys
from bowcli.corpus.reading import Origin, Reading
from bowcli.corpus.records import Column, Records, add_records
from bowcli.formats.text import is_utf8
from bowcli.model import Batch

QUOTE, NEWLINE = ord('"'), ord("\n")
NO_SEPARATOR = "\x1f"  # for a table of one column, where a comma is part of the text
DROPPED = 0xFF  # stands for a quote that is not text; UTF-8 never has this byte
NARROW = 8  # a column with less than this share of the bytes is quicker to pick than to mask
# The bytes that a blank row can start with; those from 0xC2 begin Unicode's spaces.
_MAY_START_BLANK = np.isin(np.arange(256), [*range(33), 0xC2, 0xE1, 0xE2, 0xE3, DROPPED])


class Bulk(Struct):
    """Many regular rows, cut into cells."""

    cells: Bytes  # each is ended by a zero byte, and may hold DROPPED
    bounds: Array  # the byte at which each cell starts, and then the end of the last
    lines: Array  # the number of each row's first line, and then of the line after the last


class RegularRows(Struct):
    """A piece of such rows. Only the wanted cells ever become strings."""

    cells: Bytes
    spans: dict[str, Array]  # for each wanted field, its cells' starts and their stops
    lines: Array
    origin: Origin

    @classmethod
    def of(cls, bulk: Bulk, width: int, columns: dict[str, int], origin: Origin) -> RegularRows:
        starts, stops = bulk.bounds[:-1], bulk.bounds[1:]
        spans = {f: np.array([starts[i::width], stops[i::width]]) for f, i in columns.items()}
        return cls(bulk.cells, spans, bulk.lines[:-1], origin)

    @property
    def size(self) -> int:
        return len(self.cells)

    @property
    def cargo(self) -> int:
        return self.size

    def read(self, reading: Reading, batch: Batch) -> int:
        settings = reading.input
        columns: dict[str, Column] = {field: self._column(field) for field in self.spans}
        for field in {settings.id_field, settings.label_field}.intersection(columns):
            if field not in settings.text_field:
                columns[field] = as_keys(list(columns[field]), field, settings)
        add_records(Records.of_columns(self.origin, columns, self.lines.tolist()), reading, batch)
        return self.size

    def _column(self, field: str) -> PackedTexts:
        cells, (starts, stops) = self.cells, self.spans[field]
        if np.sum(stops - starts) * NARROW < len(cells):
            picked = look_up(cells, spread(starts, stops - starts))
            return PackedTexts(picked[picked != DROPPED], len(starts))
        is_kept = mask_of(starts, stops, len(cells)) & (cells != DROPPED)
        return PackedTexts(cells[is_kept], len(starts))


def allows_regular_rows(reading: Reading, separator: str) -> bool:
    is_kept = reading.keeps_records or reading.keeps_all_fields
    return not is_kept and separator not in (" ", NO_SEPARATOR)


def cut_regular(
    data: bytes, line: int, separator: str, width: int, has_quotes: bool
) -> Bulk | None:
    """The whole rows in `data`, which starts at `line`, unless one is irregular."""
    text = np.frombuffer(data, np.uint8)
    marks = np.flatnonzero((text == QUOTE) | (text == NEWLINE) | (text == ord(separator)))
    signs = look_up(text, marks)
    is_quote, is_break = signs == QUOTE, signs == NEWLINE
    is_outside = ~np.logical_xor.accumulate(is_quote)  # an even number of quotes has come
    cell_ends = np.flatnonzero(is_outside & ~is_quote)
    last_cells = np.flatnonzero(is_break[cell_ends])
    if not len(last_cells) or np.any(np.diff(last_cells, prepend=-1) != width):
        return None
    if b"\0" in data or not is_utf8(data) or (is_quote.any() and not has_quotes):
        return None
    cell_ends = cell_ends[: last_cells[-1] + 1]
    ends, quotes = marks[cell_ends], marks[np.flatnonzero(is_quote[: cell_ends[-1]])]
    text, starts = text[: ends[-1] + 1], np.append(0, ends + 1)
    if not quotes_bound_cells(text, quotes, separator) or np.any(text[starts[:-1]] == ord(" ")):
        return None
    cells = text.copy()
    cells[ends], cells[quotes] = 0, DROPPED
    cells[quotes[::2][text[quotes[::2] - 1] == QUOTE]] = QUOTE  # the second of a doubled quote
    if _has_blank_row(cells, starts[::width]):
        return None
    lines = np.cumsum(is_break, dtype=np.int32)[cell_ends[last_cells]]
    return Bulk(cells, starts, line + np.append(0, lines))


def quotes_bound_cells(text: Bytes, quotes: Array, separator: str) -> bool:
    """Whether each quote in these whole rows opens a cell, closes one or is doubled."""
    # Before a quote in the first place, index -1 finds the last line break, which is as good.
    outside = np.append(text[quotes[::2] - 1], text[quotes[1::2] + 1])
    is_line_end = (outside == NEWLINE) | (outside == ord("\r"))
    return bool(np.all(is_line_end | (outside == QUOTE) | (outside == ord(separator))))


def _has_blank_row(cells: Array, bounds: Array) -> bool:
    firsts = bounds[:-1] + (cells[bounds[:-1]] == DROPPED)
    doubtful = np.flatnonzero(_MAY_START_BLANK[cells[firsts]])
    rows = (cells[bounds[row] : bounds[row + 1]].tobytes() for row in doubtful)
    return any(not row.translate(None, bytes([0, DROPPED])).decode().strip() for row in rows)
