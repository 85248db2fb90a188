"""Moves a finished matrix to other columns, or prunes it again."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.hash_tables import MISSING, StringIndex
from bowcli.counting.merge import as_part
from bowcli.counting.pruning import limits_for, within
from bowcli.errors import DataError, UsageError
from bowcli.model import Limits, Matrix, Vocabulary
from bowcli.operations.checks import require_counts, require_same_analysis, wrong_kind
from bowcli.operations.count import prune_parts
from bowcli.operations.passes import shelve
from bowcli.operations.recipe import Columns, Recipe
from bowcli.report import Tally
from bowcli.runtime.resources import Runtime
from bowcli.settings.options import spelled


def realign(matrix: Matrix, name: str, recipe: Recipe, runtime: Runtime, tally: Tally) -> Matrix:
    if not matrix.has_terms:
        return matrix
    if recipe.columns:
        return move(matrix, name, recipe.columns)
    return _prune_again(matrix, name, recipe, runtime, tally)


def move(matrix: Matrix, name: str, columns: Columns) -> Matrix:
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
    blocks = matrix.blocks.map(columns.fixed.place(own.terms).move)
    return replace(matrix, blocks=blocks, vocabulary=target, columns_from=columns.columns_from)


def _can_fill(matrix: Matrix, target: Vocabulary) -> bool:
    if matrix.has_all_terms:
        return True
    if matrix.vocabulary.hashing or target.hashing:
        return False
    return not np.any(StringIndex(matrix.vocabulary.terms).find(target.terms) == MISSING)


def _prune_again(
    matrix: Matrix, name: str, recipe: Recipe, runtime: Runtime, tally: Tally
) -> Matrix:
    vocabulary, given = matrix.vocabulary, recipe.pruning.stated()
    if vocabulary.hashing or matrix.columns_from != "corpus" or not given:
        return matrix
    limits = limits_for(recipe.pruning, vocabulary.documents, vocabulary.analysis)
    is_within = bool(within(limits, vocabulary.document_frequency, Tally()).all())
    if vocabulary.limits:
        _check_stricter(limits, vocabulary, given, name, is_within)
    if is_within and vocabulary.width <= (limits.max_features or vocabulary.width):
        return matrix
    require_counts(matrix, name, "pruning")
    part = as_part(vocabulary, shelve(matrix, runtime), runtime.shelf)
    return replace(prune_parts([part], vocabulary, recipe, runtime, tally), kind=matrix.kind)


def _check_stricter(
    limits: Limits, vocabulary: Vocabulary, given: Iterable[str], name: str, is_within: bool
) -> None:
    """Refuses limits that would keep terms which the earlier ones removed."""
    earlier = vocabulary.limits or limits
    was_cut = earlier.max_features == vocabulary.width
    needs_cut_terms = not is_within or (limits.max_features or 0) > vocabulary.width
    is_looser = {
        "min_df": limits.min_df < earlier.min_df,
        "max_df": limits.max_df > earlier.max_df,
        "max_features": was_cut and needs_cut_terms,
    }
    if option := next((option for option in given if is_looser[option]), None):
        raise UsageError(
            f"{name} was pruned with {spelled(option, getattr(earlier, option))}, and those "
            "terms are gone.\nGive the text, or leave the option out."
        )
