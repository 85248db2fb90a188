"""Shows search results and groups of duplicates on a terminal, with their text."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from bowcli.arrays.segments import Array, largest, offsets
from bowcli.cli.safety import printable
from bowcli.cli.screen import number_text
from bowcli.corpus.keeping import Kept
from bowcli.model import Vocabulary
from bowcli.operations.compare import Comparison
from bowcli.operations.duplicates import Duplicates
from bowcli.operations.passages import Passage, best_passages
from bowcli.operations.quoting import Lookup
from bowcli.report import plural
from bowcli.similarity.explain import Explainer
from bowcli.similarity.search import Neighbours

MOST_HITS, MOST_GROUPS, MOST_MEMBERS = 100, 20, 5
INDENT = 10


def search_view(
    compared: Comparison,
    vocabulary: Vocabulary,
    found: Iterable[Neighbours],
    look_up: Lookup | None,
    width: int,
) -> Iterator[RenderableType]:
    """Without the documents' text, as from a saved matrix, the shared terms stand for a passage."""
    queries, rows, scores, total = _first_hits(found)
    columns, sizes = Explainer(compared.corpus.rows, compared.queries.rows).columns(queries, rows)
    terms, bounds = vocabulary.names(columns).tolist(), offsets(sizes).tolist()
    shared = [terms[start:stop] for start, stop in pairwise(bounds)]
    passages = [Passage(", ".join(own), []) for own in shared]
    kept = look_up(rows) if look_up else [Kept("", {})] * len(rows)
    if look_up:
        weights = [{term: 1 / rank for rank, term in enumerate(own, 1)} for own in shared]
        length = max(2 * (width - INDENT) - 20, 40)
        passages = best_passages([k.text for k in kept], weights, vocabulary.analysis, length)
    for query, hits in groupby(range(len(rows)), queries.__getitem__):
        yield Text(printable(compared.queries.rows.ids[query]), "bold underline")
        for hit in hits:
            id = compared.corpus.rows.encoded_ids[rows[hit]]
            yield from _entry(number_text(float(scores[hit])), id, passages[hit], kept[hit])
        yield Text()
    if total > len(rows):
        yield _more(total - len(rows), "more hit|s")
    elif not total:
        yield Text("Nothing matches.\n")


def group_view(
    ids: list[str], found: Duplicates, look_up: Lookup, width: int
) -> Iterator[RenderableType]:
    """The largest groups of near-duplicates, each with its kept document first."""
    originals, sizes = np.unique(found.matches, return_counts=True)
    for group in largest(sizes, MOST_GROUPS):
        members = np.flatnonzero(found.matches == originals[group])[:MOST_MEMBERS]
        rows = np.append(originals[group], found.repeats[members])
        leads = ["kept", *map(number_text, found.scores[members].tolist())]
        yield Text(f"{sizes[group] + 1:,} documents", "bold underline")
        for lead, row, kept in zip(leads, rows, look_up(rows), strict=True):
            text, room = " ".join(kept.text[: 4 * width].split()), max(width - INDENT, 20)
            start = text if len(text) <= room else text[: room - 1] + "…"
            yield from _entry(lead, ids[row], Passage(start, []), kept)
        if hidden := int(sizes[group]) - len(members):
            yield Text(f"{'':{INDENT}}… and {hidden:,} more", "dim")
        yield Text()
    if len(sizes) > MOST_GROUPS:
        yield _more(len(sizes) - MOST_GROUPS, "more group|s")
    elif not len(sizes):
        yield Text("There are no near-duplicates.\n")


def _first_hits(found: Iterable[Neighbours]) -> tuple[Array, Array, Array, int]:
    """The queries, rows and scores that fit on a screen, and how many hits there are."""
    first, total = [], 0
    for block in found:
        if total < MOST_HITS:
            first.append((np.repeat(block.queries, block.sizes), block.rows, block.scores))
        total += len(block.rows)
    queries, rows, scores = (np.concatenate(own)[:MOST_HITS] for own in zip(*first, strict=True))
    return queries, rows, scores, total


def _entry(lead: str, id: str, passage: Passage, kept: Kept) -> Iterator[RenderableType]:
    yield Text.assemble(f"{lead:>{INDENT - 2}}  ", (printable(id), "cyan"), overflow="fold")
    for name, value in kept.fields.items():
        yield Padding(Text(printable(f"{name}: {(value or '')[:200]}"), "dim"), (0, 0, 0, INDENT))
    text, done = Text(overflow="fold"), 0
    for start, stop in passage.marks:
        text.append(printable(passage.text[done:start]))
        text.append(printable(passage.text[max(start, done) : stop]), "bold yellow")
        done = max(stop, done)
    yield Padding(text.append(printable(passage.text[done:])), (0, 0, 0, INDENT), expand=False)


def _more(number: int, noun: str) -> Text:
    return Text(f"… and {plural(number, noun)}; a pipe or -o gets them all\n", "dim")
