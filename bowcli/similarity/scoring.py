"""Exact scores, and the results that a query keeps. These loops run as they are or compiled.

*Closeness* is the score or, for Euclidean distance, its negative. A query's results are a heap
whose root is the worst, and of two equally close rows the later one is the worse.
"""

import math
from typing import NamedTuple

from bowcli.loops.kinds import Float32s, Int32s, float32, float64, int64
from bowcli.similarity.layout import (
    ANY,
    COSINE,
    DOT,
    EUCLIDEAN,
    JACCARD,
    LATER,
    Documents,
    Goal,
    Results,
    Side,
    Strangers,
)


class Query(NamedTuple):
    """The row that is searching."""

    row: int
    values: Float32s  # by column
    size: int  # of its terms that some document has
    square: float  # its whole sum of squares
    inside: float  # the part of that in those terms
    outside: float
    norm: float
    unit: float  # the product of weights that a total of 1 stands for
    heap: int  # where its results start


class Task(NamedTuple):
    """What stays the same while a query searches."""

    corpus: Side
    documents: Documents
    query: Query
    goal: Goal
    results: Results


class Standing(NamedTuple):
    """How many results a query has, and what a further document needs to join them."""

    size: int
    floor: float  # this closeness,
    base: float  # and so a product of weights of `base / its norm + rate * its norm`,
    rate: float
    least: float  # which is at least this for any document


def standing_at(task: Task, size: int, floor: float) -> Standing:
    """Solves the metric's formula for the product of weights that gives the closeness `floor`."""
    metric, norm = task.goal.metric, task.query.norm
    lowered = max(floor, 0.0) * (1 - 1e-6)  # since a score is rounded
    if metric == COSINE:  # for which every document's norm is given as 1
        base, rate = lowered, 0.0
    elif metric == DOT:
        base, rate = lowered / norm, 0.0
    elif metric == JACCARD:
        base, rate = lowered / (1 + lowered) * norm, lowered / (1 + lowered) / norm
    else:
        base = (task.query.square * (1 - 1e-6) - floor * floor * (1 + 1e-6)) / 2 / norm
        rate = 0.5 / norm
    easiest = task.documents.largest_norm
    if rate > 0:
        easiest = min(max(math.sqrt(max(base, 0.0) / rate), task.documents.least_norm), easiest)
    return Standing(size, floor, base, rate, base / easiest + rate * easiest)


def score(task: Task, document: int, standing: Standing) -> Standing:
    """Scores a document, and adds its rows to the results if it is close enough."""
    corpus, documents, query, goal, results = task
    if results.scored_in[document] == results.turn[0]:
        return standing
    results.scored_in[document] = results.turn[0]
    if goal.candidates == LATER and documents.rows[documents.firsts[document + 1] - 1] <= query.row:
        return standing
    closeness = _closeness(corpus, documents.leaders[document], query, goal.metric)
    if closeness < standing.floor or closeness == -math.inf:
        return standing
    size = standing.size
    for place in range(documents.firsts[document], documents.firsts[document + 1]):
        row = documents.rows[place]
        is_open = row > query.row or goal.candidates == ANY
        if not is_open and (row == query.row or goal.candidates == LATER):
            continue
        if size < goal.top:
            _rise(results, query.heap, size, closeness, row)
            size += 1
        elif _is_worse(results, query.heap, closeness, row):
            _sink(results, query.heap, size, closeness, row)
        else:
            break
    floor = float64(results.closeness[query.heap]) if size == goal.top else standing.floor
    return standing_at(task, size, floor)


def fetch(task: Task, listed: Int32s, first: int, stop: int) -> None:
    """Reads a little of each of some documents, so that memory sends them all at the same time."""
    corpus, documents, seen = task.corpus, task.documents, 0.0
    for place in range(first, stop):
        row = documents.leaders[min(int64(listed[place]), documents.size - 1)]
        seen += corpus.squares[row] + corpus.bounds[row]
    for place in range(first, stop):
        row = documents.leaders[min(int64(listed[place]), documents.size - 1)]
        start = corpus.bounds[row]
        for value in range(start, min(corpus.bounds[row + 1], start + 128), 16):
            seen += corpus.values[value] + corpus.columns[value]
    task.results.closeness[task.results.room] = seen != 0  # or the compiler would leave it out


def _closeness(corpus: Side, row: int, query: Query, metric: int) -> float:
    """Computed in float64 and rounded once to float32."""
    start, stop, total, shared = corpus.bounds[row], corpus.bounds[row + 1], 0.0, 0.0
    if metric == EUCLIDEAN:  # by subtraction, so that equal rows are exactly 0 apart
        for place in range(start, stop):
            own = float64(query.values[corpus.columns[place]])
            total += (own - corpus.values[place]) * (own - corpus.values[place])
            shared += own * own
        total += (query.inside - shared) + (query.outside + corpus.outside[row])
        return -float64(float32(math.sqrt(total)))
    for place in range(start, stop):
        total += float64(query.values[corpus.columns[place]]) * corpus.values[place]
    if total == 0:
        return -math.inf
    if metric == COSINE:
        total /= math.sqrt(query.square * corpus.squares[row])
    elif metric == JACCARD:
        total /= query.square + corpus.squares[row] - total
    return float64(float32(total))


def add_strangers(task: Task, strangers: Strangers, standing: Standing) -> Standing:
    """By distance, a document that shares no term can be near too, if it is short."""
    place = 0
    while place < strangers.size:
        document = strangers.by_square[place]
        row = task.documents.leaders[document]
        apart = math.sqrt(task.query.square + task.corpus.squares[row])
        nearest = -float64(float32(apart * (1 - 1e-14)))
        if nearest < standing.floor:
            break
        is_full = standing.size == task.goal.top
        if is_full and not _is_worse(task.results, task.query.heap, nearest, row):
            place = strangers.next_square[place]
        else:
            standing = score(task, document, standing)
            place += 1
    return standing


def sort_results(results: Results, heap: int, size: int) -> None:
    """Best first."""
    for last in range(heap + size - 1, heap, -1):
        closeness, row = float64(results.closeness[last]), results.rows[last]
        results.closeness[last], results.rows[last] = results.closeness[heap], results.rows[heap]
        _sink(results, heap, last - heap, closeness, row)


def _is_worse(results: Results, place: int, closeness: float, row: int) -> bool:
    """Whether the result at this place is worse than the given one."""
    own = float64(results.closeness[place])
    return own < closeness or (own == closeness and int64(results.rows[place]) > row)


def _rise(results: Results, heap: int, size: int, closeness: float, row: int) -> None:
    """Adds a result to the heap."""
    place = heap + size
    while place > heap:
        parent = heap + (place - heap - 1 >> 1)
        if _is_worse(results, parent, closeness, row):
            break
        results.closeness[place] = results.closeness[parent]
        results.rows[place] = results.rows[parent]
        place = parent
    results.closeness[place], results.rows[place] = closeness, row


def _sink(results: Results, heap: int, size: int, closeness: float, row: int) -> None:
    """Puts a result in place of the heap's root."""
    place, child = heap, heap + 1
    while child < heap + size:
        first = float64(results.closeness[child])
        if child + 1 < heap + size and _is_worse(results, child + 1, first, results.rows[child]):
            child += 1
        if not _is_worse(results, child, closeness, row):
            break
        results.closeness[place] = results.closeness[child]
        results.rows[place] = results.rows[child]
        place, child = child, 2 * child - heap + 1
    results.closeness[place], results.rows[place] = closeness, row
