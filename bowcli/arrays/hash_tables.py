"""Hash tables that take a whole array at once and give each distinct key a dense id.

Keys are compared in full, so nothing collides. Id 0 always stands for the empty key.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from bowcli.arrays.segments import Array, Ids, look_up, steps
from bowcli.arrays.strings import Strings, padded
from bowcli.errors import DataError

MISSING = -1
MOST_IDS = 1 << 30
STEP = 1 << 18  # keys handled at a time, which keeps the working arrays in cache
# Chosen to spread i << k evenly for every k, which the usual golden ratio does not.
MIXER = 0x468F69368843E629
WIDTHS = (1, 2, 4)  # of string keys, in 8-byte words


class KeyTable:
    """Open addressing over rows of 1, 2, 4 or 8 uint64."""

    def __init__(self, words: int) -> None:
        self.size = 1
        self._keys = np.zeros((1, words), np.uint64)
        self._rebuild(bits=12)

    @property
    def keys(self) -> Array:
        return self._keys[: self.size]

    def ids(self, keys: Array, *, add: bool = True) -> Ids:
        """Each key's id. An unseen key gets a new one or, without `add`, MISSING."""
        if len(keys) > STEP:
            return np.concatenate([self.ids(keys[s], add=add) for s in steps(len(keys), STEP)])
        slots = self._home(keys)
        ids: Array = look_up(self._slots, slots)
        todo = np.flatnonzero(self._differ(ids, keys))
        if add and self._make_room(len(todo)):
            return self.ids(keys)
        slots, keys, tries = slots[todo], keys.take(todo, axis=0), 0
        while len(todo):
            found, tries = look_up(self._slots, slots), tries + 1
            (wanting,) = (found == MISSING).nonzero()
            if add and len(wanting):
                found[wanting] = self._claim(slots[wanting], keys.take(wanting, axis=0))
            ids[todo] = found
            (other,) = (self._differ(found, keys) & (found != MISSING)).nonzero()
            todo, keys = todo[other], keys.take(other, axis=0)
            slots = self._next(slots[other], tries)
        return ids

    def _home(self, keys: Array) -> Array:
        mixed: Array = keys[:, 0] * np.uint64(MIXER)
        for word in range(1, keys.shape[1]):
            mixed ^= mixed >> 32
            mixed += keys[:, word]
            mixed *= np.uint64(MIXER)
        mixed >>= 64 - self._bits
        return mixed.view(np.int64)

    def _next(self, slots: Array, tries: int) -> Array:
        """Growing steps leave a cluster sooner, and still reach every slot."""
        return np.bitwise_and(slots + tries, len(self._slots) - 1)  # type: ignore[no-any-return]

    def _differ(self, ids: Array, keys: Array) -> Array:
        """For MISSING, `look_up` gives the empty key, and a search for that meets no free slot."""
        unequal = look_up(self._keys, ids) != keys
        rows: Array = unequal.view(f"u{keys.shape[1]}")[:, 0] != 0
        return rows

    def _claim(self, slots: Array, keys: Array) -> Ids:
        """Gives each of these empty slots to one of the keys that want it, and tells its id."""
        self._slots[slots] = claimants = np.arange(len(slots), dtype=np.int32)
        (winners,) = (look_up(self._slots, slots) == claimants).nonzero()
        first, self.size = self.size, self.size + len(winners)
        self._slots[slots[winners]] = np.arange(first, self.size, dtype=np.int32)
        self._keys[first : self.size] = keys.take(winners, axis=0)
        return look_up(self._slots, slots)

    def _make_room(self, more: int) -> bool:
        """Keeps the table under half full, and says whether that moved the keys."""
        if self.size + more < len(self._keys):
            return False
        if self.size + more > MOST_IDS:
            raise DataError("One document has too many distinct terms.\nUse --split paragraph.")
        self._rebuild(bits=(self.size + more).bit_length() + 2)
        return True

    def _rebuild(self, bits: int) -> None:
        known, self._bits = self.keys, bits
        self._slots = np.full(1 << bits, MISSING, np.int32)
        self._keys = np.empty((len(self._slots) * 3 // 8, known.shape[1]), np.uint64)
        self._keys[: self.size] = known
        # Early keys tend to be frequent; written last, they win their home slots.
        ids, slots = np.arange(self.size, dtype=np.int32)[::-1], self._home(known)[::-1]
        tries = 0
        while len(ids):
            tries += 1
            free = np.flatnonzero(self._slots[slots] == MISSING)
            self._slots[slots[free]] = ids[free]
            lost = np.flatnonzero(self._slots[slots] != ids)
            ids, slots = ids[lost], self._next(slots[lost], tries)


class DirectTable:
    """As `KeyTable`, for keys of so few bits that each can have a slot of its own."""

    MOST_BITS = 21

    def __init__(self, bits: int) -> None:
        self.size = 1
        self._keys = [np.zeros(1, np.intp)]
        self._slots = np.zeros(1 << bits, np.int32)

    @property
    def keys(self) -> Array:
        return np.concatenate(self._keys).astype(np.uint64)[:, None]

    def ids(self, keys: Array) -> Ids:
        slots = keys[:, 0].view(np.int64)
        ids = look_up(self._slots, slots)
        unseen = np.flatnonzero(ids == 0)
        unseen = unseen[slots[unseen] != 0]
        wanted = slots[unseen]
        self._slots[wanted] = unseen  # of equal keys, one wins
        fresh = wanted[self._slots[wanted] == unseen]
        self._slots[fresh] = np.arange(self.size, self.size + len(fresh))
        self.size += len(fresh)
        self._keys.append(fresh)
        ids[unseen] = look_up(self._slots, wanted)
        return ids


class DictionaryTable:
    """Takes a Python step for each string, which suits long strings or a small number of them."""

    def __init__(self) -> None:
        self.known = {b"": 0}
        self.text_size = 0

    @property
    def size(self) -> int:
        return len(self.known)

    def ids(self, strings: Strings, *, add: bool = True) -> Ids:
        known, spelled = self.known, strings.tobytes()
        if not add:
            return np.array([known.get(string, MISSING) for string in spelled], np.int64)
        before = len(known)
        ids = np.array([known.setdefault(string, len(known)) for string in spelled], np.int64)
        self.text_size += sum(map(len, islice(reversed(known), len(known) - before)))
        return ids


class StringTable:
    """Strings of up to 32 bytes are their own keys; longer ones go to a dictionary."""

    def __init__(self) -> None:
        self.size = 1
        self._tables = [KeyTable(words) for words in WIDTHS]
        self._long = DictionaryTable()
        # For each table, and then the dict: its own ids as this table's ids.
        self._numbers = [np.zeros(1, np.int32) for _ in range(len(WIDTHS) + 1)]

    @property
    def text_size(self) -> int:
        """About how many bytes the distinct strings have."""
        return self._long.text_size + sum(table.keys.nbytes for table in self._tables)

    def ids(self, strings: Strings, *, add: bool = True) -> Ids:
        """Each string's id. An unseen string gets a new one or, without `add`, MISSING."""
        return self._ids(strings, 0, add)

    def strings(self) -> Strings:
        """Every string, in the order of its id."""
        order = np.empty(self.size, np.int64)
        numbers = np.concatenate(self._numbers)
        order[numbers] = np.arange(len(numbers))
        return Strings.concatenate(list(self._spellings()))[order]

    def _ids(self, strings: Strings, level: int, add: bool) -> Ids:
        if level == len(WIDTHS):
            return self._renumber(self._long.ids(strings, add=add), level, self._long.size, add)
        table, words = self._tables[level], WIDTHS[level]
        own = table.ids(strings.keys(words, longer=False), add=add)
        ids = self._renumber(own, level, table.size, add)
        if len(longer := np.flatnonzero(strings.lengths > 8 * words)):
            ids[longer] = self._ids(strings[longer], level + 1, add)
        return ids

    def _renumber(self, own: Array, level: int, size: int, add: bool) -> Array:
        if fresh := size - len(self._numbers[level]):
            numbers = np.arange(self.size, self.size + fresh, dtype=np.int32)
            self._numbers[level] = np.concatenate([self._numbers[level], numbers])
            self.size += fresh
        ids = look_up(self._numbers[level], own)
        return ids if add else np.where(own == MISSING, MISSING, ids)

    def _spellings(self) -> Iterator[Strings]:
        for table, words in zip(self._tables, WIDTHS, strict=True):
            lengths = np.strings.str_len(table.keys.view(f"S{8 * words}")[:, 0])
            yield Strings(padded(table.keys), np.arange(table.size) * 8 * words, lengths)
        yield Strings.split(b"\0".join([*self._long.known, b""]))


class StringIndex:
    """Finds strings in a fixed list."""

    def __init__(self, strings: Strings) -> None:
        self._table = StringTable()
        ids = self._table.ids(strings)
        self._places = np.full(self._table.size + 1, MISSING, np.int32)  # the last is for MISSING
        self._places[ids] = np.arange(len(ids))

    def find(self, strings: Strings) -> Array:
        """Each string's place in the list, or MISSING."""
        return self._places[self._table.ids(strings, add=False)]


def locate(few: Strings, many: Strings) -> Array:
    """Each of `few`'s place among `many`, or MISSING. For one search, indexing `few` is cheaper."""
    table = StringTable()
    ids = table.ids(few)
    places = np.full(table.size + 1, MISSING, np.int32)  # the last is for MISSING
    is_wanted = np.zeros(1 << 16, bool)
    is_wanted[_outlines(few)] = True
    alike = np.flatnonzero(look_up(is_wanted, _outlines(many)) | (many.lengths == 0))
    places[table.ids(many[alike], add=False)] = alike
    return places[ids]


def _outlines(strings: Strings) -> Array:
    """Each string's length and first byte, in sixteen bits."""
    outlines: Array = strings.lengths.astype(np.uint16) << 8
    outlines |= look_up(strings.buffer, strings.starts)
    return outlines
