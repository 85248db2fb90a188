"""The input files, with a list for each field.

There may be millions. Lists of plain values are much quicker to fill and to send to a worker than
an object for each file, so an `Origin` is made only for a file that needs a closer look.
"""

from collections.abc import Collection, Iterator
from itertools import compress

from msgspec import Struct
from msgspec.structs import astuple, replace

from bowcli.corpus.reading import Origin, Partitions, located
from bowcli.formats.identity import Identity, Stamp, identity

UNKNOWN = -1  # the size of a pipe

type Traits = tuple[str | None, bool, Partitions]
"""An origin's `label`, `is_named` and `partitions`, which the files of a folder often share."""


class FileList(Struct):
    paths: list[str] = []
    names: list[str] = []
    sizes: list[int] = []
    times: list[int] = []
    inodes: list[int] = []
    traits: list[Traits] = []

    def add(self, path: str, name: str, stamp: Stamp | None, traits: Traits) -> None:
        stamp = stamp or Stamp(UNKNOWN, 0, 0)
        self.paths.append(path)
        self.names.append(name)
        self.sizes.append(stamp.size)
        self.times.append(stamp.modified)
        self.inodes.append(stamp.inode)
        self.traits.append(traits)

    def extend(self, other: FileList) -> None:
        for values, more in zip(astuple(self), astuple(other), strict=True):
            values.extend(more)

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, place: int) -> Origin:
        size, time, inode = self.sizes[place], self.times[place], self.inodes[place]
        stamp = None if size == UNKNOWN else Stamp(size, time, inode)
        return Origin(self.paths[place], self.names[place], stamp, *self.traits[place])

    def __iter__(self) -> Iterator[Origin]:
        return map(self.__getitem__, range(len(self)))

    def labels(self) -> list[str | None]:
        return [label for label, _, _ in self.traits]

    def partition_keys(self) -> set[str]:
        return {key for _, _, partitions in set(self.traits) for key, _ in partitions}

    def from_anywhere(self, folder: str) -> FileList:
        return replace(self, paths=[located(path, folder) for path in self.paths])

    def part(self, some: slice) -> FileList:
        return FileList(*(values[some] for values in astuple(self)))

    def without(self, paths: set[str]) -> FileList:
        if not paths:
            return self
        are_kept = [path not in paths for path in self.paths]
        return FileList(*(list(compress(values, are_kept)) for values in astuple(self)))

    def paths_of(self, keys: Collection[Identity | None]) -> set[str]:
        """Those that lead to one of these files. Where there are no inodes, all are zero."""
        inodes = {key[1] if isinstance(key, tuple) else 0 for key in keys if key}
        alike = compress(self.paths, map(inodes.__contains__, self.inodes))
        return {path for path in alike if (key := identity(path)) and key in keys}
