from msgspec.structs import replace

from bowcli.errors import UsageError
from bowcli.model import Vocabulary, Weighting
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.saved import matrix_of, require_counts
from bowcli.pipeline.sources import open_source
from bowcli.pipeline.weights import weighted
from bowcli.settings.commands import Tfidf
from bowcli.weighting import default_weighting, factors


def run(job: Job) -> None:
    delivery = Delivery(job, "matrix", is_weighted=True, has_terms=True)
    source = open_source(job)
    matrix = matrix_of(job, source)
    require_counts(matrix, source.name, "tfidf")
    matrix = weighted(job, matrix, _weighting(job, matrix.vocabulary))
    matrix.vocabulary = replace(matrix.vocabulary, weighting=matrix.weighting)
    delivery.matrix(matrix)


def _weighting(job: Job, vocabulary: Vocabulary) -> Weighting:
    """The options, over what the vocabulary records, over the defaults."""
    weighting, given = default_weighting(vocabulary), job.settings.given_for(Tfidf)
    if (scheme := given.get("scheme", weighting.scheme)) != weighting.scheme:
        weighting = Weighting(scheme, factors(scheme)[2])
    if scheme != "bm25":
        for name in ("k1", "b"):
            if name in job.settings.flags:
                raise UsageError(f"--{name} belongs to bm25.\nAdd --scheme bm25.")
            given.pop(name, None)
    weighting = replace(weighting, **given)
    if vocabulary.weighting not in (None, weighting):
        job.report.notes.append("These weights differ from those that the vocabulary was made for.")
    return weighting
