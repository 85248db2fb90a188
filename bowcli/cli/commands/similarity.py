from collections.abc import Iterable
from functools import partial

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.segments import steps
from bowcli.arrays.strings import STEP, Strings
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery, Shape
from bowcli.cli.pairs import Explaining, Lookups, keep_for_pairs, kept_records, pair_table
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.plain import listed_name
from bowcli.errors import UsageError
from bowcli.inspection import TABLE_ROWS
from bowcli.model import Documents, Matrix, Picked, Search, Table, Vocabulary
from bowcli.operations.compare import Comparison, Measure, compare
from bowcli.operations.recipe import Recipe, Source
from bowcli.operations.search import find_neighbours, score_rows, search_for
from bowcli.report import Event
from bowcli.settings.commands import Similarity
from bowcli.settings.shared import Input
lazy from bowcli.cli.hits import group_view, search_view
lazy from bowcli.operations.duplicates import (
    Duplicates,
    find_duplicate_sets,
    find_duplicates,
    ids_of,
    suits_shingles,
)
lazy from bowcli.operations.views import advise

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
    delivery = Delivery(call, _shape(options))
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
        if options.metric == "jaccard" and not options.explain and not call.runtime.scheduler:
            search = search_for(options, Measure("jaccard", "binary"))
            if suits_shingles(recipe, search):
                _deliver_duplicate_sets(call, delivery, source, recipe, search, lookups)
                return
    compared, terms = compare(source, asked or None, recipe, options, call.runtime, call.report)
    search = search_for(options, compared.measure)
    call.report.facts["score"] = f"{search.metric} over {search.weight}"
    if options.groups or options.unique:
        rows = compared.corpus.rows
        found = find_duplicates(compared, search, call.runtime, call.report)
        records = (rows.records[some] for some in steps(len(rows.records), STEP))
        explaining = _explaining(call, delivery, compared, terms)
        _deliver_duplicates(call, delivery, source, found, rows.ids, records, lookups, explaining)
    else:
        _deliver_neighbours(call, delivery, compared, terms, search, lookups)
    if options.query:
        unmatched = call.report.tally.examples.get(Event.STRANGER, [])
        advice = dict.fromkeys(advise(query, terms.analysis) for query in unmatched)
        call.report.notes += filter(None, advice)


def _shape(options: Similarity) -> Shape:
    if options.unique:
        return "records"
    return "table" if options.groups else "scores"


def _for_duplicates(recipe: Recipe, *, has_ngrams: bool) -> Recipe:
    analysis = recipe.analysis
    if not has_ngrams and not recipe.columns and analysis.analyzer == "word":
        analysis = replace(analysis, ngrams=(1, 2))  # so that the order of the words counts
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
        names = Strings.of([id.replace("\0", "\ufffd") for id in compared.corpus.rows.ids])
        columns = Vocabulary(analysis=terms.analysis, terms=names)
        blocks = score_rows(compared, found)
        delivery.matrix(Matrix(blocks=blocks, vocabulary=columns, kind="scores", search=search))
        return
    if delivery.is_screen and compared.has_queries:
        call.display.show(partial(search_view, compared, terms, found, lookups.corpus))
        return
    pairs = ((np.repeat(block.queries, block.sizes), block.rows, block.scores) for block in found)
    ids = compared.queries.rows.encoded_ids, compared.corpus.rows.encoded_ids
    explaining = _explaining(call, delivery, compared, terms)
    delivery.table(
        pair_table(call, ids, "neighbour", pairs, lookups, explaining, delivery.is_screen)
    )


def _explaining(
    call: Invocation, delivery: Delivery, compared: Comparison, terms: Vocabulary
) -> Explaining | None:
    is_wanted = delivery.is_screen or call.settings[Similarity].explain
    return Explaining(compared, terms) if is_wanted else None


def _deliver_duplicate_sets(
    call: Invocation,
    delivery: Delivery,
    source: Inputs,
    recipe: Recipe,
    search: Search,
    lookups: Lookups,
) -> None:
    call.report.facts["score"] = f"{search.metric} over {search.weight}"
    found, documents = find_duplicate_sets(source, recipe, search, call.runtime, call.report)
    named = np.append(found.repeats, found.matches)
    if call.settings[Similarity].unique:
        named = found.kept[: TABLE_ROWS if delivery.is_screen else 0]
    ids, records = ids_of(named, documents()), map(Documents.records, documents())
    _deliver_duplicates(call, delivery, source, found, ids, records, lookups, None)


def _deliver_duplicates(
    call: Invocation,
    delivery: Delivery,
    source: Source,
    found: Duplicates,
    ids: list[str],
    records: Iterable[list[bytes]],
    lookups: Lookups,
    explaining: Explaining | None,
) -> None:
    is_groups, is_screen = call.settings[Similarity].groups, delivery.is_screen
    if is_groups and is_screen and lookups.corpus:
        call.display.show(partial(group_view, ids, found, lookups.corpus))
    elif is_groups:
        blocks = steps(len(found.repeats), STEP)
        pairs = ((found.repeats[some], found.matches[some], found.scores[some]) for some in blocks)
        delivery.table(pair_table(call, (ids, ids), "kept", pairs, lookups, explaining, is_screen))
    elif is_screen:
        delivery.table(Table(("document",), [[Picked(ids, found.kept)]]))
    elif isinstance(source, Inputs):
        delivery.chunks(kept_records(call, source, records, found.kept))
    else:  # a matrix has only ids
        delivery.chunks(listed_name(ids[row], call.settings[Input]) for row in found.kept.tolist())
