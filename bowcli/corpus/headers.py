"""What CSV files and spreadsheets share: telling a header from data, and rows to records."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile
from typing import Any
lazy from ast import literal_eval

from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.records import WHOLE, Record, find_columns, missing_text, note_fields
from bowcli.errors import UsageError
from bowcli.report import Event, Tally, listing, plural
from bowcli.settings.shared import Input
from bowcli.settings.values import NUMBER

TITLE_ROWS = 100  # so many rows may stand above a header
SAMPLE_ROWS = 100  # so many rows below a row show whether it is a header
MISSING_VALUES = ("NaN", "null")  # but not "nan" or "NA", which name a language and a country
WHOLE_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)\.0")
type Row = list[str]


class Header:
    def __init__(self, names: Row, gatherer: Gatherer) -> None:
        settings = gatherer.reading.input
        self.names, self._gatherer = names, gatherer
        self.columns = find_columns(names, gatherer.reading, gatherer.origin.name)
        self.text_columns = [self.columns[f] for f in settings.text_field if f in self.columns]
        self._needed = min(self.text_columns, default=0) + 1
        keys = {settings.id_field, settings.label_field}
        self._keys = keys & set(self.columns) - {*settings.text_field}
        self._keeps_all = gatherer.reading.keeps_all_fields
        # Blank rows are reported once a filled one follows, so those that end the file are not.
        self._blanks: Tally | None = None

    @classmethod
    def given(cls, gatherer: Gatherer) -> Header:
        settings = gatherer.reading.input
        header = cls(settings.column_names, gatherer)
        if not header.text_columns:
            raise UsageError(
                f"--columns names no column '{settings.text_field[0]}'.\n"
                "Call one so, or name one with --text-field."
            )
        return header

    def accept(self, titles: Sequence[int]) -> None:
        """Notes the header's names, and the lines of the titles above it."""
        gatherer = self._gatherer
        gatherer.batch.tally.add(Event.TITLE, len(titles), *map(gatherer.place, titles))
        note_fields(self.names, gatherer.batch)

    def is_repeated_by(self, cells: Row) -> bool:
        """Whether a table has the header after all, perhaps without a name for its first column."""
        own = [name.casefold() for name in self.names]
        return [cell.strip().casefold() for cell in cells] in (own, own[1:], ["", *own[1:]])

    def note_blank(self, line: int) -> None:
        self._blanks = self._blanks or Tally()
        self._blanks.add(Event.BLANK_ROW, 1, self._gatherer.place(line))

    def note_row(self) -> None:
        if self._blanks:
            self._gatherer.batch.tally.absorb(self._blanks)
            self._blanks = None

    def record(self, cells: Row, line: int) -> Record | None:
        """None for a row that is skipped."""
        self.note_row()
        if len(cells) != (width := len(self.names)):
            if len(cells) < self._needed or any(map(str.strip, cells[width:])):
                self._reject_width(len(cells), line)
                return None
            cells = cells + [""] * (width - len(cells))
        record: Record = {field: cells[column] for field, column in self.columns.items()}
        if self._keeps_all:
            record[WHOLE] = self.by_name(cells)
        for key in self._keys:
            record[key] = as_key(key, self._gatherer.reading.input)(record[key])
        return record

    def by_name(self, cells: Row) -> dict[str, str]:
        """A column with no name of its own gets its number, so that no cell is lost."""
        named: dict[str, str] = {}
        for number, (name, cell) in enumerate(zip(self.names, cells, strict=False), 1):
            named[name if name and name not in named else f"column{number}"] = cell
        return named

    def _reject_width(self, cells: int, line: int) -> None:
        has_header = not self._gatherer.reading.input.columns
        named_by = "the header" if has_header else "--columns"
        cause = f"the row has {plural(cells, 'cell|s')}, and {named_by} {len(self.names)}"
        cure = "Put quotes around a cell that holds a separator or a line break"
        if has_header and cells == len(self.names) + 1:
            names = ",".join(["row", *self.names])
            cure = f"If every row starts with its name, as in R, give --columns '{names}'.\n{cure}"
        self._gatherer.reject(line, cause, cure)


def is_data(row: Row, named: Sequence[int], above: Sequence[Row], below: Sequence[Row]) -> bool:
    """Whether a row that has a text field's name in the columns `named` is no header."""
    if _numbers_its_columns(row):
        return False
    below = [other for other in below if len(other) == len(row) and other != row]
    if any(_is_number(row[n]) and all(_is_number(other[n]) for other in below) for n in named):
        return True

    def is_of_the_table(other: Row) -> bool:
        return len(row) > 1 and len(other) == len(row) and all(other)

    table_above = list(takewhile(is_of_the_table, reversed(above)))
    recurs = any(
        cell and cell == other[n] for other in [*table_above, *below] for n, cell in enumerate(row)
    )
    if not any(map(_looks_like_data, row)):
        has_known_name = any(cell.casefold() in ("id", "label") for cell in row)
        return bool(table_above) and (recurs or (len(row) > 2 and not has_known_name))
    return bool(table_above or recurs or all(row[n].endswith((".", "!")) for n in named))


def missing_header(rows: Sequence[Row], settings: Input) -> tuple[str, str]:
    """The cause and the cure, for a table in which no row names a text field."""
    first = max(rows, key=lambda cells: min(len(cells), 2))  # the first with several cells, if any
    shown = [cell.encode("utf-8", "replace").decode() for cell in first]
    alike = [row for row in rows if len(row) == len(first)]
    longest = max(range(len(first)), key=lambda n: _distinct_words([row[n] for row in alike]))
    names = [f"column{n + 1}" for n in range(len(first))]
    names[longest] = "text"
    columns = f"--columns {','.join(names)}"
    if settings.text_field != ("text",):
        columns += " (and leave out --text-field)"
    if is_data(first, [longest], [], alike):
        wanted = f"'{settings.text_field[0]}'"
        cause = f"no header names {wanted}; the first row is data: {listing(shown, 5)[:200]!r}"
        return cause, f"Name the columns, as in {columns}"
    cause, cure = missing_text(settings, shown)
    return cause, f"{cure}.\nIf that row is data, name the columns, as in {columns}"


def _distinct_words(cells: Row) -> tuple[int, int]:
    """Their number and their letters. Prose has most, since labels repeat and ids have digits."""
    prose = (cell for cell in cells if not re.search(r"\d:\d\d", cell[:30]))  # not a time
    words = {word for cell in prose for word in cell.split() if not re.search(r"\d", word)}
    return len(words), sum(map(len, words))


def _numbers_its_columns(row: Row) -> bool:
    """pandas writes the header 0, 1, 2 and so on if a frame's columns have no names."""
    names = row[1:] if row[:1] == [""] else row
    return names == [str(number) for number in range(len(names))]


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(NUMBER, cell.strip()))


def _looks_like_data(cell: str) -> bool:
    return cell[:1].isdigit() or cell.count(" ") > 2 or (" " in cell and cell.endswith((".", "!")))


def as_key(field: str, settings: Input) -> Callable[[str], Any]:
    return _as_label if field == settings.label_field else _as_name


def as_keys(cells: list[str], field: str, settings: Input) -> list[Any]:
    """`as_key` for a whole column. Labels repeat, and most ids stay as they are."""
    convert = as_key(field, settings)
    if convert is _as_label:
        return list(map(cache(convert), cells))
    return list(map(convert, cells)) if _may_change(cells) else cells


def _may_change(names: list[str]) -> bool:
    joined = "\0".join([*names, ""])
    return any(f"{ending}\0" in joined for ending in (".0", *MISSING_VALUES))


def _as_name(cell: str) -> str:
    """An id or a label, as the same value would be read from JSON."""
    if cell.endswith(".0") and WHOLE_FLOAT.fullmatch(cell):
        return cell.removesuffix(".0")
    return "" if cell in MISSING_VALUES else cell


def _as_label(cell: str) -> Any:
    """Several labels are a list, as JSON or Python writes it."""
    if (cell := cell.strip()).startswith("[") and cell.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(labels := literal_eval(cell.replace("' '", "', '")), list):
                return labels
    return _as_name(cell)
