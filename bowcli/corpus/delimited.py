"""CSV and TSV: a header, which also shows the separator, and then a record for each row."""

from collections.abc import Iterator

from bowcli.corpus.csv_header import find_header, given_header
from bowcli.corpus.csv_text import Bulk, CsvText
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Piece, Reading
from bowcli.corpus.regular import RegularRows


def delimited(opened: OpenInput, reading: Reading, *, is_tsv: bool) -> Iterator[Piece]:
    gatherer = Gatherer(opened.origin, reading, opened.line_ends)
    text = CsvText(opened, gatherer)
    if found := (given_header if reading.input.columns else find_header)(text, gatherer, is_tsv):
        header, separator, opened.header = found
        width = len(header.names)
        for row in text.rows(separator, width, is_tsv):
            if isinstance(row, Bulk):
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
