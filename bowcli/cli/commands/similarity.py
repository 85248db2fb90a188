from functools import partial

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.segments import steps
from bowcli.arrays.strings import STEP, Strings
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.cli.pairs import Lookups, keep_for_pairs, kept_records, pair_table
from bowcli.corpus.inputs import Inputs
from bowcli.errors import UsageError
from bowcli.model import Matrix, Picked, Search, Table, Vocabulary
from bowcli.operations.compare import Comparison, compare
from bowcli.operations.recipe import Recipe, Source
from bowcli.operations.search import find_duplicates, find_neighbours, score_rows, search_for
from bowcli.operations.views import advise
from bowcli.report import Event
from bowcli.settings.commands import Similarity

CONFLICTS = (
    ("query", "against"),
    ("groups", "unique"),
    *((mode, other) for mode in ("groups", "unique") for other in ("query", "against", "top")),
    ("unique", "explain"),
    ("unique", "field"),
)


def run(call: Invocation) -> None:
    for pair in CONFLICTS:
        call.settings.keep_one(*pair)
    options = call.settings[Similarity]
    delivery = Delivery(
        call, "records" if options.unique else "table" if options.groups else "scores"
    )
    for name in ("explain", "field"):
        if call.settings.given.get(name) and delivery.format == "npz":
            raise UsageError(f"A matrix has no place for --{name}.\nWrite .tsv, .csv or .jsonl.")
    source = call.open()
    is_weighted = not isinstance(source, Inputs) and source.matrix().weighting
    if options.weight == "bm25" and options.metric != "dot" and not is_weighted:
        call.settings.keep_one("weight", "metric", why="bm25 scores by dot product")
        options = call.settings[Similarity]
    asked = call.open(options.against, needs_labels=False) if options.against else options.query
    recipe, lookups = call.recipe(source), keep_for_pairs(call, source, asked, delivery.is_screen)
    if isinstance(source, Inputs) and (options.groups or options.unique):
        source.reading.keeps_records, source.reading.keeps_digests = options.unique, True
        recipe = _for_duplicates(recipe, has_ngrams="ngrams" in call.settings.given)
    compared, terms = compare(source, asked or None, recipe, options, call.runtime, call.report)
    search = search_for(options, compared.measure)
    call.report.facts["score"] = f"{search.metric} over {search.weight}"
    if options.groups or options.unique:
        _deliver_duplicates(call, delivery, source, compared, terms, search, lookups)
    else:
        _deliver_neighbours(call, delivery, compared, terms, search, lookups)
    if options.query:
        unmatched = call.report.tally.examples.get(Event.STRANGER, [])
        call.report.notes += filter(
            None, dict.fromkeys(advise(q, terms.analysis) for q in unmatched)
        )


def _for_duplicates(recipe: Recipe, *, has_ngrams: bool) -> Recipe:
    analysis = recipe.analysis
    if not has_ngrams and not recipe.columns and analysis.analyzer == "word":
        analysis = replace(analysis, ngrams=(1, 2))  # words alone cannot tell their order
    return replace(recipe, analysis=analysis, needs_terms=False)


def _deliver_neighbours(
    call: Invocation,
    delivery: Delivery,
    compared: Comparison,
    terms: Vocabulary,
    search: Search,
    lookups: Lookups,
) -> None:
    found = find_neighbours(compared, search, call.runtime, call.report)
    if delivery.format == "npz":
        ids = Strings.of([id.replace("\0", "\ufffd") for id in compared.corpus.rows.ids])
        columns, blocks = (
            Vocabulary(analysis=terms.analysis, terms=ids),
            score_rows(compared, found),
        )
        delivery.matrix(Matrix(blocks=blocks, vocabulary=columns, kind="scores", search=search))
        return
    if delivery.is_screen and compared.has_queries:
        from bowcli.cli.hits import search_view

        call.display.show(partial(search_view, compared, terms, found, lookups.corpus))
        return
    pairs = ((np.repeat(block.queries, block.sizes), block.rows, block.scores) for block in found)
    delivery.table(
        pair_table(call, compared, terms, "neighbour", pairs, lookups, delivery.is_screen)
    )


def _deliver_duplicates(
    call: Invocation,
    delivery: Delivery,
    source: Source,
    compared: Comparison,
    terms: Vocabulary,
    search: Search,
    lookups: Lookups,
) -> None:
    options, rows = call.settings[Similarity], compared.corpus.rows
    found = find_duplicates(compared, search, call.runtime, call.report)
    if options.groups and delivery.is_screen and lookups.corpus:
        from bowcli.cli.hits import group_view

        call.display.show(partial(group_view, rows.ids, found, lookups.corpus))
    elif options.groups:
        blocks = steps(len(found.repeats), STEP)
        pairs = ((found.repeats[some], found.matches[some], found.scores[some]) for some in blocks)
        table = pair_table(call, compared, terms, "kept", pairs, lookups, delivery.is_screen)
        delivery.table(table)
    elif delivery.is_screen:
        delivery.table(Table(("document",), [[Picked(rows.ids, found.kept)]]))
    else:
        delivery.chunks(kept_records(call, source, rows, found.kept))
