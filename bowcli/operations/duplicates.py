"""Finds a source's near-duplicates: in input order, those that match a document already kept."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array, look_up, offsets
from bowcli.corpus.reading import Corpus
from bowcli.counting.merge import NO_LIMITS
from bowcli.loops.machine_code import as_it_is, compiled
from bowcli.model import Documents, Search, StoredRows, Vocabulary
from bowcli.operations.compare import Comparison
from bowcli.operations.compiling import prepare_loops
from bowcli.operations.count import count_parts, merge_parts, require_terms
from bowcli.operations.finding import finder_for
from bowcli.operations.quoting import as_cells
from bowcli.operations.recipe import Recipe
from bowcli.report import Event, Report, Tally, plural
from bowcli.runtime.resources import Runtime
from bowcli.similarity import layout, shingles
from bowcli.similarity.groups import copies_among, near_duplicates
from bowcli.similarity.search import sign_of
from bowcli.similarity.shingles import KEPT, Text
from bowcli.similarity.shingling import memory_for, near_duplicate_sets

WORTH_COMPILING = 5000  # words
LLVM_BYTES = 50 << 20  # to load the machine code
LEAST_FOR_WORDS, LEAST_FOR_NGRAMS = 0.7, 0.3  # below these, a prefix holds frequent shingles


class Duplicates(Struct):
    """The rows that are kept and those that are not, and for the latter their matches."""

    kept: Array
    repeats: Array
    matches: Array
    scores: Array


def find_duplicates(
    compared: Comparison, search: Search, runtime: Runtime, report: Report
) -> Duplicates:
    rows, total = compared.corpus.rows, len(compared.corpus)
    find = finder_for(compared, search, layout.LATER, runtime, report)
    matches, scores = near_duplicates(find, sign_of(search), total, _progress(total, runtime))
    return _with_copies(matches, scores, matches == KEPT, rows.sizes, rows.digests, report)


def suits_shingles(recipe: Recipe, search: Search) -> bool:
    """Whether `find_duplicate_sets` gives the same, far sooner and in less memory."""
    analysis = recipe.analysis
    is_plain = analysis.analyzer == "word" and not analysis.break_at_punctuation
    least = LEAST_FOR_NGRAMS if analysis.ngrams[0] > 2 else LEAST_FOR_WORDS
    is_strict = (search.threshold or 0) >= least
    has_all_terms = not recipe.columns and not recipe.pruning.stated()
    return search.metric == "jaccard" and is_plain and is_strict and has_all_terms


def find_duplicate_sets(
    corpus: Corpus, recipe: Recipe, search: Search, runtime: Runtime, report: Report
) -> tuple[Duplicates, Callable[[], Iterator[Documents]]]:
    """The duplicates, and a function that reads the documents back. It makes no matrix."""
    ngrams, threshold = recipe.analysis.ngrams, float(np.float32(search.threshold or 0))
    bounds, words, stored = _words_in_order(corpus, recipe, threshold, runtime, report)
    run = compiled if len(words) > WORTH_COMPILING else as_it_is
    if run is compiled:
        prepare_loops(shingles.LOOPS, "the search", runtime, report)
    progress = _progress(len(bounds) - 1, runtime)
    with np.errstate(over="ignore"):  # hashes wrap around
        threads = runtime.budget.threads if run is compiled else 1
        found = near_duplicate_sets(Text(bounds, words, *ngrams), threshold, run, threads, progress)
    del words
    is_empty = found.sizes == 0
    report.tally.counts[Event.EMPTY] = int(np.count_nonzero(is_empty))
    digests = b"".join(block.digests.read().data for block in stored)
    duplicates = _with_copies(found.kept, found.scores, is_empty, found.sizes, digests, report)
    return duplicates, partial(map, StoredRows.documents, stored)


def _words_in_order(
    corpus: Corpus, recipe: Recipe, threshold: float, runtime: Runtime, report: Report
) -> tuple[Array, Array, list[StoredRows]]:
    """Where each document starts; the words, as numbers; and the blocks, for their names."""
    analysis = replace(recipe.analysis, ngrams=(1, 1))
    parts = list(count_parts(corpus, analysis, runtime, report, ordered=True))
    stored = [block for part in parts for block in part.blocks]
    lengths = np.concatenate([block.sizes.read() for block in stored])
    needed = memory_for(lengths, recipe.analysis.ngrams, threshold, runtime.budget.threads)
    needed += LLVM_BYTES if lengths.sum() > WORTH_COMPILING else 0
    runtime.budget.require(needed, "Comparing so much text", "Raise --memory or --threshold.")
    matrix = merge_parts(parts, Vocabulary(analysis=analysis), NO_LIMITS, runtime, Tally())
    require_terms(matrix.vocabulary, recipe, report.tally)
    words, filled = np.empty(lengths.sum(), np.int32), 0
    for rows in matrix.blocks:
        words[filled : filled + len(rows.columns)] = rows.columns
        filled += len(rows.columns)
    return offsets(lengths), words, stored


def _progress(total: int, runtime: Runtime) -> Callable[[int], None]:
    return lambda done: runtime.progress("Comparing", done, total)


def _with_copies(
    matches: Array, scores: Array, suspects: Array, sizes: Array, digests: bytes, report: Report
) -> Duplicates:
    """Documents without a term have no score, so only their text can show them to be copies."""
    copies, originals = copies_among(np.flatnonzero(suspects), digests)
    matches[copies], scores[copies] = originals, 1
    if termless := np.count_nonzero(sizes == 0):
        found = "only exact copies of them are found" if digests else "they are all kept"
        report.notes.append(f"{plural(int(termless), Event.EMPTY)}, so {found}.")
    kept, repeats = np.flatnonzero(matches == KEPT), np.flatnonzero(matches != KEPT)
    report.facts["kept"] = f"{len(kept):,}, leaving out {plural(len(repeats), 'near-duplicate|s')}"
    return Duplicates(kept, repeats, matches[repeats], scores[repeats])


def ids_of(rows: Array, documents: Iterable[Documents]) -> list[str]:
    """Every document's id, but blank unless it is in one of these rows, which saves memory."""
    is_wanted, ids = np.append(np.bincount(rows) > 0, False), list[str]()
    for block in documents:
        own = as_cells(block.ids())
        own[~look_up(is_wanted, len(ids) + np.arange(len(own)))] = ""
        ids += own.tolist()
    return ids
