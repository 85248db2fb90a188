"""Excel and OpenDocument workbooks, through calamine. A row is a record, as in CSV."""

import json
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice
from typing import Any

lazy from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from bowcli.corpus.documents.extraction import BadDocument, check_archive
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.headers import SAMPLE_ROWS, TITLE_ROWS, Header, Row, is_data, missing_header
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Piece, Reading
from bowcli.corpus.verbatim import LineEnds
from bowcli.report import Event, listing

type Numbered = tuple[int, Row]


def spreadsheet(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    gatherer = Gatherer(opened.origin, reading, LineEnds())
    try:
        rows = _rows(_open_sheet(opened.whole(reading.limit), gatherer))
    except BadDocument as bad:
        bad.report(reading, gatherer.batch, opened.origin.name)
        rows = iter(())
    header, rows = _find_header(rows, gatherer)
    if header:
        yield from _pieces(header, rows, gatherer)
    yield from gatherer.flush()


def _pieces(header: Header, rows: Iterator[Numbered], gatherer: Gatherer) -> Iterator[Piece]:
    for number, cells in rows:
        if not any(map(str.strip, cells)):
            header.note_blank(number)
        elif record := header.record(cells, number):
            written = "".join(cells)  # only its size is used
            if gatherer.reading.keeps_records:
                written = json.dumps(header.by_name(cells), ensure_ascii=False)
            if gatherer.add(record, number, written):
                yield from gatherer.flush()


def _open_sheet(data: bytes, gatherer: Gatherer) -> Any:
    wanted = gatherer.reading.input.sheet
    check_archive(data, gatherer.reading.limit)
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        shown = [
            sheet.name
            for sheet in book.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
        by_number = {str(number): name for number, name in enumerate(shown, 1)}
        name = wanted if wanted in book.sheet_names else by_number.get(wanted or "1")
        sheet = None if name is None else book.get_sheet_by_name(name, load_merged_cells=False)
    except PasswordError as error:
        raise BadDocument.encrypted() from error
    except KeyboardInterrupt, MemoryError:
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise BadDocument.damaged("workbook", error) from error
    if sheet is None:
        cause = f"no sheet '{wanted or 1}'; the sheets are: {listing(shown, 20)}"
        raise BadDocument(cause, "Name one with --sheet")
    if wanted is None and len(shown) > 1:
        place = f"{gatherer.origin.name} ({listing(shown[1:], 3)})"
        gatherer.batch.tally.add(Event.OTHER_SHEETS, 1, place)
    return sheet


def _rows(sheet: Any) -> Iterator[Numbered]:
    if sheet.start is not None:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [cell if type(cell) is str else _as_text(cell) for cell in cells]


def _as_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return json.dumps(cell)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _find_header(
    rows: Iterator[Numbered], gatherer: Gatherer
) -> tuple[Header | None, Iterator[Numbered]]:
    """The header, if there is one, and the rows below it."""
    first = list(islice(rows, TITLE_ROWS + SAMPLE_ROWS))
    cells = [row for _, row in first]
    if first and gatherer.reading.input.columns:
        header = Header.given(gatherer)
        header.accept([])
        return header, chain(first[1:] if header.is_repeated_by(cells[0]) else first, rows)
    for place, names in enumerate(cells[:TITLE_ROWS]):
        header = Header(names, gatherer)
        named = header.text_columns
        if named and not is_data(names, named, cells[:place], cells[place + 1 :]):
            header.accept([number for number, row in first[:place] if any(row)])
            return header, chain(first[place + 1 :], rows)
    if cells:
        filled = [row for row in cells if len(row) - row.count("") >= min(len(row), 2)]
        cause, cure = missing_header(filled or cells, gatherer.reading.input)
        if others := gatherer.batch.tally.examples.get(Event.OTHER_SHEETS):
            cure = f"For another sheet of {others[0]}, give --sheet.\n{cure}"
        gatherer.reject_file(cause, cure)
    return None, rows
