"""How the labelled parts of a corpus differ: their key terms, and one term's rate in each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from bowcli.arrays.segments import Array, largest, owners
from bowcli.errors import DataError
from bowcli.inspection import rows_by_label
from bowcli.learning.keyness import log_likelihood, log_ratio
from bowcli.model import Cells, Matrix, Sparse, Table
from bowcli.operations.checks import require_counts
from bowcli.operations.views import NO_LABELS, find_term
from bowcli.settings.shared import Analysis


def keyness_table(counts: Matrix, name: str, most: int | None) -> Table:
    """For each label, the terms that it has more often than the rest do, strongest first."""
    _require_plain_counts(counts, name, "--keyness")
    held = Sparse.of(counts.blocks)
    rows, members = held.as_rows(), rows_by_label(held.labels)
    if not members:
        raise DataError(NO_LABELS)
    if all(len(own) == len(rows.sizes) for own in members.values()):
        raise DataError("Every document has the same label, so there is nothing to compare.")
    totals = np.bincount(rows.columns, rows.values, counts.vocabulary.width).astype(np.int64)
    all_words = rows.lengths.sum()

    def blocks() -> Iterator[Sequence[Cells]]:
        for label, chosen in members.items():
            own = rows.take(chosen)
            own_words = float(own.lengths.sum())
            other_words = float(all_words) - own_words
            columns, places = np.unique(own.columns, return_inverse=True)
            sums = np.bincount(places, own.values, len(columns)).astype(np.int64)
            others = totals[columns] - sums
            (key,) = np.nonzero(sums * other_words > others * own_words)
            g2 = log_likelihood(sums[key], others[key], own_words, other_words)
            order = largest(g2, most or len(g2))
            here, elsewhere = sums[key[order]], others[key[order]]
            terms = counts.vocabulary.names(columns[key[order]])
            ratios = log_ratio(here, elsewhere, own_words, other_words)
            yield [label] * len(order), terms, g2[order], ratios, here, elsewhere

    return Table(("label", "term", "g2", "log_ratio", "count", "other_count"), blocks())


def trends(
    counts: Matrix, name: str, texts: Sequence[str]
) -> tuple[list[str], list[str], Array, Array]:
    """The terms, the labels, the counts of terms by labels, and each label's number of words."""
    _require_plain_counts(counts, name, "--by-label with --term")
    found = dict(find_term(counts.vocabulary, text) for text in texts)
    words, times = Counter[str](), dict[str, Array]()
    for rows in counts.blocks:
        owner, lengths = owners(rows.sizes), _words(rows.lengths, counts.vocabulary.analysis)
        hits = (rows.columns == column for column in found.values())
        by_row = np.array([np.bincount(owner[h], rows.values[h], len(lengths)) for h in hits])
        for label, members in rows_by_label(rows.documents.labels()).items():
            words[label] += int(lengths[members].sum())
            times[label] = times.get(label, 0) + by_row[:, members].sum(axis=1)
    if not times:
        raise DataError(NO_LABELS)
    labels = sorted(times, key=_natural)
    table = np.column_stack([times[label] for label in labels]).astype(np.int64)
    return list(found), labels, table, np.array([words[label] for label in labels])


def per_10000(counts: Array, words: Array) -> Array:
    return np.asarray(10_000 * counts / np.maximum(words, 1))


def trend_table(terms: list[str], labels: list[str], counts: Array, words: Array) -> Table:
    blocks = (
        [[term] * len(labels), labels, own, per_10000(own, words)]
        for term, own in zip(terms, counts, strict=True)
    )
    return Table(("term", "label", "count", "per_10000"), blocks)


def _require_plain_counts(counts: Matrix, name: str, purpose: str) -> None:
    require_counts(counts, name, purpose, or_binary=False)
    if counts.vocabulary.hashing and counts.vocabulary.hashing.signed:
        raise DataError(
            f"{name} has signed counts, and {purpose} needs plain ones.\nGive the text."
        )


def _words(lengths: Array, analysis: Analysis) -> Array:
    """A document of w words has w - n + 1 terms of each length n, so its terms tell its words."""
    sizes = np.arange(analysis.ngrams[0], analysis.ngrams[1] + 1)
    by_words = np.maximum(np.arange(sizes[-1] + 1)[:, None] - sizes + 1, 0).sum(axis=1)
    is_short = lengths <= by_words[-1]
    if_long = (lengths + (sizes - 1).sum()) // len(sizes)
    return np.asarray(np.where(is_short, by_words.searchsorted(lengths), if_long))


def _natural(label: str) -> list[str | int]:
    """A sort key by which 9 comes before 10."""
    parts = re.split(r"([0-9]{1,18})", label)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
