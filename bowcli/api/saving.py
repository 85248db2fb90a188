"""A fitted vectorizer as a file that `--vocab` reads, and the parameters that a file implies."""

from contextlib import closing
from typing import Any, BinaryIO

import numpy as np

from bowcli.arrays.shelf import in_memory
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError, UsageError
from bowcli.formats.npz import write_npz
from bowcli.formats.shard_reader import open_saved_matrix
from bowcli.formats.staging import Staging
from bowcli.formats.text import read_bytes
from bowcli.formats.vocabulary import is_vocabulary, saved_parameters, vocabulary_json
from bowcli.model import Batch, Documents, Kind, Matrix, Rows, Weighting
from bowcli.operations.transform import Transformer
from bowcli.settings.locations import shown
from bowcli.settings.shared import TokenizedAnalysis
from bowcli.weighting import RAW

SAVED = ("weight", "binary", "norm", "dtype")


def save(transformer: Transformer, path: str) -> None:
    vocabulary, is_npz = transformer.vocabulary, path.lower().endswith(".npz")
    if isinstance(vocabulary.analysis, TokenizedAnalysis):
        raise UsageError("A file cannot record a tokenizer.\nPickle this vectorizer instead.")
    if vocabulary.hashing and not is_npz:
        raise UsageError("Hashed columns have no vocabulary.\nGive a name that ends in .npz.")
    parameters = _parameters(transformer.kind, transformer.weighting, transformer.dtype)
    if parameters.get("weight") == ("tfidf" if vocabulary.weighting else "count"):
        del parameters["weight"]  # the vocabulary implies it
    staging = Staging()
    try:
        with staging.add(path).writing() as file:
            if is_npz:
                _write_as_matrix(transformer, file)
            else:
                file.writelines(vocabulary_json(vocabulary, parameters))
        staging.commit()
    finally:
        staging.discard()


def implied_parameters(path: str) -> dict[str, Any]:
    """The parameters that reproduce the file's values, as far as it records them."""
    if file := open_saved_matrix(path):
        with closing(file):
            matrix = file.matrix()
            return _parameters(matrix.kind, matrix.weighting, file.dtype)
    data = read_bytes(path)
    if not is_vocabulary(data):
        raise DataError(
            f"{shown(path)}: not a bowcli vocabulary.\nGive a word list to --vocab, and fit."
        )
    return {name: value for name, value in saved_parameters(data, path).items() if name in SAVED}


def _parameters(kind: Kind, weighting: Weighting | None, dtype: str) -> dict[str, Any]:
    parameters: dict[str, Any] = {"weight": "binary" if kind == "binary" else "count"}
    if weighting and weighting.scheme == RAW:
        parameters = {"weight": "binary" if weighting.binary else "count", "norm": weighting.norm}
    elif weighting:
        parameters = {"weight": "tfidf"}
    if dtype != ("float32" if weighting else "int32"):
        parameters["dtype"] = dtype
    return parameters


def _write_as_matrix(transformer: Transformer, file: BinaryIO) -> None:
    """A matrix must have a row, so this has an empty one."""
    zero, shelf = np.zeros(1, np.int64), in_memory()
    documents = Documents.of(Batch(ids=["(empty)"]))
    row = Rows(sizes=zero, columns=zero[:0], values=zero[:0], lengths=zero, documents=documents)
    matrix = Matrix(
        blocks=Lazy([row]),
        vocabulary=transformer.vocabulary,
        kind=transformer.kind,
        columns_from="vocabulary",
        weighting=transformer.weighting,
    )
    write_npz(
        matrix,
        [row.onto(shelf)],
        lambda: map(shelf.put, vocabulary_json(matrix.vocabulary)),
        file,
        dtype=transformer.dtype,
        compress=False,
    )
