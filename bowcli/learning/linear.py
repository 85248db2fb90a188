"""A trained linear model, whichever way it was trained. It needs only NumPy."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct
lazy from scipy.sparse import csr_matrix

from bowcli.arrays.segments import Array, look_up, reduce_each
from bowcli.model import Rows
lazy from bowcli.formats.csr import to_csr

MOST_DENSE = 8  # outputs; with more of them, it pays to load SciPy


class Linear(Struct, dict=True):
    """Each output scores a row as coefficients · row + slope × the row's sum + intercept."""

    bounds: Array  # the coefficients, as a sparse row for each output
    columns: Array
    values: Array
    width: int
    slopes: Array
    intercepts: Array

    def scores(self, rows: Rows) -> Array:
        """A row for each document, and a column for each output."""
        values = rows.values.astype(np.float64, copy=False)
        if len(self.intercepts) <= MOST_DENSE:
            each = (look_up(own, rows.columns) * values for own in self._dense)
            products = np.column_stack([reduce_each(np.add, own, rows.sizes) for own in each])
        else:
            products = (to_csr([rows], self.width, "float64") @ self._by_column).toarray()
        sums = reduce_each(np.add, values, rows.sizes)
        return np.asarray(products + np.outer(sums, self.slopes) + self.intercepts)

    def each_output(self) -> Iterator[Array]:
        """Each output's coefficients, as a dense array."""
        for start, stop in zip(self.bounds, self.bounds[1:], strict=False):
            dense = np.zeros(self.width)
            dense[self.columns[start:stop]] = self.values[start:stop]
            yield dense

    @cached_property
    def _dense(self) -> list[Array]:
        return list(self.each_output())

    @cached_property
    def _by_column(self) -> Any:
        shape = len(self.intercepts), self.width
        return csr_matrix((self.values, self.columns, self.bounds), shape).T.tocsr()
