"""Writes a matrix as SciPy's .npz, with further members that make it self-contained."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import BytesIO
from itertools import chain
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo
from zlib import crc32

import msgspec
import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array
from bowcli.arrays.shelf import Stored
from bowcli.formats.versions import VERSION
from bowcli.formats.vocabulary import with_commas
from bowcli.model import ColumnsFrom, Hashing, Kind, Matrix, Search, StoredRows, Weighting
from bowcli.settings.shared import Analysis

FORMAT, MODEL_FORMAT = "bowcli.matrix", "bowcli.model"
LARGEST_INT32 = (1 << 31) - 1
type Member = tuple[str, Iterable[bytes | memoryview]]  # its name and its content


class Description(Struct, kw_only=True):
    """The member `bowcli.json`."""

    format: str
    version: int
    kind: Kind
    analysis: Analysis
    weighting: Weighting | None
    hashing: Hashing | None
    pruned: bool
    vocabulary_origin: ColumnsFrom
    search: Search | None


class HashStatistics(Struct):
    """The member `hashes.json`: a hashed matrix's idf, by occupied column."""

    documents: int
    words: int
    weighting: Weighting | None
    columns: list[int]
    document_frequency: list[int]
    count: list[int]


class _Sink:
    """Hides `seek`, so that a file gets the same bytes as a pipe."""

    def __init__(self, file: BinaryIO) -> None:
        self.write, self.flush = file.write, file.flush


def write_npz(
    matrix: Matrix,
    blocks: Sequence[StoredRows],
    vocabulary_json: Callable[[], Iterable[Stored]],
    file: BinaryIO,
    *,
    dtype: str,
    compress: bool,
) -> None:
    """`blocks` are the matrix's own, shelved, since each member needs a pass over them."""
    members = chain(
        [("bowcli.json", [msgspec.json.encode(description_of(matrix))])],
        row_members(blocks, matrix.vocabulary.width, dtype),
        column_members(matrix, vocabulary_json),
    )
    write_archive(members, file, compress=compress)


def write_archive(members: Iterable[Member], file: BinaryIO, *, compress: bool) -> int:
    """Writes a ZIP archive, and gives its checksum."""
    archive = ZipFile(_Sink(file), "w")  # type: ignore[call-overload]
    try:
        for name, pieces in members:
            member = ZipInfo(name)  # dated 1980, not now
            member.create_system, member.external_attr = 3, 0o644 << 16
            member.compress_type = ZIP_DEFLATED if compress else ZIP_STORED
            with archive.open(member, "w", force_zip64=True) as content:
                for piece in pieces:
                    content.write(piece)
    except BaseException:
        archive.filelist.clear()  # or a partial archive in a pipe would get a valid directory
        with suppress(OSError, ValueError):
            archive.close()
        raise
    archive.close()
    return checksum_of(archive)


def checksum_of(archive: ZipFile) -> int:
    return crc32(b"".join(b"%08x" % member.CRC for member in archive.infolist()))


def row_members(blocks: Sequence[StoredRows], width: int, dtype: str) -> Iterator[Member]:
    rows, values = sum(len(b.sizes) for b in blocks), sum(len(b.values) for b in blocks)
    index = "int32" if max(rows, values) <= LARGEST_INT32 else "int64"
    yield "format.npy", npy([np.array(b"csr")], "S3", ())
    yield "shape.npy", npy([np.array([rows, width])], "int64", (2,))
    yield "indptr.npy", npy(_row_ends(blocks), index, (rows + 1,))
    yield "indices.npy", npy((b.columns.read() for b in blocks), index, (values,))
    yield "data.npy", npy((b.values.read() for b in blocks), dtype, (values,))
    yield "lengths.npy", npy((b.lengths.read() for b in blocks), "int64", (rows,))
    yield "rows.json", _rows_json(blocks)


def column_members(
    matrix: Matrix, vocabulary_json: Callable[[], Iterable[Stored]]
) -> Iterator[Member]:
    vocabulary = matrix.vocabulary
    if not matrix.has_terms:
        yield "columns.json", [msgspec.json.encode(vocabulary.terms.tolist())]
    elif not vocabulary.hashing:
        yield "vocabulary.json", (piece.read().data for piece in vocabulary_json())
    elif vocabulary.documents:
        columns = np.flatnonzero(vocabulary.document_frequency)
        statistics = HashStatistics(
            documents=vocabulary.documents,
            words=vocabulary.words,
            weighting=vocabulary.weighting,
            columns=columns.tolist(),
            document_frequency=vocabulary.document_frequency[columns].tolist(),
            count=vocabulary.count[columns].tolist(),
        )
        yield "hashes.json", [msgspec.json.encode(statistics)]


def description_of(matrix: Matrix) -> Description:
    return Description(
        format=FORMAT,
        version=VERSION,
        kind=matrix.kind,
        analysis=matrix.vocabulary.analysis,
        weighting=matrix.weighting,
        hashing=matrix.vocabulary.hashing,
        pruned=matrix.vocabulary.pruned,
        vocabulary_origin=matrix.columns_from,
        search=matrix.search,
    )


def npy(
    pieces: Iterable[Array], dtype: str, shape: tuple[int, ...]
) -> Iterator[bytes | memoryview]:
    header = BytesIO()
    fields = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, fields)
    yield header.getvalue()
    yield from (np.ascontiguousarray(piece, dtype).view(np.uint8).data for piece in pieces)


def _row_ends(blocks: Sequence[StoredRows]) -> Iterator[Array]:
    yield np.zeros(1, np.int64)
    before = 0
    for block in blocks:
        yield before + np.cumsum(block.sizes.read(), dtype=np.int64)
        before += len(block.values)


def _rows_json(blocks: Sequence[StoredRows]) -> Iterator[bytes]:
    blocks = [block for block in blocks if len(block.sizes)]
    yield b'{"ids":['
    yield from with_commas(block.ids_json.read()[1:-1].tobytes() for block in blocks)
    if not any(len(block.labels_json) for block in blocks):
        yield b'],"labels":null}'
        return
    yield b'],"labels":['
    yield from with_commas(map(_labels_json, blocks))
    yield b"]}"


def _labels_json(block: StoredRows) -> bytes:
    return block.labels_json.read()[1:-1].tobytes() or b",".join([b"null"] * len(block.sizes))
