"""The search loop. The same functions run as they are on a small job, and compiled on a large one.

A *posting* says that a document has a column, and with what weight. Adding up the postings of all
of a query's columns would give its product with every document. Most of that work is in a few
frequent columns, the *head*, which carry little weight. So a query goes in rounds:

1. It scores a few documents that share its rarest terms, to learn what a winner must reach.
2. It adds up only its rare columns, the *tail*. By Cauchy-Schwarz, the rest can add at most the
   query's norm there times the document's. Only a document that could still win with that much,
   a *contender*, is scored exactly.
3. A document might win on the head alone. Documents are numbered by falling head norm, so further
   rounds add up the head for the first of them, until the next one's norm is too small.

*Closeness* is the score or, for Euclidean distance, its negative. Nothing here allocates memory.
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
SCOUTED_SHARE = 100  # the scout reads one in this many of a query's postings,
WORTH_SCOUTING = 200  # if it has this many for each result,
MOST_SCOUTED = 100  # and no more results than this
BANDS = 13  # so that a document's profile fills one cache line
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
    profiles: Array  # by document number: scaled head norm, scaled norm, sum of squares, band norms
    bands: Array  # each column's band: the columns before the head, cut into equally heavy runs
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
    leaders: Array  # the scout's heap of documents,
    leading_sums: Array  # and their sums
    middle: Array  # the norms, by band, of the terms that the first round skips before the head
    query: Array
    starts: Array  # for each of the query's terms, the postings that are added and not yet walked
    stops: Array
    scored_for: Array  # for each row, the last query that scored it
    closeness: Array  # the results, query after query; the current query's are a heap
    neighbours: Array


class Query(NamedTuple):
    """The row that is searching. Its values are in `Scratch.query`."""

    row: int
    terms: Array  # its columns, rarest first
    scale: float
    square: float  # its whole sum of squares
    inside: float  # the part of that in `terms`
    outside: float
    slack: float  # every bound gets this much, since the sums are float32


class Standing(NamedTuple):
    """How many results a query has, and what a further document needs to join them."""

    size: int
    floor: float  # this closeness,
    base: float  # and so a product of `base + rate * its sum of squares`,
    rate: float
    least: float  # which is at least this for any document


class Round(NamedTuple):
    """Which of the query's terms are added up, for which documents, and the norms of the rest."""

    first: int
    last: int
    low: int
    high: int
    head: float
    middle: float


Heap = tuple[Array, Array]  # one query's closeness and rows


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
        query = _load(queries, chosen[done], index, scratch)
        heap = scratch.closeness[used:], scratch.neighbours[used:]
        found[done] = _search_one(corpus, index, query, goal, scratch, heap)
        used += found[done]
        for term in query.terms:
            scratch.query[term] = 0
    return len(chosen)


def _load(queries: Side, row: int, index: Index, scratch: Scratch) -> Query:
    """Spreads the row's values out by column, and points each term at its first posting."""
    start, inside = queries.bounds[row], 0.0
    terms = queries.columns[start : queries.bounds[row + 1]]
    for place in range(len(terms)):
        scratch.query[terms[place]] = queries.values[start + place]
        scratch.stops[place] = index.starts[terms[place]]
        inside += scratch.query[terms[place]] * scratch.query[terms[place]]
    scale = queries.scales[row]
    slack = (len(terms) + 16) * 2e-7 * math.sqrt(inside) * scale * index.largest_norm
    return Query(row, terms, scale, queries.squares[row], inside, queries.outside[row], slack)


def _search_one(
    corpus: Side, index: Index, query: Query, goal: Goal, scratch: Scratch, heap: Heap
) -> int:
    """Gives the number of results."""
    documents = len(index.rows)
    standing = _standing(0, goal.floor, query, goal.metric, index.least_square)
    standing = _scout(standing, corpus, index, query, goal, scratch, heap)
    tail_end, head_start, middle, head = _split(query, scratch.query, index, standing.least)
    for band in range(BANDS):
        scratch.middle[band] = 0
    for term in query.terms[tail_end:head_start]:
        scratch.middle[index.bands[term]] += (scratch.query[term] * query.scale) ** 2
    for band in range(BANDS):
        scratch.middle[band] = math.sqrt(scratch.middle[band])
    round = Round(0, tail_end, 0, documents, head, middle)
    reached = 0  # the head has been added up for the documents before this one
    while True:
        standing = _play(round, standing, corpus, index, query, goal, scratch, heap)
        if reached == documents or head == 0 or head * index.profiles[reached, 0] < standing.least:
            break
        stop = min(2 * reached + FIRST_STRETCH, documents)
        round = Round(head_start, len(query.terms), reached, stop, 0.0, 0.0)
        reached = stop
    if goal.metric == EUCLIDEAN:
        return _add_strangers(corpus, index, query, goal, scratch, heap, standing.size)
    return standing.size


def _scout(
    standing: Standing,
    corpus: Side,
    index: Index,
    query: Query,
    goal: Goal,
    scratch: Scratch,
    heap: Heap,
) -> Standing:
    """Scores the documents that lead on the rarest terms, so that the rounds start with a floor."""
    total = last = postings = 0
    for term in query.terms:
        total += index.starts[term + 1] - index.starts[term]
    while last < len(query.terms) and postings < total // SCOUTED_SHARE:
        postings += index.starts[query.terms[last] + 1] - index.starts[query.terms[last]]
        last += 1
    if goal.top > MOST_SCOUTED or total < WORTH_SCOUTING * goal.top or 2 * postings > total:
        return standing
    _accumulate(index, query, Round(0, last, 0, len(index.rows), 0.0, 0.0), scratch)
    leaders, size, wanted = (scratch.leading_sums, scratch.leaders), 0, 2 * goal.top + 2
    for term in range(last):
        for document in index.documents[scratch.starts[term] : scratch.stops[term]]:
            if scratch.sums[document] > (leaders[0][0] if size == wanted else 0):
                size = _offer(leaders, size, wanted, scratch.sums[document], document)
            scratch.sums[document] = 0
        scratch.stops[term] = scratch.starts[term]
    for document in scratch.leaders[:size]:
        if _is_open(index.rows[document], query.row, goal, scratch):
            standing = _score(
                index.rows[document], standing, corpus, index, query, goal, scratch, heap
            )
    return standing


def _play(
    round: Round,
    standing: Standing,
    corpus: Side,
    index: Index,
    query: Query,
    goal: Goal,
    scratch: Scratch,
    heap: Heap,
) -> Standing:
    """Adds up the round's postings, and scores its contenders. It leaves every sum at zero."""
    postings = _accumulate(index, query, round, scratch)
    walks = WALKS if postings * SWEEP_AT > round.high - round.low else postings + 1
    term, low = round.first, round.low
    while term < round.last and low < round.high:
        cut = standing.least - round.middle * index.largest_norm
        if walks > 0:
            count, term = _walk(index, term, cut, round.head, scratch)
            walks -= 1
        else:
            count, low = _sweep(index, low, round.high, cut, round.head, scratch)
        for document in scratch.contenders[:count]:
            profile, other = index.profiles[document], index.rows[document]
            bound = scratch.sums[document] + round.head * profile[0] + round.middle * profile[1]
            scratch.sums[document] = 0
            needed = standing.base + standing.rate * profile[2]
            if bound < needed:
                continue
            if round.middle > 0:
                tighter = _middle_bound(profile, scratch) - round.middle * profile[1]
                if bound + tighter < needed:
                    continue
            if not _is_open(other, query.row, goal, scratch):
                continue
            if _has_only_copies(standing, goal) and other > heap[1][0]:
                continue  # a tie goes to the earlier row
            standing = _score(other, standing, corpus, index, query, goal, scratch, heap)
    return standing


def _middle_bound(profile: Array, scratch: Scratch) -> float:
    """Cauchy-Schwarz holds within each band of columns too, where it gives away less."""
    bound = 0.0
    for band in range(BANDS):
        bound += scratch.middle[band] * profile[3 + band]
    return bound


def _score(
    other: int,
    standing: Standing,
    corpus: Side,
    index: Index,
    query: Query,
    goal: Goal,
    scratch: Scratch,
    heap: Heap,
) -> Standing:
    """Scores a row exactly, and adds it to the results if it is close enough."""
    closeness = _closeness(corpus, other, query, scratch.query, goal.metric)
    if closeness < standing.floor or closeness == -math.inf:
        return standing
    size = _offer(heap, standing.size, goal.top, closeness, other)
    floor = float(heap[0][0]) if size == goal.top else standing.floor
    return _standing(size, floor, query, goal.metric, index.least_square)


def _standing(size: int, floor: float, query: Query, metric: int, least_square: float) -> Standing:
    """Solves the metric's formula for the product that gives the closeness `floor`."""
    square, slack = query.square, query.slack
    if metric == EUCLIDEAN:
        base = (square - floor * floor) / 2 - 1e-6 * (square + floor * floor) - slack
        return Standing(size, floor, base, 0.5, base + least_square / 2)
    if metric == JACCARD:
        share = max(floor, 0.0) * (1 - 1e-6)
        rate = share / (1 + share)
        return Standing(size, floor, rate * square - slack, rate, share * square - slack)
    return Standing(size, floor, floor - slack, 0.0, floor - slack)


def _has_only_copies(standing: Standing, goal: Goal) -> bool:
    """Whether the results are complete, and as close as the metric allows."""
    closest = 0.0 if goal.metric == EUCLIDEAN else 1.0
    return goal.metric != DOT and standing.size == goal.top and standing.floor == closest


def _split(
    query: Query, values: Array, index: Index, least: float
) -> tuple[int, int, float, float]:
    """Where a query's tail ends and its head starts, and the norms of the middle and the head.

    The middle is what a threshold lets it skip too: no document can reach that on these alone.
    """
    terms, scale = query.terms, query.scale
    head_start, head = len(terms), 0.0
    while head_start and terms[head_start - 1] >= index.head:
        head_start -= 1
        head += (values[terms[head_start]] * scale) ** 2
    tail_end, middle = head_start, 0.0
    while tail_end:
        more = (values[terms[tail_end - 1]] * scale) ** 2
        if math.sqrt(head + middle + more) * index.largest_norm >= SKIPPABLE * least:
            break
        tail_end, middle = tail_end - 1, middle + more
    return tail_end, head_start, math.sqrt(middle), math.sqrt(head)


def _accumulate(index: Index, query: Query, round: Round, scratch: Scratch) -> int:
    """Adds the round's postings to the sums, from where each term last stopped. Counts them."""
    terms, scale, high = query.terms, query.scale, round.high
    sums, postings = scratch.sums, 0
    for term in range(round.first, round.last):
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
        largest_head = index.profiles[documents[0], 0]
        least = np.float32(cut - head * largest_head)
        for place in range(len(documents)):
            document = documents[place]
            if sums[document] >= least and sums[document] != 0:
                scratch.contenders[count] = document
                count += 1
            else:
                sums[document] = 0
    scratch.starts[term] = stop
    return count, term + 1 if stop == scratch.stops[term] else term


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


def _closeness(corpus: Side, other: int, query: Query, by_column: Array, metric: int) -> float:
    """Computed in float64 and rounded once to float32."""
    start, stop = corpus.bounds[other], corpus.bounds[other + 1]
    columns, values = corpus.columns[start:stop], corpus.values[start:stop]
    total = shared = 0.0
    if metric == EUCLIDEAN:  # by subtraction, so that equal rows are exactly 0 apart
        for place in range(len(columns)):
            own = by_column[columns[place]]
            total += (own - values[place]) * (own - values[place])
            shared += own * own
        total += (query.inside - shared) + (query.outside + corpus.outside[other])
        return -float(np.float32(math.sqrt(total)))
    for place in range(len(columns)):
        total += by_column[columns[place]] * values[place]
    if total == 0:
        return -math.inf
    if metric == COSINE:
        total /= math.sqrt(query.square * corpus.squares[other])
    elif metric == JACCARD:
        total /= query.square + corpus.squares[other] - total
    return float(np.float32(total))


def _offer(heap: Heap, size: int, top: int, closeness: float, row: int) -> int:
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
    corpus: Side, index: Index, query: Query, goal: Goal, scratch: Scratch, heap: Heap, size: int
) -> int:
    """By distance, a row that shares no term can be near too, if it is short."""
    place = 0
    while place < len(index.by_square):
        other = index.by_square[place]
        floor = float(heap[0][0]) if size == goal.top else goal.floor
        apart = math.sqrt(query.square + corpus.squares[other])
        nearest = -float(np.float32(apart * (1 - 1e-14)))
        if nearest < floor:
            break
        if size == goal.top and nearest == floor and other > heap[1][0]:
            place = index.next_square[place]
            continue
        if _is_open(other, query.row, goal, scratch):
            closeness = _closeness(corpus, other, query, scratch.query, EUCLIDEAN)
            if closeness >= floor:
                size = _offer(heap, size, goal.top, closeness, other)
        place += 1
    return size


HELPERS = (
    _load,
    _search_one,
    _scout,
    _play,
    _middle_bound,
    _score,
    _standing,
    _has_only_copies,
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
