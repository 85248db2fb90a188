"""Loads a query, and adds its terms up into each document's total. See `kernel`."""

import math

from bowcli.loops.kinds import float64, int64, uint16
from bowcli.similarity.layout import GRADES, LEVELS, PAIRS, TILE_STEPS, Index, Side, Sums, Terms
from bowcli.similarity.scoring import Query

FULL_TOTAL = 32_000  # so that a total and a bound on the rest fit in sixteen bits together
MOST_TERMS = 8000  # that are added up; each can round a total up by two
FETCHED_TERMS, FETCHED_POSTINGS = 8, 128
SPREAD = -1  # in place of the number of noted documents, once all totals have to be swept


def load(queries: Side, row: int, heap: int, index: Index, terms: Terms, sums: Sums) -> Query:
    """Spreads the row's values out by column, and sorts its terms by their grades."""
    start, stop, bins = queries.bounds[row], queries.bounds[row + 1], sums.bins
    inside, outside = 0.0, queries.outside[row]
    for grade in range(GRADES + 1):
        bins[grade] = 0
    for place in range(start, stop):
        column, value = queries.columns[place], float64(queries.values[place])
        if index.grades[column]:
            terms.values[column] = value
            bins[index.grades[column] + 1] += 1
            inside += value * value
        else:
            outside += value * value
    for grade in range(GRADES):
        bins[grade + 1] += bins[grade]
    for place in range(start, stop):
        column = queries.columns[place]
        if index.grades[column]:
            terms.columns[bins[index.grades[column]]] = column
            bins[index.grades[column]] += 1
    size, square = int64(bins[GRADES]), queries.squares[row]
    norm = max(math.sqrt(square), 1e-100)
    unit = _plan(size, norm, index, terms) / (FULL_TOTAL - 2 * min(size, MOST_TERMS))
    return Query(row, terms.values, size, square, inside, outside, norm, unit, heap)


def _plan(size: int, norm: float, index: Index, terms: Terms) -> float:
    """Fills in the steps and the rests. Gives the largest product that a total can stand for."""
    squares = peaks = terms.rest_norms[size] = terms.rest_peaks[size] = 0.0
    for place in range(size):
        column, later = terms.columns[place], size - 1 - place
        postings = index.starts[column + 1] - index.starts[column]
        tiles = index.tile_starts[column + 1] - index.tile_starts[column]
        terms.steps[place + 1] = terms.steps[place] + postings + TILE_STEPS * tiles
        weight = abs(terms.values[terms.columns[later]] / float64(norm))
        squares += weight * weight
        peaks += weight * index.peaks[terms.columns[later]]
        terms.rest_norms[later], terms.rest_peaks[later] = math.sqrt(squares), peaks
    return min(math.sqrt(squares), peaks) + peaks / LEVELS + 1e-200


def add_up(
    query: Query,
    first: int,
    stop: int,
    noted: int,
    gate: int,
    index: Index,
    terms: Terms,
    sums: Sums,
) -> int:
    """Adds some terms to the totals, and notes the documents whose totals reach the gate.

    Gives the number of those, or SPREAD. The gate never falls during a query.
    """
    earlier, noted = noted, min(noted, 0)
    for place in range(earlier):
        sums.noted[noted] = sums.noted[place]
        noted += sums.totals[sums.noted[place]] >= gate
    totals, scale = sums.totals, float64(256 / LEVELS / query.unit / query.norm)
    for place in range(first, stop):
        column = terms.columns[place]
        if (place - first) % FETCHED_TERMS == 0:
            _fetch(place, min(place + FETCHED_TERMS, stop), index, terms, sums)
        factor = int64(abs(terms.values[column] * scale) * index.peaks[column]) + 1
        if index.tile_starts[column] < index.tile_starts[column + 1]:
            _add_tiles(int64(column), factor, index, sums)
            noted = SPREAD
        start, end = index.starts[column], index.starts[column + 1]
        if noted == SPREAD:
            for posting in range(start, end):
                totals[index.documents[posting]] += (index.levels[posting] * factor >> 8) + 1
            continue
        for posting in range(start, end):
            document = index.documents[posting]
            before = int64(totals[document])
            totals[document] = after = before + (index.levels[posting] * factor >> 8) + 1
            if after >= gate:
                sums.noted[noted] = document
                noted += before < gate
    return noted


def clear(added: int, is_spread: bool, places: int, index: Index, terms: Terms, sums: Sums) -> None:
    if is_spread:
        for document in range(places):
            sums.totals[document] = 0
        return
    for place in range(added):
        column = terms.columns[place]
        for posting in range(index.starts[column], index.starts[column + 1]):
            sums.totals[index.documents[posting]] = 0


def _fetch(first: int, stop: int, index: Index, terms: Terms, sums: Sums) -> None:
    """Reads a little of some terms' postings, so that memory sends them all at the same time."""
    seen = 0
    for place in range(first, stop):
        start, end = index.starts[terms.columns[place]], index.starts[terms.columns[place] + 1]
        for posting in range(start, min(end, start + FETCHED_POSTINGS), 16):
            seen += int64(index.documents[posting]) + index.levels[posting]
    sums.factors[0] = seen & 1  # or the compiler would leave it out


def _add_tiles(column: int, factor: int, index: Index, sums: Sums) -> None:
    """Unlike a posting, a tile rounds down, which takes the processor a single step."""
    set_factor(factor, sums)
    for tile in range(index.tile_starts[column], index.tile_starts[column + 1]):
        first = int64(index.tile_places[tile])
        for place in range(PAIRS):
            pair = int64(index.tile_levels[tile * PAIRS + place])
            factor = int64(sums.factors[place])
            sums.totals[first + place] += uint16(pair << 8 & 0xFFFF) * factor >> 16
            sums.totals[first + PAIRS + place] += uint16(pair & 0xFF00) * factor >> 16


def set_factor(factor: int, sums: Sums) -> None:
    """The compiler knows that a factor from this array has 16 bits, and fits 32 in a register."""
    for place in range(PAIRS):
        sums.factors[place] = factor
