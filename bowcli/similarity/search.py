"""Runs the search loop over blocks of queries, so that results stream in bounded memory."""

import math
import threading
from collections.abc import Iterable, Iterator

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array, look_up, narrowed, portions, reduce_each
from bowcli.arrays.threads import Lazy
from bowcli.loops.machine_code import as_it_is, compiled
from bowcli.model import Search
from bowcli.similarity import kernel, layout
from bowcli.similarity.index import Arranged, Runner, arrange, side_of, steps_of
from bowcli.similarity.layout import Results, Side, Sums, Terms
from bowcli.similarity.vectors import Vectors

METRICS = {
    "cosine": layout.COSINE,
    "jaccard": layout.JACCARD,
    "euclidean": layout.EUCLIDEAN,
    "dot": layout.DOT,
}
WORTH_COMPILING = 150_000  # steps, of which plain Python takes a few million a second
BLOCK_STEPS = 30_000_000  # some 40 ms, so that Ctrl-C answers and the threads end together
RESULTS = 1 << 17  # held by a thread, beside those of one query
STEPS_A_RESULT = BLOCK_STEPS // RESULTS + 1  # so that a block's results fit


class Neighbours(Struct):
    """Some queries' results, each query's best first and ties in input order."""

    queries: Array
    sizes: Array
    rows: Array
    scores: Array
    strangers: Array  # the queries that share no term with the corpus


def sign_of(search: Search) -> int:
    """The factor that turns a score into closeness."""
    return -1 if search.metric == "euclidean" else 1


def needs_machine_code(corpus: Vectors, queries: Vectors) -> bool:
    size = len(corpus.rows.values) + len(corpus)
    return 10 * size + len(queries) * (1000 + size // 4) > WORTH_COMPILING


class Searcher:
    def __init__(
        self, corpus: Vectors, queries: Vectors, width: int, search: Search, candidates: int
    ) -> None:
        metric = METRICS[search.metric]
        self._sign = sign_of(search)
        run: Runner = compiled if needs_machine_code(corpus, queries) else as_it_is
        self._search = run(kernel.search)
        threads = 1 if run is as_it_is else 2
        self._arranged = arrange(corpus, queries, width, metric, run, threads)
        side = self._arranged.corpus if queries is corpus else side_of(queries, width, run)[0]
        self._queries = side

        threshold = -self._sign * np.inf if search.threshold is None else search.threshold
        if math.isfinite(threshold):  # within what a float32 holds
            threshold = float(np.clip(threshold, -3e38, 3e38))
        top = min(search.top or len(corpus), len(corpus))
        self._goal = layout.Goal(metric, top, self._sign * float(np.float32(threshold)), candidates)

        steps = narrowed(steps_of(self._arranged.columns))
        self._steps = np.zeros(len(queries), np.int64)
        for some in portions(queries.rows.sizes, RESULTS):
            own = look_up(steps, side.columns[side.bounds[some.start] : side.bounds[some.stop]])
            self._steps[some] = reduce_each(np.add, own.astype(np.int64), queries.rows.sizes[some])
        self._is_stranger = self._steps == 0
        results = top if search.top or metric == layout.EUCLIDEAN else 1
        self._steps += min(results, 1000) * STEPS_A_RESULT
        self._local = threading.local()

    def neighbours(self, queries: Array, threads: int) -> Iterator[Neighbours]:
        """`queries` are rows. Safe across threads."""
        limit = min(BLOCK_STEPS, int(self._steps[queries].sum()) // threads + 1)
        blocks = [queries[block] for block in portions(self._steps[queries], limit)]
        threads = 1 if self._search is kernel.search else min(threads, len(blocks))
        attempts: Iterable[Neighbours] = Lazy(blocks, threads, self._some)
        for block, found in zip(blocks, attempts, strict=True):
            yield found
            done = len(found.queries)
            while done < len(block):  # the results ran out of room
                found = self._some(block[done:])
                done += len(found.queries)
                yield found

    def _some(self, queries: Array) -> Neighbours:
        """As many of the queries as there is room for, and at least one."""
        if not hasattr(self._local, "room"):
            self._local.room = _new_room(self._arranged, self._queries, self._goal.top)
        room, sizes = self._local.room, np.zeros(len(queries), np.int64)
        done = self._search(
            *self._arranged, self._queries, self._goal, *room, len(queries), queries, sizes
        )
        results, total = room[-1], sizes.sum()
        scores = results.closeness[:total] * np.float32(self._sign) + np.float32(0)  # never -0.0
        queries, rows = queries[:done], results.rows[:total].copy()
        return Neighbours(queries, sizes[:done], rows, scores, queries[self._is_stranger[queries]])


def _new_room(arranged: Arranged, queries: Side, top: int) -> tuple[Terms, Sums, Results]:
    longest, places = np.diff(queries.bounds).max() + 1, arranged.documents.places
    terms = Terms(
        values=np.zeros(len(arranged.columns.peaks), np.float32),
        columns=np.empty(longest, np.int32),
        steps=np.zeros(longest, np.int64),
        rest_norms=np.empty(longest),
        rest_peaks=np.empty(longest),
    )
    sums = Sums(
        totals=np.zeros(places, np.uint16),
        noted=np.empty(places, np.int32),
        tops=np.empty(places, np.uint16),
        listed=np.empty(places + 1, np.int32),
        bins=np.empty(layout.GRADES + 1, np.int32),
        factors=np.empty(layout.PAIRS, np.uint16),
    )
    results = Results(
        room=top + RESULTS,
        closeness=np.empty(top + RESULTS + 1, np.float32),
        rows=np.empty(top + RESULTS, np.int64),
        turn=np.zeros(1, np.int32),
        scored_in=np.zeros(places, np.int32),
    )
    return terms, sums, results
