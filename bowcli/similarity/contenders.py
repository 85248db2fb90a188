"""Turns totals into bounds, and finds the documents whose bounds are high. See `kernel`."""

import math
from typing import NamedTuple

from bowcli.loops.kinds import UInt16s, int32, int64, uint16
from bowcli.similarity.adding import FULL_TOTAL, SPREAD, set_factor
from bowcli.similarity.layout import LEVELS, Heads, Index, Sums, Terms
from bowcli.similarity.scoring import Standing, Task, fetch, score

SWEEP = 64  # totals that are compared at once
FETCHED = 32  # rows that are fetched from memory at a time
MOST_FETCHED = 200  # a longer list is not fetched ahead, since few of its rows are scored


class Round(NamedTuple):
    """What a document's total may still lack. A scout leaves that out."""

    heads: UInt16s  # from `head` on: each document's norm in the remaining terms
    head: int
    factor: int  # the query's norm there
    most: int  # that those terms can add, whatever the document's norm
    slack: int  # that tiles may have rounded off
    faint: int  # a total below this cannot win


def new_round(
    task: Task, added: int, is_scout: bool, least: float, index: Index, heads: Heads, terms: Terms
) -> Round:
    unit, norm, head, most = task.query.unit, terms.rest_norms[added], 0, 0
    factor = int64(min(norm / unit * 256 / LEVELS + 1, 65535.0))
    if added < task.query.size and not is_scout:
        most = int64(min(norm, terms.rest_peaks[added]) / unit) + 1
        if factor < 0xFFFF:  # or else the peaks are the tighter bound
            head = max(int64(index.grades[terms.columns[added]]) - heads.grade, 0)
    faint = int64(min(max(least / unit, 0.0), 65535.0)) - most - added - 1
    return Round(heads.levels, head * task.documents.places, factor, most, added + 1, faint)


def _bound(document: int, factor: int, round: Round, sums: Sums) -> int:
    """What a document's total would be at most, with all the query's terms."""
    rest = uint16(int64(round.heads[round.head + document]) * factor >> 16)
    most = uint16(round.most)
    return uint16(sums.totals[document] + (rest if rest < most else most) + round.slack)


def find_tops(places: int, noted: int, round: Round, sums: Sums) -> int:
    """Finds the largest bound of each *run*: a noted document, or else some neighbours."""
    set_factor(round.factor, sums)
    for run in range(noted):
        document = int64(sums.noted[run])
        sums.tops[run] = sums.totals[document] + round.slack
        if round.most:
            sums.tops[run] = _bound(document, sums.factors[0], round, sums)
    if noted != SPREAD:
        return noted
    for run in range(places // SWEEP):
        top = uint16(0)
        for place in range(SWEEP if round.faint > 0 or not round.most else 0):
            total = sums.totals[run * SWEEP + place]
            top = total if total > top else top
        sums.tops[run] = top + round.slack
        if round.most and top >= round.faint:
            for place in range(SWEEP):
                bound = _bound(run * SWEEP + place, sums.factors[place], round, sums)
                top = bound if bound > top else top
            sums.tops[run] = top
    return places // SWEEP


def runs_from(least: int, first: int, stop: int, sums: Sums) -> int:
    """How many of these runs reach a bound."""
    count, narrow = int32(0), uint16(least)
    for run in range(first, stop):
        count = int32(count + int32(sums.tops[run] >= narrow))
    return int64(count)


def leading_bound(wanted: int, runs: int, sums: Sums) -> int:
    """A bound that roughly `wanted` runs reach, found by halving."""
    low, high = 1, 2 * FULL_TOTAL
    while wanted and high - low > 1 + (low >> 6):
        middle = int64(math.sqrt(low * high * 1.0)) + 1
        count = runs_from(middle, 0, runs, sums)
        low, high = (middle, high) if count >= wanted else (low, middle - 1)
        if wanted <= count <= wanted + (wanted >> 2):
            break
    return low


def list_from(least: int, most: int, runs: int, noted: int, round: Round, sums: Sums) -> int:
    """Lists the documents whose bounds reach `least`, and gives their number, up to `most`."""
    listed = 0
    for start in range(0, runs if most else 0, SWEEP):
        stop = min(start + SWEEP, runs)
        end = stop if listed < most and runs_from(least, start, stop, sums) else 0
        for run in range(start, end):
            if sums.tops[run] >= least and noted == SPREAD:
                listed = _list_run(run * SWEEP, least, listed, round, sums)
            elif sums.tops[run] >= least:
                sums.listed[listed] = sums.noted[run]
                listed += 1
    return min(listed, most)


def _list_run(first: int, least: int, listed: int, round: Round, sums: Sums) -> int:
    """Adds those of a run that reach `least`. It first finds their span, many at a time."""
    narrow, start, stop = uint16(least), uint16(SWEEP), uint16(0)
    for place in range(SWEEP):
        reaches = _bound(first + place, sums.factors[place], round, sums) >= narrow
        start = min(start, uint16(place if reaches else SWEEP))
        stop = max(stop, uint16(place + 1 if reaches else 0))
    for document in range(first + int64(start), first + int64(stop)):
        sums.listed[listed] = document
        listed += _bound(document, sums.factors[0], round, sums) >= least
    return listed


def score_listed(
    listed: int, is_scout: bool, round: Round, sums: Sums, task: Task, standing: Standing
) -> Standing:
    """A scout scores them all, and any other round those that could still win."""
    for place in range(listed):
        document = int64(sums.listed[place])
        if place % FETCHED == 0 and listed <= MOST_FETCHED:
            fetch(task, sums.listed, place, min(place + FETCHED, listed))
        if document < task.documents.size:
            norm = task.documents.norms[document]
            bound = _bound(document, sums.factors[0], round, sums)
            if is_scout or bound * task.query.unit >= standing.base / norm + standing.rate * norm:
                standing = score(task, document, standing)
    return standing
