"""CSV and TSV. The header is the first row that names a text field, and it shows the separator."""

import re
from collections.abc import Iterator
from importlib.util import find_spec, module_from_spec
from io import StringIO
from typing import Any

from bowcli.corpus.blocks import blocks
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Parsed, Piece, Reading
from bowcli.corpus.records import Record, find_columns, missing_text
from bowcli.report import Event, Tally, plural

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # for a table of one column, where a comma is part of the text
TITLE_ROWS = 100
HEADER_LINES = 100  # over which a header's quoted cells may run
MISSING_VALUES = ("NaN", "null")  # but not "nan" or "NA", which name a language and a country
WHOLE_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)\.0")


def _own_csv_module() -> Any:
    """The limit on a cell's size belongs to the module, so a second copy spares the host's."""
    spec = find_spec("_csv")
    assert spec is not None and spec.loader is not None
    spec.loader.exec_module(module := module_from_spec(spec))
    module.field_size_limit((1 << 31) - 1)
    return module


csv = _own_csv_module()


def delimited(opened: OpenInput, reading: Reading, *, is_tsv: bool) -> Iterator[Piece]:
    gatherer = Gatherer(opened.origin, reading, opened.line_ends)
    text = _Text(opened, gatherer)
    if table := _find_header(text, gatherer, is_tsv):
        opened.header = table.header
        for cells, line, raw in text.rows(table.separator, is_tsv):
            if (written := gatherer.checked(raw, line)) is None:
                continue
            if written != raw:
                cells = [
                    c.encode("utf-8", "surrogateescape").decode(errors="replace") for c in cells
                ]
            record = table.record(cells, written, line)
            if record is not None and gatherer.add(record, line, raw):
                yield from gatherer.flush()
    yield from gatherer.flush()


class _Text:
    """The whole lines at hand, and the place of the next row in them."""

    def __init__(self, opened: OpenInput, gatherer: Gatherer) -> None:
        self._blocks = blocks(opened, gatherer.reading, limit=gatherer.reading.parse_limit)
        self._gatherer = gatherer
        self._text, self._place, self._line = "", 0, 1

    def header_row(self) -> tuple[str, int]:
        """The next line and its number, with the further lines that a quoted cell runs on over."""
        if self._place == len(self._text):
            self._fill()
        number, lines = self._line, self._lines_ahead(HEADER_LINES)
        spanned = max(_lines_of_row(lines, separator) for separator in SEPARATORS)
        return "".join(self.next_line() for _ in range(spanned)), number

    def _lines_ahead(self, most: int) -> list[str]:
        """Only a line with an odd number of quotes can leave a cell open."""
        lines: list[str] = []
        size = quotes = 0
        while len(lines) < most and (not lines or quotes % 2):
            if self._place + size == len(self._text) and not self._fill():
                break
            start = self._place + size
            lines.append(self._text[start : self._text.find("\n", start) + 1 or None])
            size, quotes = size + len(lines[-1]), quotes + lines[-1].count('"')
        return lines

    def next_line(self) -> str:
        """Empty at the end."""
        if self._place == len(self._text):
            self._fill()
        start = self._place
        self._place, self._line = (
            self._text.find("\n", start) + 1 or len(self._text),
            self._line + 1,
        )
        return self._text[start : self._place]

    def rows(self, separator: str, is_tsv: bool) -> Iterator[tuple[list[str], int, str]]:
        """Each row's cells, first line and text."""
        stream, streamed = StringIO(), ""
        while self._place < len(self._text) or self._fill():
            if streamed is not self._text:
                stream, streamed = StringIO(self._text, newline="\n"), self._text
            stream.seek(self._place)
            reader = csv.reader(
                stream, delimiter=separator, skipinitialspace=not is_tsv, strict=True
            )
            first = self._line
            try:
                for cells in reader:
                    raw = streamed[self._place : (stop := stream.tell())]
                    if is_tsv and first + reader.line_num > self._line + 1:
                        self._check_quotes(raw, separator, len(cells))
                    yield cells, self._line, raw
                    self._place, self._line = stop, first + reader.line_num
            except csv.Error as error:
                if "end of data" in str(error) and self._fill():
                    continue
                line, raw = self._line, self.next_line()
                if is_tsv:  # many TSV files quote nothing, and then a quote is only text
                    yield raw.removesuffix("\n").split(separator), line, raw
                else:
                    cure = 'Close the quote, and write one inside a cell as ""'
                    self._gatherer.reject(line, f"malformed CSV: {error}", cure)

    def _check_quotes(self, raw: str, separator: str, width: int) -> None:
        """Two stray quotes can pair up around lines that are each a whole row."""
        lines = raw.removesuffix("\n").split("\n")
        if width > 1 and all(line.count(separator) == width - 1 for line in lines):
            if len(lines) > 2:
                raise csv.Error("stray quotes")
            self._gatherer.batch.tally.add(Event.DOUBTFUL, 1, self._gatherer.place(self._line))

    def _fill(self) -> bool:
        """At least doubles an unfinished row, so that a long one is parsed only a few times."""
        rest, more, size = self._text[self._place :], list[str](), 0
        self._gatherer.check_unfinished(len(rest), self._line)
        for block in self._blocks:
            if isinstance(block, Parsed):
                self._gatherer.batch.extend(block.batch)
                continue
            self._line = self._line if rest or more else block.line
            more.append(block.data.decode("utf-8", "surrogateescape"))
            if (size := size + len(more[-1])) > len(rest):
                break
        if more:
            self._text, self._place = "".join([rest, *more]), 0
        return bool(more)


class _Table:
    def __init__(self, line: str, number: int, separator: str, gatherer: Gatherer) -> None:
        self.header, self._gatherer = gatherer.as_written(line, number), gatherer
        names, settings = _cells(line, separator), gatherer.reading.input
        self.separator = separator if len(names) > 1 else NO_SEPARATOR
        self._width, self._columns = len(names), find_columns(names, settings, gatherer.origin.name)
        text_columns = [self._columns[f] for f in settings.text_field if f in self._columns]
        self.has_text = bool(text_columns)
        self._needed, self._label = min(text_columns, default=0) + 1, settings.label_field
        self._names = {settings.id_field, self._label} & set(self._columns) - {*settings.text_field}
        # Blank rows since the last row. Those that end the file are not worth a word.
        self._blanks: Tally | None = None

    def record(self, cells: list[str], written: str, line: int) -> Record | None:
        """None for a blank row, or one that is skipped."""
        if not (cells and cells[0].strip()) and not written.replace(self.separator, "").strip():
            if self._width == 1 or self.separator in written:
                self._blanks = self._blanks or Tally()
                self._blanks.add(Event.BLANK_ROW, 1, self._gatherer.place(line))
            return None
        if self._blanks:
            self._gatherer.batch.tally.absorb(self._blanks)
            self._blanks = None
        if len(cells) != self._width:
            if len(cells) < self._needed or any(map(str.strip, cells[self._width :])):
                cause = f"the row has {plural(len(cells), 'cell|s')}, and the header {self._width}"
                cure = "Put quotes around a cell that holds a separator or a line break"
                self._gatherer.reject(line, cause, cure)
                return None
            cells = cells + [""] * (self._width - len(cells))
        record = {field: cells[column] for field, column in self._columns.items()}
        for name in self._names:
            record[name] = _as_name(record[name].strip() if name == self._label else record[name])
        return record


def _as_name(cell: str) -> str:
    """An id or a label, as the same value would be read from JSON."""
    if cell.endswith(".0") and WHOLE_FLOAT.fullmatch(cell):
        return cell.removesuffix(".0")
    return "" if cell in MISSING_VALUES else cell


def _find_header(text: _Text, gatherer: Gatherer, is_tsv: bool) -> _Table | None:
    above: list[list[str]] = []
    titles: list[str] = []
    for _ in range(TITLE_ROWS):
        line, number = text.header_row()
        separator = max("\t" if is_tsv else SEPARATORS, key=lambda s: len(_cells(line, s)))
        cells = _cells(line, separator)
        separators = dict.fromkeys(separator + SEPARATORS)
        tables = (_Table(line, number, each, gatherer) for each in separators)
        if (table := next((t for t in tables if t.has_text), None)) and not _is_data(cells, above):
            gatherer.batch.tally.add(Event.TITLE, len(titles), *titles)
            return table
        if any(cells):
            titles.append(gatherer.place(number))
        above.append(cells)
    if likeliest := max(above, key=lambda cells: min(len(cells), 2)):
        shown = [cell.encode("utf-8", "replace").decode() for cell in likeliest]
        gatherer.reject(1, *missing_text(gatherer.reading.input, shown))
    return None


def _is_data(cells: list[str], above: list[list[str]]) -> bool:
    """Whether a row that says "text" is only a row of a table that began above it."""
    if not above or not 1 < len(cells) == len(above[-1]) or not all(above[-1]):
        return False
    return any(cell[:1].isdigit() or cell.count(" ") > 2 for cell in cells)


def _lines_of_row(lines: list[str], separator: str) -> int:
    """How many lines the first row has. A quote that nothing closes is only text."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        next(reader, None)
    except csv.Error:
        return 1
    return max(int(reader.line_num), 1)


def _cells(line: str, separator: str) -> list[str]:
    try:
        return list(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return []
