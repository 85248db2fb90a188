"""Refuses a matrix wherever its kind or its analysis would give a wrong answer."""

from bowcli.errors import DataError
from bowcli.model import Matrix, Vocabulary
from bowcli.operations.analysis import describe_option, first_difference

KINDS = {
    "topics": "topics",
    "weights": "weights",
    "scores": "similarity scores",
    "binary": "only presence",
}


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
