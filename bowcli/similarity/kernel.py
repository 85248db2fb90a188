"""The search loop. The same functions run as they are on a small job, and compiled on a large one.

Most of the work of a full product is in a few frequent columns, the head, which carry little
weight. So a query adds up only its other columns, and then scores a document exactly only if
that sum plus a bound on the rest (by Cauchy-Schwarz) could still win. Documents are numbered by
falling head norm, so those that could win on the head alone come first.

Closeness is the score or, for Euclidean distance, its negative. Nothing here allocates memory.
"""

import math
from typing import NamedTuple

import numpy as np

from bowcli.arrays.segments import Array

COSINE, JACCARD, EUCLIDEAN, DOT = range(4)
ANY, OTHERS, LATER = range(3)  # which rows a query may match, given its own number
CONTENDERS = 256  # listed at a time
SWEEP_STEP = 128
SWEEP_AT = 8  # documents for each posting, below which a sweep beats a second walk
WALKS = 8  # before a sweep, since the rarest terms find good neighbours, and so raise the floor
FIRST_STRETCH = 256  # documents in the first round on the head; each round doubles it
SKIPPABLE = 0.75  # share of the needed product that further frequent columns may be bounded by


class Side(NamedTuple):
    """Rows whose columns are renumbered from the rarest to the most frequent."""

    bounds: Array
    columns: Array
    values: Array
    squares: Array  # each row's whole sum of squares
    outside: Array  # the part of it in columns that no pair shares
    scales: Array  # what makes a row's dot product its cosine; 1 for other metrics


class Index(NamedTuple):
    starts: Array  # of each column's postings
    documents: Array  # the postings: document numbers, ascending
    weights: Array  # and their scaled values
    rows: Array  # each document number's row
    profiles: Array  # by document number: scaled head norm, scaled norm, sum of squares
    by_square: Array  # rows by rising sum of squares, for Euclidean distance
    next_square: Array  # for each place there, the next that has a larger sum
    head: int  # the first column of the head
    largest_norm: float
    least_square: float  # of the rows that have a term to share


class Goal(NamedTuple):
    metric: int
    top: int
    floor: float  # the least closeness, as a float32 holds it
    candidates: int


class Scratch(NamedTuple):
    """One thread's working arrays. `sums` and `query` are zero between queries."""

    sums: Array
    contenders: Array  # documents whose sums might win
    query: Array
    starts: Array  # for each of the query's terms, the postings that are added and not yet walked
    stops: Array
    scored_for: Array  # for each row, the last query that scored it
    closeness: Array  # the results, query after query; the current query's are a heap
    neighbours: Array


def search(
    corpus: Side,
    index: Index,
    queries: Side,
    chosen: Array,
    goal: Goal,
    scratch: Scratch,
    found: Array,
) -> int:
    """Sets how many results each chosen query has. Gives how many were done before room ran out."""
    used = 0
    for done in range(len(chosen)):
        if used + goal.top > len(scratch.neighbours):
            return done
        row = chosen[done]
        terms = queries.columns[queries.bounds[row] : queries.bounds[row + 1]]
        for term in range(len(terms)):
            scratch.query[terms[term]] = queries.values[queries.bounds[row] + term]
        heap = scratch.closeness[used:], scratch.neighbours[used:]
        found[done] = _search_one(corpus, index, queries, row, terms, goal, scratch, heap)
        used += found[done]
        for term in range(len(terms)):
            scratch.query[terms[term]] = 0
    return len(chosen)


def _search_one(
    corpus: Side,
    index: Index,
    queries: Side,
    row: int,
    terms: Array,
    goal: Goal,
    scratch: Scratch,
    heap: tuple[Array, Array],
) -> int:
    sums, query, scale = scratch.sums, scratch.query, queries.scales[row]
    square, inside = queries.squares[row], 0.0
    for term in range(len(terms)):
        inside += query[terms[term]] * query[terms[term]]
        scratch.stops[term] = index.starts[terms[term]]
    # The sums are float32, so every bound gets this much slack.
    slack = (len(terms) + 16) * 2e-7 * math.sqrt(inside) * scale * index.largest_norm
    floor, size = goal.floor, 0
    base, rate, least = _needed(goal.metric, floor, square, index.least_square, slack)
    tail_end, head_start, middle, head_norm = _split(terms, query, scale, index, least)
    # The first round adds the tail for all documents, and the others the head for a stretch.
    term, last, low, high, head, reach = 0, tail_end, 0, len(sums), head_norm, 0
    while True:
        postings = _accumulate(index, terms, term, last, high, scale, scratch)
        walks = WALKS if postings * SWEEP_AT > high - low else postings + 1
        while term < last and low < high:
            cut = least - middle * index.largest_norm
            if walks > 0:
                count, term = _walk(index, term, cut, head, scratch)
                walks -= 1
            else:
                count, low = _sweep(index, low, high, cut, head, scratch)
            for document in scratch.contenders[:count]:
                profile, other = index.profiles[document], index.rows[document]
                bound = sums[document] + head * profile[0] + middle * profile[1]
                sums[document] = 0
                if bound < base + rate * profile[2] or not _is_open(other, row, goal, scratch):
                    continue
                if size == goal.top and floor == _best(goal.metric) and other > heap[1][0]:
                    continue  # one more copy cannot beat earlier ones
                closeness = _closeness(corpus, other, queries, row, inside, query, goal.metric)
                if closeness >= floor and closeness > -math.inf:
                    size = _offer(heap, size, goal.top, closeness, other)
                    floor = float(heap[0][0]) if size == goal.top else floor
                    base, rate, least = _needed(
                        goal.metric, floor, square, index.least_square, slack
                    )
        if reach >= len(sums) or head_norm == 0 or head_norm * index.profiles[reach, 0] < least:
            break
        low, high = reach, min(2 * reach + FIRST_STRETCH, len(sums))
        term, last, reach, head, middle = head_start, len(terms), high, 0.0, 0.0
    if goal.metric == EUCLIDEAN:
        return _add_strangers(corpus, index, queries, row, inside, goal, scratch, heap, size)
    return size


def _needed(
    metric: int, floor: float, square: float, least_square: float, slack: float
) -> tuple[float, float, float]:
    """To reach `floor`, a product needs `base + rate * sum of squares`, and at least `least`."""
    if metric == EUCLIDEAN:
        base = (square - floor * floor) / 2 - 1e-6 * (square + floor * floor) - slack
        return base, 0.5, base + least_square / 2
    if metric == JACCARD:
        share = max(floor, 0.0) * (1 - 1e-6)
        rate = share / (1 + share)
        return rate * square - slack, rate, share * square - slack
    return floor - slack, 0.0, floor - slack


def _best(metric: int) -> float:
    return math.inf if metric == DOT else 0.0 if metric == EUCLIDEAN else 1.0


def _split(
    terms: Array, query: Array, scale: float, index: Index, least: float
) -> tuple[int, int, float, float]:
    """Where a query's tail ends and its head starts, and the norms of the middle and the head.

    The middle is what a threshold lets it skip too: no document can reach that on these alone.
    """
    head_start, head = len(terms), 0.0
    while head_start and terms[head_start - 1] >= index.head:
        head_start -= 1
        head += (query[terms[head_start]] * scale) ** 2
    tail_end, middle = head_start, 0.0
    while tail_end:
        more = (query[terms[tail_end - 1]] * scale) ** 2
        if math.sqrt(head + middle + more) * index.largest_norm >= SKIPPABLE * least:
            break
        tail_end, middle = tail_end - 1, middle + more
    return tail_end, head_start, math.sqrt(middle), math.sqrt(head)


def _accumulate(
    index: Index, terms: Array, first: int, last: int, high: int, scale: float, scratch: Scratch
) -> int:
    """Adds to the sums some terms' further postings below document `high`. Gives their number."""
    sums, postings = scratch.sums, 0
    for term in range(first, last):
        start, stop = scratch.stops[term], index.starts[terms[term] + 1]
        if high < len(sums):
            stop = start + np.searchsorted(index.documents[start:stop], high)
        documents, weights = index.documents[start:stop], index.weights[start:stop]
        weight = np.float32(scratch.query[terms[term]] * scale)
        for place in range(len(documents)):
            sums[documents[place]] += weight * weights[place]
        scratch.starts[term], scratch.stops[term] = start, stop
        postings += stop - start
    return postings


def _walk(index: Index, term: int, cut: float, head: float, scratch: Scratch) -> tuple[int, int]:
    """Lists the contenders among a term's next postings, and clears the others' sums.

    Gives their number, and the term to go on with.
    """
    start, sums, count = scratch.starts[term], scratch.sums, 0
    stop = min(start + len(scratch.contenders), scratch.stops[term])
    documents = index.documents[start:stop]
    if len(documents):
        least = np.float32(
            cut - head * index.profiles[documents[0], 0]
        )  # the largest head is first
        for place in range(len(documents)):
            document = documents[place]
            if sums[document] >= least and sums[document] != 0:
                scratch.contenders[count] = document
                count += 1
            else:
                sums[document] = 0
    scratch.starts[term] = stop
    return count, term + int(stop == scratch.stops[term])


def _sweep(
    index: Index, low: int, high: int, cut: float, head: float, scratch: Scratch
) -> tuple[int, int]:
    """As `_walk`, but over all documents in order, which the processor does many at a time."""
    count = 0
    while low < high and not count:
        sums = scratch.sums[low : min(low + SWEEP_STEP, high)]
        least, passing = np.float32(cut - head * index.profiles[low, 0]), np.int32(0)
        for place in range(len(sums)):
            passing = np.int32(passing + np.int32(sums[place] >= least))
        if passing:
            for place in range(len(sums)):
                if sums[place] >= least and sums[place] != 0:
                    scratch.contenders[count] = low + place
                    count += 1
                else:
                    sums[place] = 0
        else:
            for place in range(len(sums)):
                sums[place] = 0
        low += len(sums)
    return count, low


def _is_open(other: int, row: int, goal: Goal, scratch: Scratch) -> bool:
    """Whether the query may match this row and has not scored it; from now on it has."""
    if (goal.candidates != ANY and other == row) or (goal.candidates == LATER and other < row):
        return False
    is_new = scratch.scored_for[other] != row
    scratch.scored_for[other] = row
    return bool(is_new)


def _closeness(
    corpus: Side, other: int, queries: Side, row: int, inside: float, query: Array, metric: int
) -> float:
    """Computed in float64 and rounded once to float32."""
    start, stop = corpus.bounds[other], corpus.bounds[other + 1]
    columns, values = corpus.columns[start:stop], corpus.values[start:stop]
    total = shared = 0.0
    if metric == EUCLIDEAN:  # by subtraction, so that equal rows are exactly 0 apart
        for place in range(len(columns)):
            own = query[columns[place]]
            total += (own - values[place]) * (own - values[place])
            shared += own * own
        total += (inside - shared) + (queries.outside[row] + corpus.outside[other])
        return -float(np.float32(math.sqrt(total)))
    for place in range(len(columns)):
        total += query[columns[place]] * values[place]
    if total == 0:
        return -math.inf
    if metric == COSINE:
        total /= math.sqrt(queries.squares[row] * corpus.squares[other])
    elif metric == JACCARD:
        total /= queries.squares[row] + corpus.squares[other] - total
    return float(np.float32(total))


def _offer(heap: tuple[Array, Array], size: int, top: int, closeness: float, row: int) -> int:
    """Keeps the `top` best, with the worst at the root once there are that many. Gives the size."""
    scores, rows = heap
    if size < top:
        scores[size], rows[size] = closeness, row
        if size + 1 == top:
            for parent in range(top // 2 - 1, -1, -1):
                _sift(scores, rows, parent, top)
        return size + 1
    if closeness > scores[0] or row < rows[0]:
        scores[0], rows[0] = closeness, row
        _sift(scores, rows, 0, top)
    return size


def _sift(scores: Array, rows: Array, parent: int, size: int) -> None:
    while True:
        worst = parent
        for child in range(2 * parent + 1, min(2 * parent + 3, size)):
            is_tie = scores[child] == scores[worst]
            if scores[child] < scores[worst] or (is_tie and rows[child] > rows[worst]):
                worst = child
        if worst == parent:
            return
        scores[parent], scores[worst] = scores[worst], scores[parent]
        rows[parent], rows[worst] = rows[worst], rows[parent]
        parent = worst


def _add_strangers(
    corpus: Side,
    index: Index,
    queries: Side,
    row: int,
    inside: float,
    goal: Goal,
    scratch: Scratch,
    heap: tuple[Array, Array],
    size: int,
) -> int:
    """By distance, a row that shares no term can be near too, if it is short."""
    place = 0
    while place < len(index.by_square):
        other = index.by_square[place]
        floor = float(heap[0][0]) if size == goal.top else goal.floor
        apart = math.sqrt(queries.squares[row] + corpus.squares[other])
        nearest = -float(np.float32(apart * (1 - 1e-14)))
        if nearest < floor:
            break
        if size == goal.top and nearest == floor and other > heap[1][0]:
            place = index.next_square[place]
            continue
        if _is_open(other, row, goal, scratch):
            closeness = _closeness(corpus, other, queries, row, inside, scratch.query, EUCLIDEAN)
            if closeness >= floor:
                size = _offer(heap, size, goal.top, closeness, other)
        place += 1
    return size


HELPERS = (
    _search_one,
    _needed,
    _best,
    _split,
    _accumulate,
    _walk,
    _sweep,
    _is_open,
    _closeness,
    _offer,
    _sift,
    _add_strangers,
)
