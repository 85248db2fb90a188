"""What every reader shares: the settings, the unit of work, and what to do on a bad document."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, Protocol

import mmh3
from msgspec import Struct
from msgspec.structs import replace

from bowcli.corpus.keeping import Keeping, KeptDocuments
from bowcli.corpus.labels import Labeller
from bowcli.errors import DataError
from bowcli.formats.identity import Stamp
from bowcli.model import Batch
from bowcli.report import Event, Report
from bowcli.settings.locations import is_url
from bowcli.settings.shared import Input
from bowcli.settings.values import format_size

BYTES_A_DOCUMENT = 40  # what an empty document weighs in a batch: its id and its row
USUAL_COMPRESSION = 3
type Partitions = tuple[tuple[str, str], ...]  # the fields that folders give, as in year=2020/


class Origin(Struct, frozen=True, gc=False):
    """One input file or pipe."""

    path: str
    name: str  # the path as valid text
    stamp: Stamp | None  # from when it was found; None for a pipe
    label: str | None = None
    is_named: bool = True  # as opposed to found in a folder
    partitions: Partitions = ()

    @property
    def size(self) -> int | None:
        return self.stamp.size if self.stamp else None

    @property
    def is_pipe(self) -> bool:
        return self.stamp is None and not is_url(self.path)

    def from_anywhere(self, folder: str) -> Origin:
        return replace(self, path=located(self.path, folder))


def located(path: str, folder: str) -> str:
    """`folder` is where a relative path starts; a cluster's workers stand elsewhere."""
    return path if is_url(path) else os.path.join(folder, path)


class Reading(Struct):
    input: Input
    batch_bytes: int = 1 << 20
    affordable: int = 1 << 30  # the largest document that fits the memory budget
    keeps_records: bool = False
    keeps_digests: bool = False
    checks_ids: bool = True  # for repeats
    keeping: Keeping | None = None
    has_several_files: bool = False
    labeller: Labeller | None = None
    is_local: bool = True  # another machine may see the same file under another inode number

    @property
    def keeps_all_fields(self) -> bool:
        return bool(self.keeping and self.keeping.all_fields)

    @property
    def wanted_keys(self) -> tuple[str, ...]:
        settings, kept = self.input, self.keeping.names if self.keeping else ()
        fields = [*settings.text_field, settings.id_field, settings.label_field, *kept]
        return tuple(dict.fromkeys([*fields, *(field.partition(".")[0] for field in fields)]))

    @property
    def window_bytes(self) -> int:
        """A little less than a batch, so that most windows are read in one go."""
        return self.batch_bytes * 7 // 8

    @property
    def limit(self) -> int:
        return min(self.input.max_document_size, self.affordable)

    @property
    def parse_limit(self) -> int:
        """How far a record of several lines is followed, to find its end and skip it."""
        return max(self.limit, min(64 << 20, self.affordable))

    def check_unchanged(self, origin: Origin, file: IO[bytes]) -> None:
        """Call it after reading: it vouches for all that was read from this file so far."""
        if origin.stamp and not origin.stamp.fits(file, by_inode=self.is_local):
            raise DataError(f"{origin.name}: changed while read.\nRun again, or give a copy of it.")

    def reject(self, batch: Batch, place: str, cause: str, cure: str = "") -> None:
        """Stops the run, or notes that a document is skipped."""
        if self.input.on_error != "skip":
            cure = f"{cure}, or skip it" if cure else "Skip it"
            raise DataError(f"{place}: {cause}.\n{cure} with --on-error skip.")
        batch.tally.add(Event.SKIPPED, 1, f"{place} ({cause})")

    def reject_large(self, batch: Batch, place: str, *, can_split: bool = False) -> None:
        option = "--memory" if self.limit < self.input.max_document_size else "--max-document-size"
        cause = f"the document is larger than the {format_size(self.limit)} that {option} allows"
        cure = f"Raise {option}, cut it up with --split" if can_split else f"Raise {option}"
        self.reject(batch, place, cause, cure)

    def cure_for_encoding(self, example: str) -> str:
        if not self.has_several_files:
            return f"If the whole file has another encoding, name it, as in --encoding {example}"
        return (
            "Since --encoding applies to every file, convert just this one: "
            f"iconv -f {example} -t utf-8 FILE > NEW (if it is {example})"
        )

    def decode(
        self,
        data: bytes,
        batch: Batch,
        name: str,
        line: int,
        *,
        by_line: bool = True,
        declared: str | None = None,
    ) -> str | None:
        """The text of a document that starts at `line`, or None if it is skipped."""
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            place = f"{name}:{line + data.count(10, 0, error.start) if by_line else line}"
        if self.input.on_error == "replace":
            batch.tally.add(Event.REPLACED, 1, place)
            return data.decode(errors="replace")
        cure = f"{self.cure_for_encoding('cp1252')}.\nOr keep it with --on-error replace"
        if declared:
            cure = "Mend the character set that it declares, keep it with --on-error replace"
        self.reject(batch, place, f"a byte is not valid {declared or self.input.encoding}", cure)
        return None


class Piece(Protocol):
    """Whole documents, or where to find them. It can be sent to another process."""

    @property
    def size(self) -> int: ...

    @property
    def cargo(self) -> int:
        """How much of its size is sent along with it. The worker reads the rest for itself."""

    def read(self, reading: Reading, batch: Batch) -> int:
        """Adds its documents to the batch, and gives their size."""


class Bundle(Struct):
    """A piece that may hold many batches, and so is opened as further pieces."""

    size: int

    @property
    def cargo(self) -> int:
        return 0

    def pieces(self, reading: Reading) -> Iterator[Piece]:
        raise NotImplementedError

    def read(self, reading: Reading, batch: Batch) -> int:
        return sum(piece.read(reading, batch) for piece in self.pieces(reading))


class Crew(Struct):
    """The workers that read a corpus. Those on other machines open every file that they can."""

    workers: int
    share: int  # bytes of text; a larger file is worth cutting up
    task_bytes: int  # what a worker is given at a time
    large_piece: int  # a larger piece may need the memory of all workers
    elsewhere: Callable[[Iterable[Callable[[], Any]]], Iterator[Any]] | None = None  # runs errands
    wanted_bytes: int = 0  # a table's next window may be this large, since one worker gets it all

    def can_read(self, origin: Origin) -> bool:
        """Whether there are workers beside this process, with the file on their own disk."""
        return self.workers > 1 and not self.elsewhere and not is_url(origin.path)


class Corpus(Protocol):
    """Documents in order: files, or texts in memory."""

    name: str
    reading: Reading
    kept: KeptDocuments | None  # filled as it is counted, if `reading.keeping` asks for that
    is_paused: bool  # whether a pipe fell silent after the last piece

    @property
    def size(self) -> int | None:
        """About the sum of the pieces' sizes, if it can be known before they are read."""

    def pieces(self, crew: Crew | None = None) -> Iterator[Piece]: ...

    def finish(self, report: Report) -> None:
        """Reports how the corpus was read. Fails if it lacked documents or a named field."""


class Parsed(Struct):
    """Documents of a format that only one process can cut apart."""

    batch: Batch
    size: int

    @property
    def cargo(self) -> int:
        return self.size

    def read(self, reading: Reading, batch: Batch) -> int:
        batch.extend(self.batch)
        return self.size


class Failure(Struct):
    """A piece that stops the run, once the pieces before it have been read without a fault."""

    error: DataError
    size: int = 0
    cargo: int = 0

    def read(self, reading: Reading, batch: Batch) -> int:
        raise self.error


def batches(pieces: Iterable[Piece], reading: Reading) -> Iterator[Batch]:
    batch, size = Batch(), 0
    for piece in unbundled(pieces, reading):
        size += piece.read(reading, batch)
        if size + BYTES_A_DOCUMENT * len(batch.texts) >= reading.batch_bytes * 3 / 4:
            yield _finish(batch, reading)
            batch, size = Batch(), 0
    yield _finish(batch, reading)


def unbundled(pieces: Iterable[Piece], reading: Reading) -> Iterator[Piece]:
    for piece in pieces:
        if isinstance(piece, Bundle):
            yield from unbundled(piece.pieces(reading), reading)
        else:
            yield piece


def _finish(batch: Batch, reading: Reading) -> Batch:
    if reading.labeller:
        reading.labeller.apply(batch)
    if reading.keeps_digests:  # the hash of nothing is all zeros
        batch.digests = b"".join(mmh3.hash_bytes(text.strip()) for text in batch.texts)
    return batch
