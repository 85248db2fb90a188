"""Writes a matrix as a folder of shards, so that the folder holds one whole result at all times.

Stores such as S3 cannot rename a folder, but can replace one file at a stroke. So the files go
into a hidden folder, and a manifest that points there makes them the result. Only then do they
take the old files' names, and a second manifest says so.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from zlib import crc32

import msgspec

from bowcli.errors import DataError, UsageError
from bowcli.formats import npz, storage
from bowcli.formats.manifest import (
    FORMAT,
    MANIFEST,
    SHARD_FORMAT,
    Manifest,
    Member,
    Shard,
    manifest_in,
)
from bowcli.formats.staging import failure_named
from bowcli.formats.text import read_bytes
from bowcli.formats.versions import VERSION
from bowcli.model import Matrix, StoredRows
from bowcli.report import listing
from bowcli.settings.locations import inside, is_url, is_web, shown

OWN_NAME = r"\d{5,}\.npz|(vocabulary|hashes|columns)\.json"
HIDDEN = ".bowcli-"
STALE_NAME = r"\.bowcli-([0-9a-f]{12}|writing-\w{8})"  # what a killed run leaves


def write_shard(
    folder: str, number: int, blocks: Sequence[StoredRows], width: int, dtype: str, compress: bool
) -> Shard:
    label = "bowcli.json", [msgspec.json.encode({"format": SHARD_FORMAT, "version": VERSION})]
    name = f"{number:05}.npz"
    with storage.writing(inside(folder, name)) as file:
        checksum = npz.write_archive(
            [label, *npz.row_members(blocks, width, dtype)], file, compress=compress
        )
        size = file.tell()
    rows, values = sum(len(b.sizes) for b in blocks), sum(len(b.values) for b in blocks)
    return Shard(name, rows, values, size, checksum)


class ShardFolder:
    """One of a run's outputs. `temporary` is where the shards are to be written."""

    def __init__(self, path: str) -> None:
        if is_web(path):
            raise UsageError(f"{shown(path)}: a web server has no folders.\nName a file.")
        self.path, self.name = path, shown(path)
        self.final = path if is_url(path) else os.path.realpath(path)
        self._hidden = HIDDEN + os.urandom(6).hex()
        self.temporary = inside(self.final, self._hidden)
        self._is_new = self._is_in_use = False
        self.notes: list[str] = []

    def open(self) -> None:
        names = storage.names_in(self.final)
        self._stale = [name for name in names if re.fullmatch(STALE_NAME, name)]
        self._old = self._own_among(names)
        others = sorted(name for name in names - {*self._old, MANIFEST} if not name.startswith("."))
        if others:
            raise self._not_ours(others)
        if is_url(self.final):
            with storage.writing(inside(self.temporary, "probe")):  # fail now, not after the work
                return
        with failure_named(self.path):
            if not os.path.isdir(self.final):
                os.mkdir(self.final)
                self._is_new = True
            os.mkdir(self.temporary)

    def _own_among(self, names: set[str]) -> list[str]:
        """The files of an earlier result."""
        if MANIFEST not in names:
            return []
        path = manifest_in(self.final)
        if not path:
            raise self._not_ours([MANIFEST])
        try:
            old = msgspec.json.decode(read_bytes(path))
            listed = {str(own["file"]) for own in old["members"] + old["shards"]}
        except (msgspec.DecodeError, LookupError, TypeError) as error:
            raise DataError(
                f"{shown(path)}: it is damaged, so the old result's files are unknown.\n"
                "Remove the folder, or name another."
            ) from error
        was_cut_short = any(name.startswith(HIDDEN) for name in listed)
        return [n for n in names if re.fullmatch(OWN_NAME, n) and (n in listed or was_cut_short)]

    def _not_ours(self, names: list[str]) -> UsageError:
        return UsageError(
            f"{self.name}: this folder holds other files: {listing(list(map(shown, names)), 3)}.\n"
            "Name a new folder, or one with only an earlier result."
        )

    def finish(
        self, matrix: Matrix, dtype: str, shards: list[Shard], members: Iterable[npz.Member]
    ) -> None:
        listed = []
        for name, pieces in members:
            member = Member(name, checksum=0)
            listed.append(member)
            with storage.writing(inside(self.temporary, name)) as file:
                for piece in pieces:
                    file.write(piece)
                    member.checksum = crc32(piece, member.checksum)
        self._manifest = Manifest(
            format=FORMAT,
            version=VERSION,
            shape=(sum(shard.rows for shard in shards), matrix.vocabulary.width),
            dtype=dtype,
            matrix=npz.description_of(matrix),
            members=listed,
            shards=shards,
        )
        self._files = [member.file for member in listed] + [shard.file for shard in shards]
        if missing := set(self._files) - storage.names_in(self.temporary):
            raise DataError(
                f"{self.name}: {min(missing)} was written, but is not here.\n"
                "Give all workers the same folder, and run one job at a time on it."
            )

    def rename(self) -> None:
        self._is_in_use = True  # a store may have taken the manifest even if it reports a failure
        try:
            self._write_manifest(f"{self._hidden}/")
        except DataError:
            with suppress(DataError):
                path = manifest_in(self.final)
                self._is_in_use = bool(path and self._hidden.encode() in read_bytes(path))
            raise
        try:
            self._tidy_up()
        except DataError as error:
            cause = str(error).splitlines()[0]
            self.notes.append(f"{self.name} is whole, but was not tidied up. {cause}")

    def _tidy_up(self) -> None:
        storage.remove_files([inside(self.final, name) for name in self._old])
        storage.duplicate(
            [inside(self.temporary, name) for name in self._files],
            [inside(self.final, name) for name in self._files],
        )
        self._write_manifest("")
        for name in [self._hidden, *self._stale]:
            storage.remove_folder(inside(self.final, name))

    def _write_manifest(self, prefix: str) -> None:
        content = msgspec.to_builtins(self._manifest)
        for own in content["members"] + content["shards"]:
            own["file"] = prefix + own["file"]
        with storage.writing(inside(self.final, MANIFEST)) as file:
            file.write(msgspec.json.format(msgspec.json.encode(content), indent=1) + b"\n")

    def discard(self) -> None:
        if not self._is_in_use:
            with suppress(DataError, OSError):
                storage.remove_folder(self.temporary)
                if self._is_new:
                    os.rmdir(self.final)
