from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.model import Lists, Table
from bowcli.operations.count import cut
from bowcli.operations.inputs import require_text


def run(call: Invocation) -> None:
    delivery, corpus = Delivery(call, "table"), require_text(call.open())
    analysis = call.analysis(corpus)
    has_spaces = (
        analysis.ngrams[1] > 1
        or analysis.analyzer != "word"
        or analysis.phrases
        or analysis.token_pattern
    )
    blocks = (
        (rows.documents.ids(), Lists(terms, rows.sizes, " | " if has_spaces else " "))
        for rows, terms in cut(corpus, analysis, call.runtime, call.report)
    )
    delivery.table(Table(("document", "terms"), blocks))
