"""Reads the rows of a CSV or TSV file in order: many at once, or else through `csv`."""

import re
from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec, module_from_spec
from io import StringIO
from itertools import islice
from typing import Any

from bowcli.corpus.blocks import blocks
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.headers import Row
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Parsed
from bowcli.corpus.regular import Bulk, allows_regular_rows, cut_regular
from bowcli.report import Event

SEPARATORS = ",;\t|"
HEADER_LINES = 100  # over which a header's quoted cells may run


def _own_csv_module() -> Any:
    """The limit on a cell's size belongs to the module, so a second copy spares the host's."""
    spec = find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit((1 << 31) - 1)
    return module


csv = _own_csv_module()


class CsvText:
    """The whole lines at hand, and the place of the next row in them."""

    def __init__(self, opened: OpenInput, gatherer: Gatherer) -> None:
        self._blocks = blocks(opened, gatherer.reading, limit=gatherer.reading.parse_limit)
        self._gatherer = gatherer
        self._data, self._place, self.line = b"", 0, 1

    @cached_property
    def _text(self) -> str:
        """Regular rows are cut from the bytes, and never need it."""
        return self._data.decode("utf-8", "surrogateescape")

    def header_row(self) -> tuple[str, int]:
        """The next line and its number, with the further lines that a quoted cell runs on over."""
        if self._place == len(self._text):
            self._fill()
        number, lines = self.line, self._lines_ahead(HEADER_LINES)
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
            quotes += line.count('"')
            if quotes % 2 == 0:
                break
        return lines

    def next_line(self) -> str:
        """Moves past one line and gives it, or an empty string at the end of the file."""
        if self._place == len(self._text):
            self._fill()
        start = self._place
        self._place = self._text.find("\n", start) + 1 or len(self._text)
        self.line += 1
        return self._text[start : self._place]

    def rows(
        self, separator: str, width: int, is_tsv: bool
    ) -> Iterator[tuple[Row, int, str] | Bulk]:
        """Each row's cells, first line and text; or many regular rows at once."""
        stream, streamed, tried_in_bulk = StringIO(), "", b""
        dialect = {"delimiter": separator, "skipinitialspace": not is_tsv, "strict": True}
        while self._place < len(self._text) or self._fill():
            if tried_in_bulk is not self._data:
                yield from self._regular_rows(separator, width, is_tsv)
                tried_in_bulk = self._data
                stream, streamed = StringIO(self._text, newline="\n"), self._text
            stream.seek(self._place)
            reader, first = csv.reader(stream, **dialect), self.line
            try:
                for cells in reader:
                    stop = stream.tell()
                    raw = streamed[self._place : stop]
                    if len(cells) != width and self._escaped_row(raw, width, dialect):
                        raise csv.Error("escaped quotes")
                    if is_tsv and first + reader.line_num > self.line + 1:
                        self._check_quotes(raw, separator, len(cells))
                    yield cells, self.line, raw
                    self._place, self.line = stop, first + reader.line_num
            except csv.Error as error:
                if "end of data" in str(error) and self._fill():
                    continue
                line, tried = self.line, streamed[self._place : stream.tell()]
                if escaped := self._escaped_row(tried, width, dialect):
                    cells, spanned = escaped
                    yield cells, line, "".join(self.next_line() for _ in range(spanned))
                elif is_tsv:  # many TSV files quote nothing, and then a quote is only text
                    raw = self.next_line()
                    yield raw.removesuffix("\n").split(separator), line, raw
                else:
                    self.next_line()
                    cure = 'Close the quote, and write one inside a cell as ""'
                    self._gatherer.reject(line, f"malformed CSV: {error}", cure)

    def _regular_rows(self, separator: str, width: int, is_tsv: bool) -> Iterator[Bulk]:
        """Takes all the whole rows at hand, if they are regular."""
        reading = self._gatherer.reading
        if not allows_regular_rows(reading, separator):
            return
        data = self._rest()
        if len(data) > reading.limit:
            return
        if bulk := cut_regular(data, self.line, separator, width, not is_tsv):
            yield bulk
            self._hold(data[len(bulk.cells) :])
            self.line = int(bulk.lines[-1])

    def _escaped_row(self, tried: str, width: int, dialect: Any) -> tuple[Row, int] | None:
        """The next row and its number of lines, if it is whole with Spark's \\" for a quote."""
        if '\\"' not in tried:
            return None
        reader = csv.reader(map(with_doubled_quotes, self._coming_lines()), **dialect)
        try:
            cells = next(reader)
        except csv.Error:
            return None
        return (cells, reader.line_num) if len(cells) == width else None

    def _coming_lines(self) -> Iterator[str]:
        size = 0
        while self._place + size < len(self._text) or self._fill():
            start = self._place + size
            line = self._text[start : self._text.find("\n", start) + 1 or None]
            yield line
            size += len(line)

    def _check_quotes(self, raw: str, separator: str, width: int) -> None:
        """Two stray quotes can pair up around lines that are each a whole row."""
        lines = raw.removesuffix("\n").split("\n")
        if width > 1 and all(line.count(separator) == width - 1 for line in lines):
            if len(lines) > 2:
                raise csv.Error("stray quotes")
            self._gatherer.batch.tally.add(Event.DOUBTFUL, 1, self._gatherer.place(self.line))

    def _fill(self) -> bool:
        """At least doubles an unfinished row, so that a long one is parsed only a few times."""
        rest = self._rest()
        more: list[bytes] = []
        size = 0
        self._gatherer.check_unfinished(len(rest), self.line)
        for block in self._blocks:
            if isinstance(block, Parsed):
                self._gatherer.batch.extend(block.batch)
                continue
            if not rest and not more:
                self.line = block.line
            more.append(block.data)
            size += len(more[-1])
            if size > len(rest):
                break
        if more:
            self._hold(rest + b"".join(more))
        return bool(more)

    def _hold(self, data: bytes) -> None:
        self._data, self._place = data, 0
        vars(self).pop("_text", None)

    def _rest(self) -> bytes:
        """The bytes from the next row on."""
        if not self._place:
            return self._data
        return self._text[self._place :].encode("utf-8", "surrogateescape")


def with_doubled_quotes(text: str) -> str:
    return re.sub(r'\\(["\\])', lambda escape: escape[1].replace('"', '""'), text)


def _lines_of_row(lines: list[str], separator: str) -> int:
    """How many lines the first row has. A quote that nothing closes is only text."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        next(reader, None)
    except csv.Error:
        return 1
    return max(int(reader.line_num), 1)
