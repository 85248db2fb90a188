"""Lays out what `similarity` found."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from bowcli.arrays.segments import Array, steps
from bowcli.arrays.strings import STEP
from bowcli.cli.invocation import Invocation
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.keeping import Kept
from bowcli.corpus.plain import listed_name
from bowcli.inspection import TABLE_ROWS
from bowcli.model import Cells, Lists, Picked, Sparse, Table, Vocabulary
from bowcli.operations.compare import Comparison
from bowcli.operations.quoting import Lookup, with_fields
from bowcli.operations.recipe import Source
from bowcli.settings.commands import Similarity
from bowcli.settings.shared import Input, Output, Quoting
from bowcli.similarity.explain import Explainer

Pairs = tuple[Array, Array, Array]  # query rows, corpus rows and scores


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
    typed = [Kept(query, {}) for query in asked]
    return Lookups((lambda rows: [typed[row] for row in rows]) if typed else corpus, corpus)


def pair_table(
    call: Invocation,
    compared: Comparison,
    vocabulary: Vocabulary,
    other: str,
    pairs: Iterator[Pairs],
    lookups: Lookups,
    is_screen: bool,
) -> Table:
    """A screen always has the shared terms, for the rows that it shows."""
    corpus, queries = compared.corpus.rows, compared.queries.rows
    explains = is_screen or call.settings[Similarity].explain
    explainer = Explainer(corpus, queries) if explains else None

    def blocks() -> Iterator[Sequence[Cells]]:
        done = 0
        for own, theirs, scores in pairs:
            cells: list[Cells] = [Picked(queries.ids, own), Picked(corpus.ids, theirs), scores]
            if explainer:
                shown = max(TABLE_ROWS - done, 0) if is_screen else None
                columns, sizes = explainer.columns(own[:shown], theirs[:shown])
                cells.append(Lists(vocabulary.names(columns), sizes, ", "))
            done += len(scores)
            yield cells

    header = ["document", other, "score"]
    table = Table([*header, "terms"] if explainer else header, blocks())
    if lookups.queries is None or lookups.corpus is None:
        return table
    by_column = {"document": lookups.queries, other: lookups.corpus}
    return with_fields(table, call.settings[Quoting].field, by_column)


def kept_records(call: Invocation, source: Source, rows: Sparse, kept: Array) -> Iterator[bytes]:
    output = call.settings[Output]
    if not isinstance(source, Inputs):  # a matrix has only ids
        settings = call.settings[Input]
        return (listed_name(rows.ids[row], settings) for row in kept.tolist())
    chunks = (
        b"".join(rows.records[row] for row in kept[step].tolist())
        for step in steps(len(kept), STEP)
    )
    name = f"*.{output.format}" if output.format else output.output or ""
    return source.as_written(chunks, name, call.report.tally, header=output.header)
