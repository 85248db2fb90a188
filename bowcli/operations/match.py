"""A fuzzy join: each row of one table, beside the rows of another that are most like it."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from bowcli.arrays.numbers import number_strings
from bowcli.arrays.segments import Array, offsets, spread, steps
from bowcli.arrays.threads import Lazy
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.keeping import Keeping, KeptDocuments
from bowcli.model import Cells, Rows, Table, Vocabulary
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
from bowcli.weighting import default_weighting

FOR_NAMES = {"analyzer": "char-wb", "ngrams": (3, 3), "strip_punctuation": True}
ROWS_A_BLOCK = 20_000


class Matches(Struct):
    left: KeptDocuments
    right: KeptDocuments
    sizes: Array  # matches of each left row
    rows: Array  # on the right, best first
    scores: Array


def match(
    left: Inputs, right: Inputs, recipe: Recipe, options: Match, runtime: Runtime, report: Report
) -> Matches:
    """By the cosine of TF-IDF weights, whose idf is that of both sides together."""
    kept = [keep(side, Keeping(text=True, all_fields=True), runtime) for side in (left, right)]
    search = Similarity(top=options.top, threshold=options.threshold)
    parts = list(count_parts(left, recipe.analysis, runtime, report))
    parts += second_parts(right, recipe.analysis, runtime, report)
    counts = prune_parts(parts, Vocabulary(analysis=recipe.analysis), recipe, runtime, report.tally)
    blocks = list(weigh(counts, default_weighting(counts.vocabulary), runtime, Report()).blocks)
    first_right = (
        int(np.searchsorted(np.cumsum([len(rows.sizes) for rows in blocks]), len(kept[0]))) + 1
    )
    sides = Lazy[Rows](blocks[first_right:]), Lazy[Rows](blocks[:first_right])
    compared = compare_vectors(*sides, counts.vocabulary.width, Measure("cosine", "tfidf"))
    found = list(find_neighbours(compared, search_for(search, compared.measure), runtime, Report()))
    arrays = zip(*((block.sizes, block.rows, block.scores) for block in found), strict=True)
    return Matches(kept[0], kept[1], *map(np.concatenate, arrays))


def joined_table(matches: Matches) -> Table:
    """A row without a match stays, with blank cells."""
    header = ["score"]
    for names, ending in ((matches.left.names, "_left"), (matches.right.names, "_right")):
        for name in names:
            while name in header:
                name += ending
            header.insert(-1, name)
    return Table(header, _blocks(matches))


def _blocks(matches: Matches) -> Iterator[Sequence[Cells]]:
    bounds = offsets(matches.sizes)
    for some in steps(len(matches.sizes), ROWS_A_BLOCK):
        sizes, found = matches.sizes[some], slice(bounds[some.start], bounds[some.stop])
        lines = np.maximum(sizes, 1)
        filled = spread(offsets(lines)[:-1], sizes)
        left = matches.left.take(np.arange(some.start, some.stop).repeat(lines))
        right = matches.right.take(matches.rows[found])
        own = [as_cells([row.fields.get(name) for row in left]) for name in matches.left.names]
        theirs = [[row.fields.get(name) for row in right] for name in matches.right.names]
        scores = list(map(float, number_strings(matches.scores[found]).tolist()))
        columns: list[Sequence[object]] = [*theirs, scores]
        yield [*own, *(_among_blanks(values, filled, len(left)) for values in columns)]


def _among_blanks(values: Sequence[object], places: Array, size: int) -> Array:
    cells = np.full(size, None, object)
    cells[places] = as_cells(values)
    return cells
