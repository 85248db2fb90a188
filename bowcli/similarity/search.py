"""Runs the search loop over blocks of queries, so that results stream in bounded memory."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache

import numpy as np
from msgspec import Struct

from bowcli.arrays.segments import Array, offsets, owners, portions
from bowcli.arrays.threads import Lazy, in_background
from bowcli.model import Batch, Documents, Rows, Search
from bowcli.similarity import kernel
from bowcli.similarity.compiler import compile_search
from bowcli.similarity.index import arrange, steps_of
from bowcli.similarity.vectors import Vectors

METRICS = {
    "cosine": kernel.COSINE,
    "jaccard": kernel.JACCARD,
    "euclidean": kernel.EUCLIDEAN,
    "dot": kernel.DOT,
}
WORTH_COMPILING = 300_000  # steps that plain Python takes as long for as Numba takes to load
BLOCK_STEPS = 20_000_000  # a few hundredths of a second, so that Ctrl-C answers
RESULTS = 1 << 17  # held by a thread, beside those of one query
STEPS_A_RESULT = 100


class Neighbours(Struct):
    """Some queries' results, each query's best first and ties in input order."""

    queries: Array
    sizes: Array
    rows: Array
    scores: Array


class Searcher:
    def __init__(
        self, corpus: Vectors, queries: Vectors, width: int, search: Search, candidates: int
    ) -> None:
        metric = METRICS[search.metric]
        self.sign = -1 if metric == kernel.EUCLIDEAN else 1  # turns a score into closeness
        is_large = len(queries.rows.values) > WORTH_COMPILING
        threads = 2 if is_large else 1
        arranged = in_background(lambda: arrange(corpus, queries, metric, width), threads)
        if is_large:
            _compiled()  # in the meantime
        self._sides = arranged()
        threshold = -self.sign * np.inf if search.threshold is None else search.threshold
        if math.isfinite(threshold):  # within what a float32 holds
            threshold = float(np.clip(threshold, -3e38, 3e38))
        top = min(search.top or len(corpus), len(corpus))
        self._goal = kernel.Goal(metric, top, self.sign * float(np.float32(threshold)), candidates)
        self._steps = steps_of(self._sides[2], self._sides[1])
        results = top if search.top or metric == kernel.EUCLIDEAN else 1
        work = self._steps.sum() + len(queries) * min(results, 10) * STEPS_A_RESULT
        self._steps += min(results, 1000) * STEPS_A_RESULT
        self._local = threading.local()
        self._search: Callable[..., int] = kernel.search
        if is_large or work > WORTH_COMPILING:
            self._search = _compiled()

    def neighbours(self, queries: Array, threads: int) -> Iterator[Neighbours]:
        """`queries` are rows, each given once in the searcher's life."""
        limit = min(BLOCK_STEPS, int(self._steps[queries].sum()) // threads + 1)
        blocks = [queries[block] for block in portions(self._steps[queries], limit)]
        threads = 1 if self._search is kernel.search else min(threads, len(blocks))
        attempts: Iterable[Neighbours] = Lazy(blocks, threads, self._some)
        for block, found in zip(blocks, attempts, strict=True):
            yield found
            while len(block := block[len(found.queries) :]):
                yield (found := self._some(block))

    def queries_sharing_nothing(self) -> list[int]:
        return np.flatnonzero(np.diff(self._sides[2].bounds) == 0).tolist()

    def _some(self, queries: Array) -> Neighbours:
        """As many of the queries as there is room for, and at least one."""
        scratch, sizes = self._scratch(), np.zeros(len(queries), np.int64)
        done = self._search(*self._sides, queries, self._goal, scratch, sizes)
        total = offsets(sizes)[-1]
        rows, closeness = scratch.neighbours[:total], scratch.closeness[:total]
        order = np.lexsort((rows, -closeness, owners(sizes)))
        scores = closeness[order] * np.float32(self.sign) + np.float32(0)  # never -0.0
        return Neighbours(queries[:done], sizes[:done], rows[order], scores)

    def _scratch(self) -> kernel.Scratch:
        if not hasattr(self._local, "scratch"):
            self._local.scratch = _new_scratch(*self._sides[1:], self._goal.top)
        return self._local.scratch  # type: ignore[no-any-return]


def _new_scratch(index: kernel.Index, queries: kernel.Side, top: int) -> kernel.Scratch:
    room, size, terms = top + RESULTS, len(index.rows), np.diff(queries.bounds).max()
    return kernel.Scratch(
        sums=np.zeros(size, np.float32),
        contenders=np.empty(kernel.CONTENDERS, np.uint32),
        leaders=np.empty(2 * kernel.MOST_SCOUTED + 2, np.int64),
        leading_sums=np.empty(2 * kernel.MOST_SCOUTED + 2, np.float32),
        middle=np.empty(kernel.BANDS),
        query=np.zeros(len(index.starts)),
        starts=np.empty(terms, np.int64),
        stops=np.empty(terms, np.int64),
        scored_for=np.full(size, -1, np.int32),
        closeness=np.empty(room, np.float32),
        neighbours=np.empty(room, np.int64),
    )


@cache
def _compiled() -> Callable[..., int]:
    """A tiny search shows the arguments' types, so this need not wait for the real index."""
    ones = np.ones(2, np.int64)
    tiny = Vectors.of(Lazy([Rows(ones, ones - 1, ones, ones, Documents.of(Batch()))]))
    sides, goal = (
        arrange(tiny, tiny, kernel.COSINE, 1),
        kernel.Goal(kernel.COSINE, 1, 0.0, kernel.ANY),
    )
    return compile_search(*sides, ones, goal, _new_scratch(*sides[1:], 1), ones)
