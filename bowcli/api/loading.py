"""`bowcli.load`."""

import os
from contextlib import closing
from dataclasses import dataclass
from io import BytesIO

from scipy.sparse import csr_matrix

from bowcli.errors import DataError
from bowcli.formats.csr import to_csr
from bowcli.formats.npz_reader import MatrixFile
from bowcli.formats.shard_reader import open_saved_matrix
from bowcli.formats.signatures import HEAD, own_output
from bowcli.formats.text import open_bytes
from bowcli.model import Label, Sparse, has_labels
from bowcli.settings.locations import is_url, shown


@dataclass(frozen=True)
class LoadedMatrix:
    """A matrix, with the names of its rows and columns."""

    matrix: csr_matrix
    """One row a document, in input order."""
    terms: list[str] | None
    """Each column's term, or for similarity scores its document's id. None if hashed."""
    ids: list[str]
    """Each row's id."""
    labels: list[str | list[str] | None] | None
    """Each row's label, or its list of labels. None if no document had one."""

    def __repr__(self) -> str:
        """A notebook would otherwise print every id and term."""
        return "<LoadedMatrix of {:,} rows and {:,} columns>".format(*self.matrix.shape)


def public_label(label: Label) -> str | list[str] | None:
    return list(label) if isinstance(label, tuple) else label


def load(path: str | os.PathLike[str]) -> LoadedMatrix:
    """Opens an `.npz` file or a folder of shards that bowcli wrote, by its path or URL.

    Raises OSError if the file cannot be read, and `bowcli.DataError` if it is damaged, is not
    bowcli's, or comes from a newer bowcli.
    """
    with closing(_open(os.fspath(path))) as file:
        rows, vocabulary = Sparse.of(file.matrix().blocks), file.vocabulary
    return LoadedMatrix(
        matrix=to_csr([rows.as_rows()], vocabulary.width, file.dtype),
        terms=None if vocabulary.hashing else vocabulary.terms.tolist(),
        ids=rows.ids,
        labels=list(map(public_label, rows.labels)) if has_labels(rows.labels) else None,
    )


def _open(path: str) -> MatrixFile:
    if not is_url(path) and not os.path.isdir(path):
        open(path, "rb").close()  # so that an unreadable file raises OSError, not DataError
    if matrix := open_saved_matrix(path):
        return matrix
    with open_bytes(path) as stream:
        head = stream.read(HEAD)
        if own_output(head) == "vocabulary":
            raise DataError(
                f"{shown(path)}: a vocabulary, not a matrix.\nUse bowcli.Vectorizer.load."
            )
        return MatrixFile(BytesIO(head + stream.read()), shown(path))
