"""CSV and TSV. The header is the first row that names a text field, and it shows the separator."""

import csv
from collections import deque
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from bowcli.corpus.blocks import blocks
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.reading import Parsed, Piece, Reading
from bowcli.corpus.records import Record, find_columns, missing_text
from bowcli.corpus.source import Source
from bowcli.report import counted

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # for a table of one column, where a comma is part of the text
TITLE_ROWS = 100


def delimited(source: Source, reading: Reading, *, is_tsv: bool) -> Iterator[Piece]:
    csv.field_size_limit(max(reading.limit, csv.field_size_limit()))
    gatherer = Gatherer(source.origin, reading)
    lines = _Lines(source, reading, gatherer)
    if table := _find_header(lines, source.origin.name, reading, gatherer, is_tsv):
        source.header = table.header_line.encode("utf-8", "surrogateescape")
        for cells, number, raw in lines.rows(table.separator, is_tsv):
            if (text := gatherer.checked(raw, number)) is None:
                continue
            if text is not raw and text != raw:
                cells = [
                    c.encode("utf-8", "surrogateescape").decode(errors="replace") for c in cells
                ]
            record = table.record(cells, text, number, gatherer)
            if record is not None and gatherer.add(record, number, text):
                yield from gatherer.flush()
    yield from gatherer.flush()


class _Lines:
    """The file's lines, which can be put back."""

    def __init__(self, source: Source, reading: Reading, gatherer: Gatherer) -> None:
        self._blocks, self._reading = blocks(source, reading), reading
        self._name, self._gatherer = source.origin.name, gatherer
        self._waiting: deque[tuple[int, str]] = deque()
        self._taken: list[tuple[int, str]] = []
        self._taken_size = 0

    def __iter__(self) -> Iterator[str]:
        while self._waiting or self._fill():
            if self._taken_size > self._reading.limit:
                raise csv.Error("a quoted cell runs past the limit on a document's size")
            self._taken.append(line := self._waiting.popleft())
            self._taken_size += len(line[1])
            yield line[1]

    def rows(self, separator: str, is_tsv: bool) -> Iterator[tuple[list[str], int, str]]:
        """Each row's cells, first line and text."""
        while self._waiting or self._fill():
            self.keep(0)
            try:
                for cells in csv.reader(self, delimiter=separator, strict=True):
                    taken, self._taken, self._taken_size = self._taken, [], 0
                    text = taken[0][1] if len(taken) == 1 else "".join(line for _, line in taken)
                    yield cells, taken[0][0], text
            except csv.Error as error:
                number, line = self._taken[0]
                self.keep(1)
                if is_tsv:  # many TSV files quote nothing, and then a quote is only text
                    yield line.removesuffix("\n").split(separator), number, line
                else:
                    cause, cure = f"malformed CSV: {error}", 'Write a quote inside a cell as ""'
                    self._reading.reject(
                        self._gatherer.batch, f"{self._name}:{number}", cause, cure
                    )

    def keep(self, number: int) -> None:
        """Puts back all that was taken but its first lines."""
        self._waiting.extendleft(reversed(self._taken[number:]))
        self._taken, self._taken_size = [], 0

    def _fill(self) -> bool:
        for block in self._blocks:
            if isinstance(block, Parsed):
                self._gatherer.batch.extend(block.batch)
                continue
            lines = StringIO(block.data.decode("utf-8", "surrogateescape"), newline="\n")
            self._waiting.extend(enumerate(lines, block.line))
            return True
        return False


class _Table:
    def __init__(self, line: str, separator: str, name: str, reading: Reading) -> None:
        self.header_line, self._name, self._reading = line, name, reading
        names = _cells(line, separator)
        self.separator = separator if len(names) > 1 else NO_SEPARATOR
        self._width, self._columns = len(names), find_columns(names, reading.input, name)
        text_columns = [self._columns[f] for f in reading.input.text_field if f in self._columns]
        self.has_text = bool(text_columns)
        self._needed = min(text_columns, default=0) + 1

    def record(self, cells: list[str], text: str, number: int, gatherer: Gatherer) -> Record | None:
        """None for a blank row, or one that is skipped."""
        if not (cells and cells[0].strip()) and not text.replace(self.separator, "").strip():
            return None
        if len(cells) != self._width:
            if len(cells) < self._needed or any(map(str.strip, cells[self._width :])):
                cause = f"the row has {counted(len(cells), 'cell|s')}, and the header {self._width}"
                cure = "Put quotes around a cell that holds a separator or a line break"
                self._reading.reject(gatherer.batch, f"{self._name}:{number}", cause, cure)
                return None
            cells = cells + [""] * (self._width - len(cells))
        return {field: cells[column] for field, column in self._columns.items()}


def _find_header(
    lines: _Lines, name: str, reading: Reading, gatherer: Gatherer, is_tsv: bool
) -> _Table | None:
    first: list[str] = []
    for line in islice(lines, TITLE_ROWS):
        lines.keep(1)
        separator = max("\t" if is_tsv else SEPARATORS, key=lambda s: len(_cells(line, s)))
        for candidate in dict.fromkeys(separator + SEPARATORS):
            if (table := _Table(line, candidate, name, reading)).has_text:
                return table
        first = max(first, _cells(line, separator), key=lambda cells: min(len(cells), 2))
    if first:
        shown = [cell.encode("utf-8", "replace").decode() for cell in first]
        reading.reject(gatherer.batch, f"{name}:1", *missing_text(reading.input, shown))
    return None


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []
