from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.model import Lists, Picked, Table
from bowcli.operations.count import cut
from bowcli.operations.inputs import require_text


def run(call: Invocation) -> None:
    delivery, corpus = Delivery(call, "table"), require_text(call.open())
    analysis, look_up = call.analysis(corpus), call.keep(corpus)
    has_spaces = (
        analysis.ngrams[1] > 1
        or analysis.analyzer != "word"
        or analysis.phrases
        or analysis.token_pattern
    )
    separator = " | " if has_spaces else " "
    blocks = (
        (Picked.all_of(rows.documents.ids()), Lists(terms, rows.sizes, separator))
        for rows, terms in cut(corpus, analysis, call.runtime, call.report)
    )
    delivery.table(call.quote(Table(("document", "terms"), blocks), look_up))
