"""Applies a weighting to a matrix, and reports what it did."""

import numpy as np
from msgspec.structs import replace

from bowcli.errors import UsageError
from bowcli.model import Matrix, Vocabulary, Weighting
from bowcli.operations.checks import wrong_kind
from bowcli.operations.statistics import ensure_list_statistics, ensure_statistics
from bowcli.report import Report, plural
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Tfidf
from bowcli.settings.options import Settings
from bowcli.weighting import RARITIES, RAW, Weigher, binary, default_weighting, factors, formula


def tfidf(
    matrix: Matrix, options: Tfidf, runtime: Runtime, report: Report, dtype: str | None = None
) -> Matrix:
    """The result's vocabulary records the weighting, so that new documents get the same."""
    weighting = choose_weighting(options, matrix.vocabulary)
    if matrix.vocabulary.weighting not in (None, weighting):
        report.notes.append("These weights differ from those that the vocabulary was made for.")
    matrix = weigh(matrix, weighting, runtime, report, dtype)
    return replace(matrix, vocabulary=replace(matrix.vocabulary, weighting=matrix.weighting))


def tfidf_options(settings: Settings, vocabulary: Vocabulary) -> Tfidf:
    """With any scheme but bm25, the flags --k1 and --b are refused. In a file they are ignored."""
    options = settings[Tfidf]
    if choose_weighting(options, vocabulary).scheme != "bm25":
        for name in ("k1", "b"):
            if name in settings.flags:
                raise UsageError(f"--{name} belongs to bm25.\nAdd --scheme bm25.")
    return options


def choose_weighting(options: Tfidf, vocabulary: Vocabulary) -> Weighting:
    """The options, over what the vocabulary records, over the defaults."""
    weighting = default_weighting(vocabulary)
    if options.scheme and options.scheme != weighting.scheme:
        weighting = Weighting(options.scheme, factors(options.scheme)[2])
    if weighting.scheme != "bm25":
        options = replace(options, k1=None, b=None)
    return replace(weighting, **options.stated())


def weigh(
    matrix: Matrix, weighting: Weighting, runtime: Runtime, report: Report, dtype: str | None = None
) -> Matrix:
    frequency, rarity, _ = factors(weighting.scheme)
    if matrix.kind == "binary":
        if frequency.needs_length:
            raise wrong_kind(matrix, "The matrix", f"the {weighting.scheme} scheme")
        weighting = replace(weighting, binary=True)
    ensure = ensure_statistics if rarity.formula else ensure_list_statistics
    matrix = ensure(matrix, runtime, report)
    if rarity.formula and matrix.columns_from == "list":
        report.facts["idf"] = "from the input, since a list has none"
    vocabulary = matrix.vocabulary
    weigher = Weigher(weighting, vocabulary, "float64" if dtype == "float64" else "float32")
    report.facts["weights"] = formula(weighting)
    if weigher.idf is not None and rarity.can_be_zero:
        zeroed = np.flatnonzero((weigher.idf == 0) & (vocabulary.document_frequency > 0))
        if len(zeroed):
            share = "every document" if rarity is RARITIES["t"] else "half or more"
            report.notes.append(
                f"Weight zero for {plural(len(zeroed), 'term|s')} in {share}: "
                + ", ".join(vocabulary.names(zeroed[:10]).tolist())
            )
    return replace(matrix, blocks=matrix.blocks.map(weigher), kind="weights", weighting=weighting)


def make_binary(matrix: Matrix, runtime: Runtime, report: Report) -> Matrix:
    matrix = ensure_list_statistics(matrix, runtime, report)
    return replace(matrix, blocks=matrix.blocks.map(binary), kind="binary", weighting=None)


def scale(
    matrix: Matrix,
    is_binary: bool,
    norm: str,
    runtime: Runtime,
    report: Report,
    dtype: str | None = None,
) -> Matrix:
    """What the options `binary` and `norm` make of counts."""
    if is_binary:
        matrix = make_binary(matrix, runtime, report)
    return matrix if norm == "none" else weigh(matrix, Weighting(RAW, norm), runtime, report, dtype)
