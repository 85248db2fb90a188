from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.cli.pictures import Picture
from bowcli.errors import UsageError, require_extra
from bowcli.formats import plots
from bowcli.model import Table
from bowcli.operations import topics
from bowcli.operations.quoting import Lookup
from bowcli.operations.vectorize import vectorize
from bowcli.settings.commands import Topics

EXCERPT = 140  # characters


def run(call: Invocation) -> None:
    options = call.settings[Topics]
    require_extra("ml", "sklearn", "topics")
    delivery = Delivery(call, "scores")
    if "field" in call.settings.flags and (delivery.format == "npz" or not options.documents):
        raise UsageError(
            "--field is for a table of documents.\nAdd --documents, and write a table."
        )
    picture = Picture(call, options.plot) if options.plot else None
    source = call.open()
    look_up = call.keep(source, text=delivery.is_screen and not options.documents)
    matrix = vectorize(source, call.recipe(source), call.runtime, call.report)
    call.report.facts["terms"] = f"{matrix.vocabulary.width:,}"
    analysed = topics.analyse(matrix, source.name, options, call.runtime, call.report)
    if picture:
        call.runtime.progress("Drawing", 0, None)
        picture.save(plots.topic_map(*topics.map_of(analysed), analysed.names))
    if delivery.format == "npz":
        delivery.matrix(topics.topic_matrix(analysed))
    elif options.documents:
        delivery.table(call.quote(topics.document_table(analysed), look_up))
    else:
        table = topics.topic_table(analysed)
        delivery.table(_with_examples(table, analysed, look_up) if delivery.is_screen else table)


def _with_examples(table: Table, analysed: topics.Analysed, look_up: Lookup | None) -> Table:
    rows = topics.typical_rows(analysed)
    examples = [analysed.rows.ids[row] for row in rows]
    if look_up:
        texts = (" ".join(kept.text[: 10 * EXCERPT].split()) for kept in look_up(rows))
        examples = [f"{id}: {text[:EXCERPT]}" for id, text in zip(examples, texts, strict=True)]
    (block,) = table.blocks
    return Table([*table.header, "typical document"], [[*block, examples]])
