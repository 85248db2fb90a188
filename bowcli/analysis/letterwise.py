"""Folds many short pieces of text quickly: most characters fold alike wherever they stand.

A table remembers what the full folding makes of each such *steady* character on its own. Only the
pieces that have another character go through the full folding.
"""

import numpy as np

from bowcli.analysis.characters import CharacterTable, code_points, pattern, spell
from bowcli.analysis.folding import Folder
from bowcli.arrays.segments import Array, unique

WORTH_A_TABLE = 10_000  # characters
MOST_UNSTEADY = 1 / 8  # scripts that write their vowels as marks have more, and would gain nothing
COMBINING = r"[\p{M}\p{NFC_QC=M}]"  # normalising may move these, or join them to what precedes
UNSTEADY = 1 << 31  # stands in the table in place of a code point


class LetterwiseFolder:
    def __init__(self, fold: Folder) -> None:
        self._fold = fold
        self._table = CharacterTable(np.uint32, self._learn)  # each folded code point, plus one

    def __call__(self, text: str) -> str:
        """The text is pieces, separated by zero characters."""
        if len(text) < WORTH_A_TABLE or text.isascii():
            return self._fold(text)
        points = code_points(text)
        folded = self._table(points)
        unsteady = np.flatnonzero(folded == UNSTEADY)
        if len(unsteady) > len(points) * MOST_UNSTEADY:
            return self._fold(text)
        folded[unsteady] = ord("?") + 1  # any character will do, since its piece is replaced
        quick = spell(folded - np.uint32(1))
        if not len(unsteady):
            return quick
        starts, stops = _pieces_around(unsteady, points)
        slow = self._fold("\0".join([text[a:b] for a, b in zip(starts, stops, strict=True)]))
        between = [quick[a:b] for a, b in zip([0, *stops], [*starts, len(text)], strict=True)]
        pieces = [""] * (2 * len(between) - 1)
        pieces[::2] = between
        pieces[1::2] = slow.split("\0")
        return "".join(pieces)

    def _learn(self, points: Array) -> Array:
        characters = list(spell(points.clip(1)))  # zero is the separator, and stays as it is
        results = self._fold("\0".join(characters)).split("\0")
        unsteady = {*pattern(COMBINING).findall("".join(characters + results)), *self._fold.signs}
        values = [
            ord(result) + 1 if len(result) == 1 and not {own, result} & unsteady else UNSTEADY
            for own, result in zip(characters, results, strict=True)
        ]
        return np.where(points == 0, 1, values)


def _pieces_around(places: Array, points: Array) -> tuple[list[int], list[int]]:
    """Where each piece that holds one of these places starts and stops."""
    separators = np.flatnonzero(points == 0)
    chosen = unique(separators.searchsorted(places))
    bounds = np.r_[-1, separators, len(points)]
    return (bounds[chosen] + 1).tolist(), bounds[chosen + 1].tolist()
