"""Keeps documents' text and fields aside while they are counted, for the results to quote."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, starmap
from threading import Lock
lazy from tempfile import SpooledTemporaryFile

import msgspec
import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array, equal_runs, offsets, steps
from bowcli.arrays.shelf import Shelf, Stored
from bowcli.model import Batch, Label, label_text

READ_BYTES = 1 << 19
IN_MEMORY = 4 << 20  # the rest goes to a temporary file


class Keeping(Struct, frozen=True):
    """What to keep of each document."""

    names: tuple[str, ...] = ()
    text: bool = False
    all_fields: bool = False

    @classmethod
    def of(cls, names: Iterable[str], *, text: bool = False) -> Keeping | None:
        """The field `text` is the document's text, whatever field that came from."""
        wanted = list(names)
        if not wanted and not text:
            return None
        return cls(tuple(name for name in wanted if name != "text"), text or "text" in wanted)

    def pack(self, batch: Batch, shelf: Shelf) -> Packed:
        batch.pad_fields()
        texts = batch.texts if self.text else [""] * len(batch.texts)
        fields = batch.fields
        if self.all_fields and not all(fields):
            fields = [own or {"text": text} for own, text in zip(fields, batch.texts, strict=True)]
        elif self.names:
            fields = list(map(self._named, fields, batch.ids, batch.labels, strict=True))
        entries = list(map(msgspec.msgpack.encode, zip(texts, fields, strict=True)))
        names = list(dict.fromkeys(chain.from_iterable(fields)))
        sizes = np.fromiter(map(len, entries), np.int64, len(entries))
        return Packed(shelf.put(b"".join(entries)), sizes, names)

    def _named(self, fields: dict[str, str | None], id: str, label: Label) -> dict[str, str | None]:
        """Every document has an id, and perhaps a label, even if it is no record."""
        own = {"label": label_text(label) or None, "id": id}
        return {name: fields.get(name) or own.get(name) for name in self.names}


class Kept(Struct, array_like=True, gc=False):
    text: str
    fields: dict[str, str | None]

    def value(self, name: str) -> str | None:
        return self.fields.get(name, self.text if name == "text" else None)


class Packed(Struct):
    """What is kept of one batch, on its way from the worker."""

    data: Stored
    sizes: Array
    names: list[str]


class KeptDocuments:
    """Holds what is kept of each document, and finds it by row. It is safe across threads."""

    def __init__(self, folder: str | None) -> None:
        self._file = SpooledTemporaryFile(IN_MEMORY, buffering=0, dir=folder)  # noqa: SIM115
        self._bounds, self._rows, self._lock = np.zeros(1, np.int64), 0, Lock()
        self._decode = msgspec.msgpack.Decoder(Kept).decode
        self.names: dict[str, None] = {}  # of the fields, in the order in which they turned up

    def close(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._rows

    def add(self, packed: Packed) -> None:
        with self._lock:
            start, rows = int(self._bounds[self._rows]), self._rows + len(packed.sizes)
            self._file.seek(start)
            data = packed.data.read().data
            while len(data):
                data = data[self._file.write(data) :]
            if rows >= len(self._bounds):
                self._bounds = np.resize(self._bounds, 2 * rows)
            self._bounds[self._rows : rows + 1] = start + offsets(packed.sizes)
            self._rows = rows
            self.names |= dict.fromkeys(packed.names)

    def take(self, rows: Array) -> list[Kept]:
        distinct, places = np.unique(rows, return_inverse=True)
        found: list[Kept] = []
        with self._lock:
            starts, stops = self._bounds[distinct], self._bounds[distinct + 1]
            # Neighbouring rows are read together, since each read costs a call to the system.
            for near in starmap(slice, pairwise(equal_runs(starts // READ_BYTES).tolist())):
                first = int(starts[near.start])
                self._file.seek(first)
                data = self._file.read(int(stops[near.stop - 1]) - first)
                spans = map(
                    slice,
                    (starts[near] - first).tolist(),
                    (stops[near] - first).tolist(),
                    strict=True,
                )
                found += map(self._decode, map(data.__getitem__, spans))
        return [found[place] for place in places.tolist()]

    def texts(self) -> Iterator[str]:
        for some in steps(self._rows, 1000):
            yield from (kept.text for kept in self.take(np.arange(some.start, some.stop)))
