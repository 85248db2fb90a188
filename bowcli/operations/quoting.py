"""Adds documents' own fields to the tables that are about them."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from bowcli.arrays.segments import Array
from bowcli.corpus.keeping import Kept
from bowcli.errors import UsageError
from bowcli.model import Cells, Picked, Table

type Lookup = Callable[[Array], list[Kept]]
"""Gives what was kept of the documents in these rows."""


def with_fields(table: Table, names: Sequence[str], lookups: Mapping[str, Lookup]) -> Table:
    """`lookups` has an entry for each column of ids that is to get the fields.

    Such a column is picked from the ids of consecutive documents. A block that picks from another
    list than the one before is about the next documents.
    """
    if not names:
        return table
    if not all(column in table.header for column in lookups):
        raise UsageError("This table has no column of documents for --field.\nLeave it out.")
    header = [
        f"{column}_{name}" if len(lookups) > 1 or name in table.header else name
        for column in lookups
        for name in names
    ]
    numberings = {column: _Numbering() for column in lookups}

    def blocks() -> Iterator[Sequence[Cells]]:
        for block in table.blocks:
            added: list[Cells] = []
            for column, look_up in lookups.items():
                ids = block[table.header.index(column)]
                kept = look_up(numberings[column].rows(ids)) if isinstance(ids, Picked) else [None]
                added += (as_cells([k and k.value(name) for k in kept]) for name in names)
            yield [*block, *added]

    return Table([*table.header, *header], blocks())


def as_cells(values: Sequence[object]) -> Array:
    return np.fromiter(values, object, len(values))


class _Numbering:
    def __init__(self) -> None:
        self._ids: Sequence[str] = ()
        self._first = 0

    def rows(self, picked: Picked) -> Array:
        if picked.texts is not self._ids:
            self._ids, self._first = picked.texts, self._first + len(self._ids)
        return np.asarray(self._first + picked.places, np.int64)
