"""Finds the header of a CSV or TSV file: the first row that names a text field."""

import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice

from bowcli.corpus.csv_text import SEPARATORS, CsvText, csv, with_doubled_quotes
from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.headers import SAMPLE_ROWS, TITLE_ROWS, Header, Row, is_data, missing_header
from bowcli.corpus.regular import NO_SEPARATOR
from bowcli.report import plural

QUOTED_NAMES = r'"[^"\n]*"(.?"[^"\n]*")*\n'  # as R writes a header
type Found = tuple[Header, str, bytes]  # the header, the separator, and the header as written


def read_header(text: CsvText, gatherer: Gatherer, is_tsv: bool) -> Found | None:
    """Moves to the first row of data. Gives None if the file is empty or is skipped."""
    if gatherer.reading.input.columns:
        return _given_header(text, gatherer, is_tsv)
    return _find_header(text, gatherer, is_tsv)


def _given_header(text: CsvText, gatherer: Gatherer, is_tsv: bool) -> Found | None:
    """The separator is the one that most often gives as many cells as there are names."""
    header, sample = Header.given(gatherer), text.sample()
    width = len(header.names)
    separators = "\t" + SEPARATORS if is_tsv else SEPARATORS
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


def _find_header(text: CsvText, gatherer: Gatherer, is_tsv: bool) -> Found | None:
    above: list[Row] = []
    titles: list[int] = []
    last_separator = ""
    for _ in range(TITLE_ROWS):
        line, number = text.header_row()
        likeliest = max("\t" if is_tsv else SEPARATORS, key=lambda s: len(_cells(line, s)))
        is_row = len(above) > 0 and 1 < len(above[-1]) == len(_cells(line, last_separator))
        readings = () if _is_comment(line, text, gatherer) else _readings(line, likeliest, text)
        for separator, names in readings:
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
        cells = _cells(line, last_separator)
        above.append(cells)
        if any(cells):
            titles.append(number)
    if any(above):
        gatherer.reject_file(*missing_header(above, gatherer.reading.input))
    return None


def _is_comment(line: str, text: CsvText, gatherer: Gatherer) -> bool:
    """A line that starts with # is a comment if a header follows. If not, it may be the header."""
    if not line.startswith("#"):
        return False
    below = next((own for own in text.sample().split("\n") if not own.startswith("#")), "")
    return any(Header(_cells(below, s), gatherer).text_columns for s in SEPARATORS)


def _readings(line: str, likeliest: str, text: CsvText) -> Iterator[tuple[str, Row]]:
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
    rows = _sample_rows(with_doubled_quotes(sample), separator)
    rows = [row for row in rows[: max(len(rows) - 1, 1)] if row]  # the last may be cut short
    if not sample.startswith('"') or {len(row) for row in rows} != {width + 1}:
        return False
    return len({row[0] for row in rows}) == len(rows) and f"{separator}\n" not in sample


def _sample_rows(sample: str, separator: str) -> list[Row]:
    reader = csv.reader(StringIO(sample, "\n"), delimiter=separator, skipinitialspace=True)
    return list(islice(reader, SAMPLE_ROWS))


def _cells(line: str, separator: str) -> list[str]:
    try:
        return list(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return []
