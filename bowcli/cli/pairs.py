"""Lays out what `similarity` found."""

from collections.abc import Iterator, Sequence

from bowcli.arrays.segments import Array, steps
from bowcli.arrays.strings import STEP
from bowcli.cli.invocation import Invocation
from bowcli.corpus.inputs import Inputs
from bowcli.corpus.plain import listed_name
from bowcli.inspection import TABLE_ROWS
from bowcli.model import Cells, Lists, Picked, Sparse, Table, Vocabulary
from bowcli.operations.compare import Comparison
from bowcli.operations.recipe import Source
from bowcli.settings.shared import Input, Output
from bowcli.similarity.explain import Explainer

Pairs = tuple[Array, Array, Array]  # query rows, corpus rows and scores


def pair_table(
    compared: Comparison,
    vocabulary: Vocabulary,
    other: str,
    pairs: Iterator[Pairs],
    explains: bool,
    is_screen: bool,
) -> Table:
    """A screen always has the shared terms, for the rows that it shows."""
    corpus, queries = compared.corpus.rows, compared.queries.rows
    explainer = Explainer(corpus, queries) if explains or is_screen else None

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
    return Table([*header, "terms"] if explainer else header, blocks())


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
