"""Reads a matrix that bowcli wrote, a block of rows at a time, checking all that it relies on."""

from collections.abc import Iterator
from typing import IO
from zipfile import ZipFile

import msgspec
import numpy as np
from msgspec import Raw, Struct

from bowcli.arrays.segments import Array, offsets, portions
from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError
from bowcli.formats.json_strings import as_list, spelled_strings
from bowcli.formats.manifest import SHARD_FORMAT
from bowcli.formats.npz import FORMAT, MODEL_FORMAT, Description, HashStatistics
from bowcli.formats.text import open_bytes
from bowcli.formats.versions import check_version, damage_reported, migrate
from bowcli.formats.vocabulary import check_statistics, parse_vocabulary
from bowcli.model import WITHOUT_TERMS, Batch, Documents, Label, Matrix, Rows, Vocabulary
from bowcli.settings.commands import WIDEST_HASH

BLOCK = 1 << 17  # rows and values together


class _Names(Struct):
    ids: Raw
    labels: list[Label] | None


class _ArrayMember:
    def __init__(self, archive: ZipFile, name: str, kinds: str) -> None:
        self._file = archive.open(name)
        np.lib.format.read_magic(self._file)
        shape, _, self.dtype = np.lib.format.read_array_header_1_0(self._file)
        (self.length,) = shape
        size = archive.getinfo(name).file_size - self._file.tell()
        if self.dtype.kind not in kinds or self.length * self.dtype.itemsize != size:
            raise ValueError(f"{name} has the wrong type or size")

    def read(self, length: int | None = None) -> Array:
        length = self.length if length is None else length
        return np.frombuffer(self._file.read(length * self.dtype.itemsize), self.dtype, length)


def checked_description(description: Description) -> Description:
    description.analysis = migrate(description.analysis, description.version)
    if description.hashing and not 1 <= description.hashing.width <= WIDEST_HASH:
        raise ValueError("its hash width is impossible")
    if (description.kind == "weights") != (description.weighting is not None):
        raise ValueError("its kind and its weighting disagree")
    return description


class MatrixFile:
    def __init__(self, file: str | IO[bytes], name: str) -> None:
        self.name = name
        with damage_reported(name, "matrix"):
            self._file = open_bytes(file) if isinstance(file, str) else file
            self._archive = ZipFile(self._file)
            self._description = self._read_description()
            self.rows, width = _ArrayMember(self._archive, "shape.npy", "i").read().tolist()
            self.vocabulary = self._read_vocabulary()
            data = _ArrayMember(self._archive, "data.npy", "if")
            self.values, self.dtype = data.length, data.dtype.name
            if width != self.vocabulary.width or self.rows < 1:
                raise ValueError("its shape and its vocabulary disagree")

    @property
    def has_fixed_columns(self) -> bool:
        return bool(self.vocabulary.hashing) or self._description.vocabulary_origin != "corpus"

    def close(self) -> None:
        self._archive.close()
        self._file.close()

    @property
    def size(self) -> int:
        return sum(member.compress_size for member in self._archive.infolist())

    @property
    def fingerprint(self) -> tuple[int, ...]:
        return tuple(member.CRC for member in self._archive.infolist())

    def matrix(self, threads: int = 1) -> Matrix:
        return Matrix(
            blocks=Lazy(self._blocks(), threads, self._checked),
            vocabulary=self.vocabulary,
            kind=self._description.kind,
            columns_from=self._description.vocabulary_origin,
            weighting=self._description.weighting,
            search=self._description.search,
        )

    def _read_description(self) -> Description:
        members = self._archive.namelist()
        if not members:
            raise ValueError("the run that wrote it did not finish")
        if min(member.header_offset for member in self._archive.infolist()) > 0:
            raise DataError(
                f"{self.name}: other data comes before the matrix, as if files were joined.\n"
                "Give one matrix, or join count matrices with bowcli merge."
            )
        content = msgspec.json.decode(self._member("bowcli.json") or b"{}", type=dict)
        if content.get("format") == SHARD_FORMAT:
            raise DataError(f"{self.name}: one shard of a matrix.\nGive the folder that it is in.")
        if content.get("format") == MODEL_FORMAT:
            raise DataError(f"{self.name}: a model, not a matrix.\nGive it to bowcli predict.")
        if content.get("format") != FORMAT:
            raise DataError(
                f"{self.name}: not a matrix that bowcli wrote, so its terms are unknown.\n"
                "Give the text instead."
            )
        check_version(content.get("version"), self.name)
        return checked_description(msgspec.convert(content, Description))

    def _read_vocabulary(self) -> Vocabulary:
        analysis, hashing = self._description.analysis, self._description.hashing
        if self._description.kind in WITHOUT_TERMS:
            ids = msgspec.json.decode(self._member("columns.json") or b"", type=list[str])
            return Vocabulary(analysis=analysis, terms=Strings.of(ids))
        if hashing is None:
            return parse_vocabulary(self._member("vocabulary.json") or b"", self.name)
        vocabulary = Vocabulary(analysis=analysis, hashing=hashing)
        if content := self._member("hashes.json"):
            saved = msgspec.json.decode(content, type=HashStatistics)
            frequency, count = np.zeros((2, hashing.width), np.int64)
            frequency[saved.columns], count[saved.columns] = saved.document_frequency, saved.count
            check_statistics(frequency, count, saved.documents, saved.words)
            vocabulary.documents, vocabulary.words = saved.documents, saved.words
            vocabulary.document_frequency, vocabulary.count = frequency, count
            vocabulary.weighting = saved.weighting
        return vocabulary

    def _member(self, name: str) -> bytes | None:
        return self._archive.read(name) if name in self._archive.namelist() else None

    def _blocks(self) -> Iterator[Rows]:
        return self._blocks_of(self._archive, self.rows)

    def _blocks_of(self, archive: ZipFile, size: int) -> Iterator[Rows]:
        with damage_reported(self.name, "matrix"):
            bounds = _ArrayMember(archive, "indptr.npy", "i").read()
            lengths = _ArrayMember(archive, "lengths.npy", "i").read()
            columns = _ArrayMember(archive, "indices.npy", "i")
            values = _ArrayMember(archive, "data.npy", "if")
            names = msgspec.json.decode(archive.read("rows.json"), type=_Names)
            ids, labels = spelled_strings(bytes(names.ids)), names.labels or []
            sizes = np.diff(bounds)
            shortest = 0 if self._description.kind in WITHOUT_TERMS else sizes
            if (
                {len(sizes), len(lengths), len(ids), len(labels) or size} != {size}
                or {int(bounds[-1]), columns.length, int(sizes.sum())} != {values.length}
                or np.any((sizes < 0) | (lengths < shortest))
            ):
                raise ValueError("its members disagree about its rows")
            for rows in portions(sizes + 1, BLOCK):
                stored = int(bounds[rows.stop] - bounds[rows.start])
                documents = Documents.of(Batch(labels=labels[rows]))
                documents.ids_json = as_list(ids[rows])
                cells = columns.read(stored), values.read(stored)
                yield Rows(sizes[rows], *cells, lengths[rows], documents)

    def _checked(self, rows: Rows) -> Rows:
        with damage_reported(self.name, "matrix"):
            columns, hashing = rows.columns, self.vocabulary.hashing
            ascends = np.concatenate([[True], columns[1:] > columns[:-1], [True]])
            ascends[offsets(rows.sizes)] = True
            if len(columns) and not 0 <= columns.min() <= columns.max() < self.vocabulary.width:
                raise ValueError("a column is out of range")
            if not ascends.all() or not np.isfinite(rows.values).all():
                raise ValueError("its columns are out of order, or a value is not finite")
            if self._description.kind in ("counts", "binary"):
                if rows.values.dtype.kind == "f":  # written with --dtype
                    rows.values = rows.values.astype(np.int64)
                is_signed = hashing is not None and hashing.signed
                if not np.all(rows.values if is_signed else rows.values > 0):
                    raise ValueError("a count is impossible")
            rows.columns = columns.astype(np.int32, copy=False)
        return rows
