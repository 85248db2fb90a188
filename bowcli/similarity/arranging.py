"""The loops that build the index. Like the search, they run as they are or compiled."""

import math

from bowcli.loops.kinds import Float64s, Int64s, UInt8s, float64, int64
from bowcli.similarity.layout import (
    HEADS,
    LEVELS,
    PAIRS,
    TILE,
    TILE_STEPS,
    Documents,
    Heads,
    Index,
    Side,
)

MARKED = 61  # the most frequent columns each have a bit, by which alike rows are put together
UNSHARED, UNMARKED = 0, 1  # any other rank is a column's bit plus two


def measure_rows(side: Side, frequency: Int64s) -> int:
    """Sets the sums of squares, and counts each column's rows."""
    for row in range(side.size):
        square = 0.0
        for place in range(side.bounds[row], side.bounds[row + 1]):
            square += float64(side.values[place]) * side.values[place]
            frequency[side.columns[place]] += 1
        side.squares[row] = square + side.outside[row]
    return 0


def sign_rows(side: Side, ranks: UInt8s, marks: Int64s, signatures: Float64s) -> int:
    """Rows that are one document get the same mark and signature, and few others do."""
    for row in range(side.size):
        mark, signature = 0, side.squares[row]
        for place in range(side.bounds[row], side.bounds[row + 1]):
            column = int64(side.columns[place])
            rank = int64(ranks[column])
            mark |= 1 << rank >> 2
            scattered = (column * 2654435761 >> 8 & 0xFFFFFF) * (rank != UNSHARED)
            signature += float64(side.values[place]) * scattered
        marks[row], signatures[row] = mark, signature
    return 0


def confirm_copies(side: Side, ranks: UInt8s, rows: Int64s, is_copy: UInt8s) -> int:
    """Clears the flag of each row that differs from the one before it in a shared column."""
    for place in range(1, side.size):
        if is_copy[place]:
            own, stop = side.bounds[rows[place]], side.bounds[rows[place] + 1]
            other, end = side.bounds[rows[place - 1]], side.bounds[rows[place - 1] + 1]
            while own < stop or other < end:
                if own < stop and ranks[side.columns[own]] == UNSHARED:
                    own += 1
                elif other < end and ranks[side.columns[other]] == UNSHARED:
                    other += 1
                elif (
                    own < stop
                    and other < end
                    and side.columns[own] == side.columns[other]
                    and side.values[own] == side.values[other]
                ):
                    own, other = own + 1, other + 1
                else:
                    is_copy[place] = 0
                    break
    return 0


def measure_columns(side: Side, norms: Float64s, index: Index) -> int:
    """Sets each column's peak, and puts its number of postings two places on in `starts`.

    `norms` are by row, and zero for all but a document's first.
    """
    for row in range(side.size):
        for place in range(side.bounds[row], side.bounds[row + 1] if norms[row] else 0):
            column, weight = side.columns[place], abs(side.values[place] / norms[row])
            if index.grades[column] and weight > 0:
                peak = index.peaks[column]
                index.peaks[column] = weight if weight > peak else peak
                index.starts[column + 2] += 1
    return 0


def fill_postings(side: Side, documents: Documents, index: Index) -> int:
    """`starts` begins one place late, and each posting moves its column's entry on."""
    for document in range(documents.size):
        row, norm = documents.leaders[document], documents.norms[document]
        for place in range(side.bounds[row], side.bounds[row + 1]):
            column, weight = side.columns[place], abs(side.values[place] / norm)
            if index.peaks[column] > 0 and weight > 0:
                posting = index.starts[column + 1]
                index.starts[column + 1] = posting + 1
                index.documents[posting] = document
                level = int64(weight / index.peaks[column] * LEVELS)
                index.levels[posting] = level + (level < LEVELS)
    return 0


def make_tiles(index: Index, width: int, least: int) -> int:
    """In each column with `least` postings or more, moves crowded ones into tiles.

    The other postings move up to close the gaps.
    """
    posting = kept = tiles = 0
    for column in range(width):
        stop = index.starts[column + 1]
        is_frequent = stop - posting >= least
        while posting < stop:
            first, end = int64(index.documents[posting]) & -TILE, posting + 1
            while is_frequent and end < stop and index.documents[end] < first + TILE:
                end += 1
            is_crowded = end - posting >= TILE_STEPS
            for own in range(posting, end):
                place, level = index.documents[own] - first, int64(index.levels[own])
                if is_crowded:
                    pair = tiles * PAIRS + (place & PAIRS - 1)
                    index.tile_levels[pair] += level << 8 if place >= PAIRS else level
                else:
                    index.documents[kept], index.levels[kept] = first + place, level
                    kept += 1
            if is_crowded:
                index.tile_places[tiles] = first
                tiles += 1
            posting = end
        index.starts[column + 1], index.tile_starts[column + 1] = kept, tiles
    return 0


def measure_heads(
    side: Side, documents: Documents, grades: UInt8s, heads: Heads, squares: Float64s
) -> int:
    """`squares` is room for one document's sums of squares, by grade."""
    for document in range(documents.size):
        row, square = documents.leaders[document], 0.0
        for place in range(side.bounds[row], side.bounds[row + 1]):
            value = float64(side.values[place])
            squares[grades[side.columns[place]]] += value * value
        for head in range(HEADS - 1, 0, -1):
            square += squares[heads.grade + head]
            squares[heads.grade + head] = 0.0
            level = int64(math.sqrt(square) / documents.norms[document] * LEVELS)
            level += square > 0 and level < LEVELS
            heads.levels[head * documents.places + document] = level << 8
    return 0


LOOPS = (
    measure_rows,
    sign_rows,
    confirm_copies,
    measure_columns,
    fill_postings,
    make_tiles,
    measure_heads,
)
