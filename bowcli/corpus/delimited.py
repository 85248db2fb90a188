"""CSV and TSV: a header, which also shows the separator, and then a record for each row."""

from collections.abc import Callable, Iterator

from bowcli.corpus.csv_header import read_header
from bowcli.corpus.csv_text import CsvText
from bowcli.corpus.csv_windows import table_windows
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.headers import Header
from bowcli.corpus.opening import Layout, OpenInput, Window
from bowcli.corpus.reading import Bundle, Crew, Piece, Reading
from bowcli.corpus.regular import Bulk, RegularRows, allows_regular_rows


def delimited(
    opened: OpenInput,
    reading: Reading,
    crew: Crew | None,
    as_piece: Callable[[Window], Bundle],
    *,
    is_tsv: bool,
) -> Iterator[Piece]:
    """With a crew, the rows go to the workers as windows, as far as their quotes allow."""
    gatherer = Gatherer(opened.origin, reading, opened.line_ends)
    text = CsvText(opened, gatherer)
    if opened.window and opened.window.layout:
        layout = opened.window.layout
        yield from _rows(text, Header(layout.names, gatherer), layout.separator, is_tsv, gatherer)
    elif found := read_header(text, gatherer, is_tsv):
        header, separator, opened.header = found
        start = opened.start_of_line(text.line)
        if crew and start is not None and allows_regular_rows(reading, separator):
            yield from gatherer.flush()
            layout = Layout(header.names, separator)
            rest = Window(start, opened.origin.size or 0, text.line, layout)
            for window, is_too_much in table_windows(opened.origin, rest, is_tsv, reading, crew):
                if is_too_much:
                    yield from as_piece(window).pieces(reading)
                else:
                    yield as_piece(window)
        else:
            yield from _rows(text, header, separator, is_tsv, gatherer)
    yield from gatherer.flush()


def _rows(
    text: CsvText, header: Header, separator: str, is_tsv: bool, gatherer: Gatherer
) -> Iterator[Piece]:
    width = len(header.names)
    for row in text.rows(separator, width, is_tsv):
        if isinstance(row, Bulk):
            header.note_row()
            yield from gatherer.flush()
            yield RegularRows.of(row, width, header.columns, gatherer.origin)
            continue
        cells, line, raw = row
        if (written := gatherer.checked(raw, line)) is None:
            header.note_row()  # it is not blank, and may be the last of its window
            continue
        if written != raw:
            cells = [c.encode("utf-8", "surrogateescape").decode(errors="replace") for c in cells]
        starts_blank = not cells or not cells[0].strip()
        if starts_blank and not written.replace(separator, "").strip():
            if width == 1 or separator in written:
                header.note_blank(line)
        elif (record := header.record(cells, line)) and gatherer.add(record, line, raw):
            yield from gatherer.flush()
