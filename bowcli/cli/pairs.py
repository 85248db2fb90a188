"""Lays out what `similarity` found."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from bowcli.arrays.segments import Array
from bowcli.cli.invocation import Invocation
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.keeping import Kept
from bowcli.inspection import TABLE_ROWS
from bowcli.model import Cells, Lists, Picked, Table, Vocabulary
from bowcli.operations.compare import Comparison
from bowcli.operations.quoting import Lookup, with_fields
from bowcli.operations.recipe import Source
from bowcli.settings.commands import Similarity
from bowcli.settings.shared import Output, Quoting
from bowcli.similarity.explain import Explainer

type Pairs = tuple[Array, Array, Array]  # query rows, corpus rows and scores


class Lookups(Struct):
    queries: Lookup | None
    corpus: Lookup | None


def keep_for_pairs(
    call: Invocation, source: Source, asked: Source | Sequence[str], is_screen: bool
) -> Lookups:
    shows_text = is_screen and bool(asked or call.settings[Similarity].groups)
    corpus = call.keep(source, text=shows_text)
    if not isinstance(asked, Sequence):
        return Lookups(call.keep(asked), corpus)
    if not asked:  # the corpus is compared with itself
        return Lookups(corpus, corpus)
    typed = [Kept(query, {}) for query in asked]
    return Lookups(lambda rows: [typed[row] for row in rows], corpus)


class Explaining(Struct):
    compared: Comparison
    vocabulary: Vocabulary


def pair_table(
    call: Invocation,
    ids: tuple[Sequence[str], Sequence[str]],
    second_column: str,
    pairs: Iterator[Pairs],
    lookups: Lookups,
    explaining: Explaining | None,
    is_screen: bool,
) -> Table:
    """`ids` are the queries' and the corpus's. A screen explains only the rows that it shows."""
    explainer = None
    if explaining:
        explainer = Explainer(explaining.compared.corpus.rows, explaining.compared.queries.rows)

    def blocks() -> Iterator[Sequence[Cells]]:
        done = 0
        for queries, rows, scores in pairs:
            cells: list[Cells] = [Picked(ids[0], queries), Picked(ids[1], rows), scores]
            if explainer and explaining:
                shown = max(TABLE_ROWS - done, 0) if is_screen else None
                columns, sizes = explainer.columns(queries[:shown], rows[:shown])
                cells.append(Lists(explaining.vocabulary.names(columns), sizes, ", "))
            done += len(scores)
            yield cells

    header = ["document", second_column, "score"]
    table = Table([*header, "terms"] if explainer else header, blocks())
    if lookups.queries is None or lookups.corpus is None:
        return table
    by_column = {"document": lookups.queries, second_column: lookups.corpus}
    return with_fields(table, call.settings[Quoting].field, by_column)


def kept_records(
    call: Invocation, source: Inputs, records: Iterable[list[bytes]], kept: Array
) -> Iterator[bytes]:
    """`records` are those of all the documents, in blocks."""

    def chunks() -> Iterator[bytes]:
        first = 0
        for block in records:
            own = kept[kept.searchsorted(first) : kept.searchsorted(first + len(block))] - first
            yield b"".join(map(block.__getitem__, own.tolist()))
            first += len(block)

    output = call.settings[Output]
    name = f"*.{output.format}" if output.format else output.output or ""
    return source.as_written(chunks(), name, call.report.tally, header=output.header)
