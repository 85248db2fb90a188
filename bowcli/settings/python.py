"""Which options the Python interface takes. `make reference` writes its signatures from this."""

from typing import Annotated, Literal

from bowcli.settings.commands import WIDEST_HASH, Hash, Tfidf
from bowcli.settings.options import Group, Option, options_of
from bowcli.settings.shared import Analysis, Output, Pruning, Reuse, Run, WordLists, choice
from bowcli.settings.values import whole_number


class Vectorizing(Group, frozen=True):
    """In Python, these choose among the jobs of `tfidf`, `vectorize` and `hash`."""

    weight: Annotated[
        Literal["tfidf", "count", "binary"],
        choice("What the values are: tfidf, count or binary.", "tfidf", "count", "binary"),
    ] = "tfidf"
    features: Annotated[
        int | None,
        Option("Hash the terms into this many columns.", whole_number(1, WIDEST_HASH), "N"),
    ] = None


def _all_of(*groups: type[Group]) -> dict[str, type[Group]]:
    return {name: group for group in groups for name in options_of(group)}


VECTORIZER = {
    **_all_of(Vectorizing, Analysis, WordLists, Reuse, Pruning, Tfidf),
    "binary": Hash,
    "signed": Hash,
    "dtype": Output,
    **_all_of(Run),
}
"""Each parameter, and the group that declares it."""
