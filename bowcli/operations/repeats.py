"""Notices documents that share an id, from a 64-bit hash of each."""

from copy import copy

import mmh3
import msgspec
import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array
from bowcli.arrays.shelf import Shelf, Stored
from bowcli.report import EXAMPLES, Event, Tally

MOST_REMEMBERED = 2_000_000  # later ids are compared with these, so that memory stays bounded


class Fingerprints(Struct):
    hashes: Stored
    ids: Stored  # read only to name a repeat

    @classmethod
    def of(cls, ids: list[str], shelf: Shelf) -> Fingerprints:
        hashes = np.frombuffer(b"".join(map(mmh3.hash_bytes, ids)), np.uint64)[::2]
        return cls(shelf.put(hashes.copy()), shelf.put(msgspec.msgpack.encode(ids)))


class Repeats:
    def __init__(self, tally: Tally, memory: int) -> None:
        self.tally, self.most = tally, min(MOST_REMEMBERED, memory // 200)
        self._seen = np.zeros(0, np.uint64)  # sorted

    def after(self, groups: list[Fingerprints]) -> Repeats:
        """A copy that has checked these too, and whose tally has only their repeats."""
        other = copy(self)
        other.tally = Tally()
        other.check(groups)
        return other

    def check(self, groups: list[Fingerprints]) -> None:
        if not groups:
            return
        hashes = np.concatenate([group.hashes.read() for group in groups])
        both = np.concatenate([self._seen, np.sort(hashes)])
        both.sort(kind="stable")  # merges the two runs
        is_repeat = np.append(False, both[1:] == both[:-1])
        if is_repeat.any():
            self.tally.add(Event.REPEATED_ID, np.count_nonzero(is_repeat))
            self._name(groups, both[is_repeat][:EXAMPLES])
        if len(self._seen) < self.most:
            self._seen = both[~is_repeat]

    def _name(self, groups: list[Fingerprints], repeated: Array) -> None:
        for group in groups:
            if len(places := np.flatnonzero(np.isin(group.hashes.read(), repeated))):
                ids = msgspec.msgpack.decode(group.ids.read().data)
                known = self.tally.examples.get(Event.REPEATED_ID, [])
                fresh = dict.fromkeys(ids[place] for place in places if ids[place] not in known)
                self.tally.add(Event.REPEATED_ID, 0, *fresh)
