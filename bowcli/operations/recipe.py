"""What decides a matrix's columns."""

from functools import cached_property

from msgspec import Struct, field

from bowcli.corpus.reading import Corpus
from bowcli.counting.columns import FixedColumns
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import ColumnsFrom, Vocabulary
from bowcli.settings.shared import Analysis, Pruning

type Source = Corpus | MatrixFile
"""What a matrix can be made from: text, or a saved matrix."""


class Columns:
    """Columns that are fixed in advance. Messages call them by `name`."""

    def __init__(self, vocabulary: Vocabulary, columns_from: ColumnsFrom, name: str) -> None:
        self.vocabulary, self.columns_from, self.name = vocabulary, columns_from, name

    @cached_property
    def fixed(self) -> FixedColumns:
        return FixedColumns(self.vocabulary.terms, self.vocabulary.hashing)


class Recipe(Struct, frozen=True):
    """The text's own terms, pruned, unless `columns` are given."""

    analysis: Analysis
    pruning: Pruning = field(default_factory=Pruning)
    columns: Columns | None = None
    is_for_presence: bool = False  # under `compat`, `max_features` then ranks by documents
    needs_terms: bool = True  # if not, words that give no term are no error

    @property
    def ranks_by_documents(self) -> bool:
        """With binary=True, scikit-learn ranks the ones."""
        return bool(self.analysis.compat and self.is_for_presence)
