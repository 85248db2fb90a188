"""Finished matrices as inputs: what each kind is good for, and moving one to other columns."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.hash_tables import MISSING, StringIndex
from bowcli.counting.columns import FixedColumns
from bowcli.counting.merge import as_part
from bowcli.counting.pruning import limits_for, within
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Limits, Matrix, Vocabulary
from bowcli.pipeline.analysis import describe_option, first_difference, resolve_analysis
from bowcli.pipeline.counts import WORTH_THREADS, counted_freely, counted_in, pruned, shelved
from bowcli.pipeline.job import Job
from bowcli.pipeline.sources import Columns, Source, given_columns
from bowcli.report import Event, Tally
from bowcli.settings.options import spelled
from bowcli.settings.shared import Pruning

KINDS = {"weights": "weights", "scores": "similarity scores", "binary": "only presence"}


def matrix_of(job: Job, source: Source, *, keeps_rows: bool = True) -> Matrix:
    """Text or a saved matrix, as --vocab and the pruning options ask. A matrix keeps its kind."""
    columns = given_columns(job, source)
    if isinstance(source, MatrixFile):
        return reshaped(job, saved_matrix(job, source), source.name, columns)
    if columns:
        return counted_in(job, source, columns)
    analysis = resolve_analysis(job)
    return counted_freely(job, source, analysis, job.settings[Pruning], keeps_rows=keeps_rows)


def saved_matrix(job: Job, file: MatrixFile) -> Matrix:
    resolve_analysis(job, file.vocabulary.analysis, file.name)
    matrix = file.matrix(job.budget.threads if file.values > WORTH_THREADS else 1)
    job.report.facts.setdefault("input", f"{file.name}, as a matrix of {matrix.kind}")
    job.report.tally.add(Event.DOCUMENT, file.rows)
    return matrix


def wrong_kind(matrix: Matrix, name: str, purpose: str) -> DataError:
    return DataError(
        f"{name} holds {KINDS[matrix.kind]}, and {purpose} needs counts.\n"
        "Give the text, or a matrix from bowcli vectorize or hash without --norm or --binary."
    )


def require_counts(matrix: Matrix, name: str, purpose: str, *, or_binary: bool = True) -> None:
    if matrix.kind != "counts" and not (or_binary and matrix.kind == "binary"):
        raise wrong_kind(matrix, name, purpose)


def require_same_analysis(one: Vocabulary, name: str, other: Vocabulary, other_name: str) -> None:
    if option := first_difference(one.analysis, other.analysis):
        raise DataError(
            f"{name} was made with {describe_option(one.analysis, option)}, and {other_name} with "
            f"{describe_option(other.analysis, option)}.\nMake both with the same settings."
        )


def reshaped(job: Job, matrix: Matrix, name: str, columns: Columns | None) -> Matrix:
    """In the given columns, or pruned, if the options ask for that."""
    if matrix.kind == "scores":
        return matrix
    return moved(matrix, name, columns) if columns else _pruned_again(job, matrix, name)


def moved(matrix: Matrix, name: str, columns: Columns) -> Matrix:
    own, target = matrix.vocabulary, columns.vocabulary
    require_same_analysis(own, name, target, columns.name)
    if own.same_columns(target):
        if matrix.kind == "weights" and not np.array_equal(own.count, target.count):
            raise wrong_kind(matrix, name, f"taking the idf of {columns.name}")
        return replace(matrix, vocabulary=target, columns_from=columns.columns_from)
    require_counts(matrix, name, "a change of columns", or_binary=target.hashing is None)
    if not _can_fill(matrix, target):
        lack = "is hashed another way" if own.hashing else "was pruned, or made with --vocab"
        raise DataError(
            f"{name} {lack}, so it cannot fill the columns of {columns.name}.\nGive the text."
        )
    blocks = matrix.blocks.map(FixedColumns(target.terms, target.hashing).place(own.terms).move)
    return replace(matrix, blocks=blocks, vocabulary=target, columns_from=columns.columns_from)


def _can_fill(matrix: Matrix, target: Vocabulary) -> bool:
    if matrix.has_all_terms:
        return True
    if matrix.vocabulary.hashing or target.hashing:
        return False
    return not np.any(StringIndex(matrix.vocabulary.terms).find(target.terms) == MISSING)


def _pruned_again(job: Job, matrix: Matrix, name: str) -> Matrix:
    vocabulary, given = matrix.vocabulary, job.settings.given_for(Pruning)
    if vocabulary.hashing or matrix.columns_from != "corpus":
        if flags := job.settings.flags_for(Pruning):
            raise UsageError(f"{name} has fixed columns, which {flags[0]} cannot change.")
        return matrix
    if not given:
        return matrix
    limits = limits_for(job.settings[Pruning], vocabulary.documents, vocabulary.analysis)
    is_within = bool(within(limits, vocabulary.document_frequency, Tally()).all())
    if vocabulary.limits:
        _check_stricter(limits, vocabulary, given, name, is_within)
    if is_within and vocabulary.width <= (limits.max_features or vocabulary.width):
        return matrix
    require_counts(matrix, name, "pruning")
    part = as_part(vocabulary, shelved(job, matrix), job.shelf)
    return replace(pruned(job, [part], vocabulary, job.settings[Pruning]), kind=matrix.kind)


def _check_stricter(
    limits: Limits, vocabulary: Vocabulary, given: Iterable[str], name: str, is_within: bool
) -> None:
    """Refuses limits that would keep terms which the earlier ones removed."""
    earlier = vocabulary.limits or limits
    was_cut = earlier.max_features == vocabulary.width
    is_looser = {
        "min_df": limits.min_df < earlier.min_df,
        "max_df": limits.max_df > earlier.max_df,
        "max_features": was_cut
        and (not is_within or (limits.max_features or 0) > vocabulary.width),
    }
    if option := next((option for option in given if is_looser[option]), None):
        raise UsageError(
            f"{name} was pruned with {spelled(option, getattr(earlier, option))}, and those "
            "terms are gone.\nGive the text, or leave the option out."
        )
