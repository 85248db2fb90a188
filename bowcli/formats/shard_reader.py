"""Reads a folder of shards as one matrix."""

import os
import re
from collections.abc import Iterator
from zipfile import ZipFile
from zlib import crc32

import msgspec

from bowcli.errors import DataError
from bowcli.formats.manifest import MANIFEST, Manifest, Shard, manifest_in
from bowcli.formats.npz import checksum_of
from bowcli.formats.npz_reader import MatrixFile, checked_description
from bowcli.formats.signatures import HEAD, is_matrix, own_output
from bowcli.formats.text import open_bytes, read_bytes, unreadable
from bowcli.formats.versions import check_version, damage_reported
from bowcli.model import Rows
from bowcli.settings.locations import folder_of, inside, is_url, is_web, shown


class ShardedMatrix(MatrixFile):
    """One shard at a time is open."""

    def __init__(self, manifest: str, name: str) -> None:
        self.name, self._folder = name, folder_of(manifest, MANIFEST)
        with damage_reported(name, "matrix"):
            content = msgspec.json.decode(read_bytes(manifest), type=dict)
            check_version(content.get("version"), name)
            self._manifest = msgspec.convert(content, Manifest)
            self._description = checked_description(self._manifest.matrix)
            self.vocabulary, self.dtype = self._read_vocabulary(), self._manifest.dtype
            self.rows = sum(shard.rows for shard in self._manifest.shards)
            self.values = sum(shard.values for shard in self._manifest.shards)
            if self._manifest.shape != (self.rows, self.vocabulary.width) or self.rows < 1:
                raise ValueError("its shape disagrees with its shards or its vocabulary")

    def close(self) -> None:
        pass

    @property
    def size(self) -> int:
        return sum(own.size for own in self._manifest.shards)

    @property
    def fingerprint(self) -> tuple[int, ...]:
        shards = (shard.checksum for shard in self._manifest.shards)
        return (*(member.checksum for member in self._manifest.members), *shards)

    def _member(self, name: str) -> bytes | None:
        for member in self._manifest.members:
            if member.file.rpartition("/")[2] == name:
                content = read_bytes(self._path_of(member.file))
                if crc32(content) != member.checksum:
                    raise ValueError(f"{name} is not the one that its manifest lists")
                return content
        return None

    def _blocks(self) -> Iterator[Rows]:
        for shard in self._manifest.shards:
            yield from self._shard_blocks(shard)

    def _shard_blocks(self, shard: Shard) -> Iterator[Rows]:
        path = self._path_of(shard.file)
        try:
            file = open_bytes(path)
        except OSError as error:
            raise unreadable(path, error) from error
        with file, damage_reported(shown(path), "shard"), ZipFile(file) as archive:
            if checksum_of(archive) != shard.checksum:
                raise ValueError("it is not the one that its manifest lists")
            yield from self._blocks_of(archive, shard.rows)

    def _path_of(self, file: str) -> str:
        if not re.fullmatch(r"(\.bowcli-\w+/)?\w[\w.]*", file):
            raise DataError(f"{self.name}: its manifest names a file outside the folder.")
        return inside(self._folder, file)


def open_saved_matrix(path: str) -> MatrixFile | None:
    """None if it is not a matrix, or if it can only be read from start to end, as a pipe can."""
    name = shown(path)
    is_in_store = is_url(path) and not is_web(path)
    if is_web(path):
        may_be_folder = name.endswith("/")
    elif is_in_store:
        may_be_folder = not name.endswith((".npz", ".json"))
    else:
        may_be_folder = os.path.isdir(path)
    if may_be_folder and (manifest := manifest_in(path)):
        return ShardedMatrix(manifest, name)
    if not (is_in_store or os.path.isfile(path)):
        return None
    head = read_bytes(path, HEAD)
    if own_output(head) == "shards":
        return ShardedMatrix(path, name)
    return MatrixFile(path, name) if is_matrix(head, name) else None
