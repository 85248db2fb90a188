"""CSV and TSV. The header is the first row that names a text field, and it shows the separator."""

import re
from collections.abc import Iterator
from importlib.util import find_spec, module_from_spec
from io import StringIO
from itertools import islice
from typing import Any

from msgspec import Struct

from bowcli.arrays.segments import Array
from bowcli.corpus.blocks import blocks
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.headers import SAMPLE_ROWS, TITLE_ROWS, Header, Row, is_data, missing_header
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Parsed, Piece, Reading
from bowcli.corpus.regular import RegularRows, cut_regular
from bowcli.report import Event, plural

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # for a table of one column, where a comma is part of the text
HEADER_LINES = 100  # over which a header's quoted cells may run
QUOTED_NAMES = r'"[^"\n]*"(.?"[^"\n]*")*\n'  # as R writes a header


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
    if found := (_given_header if reading.input.columns else _find_header)(text, gatherer, is_tsv):
        header, separator, opened.header = found
        width = len(header.names)
        for row in text.rows(separator, width, is_tsv):
            if isinstance(row, _Bulk):
                header.note_row()
                yield from gatherer.flush()
                yield RegularRows(row.cells, row.lines, opened.origin, width, header.columns)
                continue
            cells, line, raw = row
            if (written := gatherer.checked(raw, line)) is None:
                continue
            if written != raw:
                cells = [
                    c.encode("utf-8", "surrogateescape").decode(errors="replace") for c in cells
                ]
            if not (cells and cells[0].strip()) and not written.replace(separator, "").strip():
                if width == 1 or separator in written:
                    header.note_blank(line)
            elif (record := header.record(cells, line)) and gatherer.add(record, line, raw):
                yield from gatherer.flush()
    yield from gatherer.flush()


class _Bulk(Struct):
    cells: bytes
    lines: Array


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

    def sample(self) -> str:
        """Some of the lines that come next, without moving."""
        if self._place == len(self._text):
            self._fill()
        return self._text[self._place : self._text.find("\n", self._place + (1 << 16)) + 1 or None]

    def _lines_ahead(self, most: int) -> list[str]:
        """Only a line with an odd number of quotes can leave a cell open."""
        lines: list[str] = []
        quotes = 0
        for line in islice(self._coming_lines(), most):
            lines.append(line)
            if (quotes := quotes + line.count('"')) % 2 == 0:
                break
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

    def rows(
        self, separator: str, width: int, is_tsv: bool
    ) -> Iterator[tuple[Row, int, str] | _Bulk]:
        """Each row's cells, first line and text; or many regular rows at once."""
        stream, streamed = StringIO(), ""
        dialect = {"delimiter": separator, "skipinitialspace": not is_tsv, "strict": True}
        while self._place < len(self._text) or self._fill():
            if streamed is not self._text:
                yield from self._regular_rows(separator, width, is_tsv)
                stream, streamed = StringIO(self._text, newline="\n"), self._text
            stream.seek(self._place)
            reader, first = csv.reader(stream, **dialect), self._line
            try:
                for cells in reader:
                    raw = streamed[self._place : (stop := stream.tell())]
                    if len(cells) != width and self._escaped_row(raw, width, dialect):
                        raise csv.Error("escaped quotes")
                    if is_tsv and first + reader.line_num > self._line + 1:
                        self._check_quotes(raw, separator, len(cells))
                    yield cells, self._line, raw
                    self._place, self._line = stop, first + reader.line_num
            except csv.Error as error:
                if "end of data" in str(error) and self._fill():
                    continue
                line, tried = self._line, streamed[self._place : stream.tell()]
                if escaped := self._escaped_row(tried, width, dialect):
                    yield escaped[0], line, "".join(self.next_line() for _ in range(escaped[1]))
                elif is_tsv:  # many TSV files quote nothing, and then a quote is only text
                    yield (raw := self.next_line()).removesuffix("\n").split(separator), line, raw
                else:
                    self.next_line()
                    cure = 'Close the quote, and write one inside a cell as ""'
                    self._gatherer.reject(line, f"malformed CSV: {error}", cure)

    def _regular_rows(self, separator: str, width: int, is_tsv: bool) -> Iterator[_Bulk]:
        """It leaves what is not a whole row."""
        reading = self._gatherer.reading
        if reading.keeps_records or reading.keeps_all_fields or separator in (" ", NO_SEPARATOR):
            return
        data = self._text[self._place :].encode("utf-8", "surrogateescape")
        if len(data) <= reading.limit and (cut := cut_regular(data, separator, width, not is_tsv)):
            cells, lines, used = cut
            yield _Bulk(cells, self._line + lines[:-1])
            self._text, self._place, self._line = (
                data[used:].decode(),
                0,
                self._line + int(lines[-1]),
            )

    def _escaped_row(self, tried: str, width: int, dialect: Any) -> tuple[Row, int] | None:
        """The next row and its number of lines, if it is whole with Spark's \\" for a quote."""
        if '\\"' not in tried:
            return None
        reader = csv.reader(map(_with_doubled_quotes, self._coming_lines()), **dialect)
        try:
            cells = next(reader)
        except csv.Error:
            return None
        return (cells, reader.line_num) if len(cells) == width else None

    def _coming_lines(self) -> Iterator[str]:
        size = 0
        while self._place + size < len(self._text) or self._fill():
            start = self._place + size
            yield (line := self._text[start : self._text.find("\n", start) + 1 or None])
            size += len(line)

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


Found = tuple[Header, str, bytes]  # with the separator, and the header as it was written


def _given_header(text: _Text, gatherer: Gatherer, is_tsv: bool) -> Found | None:
    """The separator is the one that most often gives as many cells as there are names."""
    header, sample = Header.given(gatherer), text.sample()
    width, separators = len(header.names), "\t" + SEPARATORS if is_tsv else SEPARATORS
    fits = {s: [len(row) for row in _sample_rows(sample, s)].count(width) for s in separators}
    separator = max(separators, key=fits.__getitem__)
    if width == 1:
        separator = NO_SEPARATOR
    elif sample.strip() and not fits[separator]:
        cells = max(len(_sample_rows(sample.lstrip("\n"), s)[0]) for s in separators)
        cause = f"the row has {plural(cells, 'cell|s')}, and --columns {width}"
        gatherer.reject_file(cause, "Give one name for each column")
        return None
    header.accept([])
    if header.is_repeated_by(_cells(sample.partition("\n")[0], separator) or [""]):
        return header, separator, gatherer.as_written(*text.header_row())
    return header, separator, b""


def _find_header(text: _Text, gatherer: Gatherer, is_tsv: bool) -> Found | None:
    above: list[Row] = []
    titles: list[int] = []
    last_separator = ""
    for _ in range(TITLE_ROWS):
        line, number = text.header_row()
        likeliest = max("\t" if is_tsv else SEPARATORS, key=lambda s: len(_cells(line, s)))
        is_row = len(above) > 0 and 1 < len(above[-1]) == len(_cells(line, last_separator))
        for separator, names in (
            () if _is_comment(line, text, gatherer) else _readings(line, likeliest, text)
        ):
            if is_row and separator != last_separator:  # a cell that holds another separator
                continue
            header = Header(names, gatherer)
            if named := header.text_columns:
                if is_data(names, named, above, _sample_rows(text.sample(), separator)):
                    break
                header.accept(titles)
                separator = separator if len(names) > 1 else NO_SEPARATOR
                return header, separator, gatherer.as_written(line, number)
        last_separator = last_separator if is_row else likeliest
        above.append(cells := _cells(line, last_separator))
        if any(cells):
            titles.append(number)
    if any(above):
        gatherer.reject_file(*missing_header(above, gatherer.reading.input))
    return None


def _is_comment(line: str, text: _Text, gatherer: Gatherer) -> bool:
    """As opposed to a header that starts with #."""
    if not line.startswith("#"):
        return False
    below = next((own for own in text.sample().split("\n") if not own.startswith("#")), "")
    return any(Header(_cells(below, s), gatherer).text_columns for s in SEPARATORS)


def _readings(line: str, likeliest: str, text: _Text) -> Iterator[tuple[str, Row]]:
    """The separators that a header may have, each with the names that it gives."""
    separators = list(dict.fromkeys(likeliest + SEPARATORS))
    if re.fullmatch(QUOTED_NAMES, line):
        if '" "' in line or '" "' in text.sample().partition("\n")[0]:
            separators.append(" ")
        for separator in separators:
            names, sample = _cells(line, separator), text.sample()
            if _has_row_names(sample, separator, len(names)):
                yield separator, ["", *names]
    yield from ((separator, _cells(line, separator)) for separator in separators)


def _has_row_names(sample: str, separator: str, width: int) -> bool:
    """R's `write.table` starts each row with a quoted name of its own, which has no heading."""
    rows = _sample_rows(_with_doubled_quotes(sample), separator)
    rows = [row for row in rows[: max(len(rows) - 1, 1)] if row]  # the last may be cut short
    if not sample.startswith('"') or {len(row) for row in rows} != {width + 1}:
        return False
    return len({row[0] for row in rows}) == len(rows) and f"{separator}\n" not in sample


def _with_doubled_quotes(text: str) -> str:
    return re.sub(r'\\(["\\])', lambda escape: escape[1].replace('"', '""'), text)


def _sample_rows(sample: str, separator: str) -> list[Row]:
    reader = csv.reader(StringIO(sample, "\n"), delimiter=separator, skipinitialspace=True)
    return list(islice(reader, SAMPLE_ROWS))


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
