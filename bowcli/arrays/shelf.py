"""Keeps arrays for later: in memory while there is room, and then in a temporary file."""

import os
from collections.abc import Callable
from threading import Lock
from typing import cast

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from bowcli.arrays.segments import Array
from bowcli.errors import DataError


class Held(Struct):
    array: Array

    def __len__(self) -> int:
        return len(self.array)

    def read(self, start: int = 0, stop: int | None = None) -> Array:
        return self.array[start:stop]


class Spilled(Struct):
    """Read, not mapped: mapped pages would count towards the process's memory."""

    path: str
    offset: int
    dtype: str
    length: int

    def __len__(self) -> int:
        return self.length

    def read(self, start: int = 0, stop: int | None = None) -> Array:
        array = np.empty((self.length if stop is None else stop) - start, self.dtype)
        with open(self.path, "rb") as file:
            file.seek(self.offset + start * array.itemsize)
            if file.readinto(array.data) != array.nbytes:
                raise DataError(f"{self.path}: this temporary file was cut short during the run.")
        return array


type Stored = Held | Spilled


class Shelf:
    """`new_path` names the file, and is called only once one is needed. Safe across threads."""

    def __init__(self, room: float, new_path: Callable[[], str]) -> None:
        self._room, self._new_path = room, new_path
        self.path = ""
        self._lock = Lock()

    def put(self, values: Array | bytes) -> Stored:
        array = np.frombuffer(values, np.uint8) if isinstance(values, bytes) else values
        with self._lock:
            if array.nbytes <= self._room:
                self._room -= array.nbytes
                return Held(array)
            self.path = self.path or self._new_path()
            offset = self._append(np.ascontiguousarray(array))
            return Spilled(self.path, offset, array.dtype.str, len(array))

    def adopt[T](self, value: T) -> T:
        """Moves here every `Held` within lists and structs, such as a result from the network."""
        moved: object = value
        if isinstance(value, Held):
            moved = self.put(value.array)
        elif isinstance(value, list):
            moved = list(map(self.adopt, value))
        elif isinstance(value, Struct):
            moved = type(value)(*map(self.adopt, astuple(value)))
        return cast(T, moved)

    def _append(self, array: Array) -> int:
        try:
            with open(self.path, "ab") as file:
                offset = file.tell()
                file.write(array.data)
        except OSError as error:
            raise DataError(
                f"{os.path.dirname(self.path)}: cannot write temporary files: {error.strerror}.\n"
                "Free some space there, or set TMPDIR to a larger folder."
            ) from error
        return offset


def in_memory() -> Shelf:
    """A shelf that never needs a file."""
    return Shelf(float("inf"), str)
