from msgspec.structs import replace

from bowcli.arrays.segments import largest
from bowcli.errors import DataError
from bowcli.inspection import SCREEN_ROWS, min_df_choices
from bowcli.pipeline.counts import with_statistics
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.saved import matrix_of, require_counts
from bowcli.pipeline.sources import open_source
from bowcli.pipeline.summary import describe_vocabulary, percent
from bowcli.settings.commands import Vocab


def run(job: Job) -> None:
    delivery, source = Delivery(job, "vocabulary"), open_source(job)
    matrix = matrix_of(job, source, keeps_rows=False)
    if matrix.vocabulary.hashing or matrix.kind == "scores":
        raise DataError(
            "Hashed columns and similarity scores have no terms to list.\nGive the text."
        )
    if matrix.columns_from != "corpus":  # the given terms, as this input uses them
        require_counts(matrix, source.name, "a vocabulary", or_binary=False)
        matrix = with_statistics(job, matrix, anew=True)
        matrix.vocabulary = replace(matrix.vocabulary, pruned=True, limits=None)
    vocabulary = matrix.vocabulary
    describe_vocabulary(job, vocabulary, matrix.columns_from)
    for least, terms, share in min_df_choices(vocabulary):
        job.report.facts[f"--min-df {least}"] = (
            f"would leave {terms:,} terms, {percent(share)} of the text"
        )
    top = job.settings[Vocab].top
    if top is None and not delivery.is_screen:
        delivery.vocabulary(vocabulary)
        return
    chosen = largest(vocabulary.count, top or SCREEN_ROWS)
    delivery.vocabulary(
        replace(
            vocabulary,
            terms=vocabulary.terms[chosen],
            document_frequency=vocabulary.document_frequency[chosen],
            count=vocabulary.count[chosen],
            pruned=True,
        )
    )
