"""A run's inputs: which format each has, and the pieces that they make."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import chain

from bowcli.corpus import plain
from bowcli.corpus.admission import is_admitted
from bowcli.corpus.fields import NamedFields
from bowcli.corpus.jsonl import json_lines
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Origin, Parsed, Piece, Reading
from bowcli.corpus.verbatim import Encoding
from bowcli.errors import DataError, UsageError
from bowcli.formats.signatures import HEAD, is_matrix, own_output
from bowcli.formats.text import with_unix_lines
from bowcli.model import Batch
from bowcli.report import PASSED_OVER, Event, Report, Tally, plural
from bowcli.settings.values import text

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
EXTENSIONS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
}
TITLES = {
    "file": "text",
    "line": "one document a line",
    "paragraph": "one document a paragraph",
    "jsonl": "JSONL",
    "json": "JSON",
    "csv": "CSV",
    "tsv": "TSV",
    "parquet": "Parquet",
}
AS_WRITTEN = {"json": "jsonl", "parquet": "jsonl"}
USUAL_COMPRESSION = 3
TABLE_HEADER = rb'(?i)(.{0,200}[,;\t])?"?text"?[,;\t\r\n]'


class Inputs:
    """The corpus of some files."""

    def __init__(
        self,
        name: str,
        files: Sequence[Origin],
        reading: Reading,
        fields: NamedFields,
        new_path: Callable[[], str],
    ) -> None:
        self.name, self.files, self.reading = name, files, reading
        self._fields, self._new_path = fields, new_path
        self._headers: dict[bytes, bytes] = {}  # as written, by their text with plain line ends
        self._encodings: set[Encoding] = set()
        self.is_paused = False  # whether a pipe fell silent after the last piece
        self._formats: Counter[str] = Counter()

    @cached_property
    def size(self) -> int | None:
        """About the sum of the pieces' sizes; None if there is a pipe."""
        total = 0
        for origin in self.files:
            if origin.size is None:
                return None
            total += origin.size * (USUAL_COMPRESSION if _is_packed(origin) else 1)
        return total + plain.FILE_WEIGHT * len(self.files)

    @cached_property
    def _only(self) -> OpenInput | None:
        """A lone input is opened early, to see whether it is text at all."""
        is_lone = len(self.files) == 1 and self.files[0].is_named
        return OpenInput(self.files[0], self.reading) if is_lone else None

    def saved_kind(self) -> str | None:
        """ "matrix" or "vocabulary", if the input is one."""
        if self._only is None:
            return None
        if is_matrix(self._only.head, self._only.origin.name):
            return "matrix"
        return "vocabulary" if own_output(self._only.text_head()) == "vocabulary" else None

    def saved_path(self) -> str:
        assert self._only is not None
        with closing(self._only):
            return self._only.seekable(self._new_path)

    def finish(self, report: Report) -> None:
        tally = report.tally
        if not tally[Event.DOCUMENT]:
            others = tally.describe([*PASSED_OVER, Event.SKIPPED])
            cause = f"no documents, only {others}" if others else "no documents"
            examples = tally.examples.get(Event.SKIPPED, [])[:3]
            raise DataError("\n".join([f"{self.name}: {cause}.", *examples]))
        self._fields.check(report)
        report.facts["input"] = self._describe(tally)

    def _describe(self, tally: Tally) -> str:
        formats = self._formats + Counter(file=tally[Event.TEXT_FILE])
        if len(self.files) > 1:
            return ", ".join(f"{plural(n, 'file|s')} as {TITLES[f]}" for f, n in formats.items())
        format, hint = next(iter(formats)), ""
        if format == "line" and self._only and re.match(TABLE_HEADER, self._only.head):
            hint = " (for a table, give --input-format csv)"
        return f"{self.files[0].name}, as {TITLES[format]}{hint}"

    def as_written(
        self, records: Iterable[bytes], output: str, tally: Tally, *, header: bool
    ) -> Iterator[bytes]:
        """Records in the form that they had, which all must share, and the `output` name too."""
        form = self._common_form(output, tally)
        is_verbatim = form != "file" and not self._formats.keys() & AS_WRITTEN
        encoding = Encoding()
        if is_verbatim and len(self._encodings) == 1:
            (encoding,) = self._encodings
        if header:
            yield encoding.mark
        yield from encoding.encode(chain(self._headers.values() if header else [], records))

    def _common_form(self, output: str, tally: Tally) -> str:
        formats = self._formats + Counter(file=tally[Event.TEXT_FILE])
        forms = {AS_WRITTEN.get(format, format) for format in formats}
        if len(forms) > 1 or len(self._headers) > 1:
            raise DataError(
                f"{self.name}: records of different formats or headers cannot go in one file.\n"
                "Convert them first, or use --groups."
            )
        form = forms.pop() if forms else "file"
        named = EXTENSIONS.get(os.path.splitext(output)[1].lower())
        is_listing = form not in EXTENSIONS.values() and named in ("csv", "tsv")
        if output.lower().endswith((*COMPRESSIONS, ".npz", ".parquet")) or (
            named and AS_WRITTEN.get(named, named) != form and not is_listing
        ):
            raise UsageError(
                f"{text(output)}: the records stay as they were, which is {TITLES[form]}."
            )
        return form

    def pieces(self) -> Iterator[Piece]:
        folder = os.getcwd()
        for origin in self.files:
            format = self._stated_format(origin)
            if format == "file" and origin.size is not None and not _is_packed(origin):
                yield plain.TextFile(origin, folder)
                continue
            with closing(self._only or OpenInput(origin, self.reading)) as opened:
                for piece in self._read(opened, format):
                    self.is_paused = opened.is_paused
                    yield piece
                if opened.header:
                    self._headers.setdefault(with_unix_lines(opened.header), opened.header)

    def _stated_format(self, origin: Origin) -> str | None:
        """What the options or the name say; None for a pipe that has to be looked at."""
        settings = self.reading.input
        if settings.input_format:
            as_text = {"text": settings.split or "file", "lines": "line"}
            return as_text.get(settings.input_format, settings.input_format)
        name = origin.name.lower()
        name = name.rpartition(".")[0] if name.endswith(COMPRESSIONS) else name
        by_name = EXTENSIONS.get(name[name.rfind(".") :])
        return by_name or settings.split or (None if origin.size is None else "file")

    def _read(self, opened: OpenInput, format: str | None) -> Iterator[Piece]:
        origin, reading = opened.origin, self.reading
        if format == "parquet" or (format is None and opened.head.startswith(b"PAR1\x15")):
            from bowcli.corpus.parquet import parquet

            self._formats["parquet"] += 1
            return parquet(opened.seekable(self._new_path), origin, reading)
        head, refused = opened.text_head(), Batch()
        if not is_admitted(origin, opened.head, head, reading, refused):
            return iter([Parsed(refused, 0)])
        if format in (None, "json", "jsonl"):
            format = _json_form(head, format)
        self._formats[format] += 1
        self._encodings.add(Encoding.of(opened.head, reading.input.encoding))
        if format in ("csv", "tsv"):
            from bowcli.corpus.delimited import delimited

            return delimited(opened, reading, is_tsv=format == "tsv")
        if format == "json":
            from bowcli.corpus.json_values import json_values

            return json_values(opened, reading)
        readers = {"file": plain.whole, "line": plain.lines, "paragraph": plain.paragraphs}
        return readers.get(format, json_lines)(opened, reading)


def _is_packed(origin: Origin) -> bool:
    return origin.name.lower().endswith(COMPRESSIONS)


def _json_form(head: bytes, stated: str | None) -> str:
    """JSON Lines, other JSON or, where nothing was stated, lines of text."""
    if re.match(rb'\s*(\[\s*\{\s*["}]|\{[ \t\r]*\n|\{\r)', head):
        return "json"
    if stated == "json" and not any(map(_is_whole_object, head.lstrip().splitlines()[:2])):
        return "json"
    return "jsonl" if stated or re.match(rb"""\s*\{\s*["'}]""", head[:HEAD]) else "line"


def _is_whole_object(line: bytes) -> bool:
    try:
        return line.startswith(b"{") and isinstance(json.loads(line.decode(errors="replace")), dict)
    except (ValueError, RecursionError):
        return False
