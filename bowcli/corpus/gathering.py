"""Collects records that the main process parses one by one into pieces for the workers."""

from collections.abc import Iterator

from bowcli.corpus.reading import BYTES_A_DOCUMENT, Origin, Parsed, Reading
from bowcli.corpus.records import Record, Records, add_records
from bowcli.corpus.verbatim import LineEnds
from bowcli.errors import DataError
from bowcli.model import Batch
from bowcli.settings.values import format_size


class Gatherer:
    def __init__(self, origin: Origin, reading: Reading, line_ends: LineEnds) -> None:
        self.origin, self.reading, self._line_ends = origin, reading, line_ends
        self._start()

    def _start(self) -> None:
        self.batch, self._size = Batch(), 0
        self._records: list[Record] = []
        self._numbers: list[int] = []
        self._written: list[str] = []

    def add(self, record: Record, number: int, written: str) -> bool:
        """Says whether the piece is full."""
        self._records.append(record)
        self._numbers.append(number)
        self._written.append(written)
        self._size += len(written) + BYTES_A_DOCUMENT
        return self._size >= self.reading.batch_bytes

    def flush(self) -> Iterator[Parsed]:
        found = Records.of_dicts(self.origin, self._records, self._numbers, self._record)
        add_records(found, self.reading, self.batch)
        yield Parsed(self.batch, self._size)
        self._start()

    def _record(self, index: int) -> bytes:
        return self.as_written(self._written[index], self._numbers[index])

    def as_written(self, text: str, line: int) -> bytes:
        record = text.removesuffix("\n").encode("utf-8", "surrogateescape")
        return self._line_ends.restore(record, line)

    def place(self, line: int) -> str:
        return f"{self.origin.name}:{line}"

    def reject(self, line: int, cause: str, cure: str) -> None:
        self.reading.reject(self.batch, self.place(line), cause, cure)

    def reject_file(self, cause: str, cure: str) -> None:
        if not self.reading.has_several_files:  # skipping it would leave nothing
            raise DataError(f"{self.place(1)}: {cause}.\n{cure}")
        self.reject(1, cause, cure)

    def check_unfinished(self, size: int, line: int) -> None:
        """A record that runs past the limit cannot be skipped: only parsing finds its end."""
        if size > self.reading.parse_limit:
            raise DataError(
                f"{self.place(line)}: a record runs on for more than "
                f"{format_size(self.reading.parse_limit)}.\n"
                "Close its quote or bracket, or raise --max-document-size or --memory."
            )

    def checked(self, text: str, line: int) -> str | None:
        """A record's text, read with `surrogateescape`, once its size and bytes have passed."""
        limit = self.reading.limit
        if len(text) * 4 > limit and len(text.encode("utf-8", "surrogateescape")) > limit:
            self.reading.reject_large(self.batch, self.place(line))
            return None
        return text if text.isascii() else self.decoded(text, line)

    def decoded(self, text: str, line: int) -> str | None:
        data = text.encode("utf-8", "surrogateescape")
        return self.reading.decode(data, self.batch, self.origin.name, line)
