"""The corpus that some files make: its pieces, and how its records can be written back."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from bowcli.arrays.segments import Array, equal_runs, portions
from bowcli.corpus.documents.extraction import MODULES
from bowcli.corpus.fields import NamedFields
from bowcli.corpus.file_kinds import FileKind, FileKinds
from bowcli.corpus.file_list import UNKNOWN, FileList
from bowcli.corpus.hints import other_reading, unused_fields
from bowcli.corpus.keeping import KeptDocuments
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.ordinary import SMALL_FILE
from bowcli.corpus.readers import (
    WHOLE_FORMATS,
    FileBundle,
    UnopenedFiles,
    can_be_cut,
    cost_of,
    pieces_of,
    weight_of,
)
from bowcli.corpus.reading import USUAL_COMPRESSION, Crew, Failure, Piece, Reading
from bowcli.corpus.recognition import COMPRESSIONS, RECORD_EXTENSIONS, TITLES, shown_format
from bowcli.corpus.verbatim import Encoding
from bowcli.errors import DataError, UsageError
from bowcli.formats.signatures import HEAD, is_matrix, own_output
from bowcli.formats.text import with_unix_lines
from bowcli.report import PASSED_OVER, Event, Report, Tally, plural
from bowcli.settings.locations import is_url, shown

AS_WRITTEN = dict.fromkeys(("json", "parquet", "spreadsheet"), "jsonl")
LARGEST_BUNDLE = 1 << 30  # of text, whose counts one worker holds
NO_SIZE, ANY_SIZE = -math.inf, math.inf  # limits that no file is within, and that all are


class Inputs:
    """The corpus of some files."""

    def __init__(
        self,
        name: str,
        files: FileList,
        reading: Reading,
        fields: NamedFields,
        new_path: Callable[[], str],
    ) -> None:
        self.name, self.files, self.reading = name, files, reading
        self.kept: KeptDocuments | None = None
        self._fields, self._new_path = fields, new_path
        self._headers: dict[bytes, bytes] = {}  # as written, by their text with plain line ends
        self._encodings: set[Encoding] = set()
        self.is_paused = False  # whether a pipe fell silent after the last piece
        self._sizes = np.array(files.sizes, int)
        self._kinds = FileKinds(files.names, reading.input)
        text_sizes = np.maximum(self._sizes, 0) * self._kinds.each(_compression, int)
        costs = self._kinds.each(lambda kind: cost_of(kind.format), int)
        self._weights: Array = weight_of(text_sizes, costs)

    @cached_property
    def size(self) -> int | None:
        """About the sum of the pieces' sizes; None if there is a pipe."""
        return None if UNKNOWN in self._sizes else int(self._weights.sum())

    @cached_property
    def _only(self) -> OpenInput | None:
        """A lone input is opened early, to see whether it is text at all."""
        is_lone = len(self.files) == 1 and self.files[0].is_named
        return OpenInput(self.files[0], self.reading, self._new_path) if is_lone else None

    def saved_kind(self) -> str | None:
        """Gives "matrix", "shards" or "vocabulary" if the input is one of these."""
        if self._only is None:
            return None
        if is_matrix(self._only.head, self._only.origin.name):
            return "matrix"
        kind = own_output(self._only.text_head())
        return kind if kind in ("shards", "vocabulary") else None

    def saved_path(self) -> str:
        assert self._only is not None
        with closing(self._only):
            return self._only.seekable()

    def finish(self, report: Report) -> None:
        tally = report.tally
        if not tally[Event.DOCUMENT]:
            others = tally.describe([*PASSED_OVER, Event.SKIPPED])
            cause = f"no documents, only {others}" if others else "no documents"
            examples = tally.examples.get(Event.SKIPPED, [])[:3]
            raise DataError("\n".join([f"{self.name}: {cause}.", *examples]))
        if self.reading.labeller:
            self._fields.check_labels(tally)
        self._fields.add_found(self.files.partition_keys())
        self._fields.check(report)
        report.facts["input"] = self._describe(tally)
        settings, format = self.reading.input, next(iter(tally.formats))
        report.notes += unused_fields(tally, settings)
        is_guess = format in ("file", "line") and not (settings.input_format or settings.split)
        if self._only and is_guess:
            hint = other_reading(self._only.text_head()[:HEAD], format)
            if hint:
                report.notes.append(f"{self.name}: {hint}")

    def _describe(self, tally: Tally) -> str:
        if len(self.files) == 1:
            return f"{self.files[0].name}, as {TITLES[next(iter(tally.formats))]}"
        return ", ".join(f"{plural(n, 'file|s')} as {TITLES[f]}" for f, n in tally.formats.items())

    def as_written(
        self, records: Iterable[bytes], output: str, tally: Tally, *, header: bool
    ) -> Iterator[bytes]:
        """Gives the records as they were. They must share one format, which fits `output`."""
        form = self._common_form(output, tally)
        is_verbatim = form not in ("file", "mbox") and tally.formats.keys() == {form}
        encoding = Encoding()
        if is_verbatim and len(self._encodings) == 1:
            (encoding,) = self._encodings
        if header:
            yield encoding.mark
        yield from encoding.encode(chain(self._headers.values() if header else [], records))

    def _common_form(self, output: str, tally: Tally) -> str:
        split = self.reading.input.split or "file"
        as_written = AS_WRITTEN | dict.fromkeys(MODULES, split)
        if self.reading.input.is_split:
            as_written["mbox"] = split
        forms = {as_written.get(format, format) for format in tally.formats}
        if len(forms) > 1 or len(self._headers) > 1:
            raise DataError(
                f"{self.name}: records of different formats or headers cannot go in one file.\n"
                "Convert them first, or use --groups."
            )
        form = forms.pop() if forms else "file"
        named = RECORD_EXTENSIONS.get(os.path.splitext(output)[1].lower())
        is_listing = form not in RECORD_EXTENSIONS.values() and named in ("csv", "tsv")
        is_compressed = output.lower().endswith((*COMPRESSIONS, ".npz"))
        is_binary = is_compressed or named in ("parquet", "spreadsheet")
        if is_binary or (named and AS_WRITTEN.get(named, named) != form and not is_listing):
            raise UsageError(
                f"{shown(output)}: the records stay as they were, which is {TITLES[form]}."
            )
        return form

    def pieces(self, crew: Crew | None = None) -> Iterator[Piece]:
        try:
            yield from self._pieces(crew)
        except DataError as error:  # a worker may yet find an earlier fault, which comes first
            yield Failure(error)

    def _pieces(self, crew: Crew | None) -> Iterator[Piece]:
        largest = self._kinds.each(self._largest_for_worker, float)
        are_for_workers = (self._sizes != UNKNOWN) & (self._sizes <= largest)
        formats = self._kinds.each(lambda kind: kind.format, object)
        for first, stop in pairwise(equal_runs(are_for_workers).tolist()):
            if are_for_workers[first]:
                for group in portions(self._weights[first:stop], self.reading.batch_bytes // 4):
                    some = slice(first + group.start, first + group.stop)
                    size = int(self._weights[some].sum())
                    yield UnopenedFiles(
                        os.getcwd(), self.files.part(some), formats[some].tolist(), size
                    )
            else:
                for place in range(first, stop):
                    yield from self._open(place, crew)
        if self._only:
            self._only.close()

    def _open(self, place: int, crew: Crew | None) -> Iterator[Piece]:
        origin, format = self.files[place], self._kinds[place].format
        bundle = self._bundle(place, crew)
        if bundle and crew and bundle.size <= crew.share:
            yield bundle
            return
        with closing(self._only or OpenInput(origin, self.reading, self._new_path)) as opened:
            format = format or shown_format(opened.text_head(), origin, self.reading.input)
            is_compressed = self._kinds[place].is_packed or opened.is_compressed
            if origin.stamp and format in WHOLE_FORMATS and not is_compressed:
                weight = int(weight_of(origin.stamp.size, cost_of(format)))
                alone = self.files.part(slice(place, place + 1))
                yield UnopenedFiles(os.getcwd(), alone, [format], weight)
            elif bundle and crew and crew.elsewhere and not can_be_cut(opened, format, crew):
                yield bundle
            else:
                yield from self._read(opened, format, crew)

    def _bundle(self, place: int, crew: Crew | None) -> FileBundle | None:
        """The whole file for one worker, if that spares this process from fetching it."""
        origin, weight = self.files[place], int(self._weights[place])
        is_far = crew and (crew.elsewhere or (is_url(origin.path) and not self._only))
        if not is_far or origin.size is None or self.reading.keeps_records:
            return None
        bundle = FileBundle(weight, origin.from_anywhere(os.getcwd()), self._kinds[place].format)
        return bundle if bundle.size <= LARGEST_BUNDLE else None

    def _largest_for_worker(self, kind: FileKind) -> float:
        """The size up to which a file is left unopened, for its worker."""
        if kind.is_packed:
            return NO_SIZE
        if kind.format in WHOLE_FORMATS:
            return ANY_SIZE
        # To write records back, this process must see their header and encoding.
        if self._only or self.reading.keeps_records:
            return NO_SIZE
        may_be_whole = kind.format is None and not self.reading.input.split
        return SMALL_FILE if may_be_whole or kind.format == "spreadsheet" else NO_SIZE

    def _read(self, opened: OpenInput, format: str, crew: Crew | None) -> Iterator[Piece]:
        for piece in pieces_of(opened, format, self.reading, crew):
            self.is_paused = opened.is_paused and piece.size > 0
            yield piece
        self._encodings.add(Encoding.of(opened.head, self.reading.input.encoding))
        if opened.header:
            self._headers.setdefault(with_unix_lines(opened.header), opened.header)


def _compression(kind: FileKind) -> int:
    return USUAL_COMPRESSION if kind.is_packed or kind.format == "parquet" else 1
