"""Weighted rows in memory, less the columns that no pair can share."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.encoded import EncodedStrings
from bowcli.arrays.segments import Array, look_up, reduce_each
from bowcli.arrays.threads import Lazy
from bowcli.model import Rows, Sparse


class Vectors(Struct):
    rows: Sparse
    outside: Array  # each row's sum of squares in the columns left out

    @classmethod
    def of(cls, blocks: Lazy[Rows], wanted: Array | None = None) -> Vectors:
        """`wanted` says of each column whether to keep it."""

        def narrow(rows: Rows) -> tuple[Rows, Array]:
            rows.values = rows.values.astype(np.float32, copy=False)
            if wanted is None:
                return rows, np.zeros(len(rows.sizes))
            kept = look_up(wanted, rows.columns)
            return rows.where(kept), squares(rows.values * ~kept, rows.sizes)

        narrowed = list(blocks.map(narrow))
        outside = np.concatenate([outside for _, outside in narrowed])
        return cls(Sparse.of(rows for rows, _ in narrowed), outside)

    def nameless(self) -> Vectors:
        rows = replace(
            self.rows, encoded_ids=EncodedStrings([]), labels=[], records=[], digests=b""
        )
        return replace(self, rows=rows)

    def __len__(self) -> int:
        return len(self.outside)


def squares(values: Array, sizes: Array) -> Array:
    return reduce_each(np.add, np.square(values, dtype=np.float64), sizes)
