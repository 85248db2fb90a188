"""Runs a search's queries on this machine's threads, or shares them among a cluster's workers."""

from collections.abc import Callable, Iterator
from functools import partial
from threading import Lock
from typing import Any

from msgspec.structs import replace

from bowcli.arrays.segments import Array, steps
from bowcli.model import Search
from bowcli.operations.compare import Comparison
from bowcli.operations.compiling import prepare_loops
from bowcli.report import Report
from bowcli.runtime.executors import Executor, Kept
from bowcli.runtime.resources import Runtime
from bowcli.similarity import arranging, kernel, narrowing
from bowcli.similarity.search import Neighbours, Searcher, needs_machine_code

TASKS_A_WORKER = 8  # since some queries take far longer than others
FEWEST_QUERIES, MOST_QUERIES = 100, 20_000  # in a task

type Finder = Callable[[Array], Iterator[Neighbours]]
"""Gives the results of the queries in these rows, in order."""


def finder_for(
    compared: Comparison, search: Search, candidates: int, runtime: Runtime, report: Report
) -> Finder:
    corpus, queries, width = compared.corpus, compared.queries, compared.width
    if runtime.scheduler:
        nameless = corpus.nameless()
        sides = nameless, nameless if queries is corpus else queries.nameless()
        shared = runtime.executor.share(_OnWorker(*sides, width, search, candidates))
        return partial(_on_workers, shared, runtime.executor)
    listed = None  # with a shortlist, the corpus's number for each of its rows
    if compared.has_queries and narrowing.suits_shortlist(corpus, queries, search):
        listed = narrowing.shortlist(corpus, queries, width, search)
        corpus = narrowing.only_rows(corpus, listed)
    if needs_machine_code(corpus, queries):
        prepare_loops([*arranging.LOOPS, *kernel.LOOPS], "the search", runtime, report)
    else:  # plain Python would take long over a million empty columns
        corpus, queries, width = narrowing.in_used_columns(corpus, queries)
    runtime.progress("Indexing", 0, None)
    searcher = Searcher(corpus, queries, width, search, candidates)

    def find(rows: Array) -> Iterator[Neighbours]:
        for found in searcher.neighbours(rows, runtime.budget.jobs):
            yield found if listed is None else replace(found, rows=listed[found.rows])

    return find


class _OnWorker:
    """Each worker is sent the vectors, and its threads share the index that it builds of them."""

    def __init__(self, *arguments: Any) -> None:
        self._arguments, self._lock = arguments, Lock()
        self._searcher: Searcher | None = None

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return _OnWorker, self._arguments

    def searcher(self) -> Searcher:
        with self._lock:
            self._searcher = self._searcher or Searcher(*self._arguments)
            return self._searcher


def _on_workers(shared: Kept, executor: Executor, queries: Array) -> Iterator[Neighbours]:
    size = len(queries) // (TASKS_A_WORKER * executor.workers(1)) + 1
    blocks = steps(len(queries), min(max(size, FEWEST_QUERIES), MOST_QUERIES))
    submitted = (executor.submit(partial(_search, queries[block]), shared) for block in blocks)
    for found in executor.fetch(submitted):
        yield from found


def _search(queries: Array, on_worker: _OnWorker) -> list[Neighbours]:
    return list(on_worker.searcher().neighbours(queries, 1))
