"""The loops that find near-duplicates by Jaccard, from each document's words in order.

Most long n-grams, or *shingles*, occur once, and spelling them all would be nearly the whole job.
So a shingle is only a place in the array of words. Its hash finds candidates, and the words decide.

All shingles are put in one order, with the frequent ones last. Two documents that overlap enough
must then share one of their first few, their *prefix* (Chaudhuri and others, 2006), and only
prefixes are indexed. How late the first shared one comes bounds the overlap (Xiao and others,
2008).
"""

from typing import NamedTuple

from bowcli.arrays.hash_tables import MIXER
from bowcli.loops.kinds import Float32s, Int32s, Int64s, UInt16s, float32, int64

KEPT = -1
SKETCH_BITS = 22
HASH, ROW_SHIFT = 0xFFFFFFFF, 48  # a key is a row, a rough frequency and a hash, from high to low
NEXT, DOCUMENT, TOKEN, PARTNER, ENTRY = range(5)  # an entry's fields, and their number


class Text(NamedTuple):
    bounds: Int64s
    words: Int32s
    shortest: int
    longest: int


class Slots(NamedTuple):
    """A hash table of one document's shingles. It has room for the longest document."""

    starts: Int64s
    lengths: Int32s  # zero for a free slot
    seen_in: Int32s  # the last other document that had the shingle, plus one


class Prefixes(NamedTuple):
    """A chain of entries for each bucket of hashes. Entry 0 ends a chain."""

    mask: int
    buckets: Int32s  # each one's first entry, and then its smallest document's size
    entries: Int32s  # PARTNER is the largest document that could match from that shingle on
    used: Int64s  # one number


class Matches(NamedTuple):
    threshold: float
    sizes: Int32s  # each document's distinct shingles
    tried_by: Int32s  # the last document that was compared with it, plus one
    kept: Int64s  # its closest kept match, or KEPT
    scores: Float32s


def count_shingles(text: Text, number: int, documents: Int64s, sketch: UInt16s) -> int:
    """Counts by hash, which is exact enough to tell the frequent shingles from the rest."""
    for place in range(number):
        document = documents[place]
        end = text.bounds[document + 1]
        for length in range(text.shortest, text.longest + 1):
            for start in range(text.bounds[document], end - length + 1):
                slot = _hash(text, start, length) >> 32 - SKETCH_BITS
                sketch[slot] += sketch[slot] < 0xFFFF
    return 0


def list_keys(
    text: Text, first: int, stop: int, sketch: UInt16s, slots: Slots, sizes: Int32s, keys: Int64s
) -> int:
    """One key for each distinct shingle of some documents. Gives their number."""
    listed = 0
    for document in range(first, stop):
        size = _fill(text, document, slots, keys, listed)
        for place in range(listed, listed + size):
            frequency = int64(sketch[keys[place] >> 32 - SKETCH_BITS])
            keys[place] += (document - first << ROW_SHIFT) + (frequency << 32)
        sizes[document], listed = size, listed + size
    return listed


def match_in_order(
    text: Text,
    first: int,
    stop: int,
    keys: Int64s,
    prefixes: Prefixes,
    matches: Matches,
    slots: Slots,
    spare: Int64s,
) -> int:
    """The keys are sorted. Each document finds its match or, if it has none, joins the index."""
    key = 0
    for document in range(first, stop):
        size = int64(matches.sizes[document])
        prefix = min(size - int64(size * _lowered(matches)) + 1, size)
        seen = 0
        for place in range(prefix):  # so that memory sends all the buckets at the same time
            bucket = 2 * (keys[key + place] & prefixes.mask)
            seen += prefixes.entries[ENTRY * int64(prefixes.buckets[bucket])] != 0
        spare[0] = seen
        _find_match(text, document, keys, key, prefix, prefixes, matches, slots, spare)
        for place in range(prefix if matches.kept[document] == KEPT else 0):
            partner = _partner(size, place, matches)
            _add_entry(document, keys[key + place], partner, prefixes, matches)
        key += size
    return 0


def _lowered(matches: Matches) -> float:
    """A little under the threshold, since a score may be rounded up to it."""
    return matches.threshold * (1 - 1e-6)


def _token(key: int) -> int:
    return key >> 1 & 0x7FFFFFFF


def _partner(size: int, place: int, matches: Matches) -> int:
    """The largest document that can match, if it shares nothing before this place."""
    return int64(min((size - place) * (1 + 1 / _lowered(matches)) - size, 2e9))


def _add_entry(document: int, key: int, partner: int, prefixes: Prefixes, matches: Matches) -> None:
    buckets, bucket, size = prefixes.buckets, 2 * (key & prefixes.mask), matches.sizes[document]
    prefixes.used[0] += 1
    entry = ENTRY * prefixes.used[0]
    prefixes.entries[entry + NEXT], prefixes.entries[entry + DOCUMENT] = buckets[bucket], document
    prefixes.entries[entry + TOKEN], prefixes.entries[entry + PARTNER] = _token(key), partner
    if not buckets[bucket] or size < buckets[bucket + 1]:
        buckets[bucket + 1] = size
    buckets[bucket] = prefixes.used[0]


def _find_match(
    text: Text,
    document: int,
    keys: Int64s,
    key: int,
    prefix: int,
    prefixes: Prefixes,
    matches: Matches,
    slots: Slots,
    spare: Int64s,
) -> None:
    size, entries, is_filled = int64(matches.sizes[document]), prefixes.entries, False
    for place in range(prefix):
        bucket, partner = 2 * (keys[key + place] & prefixes.mask), _partner(size, place, matches)
        has_fitting = prefixes.buckets[bucket + 1] <= partner
        entry = ENTRY * int64(prefixes.buckets[bucket]) if has_fitting else 0
        while entry:
            other = int64(entries[entry + DOCUMENT])
            is_alike = entries[entry + TOKEN] == _token(keys[key + place])
            fits = is_alike and size <= entries[entry + PARTNER] and matches.sizes[other] <= partner
            if fits and matches.tried_by[other] != document + 1:
                # Kept documents differ from each other, so no other can be as close as a copy.
                if _has_same_words(text, document, other):
                    matches.kept[document], matches.scores[document] = other, 1
                    return
                if not is_filled:
                    _fill(text, document, slots, spare, 0)
                is_filled, matches.tried_by[other] = True, document + 1
                _compare(text, document, other, slots, matches)
            entry = ENTRY * int64(entries[entry + NEXT])


def _has_same_words(text: Text, document: int, other: int) -> bool:
    start, theirs = text.bounds[document], text.bounds[other]
    length, same = text.bounds[document + 1] - start, 0
    if text.bounds[other + 1] - theirs == length:
        while same < length and text.words[start + same] == text.words[theirs + same]:
            same += 1
    return bool(same == length)


def _compare(text: Text, document: int, other: int, slots: Slots, matches: Matches) -> None:
    """The slots hold the document. Of two equal matches, the earlier stays."""
    shared, mask = 0, _mask(text, document)
    for length in range(text.shortest, text.longest + 1):
        for start in range(text.bounds[other], text.bounds[other + 1] - length + 1):
            slot = _slot(text, start, length, _hash(text, start, length), mask, slots)
            if slots.lengths[slot] and slots.seen_in[slot] != other + 1:
                slots.seen_in[slot] = other + 1
                shared += 1
    score = float32(shared / (int64(matches.sizes[document]) + matches.sizes[other] - shared))
    best, earlier = matches.scores[document], matches.kept[document]
    is_better = earlier == KEPT or score > best or (score == best and other < earlier)
    if score >= matches.threshold and is_better:
        matches.kept[document], matches.scores[document] = other, score


def _fill(text: Text, document: int, slots: Slots, hashes: Int64s, listed: int) -> int:
    """Puts the document's distinct shingles in the slots, lists their hashes, and counts them."""
    size, mask = 0, _mask(text, document)
    for slot in range(mask + 1):
        slots.lengths[slot] = slots.seen_in[slot] = 0
    for length in range(text.shortest, text.longest + 1):
        for start in range(text.bounds[document], text.bounds[document + 1] - length + 1):
            hashed = _hash(text, start, length)
            slot = _slot(text, start, length, hashed, mask, slots)
            if not slots.lengths[slot]:
                slots.starts[slot], slots.lengths[slot] = start, length
                hashes[listed + size] = hashed
                size += 1
    return size


def _mask(text: Text, document: int) -> int:
    """The number of slots that a document uses, less one. Each shingle gets two to four."""
    words, slots = text.bounds[document + 1] - text.bounds[document], 4
    while slots < 2 * words * (text.longest - text.shortest + 1):
        slots *= 2
    return slots - 1


def _slot(text: Text, start: int, length: int, hashed: int, mask: int, slots: Slots) -> int:
    """The slot that holds this shingle, or else a free one."""
    slot = hashed & mask
    while slots.lengths[slot]:
        same, other = 0, slots.starts[slot]
        while (
            slots.lengths[slot] == length
            and same < length
            and text.words[start + same] == text.words[other + same]
        ):
            same += 1
        if same == length:
            break
        slot = slot + 1 & mask
    return slot


def _hash(text: Text, start: int, length: int) -> int:
    hashed = int64(length)
    for place in range(start, start + length):
        hashed = (hashed + text.words[place]) * MIXER
    return (hashed ^ hashed >> 29) * MIXER >> 32 & HASH


LOOPS = (count_shingles, list_keys, match_in_order)
