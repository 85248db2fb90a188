"""Replaces listed sequences of words by one id each: the leftmost first, and then the longest."""

from collections.abc import Callable, Sequence

import numpy as np

from bowcli.arrays.hash_tables import MISSING, KeyTable, locate
from bowcli.arrays.segments import Array, offsets, spread
from bowcli.arrays.strings import Strings
from bowcli.counting.streams import Stream


class PhraseFinder:
    """A trie whose node is the id of (parent node, word). Phrase i gets the id `len(words) + i`."""

    def __init__(
        self, phrases: Sequence[str], words: Strings, finish: Callable[[Strings], Strings]
    ) -> None:
        """Words that differ only in what `finish` removes are one word here."""
        self.terms = Strings.of(phrases)
        if not phrases:
            return
        finished = finish(words)
        self._stand_ins = None if finished is words else locate(finished, finished)
        sizes = np.array([phrase.count(" ") + 1 for phrase in phrases])
        firsts = offsets(sizes)[:-1]
        ids = locate(Strings.of(" ".join(phrases).split(" ")), finished)
        possible = np.flatnonzero(np.minimum.reduceat(ids, firsts) != MISSING)
        self._is_opener = np.zeros(len(words), bool)
        self._is_opener[ids[firsts[possible]]] = True
        self._is_follower = np.zeros(len(words), bool)
        self._is_follower[ids[spread(firsts[possible] + 1, sizes[possible] - 1)]] = True
        self._trie, self._first_node = KeyTable(1), len(words)
        nodes = ids[firsts]  # a first word is its own node
        for depth in range(1, sizes.max()):
            longer = possible[sizes[possible] > depth]
            nodes[longer] = self._children(nodes[longer], ids[firsts[longer] + depth], add=True)
        self._phrase_at = np.zeros(self._first_node + self._trie.size, np.int32)
        self._phrase_at[nodes[possible]] = len(words) + possible

    def apply(self, stream: Stream) -> Stream:
        if not len(self.terms):
            return stream
        alike = stream if self._stand_ins is None else stream.through(self._stand_ins)
        starts, sizes, phrases = self._longest_matches(alike)
        chosen = _without_overlaps(starts, starts + sizes)
        stream.ids[starts[chosen]] = phrases[chosen]
        swallowed = np.zeros(len(stream.ids), bool)
        swallowed[spread(starts[chosen] + 1, sizes[chosen] - 1)] = True
        return stream.without(swallowed)

    def _children(self, nodes: Array, words: Array, *, add: bool) -> Array:
        """Each node's child by a word, or a number below `_first_node` if it has none."""
        keys = nodes.astype(np.uint64) << 32 | words.astype(np.uint64)
        return self._trie.ids(keys[:, None], add=add) + self._first_node

    def _longest_matches(self, stream: Stream) -> tuple[Array, Array, Array]:
        may_follow = np.append(self._is_follower.take(stream.ids), False)
        may_follow[offsets(stream.sizes)] = False  # never across documents
        starts = np.flatnonzero(self._is_opener.take(stream.ids) & may_follow[1:])
        sizes, phrases = np.zeros((2, len(starts)), np.int32)
        alive, nodes, depth = np.arange(len(starts)), stream.ids[starts], 1
        while len(alive):
            nodes = self._children(nodes, stream.ids[starts[alive] + depth], add=False)
            in_trie, depth = np.flatnonzero(nodes >= self._first_node), depth + 1
            alive, nodes = alive[in_trie], nodes[in_trie]
            whole = np.flatnonzero(self._phrase_at[nodes])
            sizes[alive[whole]], phrases[alive[whole]] = depth, self._phrase_at[nodes[whole]]
            goes_on = may_follow[starts[alive] + depth]
            alive, nodes = alive[goes_on], nodes[goes_on]
        matched = np.flatnonzero(sizes)
        return starts[matched], sizes[matched], phrases[matched]


def _without_overlaps(starts: Array, stops: Array) -> Array:
    """Which matches a left-to-right reader takes. Only those that overlap need a Python step."""
    chosen = np.ones(len(starts), bool)
    chosen[1:] = starts[1:] >= np.maximum.accumulate(stops)[:-1]
    reach = 0
    for match in np.flatnonzero(~chosen).tolist():
        if chosen[match - 1]:
            reach = stops[match - 1]
        chosen[match] = starts[match] >= reach
    return chosen
