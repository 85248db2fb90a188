"""A fuzzy join: each row of one table, beside the rows of another that are most like it."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.numbers import number_strings
from bowcli.arrays.segments import Array, offsets, spread
from bowcli.arrays.threads import Lazy
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.keeping import Keeping, KeptDocuments
from bowcli.model import NAMELESS, Cells, Rows, Table, Vocabulary
from bowcli.operations.compare import Measure, compare_vectors
from bowcli.operations.count import count_parts, prune_parts
from bowcli.operations.inputs import keep
from bowcli.operations.quoting import as_cells
from bowcli.operations.recipe import Recipe
from bowcli.operations.search import find_neighbours, search_for
from bowcli.operations.second import second_parts
from bowcli.operations.weigh import weigh
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Match, Similarity
from bowcli.similarity.search import Neighbours
from bowcli.weighting import default_weighting

FOR_NAMES = {"analyzer": "char-wb", "ngrams": (3, 3), "strip_punctuation": True}


class Matches(Struct):
    """The search goes on while the table is written, and `best` fills as it does."""

    left: KeptDocuments
    right: KeptDocuments
    found: Iterator[Neighbours]
    best: list[tuple[Array, Array, Array]]  # left rows with a match, its row and its score


def match(
    left: Inputs, right: Inputs, recipe: Recipe, options: Match, runtime: Runtime, report: Report
) -> Matches:
    """By the cosine of TF-IDF weights, whose idf is that of both sides together."""
    kept = [keep(side, Keeping(text=True, all_fields=True), runtime) for side in (left, right)]
    left.reading.checks_ids = right.reading.checks_ids = False  # a join has no use for them
    search = Similarity(top=options.top, threshold=options.threshold)
    parts = list(count_parts(left, recipe.analysis, runtime, report))
    parts += second_parts(right, recipe.analysis, runtime, report)
    counts = prune_parts(parts, Vocabulary(analysis=recipe.analysis), recipe, runtime, report.tally)
    weights = weigh(counts, default_weighting(counts.vocabulary), runtime, Report()).blocks
    blocks = list(weights.map(lambda rows: replace(rows, documents=NAMELESS)))
    ends = np.cumsum([len(rows.sizes) for rows in blocks])
    first_right = int(np.searchsorted(ends, len(kept[0]))) + 1
    sides = Lazy[Rows](blocks[first_right:]), Lazy[Rows](blocks[:first_right])
    compared = compare_vectors(*sides, counts.vocabulary.width, Measure("cosine", "tfidf"))
    found = find_neighbours(compared, search_for(search, compared.measure), runtime, report)
    return Matches(kept[0], kept[1], found, [])


def joined_table(matches: Matches) -> Table:
    """A row without a match stays, with blank cells."""
    header = ["score"]  # it keeps its name, and stays last
    for names, ending in ((matches.left.names, "_left"), (matches.right.names, "_right")):
        for name in names:
            while name in header:
                name += ending
            header.insert(-1, name)
    return Table(header, _blocks(matches))


def _blocks(matches: Matches) -> Iterator[Sequence[Cells]]:
    for found in matches.found:
        matched = np.flatnonzero(found.sizes)
        firsts = offsets(found.sizes)[matched]
        matches.best.append((found.queries[matched], found.rows[firsts], found.scores[firsts]))
        lines = np.maximum(found.sizes, 1)
        filled = spread(offsets(lines)[:-1], found.sizes)
        left, right = matches.left.take(found.queries.repeat(lines)), matches.right.take(found.rows)
        own = [[row.fields.get(name) for row in left] for name in matches.left.names]
        theirs = [[row.fields.get(name) for row in right] for name in matches.right.names]
        scores = list(map(float, number_strings(found.scores).tolist()))
        columns: list[Sequence[object]] = [*theirs, scores]
        yield [*map(as_cells, own), *(_among_blanks(cells, filled, len(left)) for cells in columns)]


def _among_blanks(values: Sequence[object], places: Array, size: int) -> Array:
    cells = np.full(size, None, object)
    cells[places] = as_cells(values)
    return cells
