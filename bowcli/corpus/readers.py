"""Hands an input to the reader of its format. A small file is opened only by its worker."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any
lazy from tempfile import TemporaryDirectory

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array
from bowcli.corpus import plain
from bowcli.corpus.admission import is_admitted
from bowcli.corpus.documents.extraction import MODULES, BadDocument, Extraction
from bowcli.corpus.file_list import FileList
from bowcli.corpus.jsonl import json_lines
from bowcli.corpus.opening import OpenInput, Window
from bowcli.corpus.ordinary import SMALL_FILE, ordinary_texts, small_contents
from bowcli.corpus.reading import Bundle, Crew, Origin, Parsed, Piece, Reading
from bowcli.corpus.recognition import json_form, shown_format
from bowcli.corpus.windows import ENDS, windows
from bowcli.formats.signatures import HEAD
from bowcli.formats.text import open_bytes, recode, with_unix_lines
from bowcli.model import Batch
from bowcli.report import Event
from bowcli.settings.locations import is_url
lazy from bowcli.corpus.delimited import delimited
lazy from bowcli.corpus.fasttext import fasttext
lazy from bowcli.corpus.json_values import json_values
lazy from bowcli.corpus.mbox import mbox
lazy from bowcli.corpus.parquet import parquet
lazy from bowcli.corpus.sheets import spreadsheet

FILE_WEIGHT = 1000  # opening a file takes about as long as counting this many bytes
# How much longer a byte of these takes than one of plain text.
COSTS = {"pdf": 16, "docx": 8, "spreadsheet": 8, "html": 2, "eml": 4, "mbox": 4, "subtitles": 2}
MOST_EXTRA_COST = 16 << 20  # a large PDF is mostly pictures
WHOLE_FORMATS = ("file", *MODULES)  # a file of these is read in one piece


def cost_of(format: str | None) -> int:
    """How many times as long a byte of it takes as one of plain text."""
    return COSTS.get(format or "", 1)


def weight_of(size: Array | int, cost: Array | int) -> Any:
    """How many bytes of plain text would take as long as a file, or as each of some files."""
    return size + np.minimum(size * (cost - 1), MOST_EXTRA_COST) + FILE_WEIGHT


class UnopenedFiles(Struct):
    """A piece that is some uncompressed files, or a single large one."""

    folder: str  # where a relative path starts; a cluster's workers stand elsewhere
    files: FileList
    formats: list[str | None]  # None where the content decides
    size: int

    @property
    def cargo(self) -> int:
        return 0

    def read(self, reading: Reading, batch: Batch) -> int:
        # Opening a short path is quicker, and there may be millions of them.
        files = self.files if self.folder == os.getcwd() else self.files.from_anywhere(self.folder)
        contents = small_contents(files, reading)
        are_small = max(files.sizes) <= reading.limit
        if are_small and (texts := ordinary_texts(contents, self.formats, reading)):
            batch.tally.formats["file"] += len(texts)
            batch.add_texts(texts)
            batch.ids += files.names
            batch.labels += files.labels()
            return sum(files.sizes)
        size = 0
        for place, (format, data) in enumerate(zip(self.formats, contents, strict=True)):
            origin = self.files[place]
            located = origin if files is self.files else files[place]
            is_large = (origin.size or 0) > reading.limit
            try:
                if data is None:
                    data = _content(located, reading, HEAD if is_large else -1)
            except OSError as error:
                reading.reject(batch, origin.name, f"cannot read it: {error.strerror}")
                continue
            text = data if format in COSTS else recode(data, reading.input.encoding)
            format = format or shown_format(text, origin, reading.input)
            if format in WHOLE_FORMATS:
                size += _add_whole(data, text, is_large, format, origin, reading, batch)
            else:
                size += FileBundle(len(data), located, format).read(reading, batch)
        return size


def _content(origin: Origin, reading: Reading, most: int) -> bytes:
    with open_bytes(origin.path) as file:
        reading.check_unchanged(origin, file)  # it may have outgrown the memory
        data = file.read(most)
        reading.check_unchanged(origin, file)
    return data


class FileBundle(Bundle):
    """A file of any format and compression, or a window of a plain one."""

    origin: Origin
    format: str | None
    window: Window | None = None

    def pieces(self, reading: Reading) -> Iterator[Piece]:
        with ExitStack() as stack:
            new_path = partial(_temporary_path, stack)
            opened = OpenInput(self.origin, reading, new_path, self.window)
            stack.callback(opened.close)
            format = self.format or shown_format(opened.text_head(), self.origin, reading.input)
            if self.window:  # its file was admitted and counted when it was cut
                yield from _read(opened, format, reading)
            else:
                yield from pieces_of(opened, format, reading)


def _temporary_path(stack: ExitStack) -> str:
    return os.path.join(stack.enter_context(TemporaryDirectory(prefix="bowcli-")), "copy")


class OpenedFile(Struct):
    """A piece that is all of a pipe or of a compressed file."""

    origin: Origin
    format: str
    data: bytes

    @property
    def size(self) -> int:
        return int(weight_of(len(self.data), cost_of(self.format)))

    @property
    def cargo(self) -> int:
        return len(self.data)

    def read(self, reading: Reading, batch: Batch) -> int:
        data, is_large = self.data, len(self.data) > reading.limit
        text = recode(data, reading.input.encoding) if self.format == "file" else data
        return _add_whole(data, text, is_large, self.format, self.origin, reading, batch)


def _add_whole(
    data: bytes,
    text: bytes,
    is_large: bool,
    format: str,
    origin: Origin,
    reading: Reading,
    batch: Batch,
) -> int:
    """`text` is `data` as UTF-8, if it is plain text. Gives the size of what was added."""
    if format == "file" and not is_admitted(origin, data, text, reading, batch):
        return 0
    batch.tally.formats[format] += 1
    if is_large:
        reading.reject_large(batch, origin.name, can_split=format == "file")
        return 0
    if format == "file":
        plain.add_file(with_unix_lines(text), origin, reading, batch)
        return len(data)
    extraction = Extraction(reading, batch, origin.name)
    try:
        extracted = extraction.extract(format, data)
    except BadDocument as bad:
        bad.report(reading, batch, origin.name)
        return 0
    has_text = bool(extracted.strip())
    if not has_text:
        batch.tally.add(Event.NO_TEXT, 1, origin.name)
    if extraction.is_split:
        plain.add_parts(extracted, origin.name, origin, reading, batch)
    else:
        plain.add_whole(extracted if has_text else "", origin, reading, batch)
    return len(extracted)


def pieces_of(
    opened: OpenInput, format: str, reading: Reading, crew: Crew | None = None
) -> Iterator[Piece]:
    """With a crew, a large file is cut into windows, where its format allows."""
    origin, noted = opened.origin, Batch()
    if format in WHOLE_FORMATS:
        yield OpenedFile(origin, format, opened.whole(reading.limit))
        return
    if format not in ("parquet", "spreadsheet"):
        if not is_admitted(origin, opened.head, opened.text_head(), reading, noted):
            yield Parsed(noted, 0)
            return
        if format in ("json", "jsonl"):
            format = json_form(opened.text_head(), format, reading.input)
    noted.tally.formats[format] += 1
    yield Parsed(noted, 0)
    if crew and can_be_cut(opened, format, crew):
        for window in windows(origin.from_anywhere(os.getcwd()), format, reading, crew):
            yield _window_piece(origin, format, window)
    else:
        yield from _read(opened, format, reading, crew)


def can_be_cut(opened: OpenInput, format: str, crew: Crew) -> bool:
    """On a single machine a URL is never cut, since the survey would fetch it a second time."""
    is_near = bool(crew.elsewhere) or not is_url(opened.origin.path)
    return format in ENDS and is_near and _is_large_and_plain(opened)


def _is_large_and_plain(opened: OpenInput) -> bool:
    return (opened.origin.size or 0) > SMALL_FILE and opened.has_windows


def _window_piece(origin: Origin, format: str, window: Window) -> FileBundle:
    return FileBundle(window.stop - window.start, origin.from_anywhere(os.getcwd()), format, window)


def _read(
    opened: OpenInput, format: str, reading: Reading, crew: Crew | None = None
) -> Iterator[Piece]:
    match format:
        case "line":
            return plain.lines(opened, reading)
        case "paragraph":
            return plain.paragraphs(opened, reading)
        case "csv" | "tsv":
            is_shared = crew and crew.can_read(opened.origin) and _is_large_and_plain(opened)
            as_piece = partial(_window_piece, opened.origin, format)
            is_tsv = format == "tsv"
            return delimited(opened, reading, crew if is_shared else None, as_piece, is_tsv=is_tsv)
        case "json":
            return json_values(opened, reading)
        case "parquet":
            return parquet(opened.seekable(), opened.origin, reading, crew)
        case "spreadsheet":
            return spreadsheet(opened, reading)
        case "fasttext":
            return fasttext(opened, reading)
        case "mbox":
            return mbox(opened, reading)
    return json_lines(opened, reading)
