"""Applies a weighting to a matrix, and says in the summary what it did."""

import numpy as np
from msgspec.structs import replace

from bowcli.model import Matrix, Weighting
from bowcli.pipeline.counts import with_list_statistics, with_statistics
from bowcli.pipeline.job import Job
from bowcli.pipeline.saved import wrong_kind
from bowcli.report import plural
from bowcli.settings.shared import Output
from bowcli.weighting import RAW, Weigher, binary, factors, formula


def weighted(job: Job, matrix: Matrix, weighting: Weighting) -> Matrix:
    frequency, rarity, _ = factors(weighting.scheme)
    if matrix.kind == "binary":
        if frequency.needs_length:
            raise wrong_kind(matrix, "The matrix", f"the {weighting.scheme} scheme")
        weighting = replace(weighting, binary=True)
    matrix = with_statistics(job, matrix) if rarity.formula else with_list_statistics(job, matrix)
    if rarity.formula and matrix.columns_from == "list":
        job.report.facts["idf"] = "from the input, since a list has none"
    vocabulary = matrix.vocabulary
    is_wide = job.settings[Output].dtype == "float64"
    weigh = Weigher(weighting, vocabulary, "float64" if is_wide else "float32")
    job.report.facts["weights"] = formula(weighting)
    if weigh.idf is not None and rarity.can_be_zero:
        zeroed = np.flatnonzero((weigh.idf == 0) & (vocabulary.document_frequency > 0))
        if len(zeroed):
            share = "every document" if rarity is factors("textbook")[1] else "half or more"
            job.report.notes.append(
                f"Weight zero for {plural(len(zeroed), 'term|s')} in {share}: "
                + ", ".join(vocabulary.names(zeroed[:10]).tolist())
            )
    return replace(matrix, blocks=matrix.blocks.map(weigh), kind="weights", weighting=weighting)


def as_binary(job: Job, matrix: Matrix) -> Matrix:
    matrix = with_list_statistics(job, matrix)
    return replace(matrix, blocks=matrix.blocks.map(binary), kind="binary", weighting=None)


def scaled(job: Job, matrix: Matrix, *, is_binary: bool, norm: str) -> Matrix:
    """What --binary and --norm make of counts."""
    matrix = as_binary(job, matrix) if is_binary else matrix
    return matrix if norm == "none" else weighted(job, matrix, Weighting(RAW, norm))
