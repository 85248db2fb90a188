from collections.abc import Iterator, Sequence

from bowcli.arrays.strings import Strings
from bowcli.model import Cells, Lists, StoredRows, Table
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.counts import text_parts
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.sources import open_text


def run(job: Job) -> None:
    delivery, analysis = Delivery(job, "table"), resolve_analysis(job)
    inputs = open_text(job)
    has_spaces = (
        analysis.ngrams[1] > 1
        or analysis.analyzer != "word"
        or analysis.phrases
        or analysis.token_pattern
    )

    def blocks() -> Iterator[Sequence[Cells]]:
        for part in text_parts(job, inputs, analysis, job.report.tally, ordered=True):
            assert part.terms is not None
            terms = Strings.split(part.terms.text.read())
            for rows in map(StoredRows.load, part.blocks):
                listed = Lists(terms[rows.columns], rows.sizes, " | " if has_spaces else " ")
                yield rows.documents.ids(), listed

    delivery.table(Table(("document", "terms"), blocks()))
