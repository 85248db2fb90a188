"""Rows as a SciPy matrix. Importing SciPy is slow, so only the paths that need it come here."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_matrix

from bowcli.arrays.segments import offsets
from bowcli.model import NAMELESS, Rows


def to_csr(blocks: Iterable[Rows], width: int, dtype: str) -> csr_matrix:
    held = list(blocks)
    if not held:
        return csr_matrix((0, width), dtype=dtype)
    bounds = offsets(np.concatenate([rows.sizes for rows in held]))
    index = np.int32 if bounds[-1] < 1 << 31 else np.int64
    columns = np.concatenate([rows.columns for rows in held], dtype=index, casting="unsafe")
    values = np.concatenate([rows.values for rows in held], dtype=dtype, casting="unsafe")
    return csr_matrix((values, columns, bounds.astype(index)), (len(bounds) - 1, width))


def from_csr(matrix: csr_matrix) -> Rows:
    """Each row's columns must be sorted and distinct. Its size stands in for its length."""
    sizes = np.diff(matrix.indptr)
    return Rows(sizes, matrix.indices, matrix.data, sizes, NAMELESS)
