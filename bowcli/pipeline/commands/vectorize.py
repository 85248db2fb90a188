from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.saved import matrix_of, require_counts
from bowcli.pipeline.sources import open_source
from bowcli.pipeline.weights import scaled
from bowcli.settings.commands import Vectorize


def run(job: Job) -> None:
    options = job.settings[Vectorize]
    delivery = Delivery(job, "matrix", is_weighted=options.norm != "none", has_terms=True)
    source = open_source(job)
    matrix = matrix_of(job, source)
    require_counts(matrix, source.name, "vectorize", or_binary=options.binary)
    delivery.matrix(scaled(job, matrix, is_binary=options.binary, norm=options.norm))
