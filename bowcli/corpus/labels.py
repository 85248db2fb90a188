"""Labels that come from a document's id: by a pattern, or by a table."""

import os
import re
from collections.abc import Iterator

from msgspec import Struct

from bowcli.errors import UsageError
from bowcli.model import Batch, Label
from bowcli.report import Event

FOUND = "label from the id"  # in a tally's hints, once some document has got one


class Labeller(Struct):
    pattern: re.Pattern[str] | None = None
    table: dict[str, Label] | None = None

    @classmethod
    def by_pattern(cls, source: str) -> Labeller:
        try:
            pattern = re.compile(source)
        except (re.error, RecursionError, OverflowError) as error:
            raise UsageError(f"--label-pattern: {error}.") from error
        if pattern.groups > 1:
            raise UsageError("--label-pattern: more than one group.\nWrite the others as (?:...).")
        return cls(pattern)

    def apply(self, batch: Batch) -> None:
        batch.labels = list(map(self._label, batch.ids))
        missing = [id for id, label in zip(batch.ids, batch.labels, strict=True) if label is None]
        batch.tally.add(Event.NO_LABEL, len(missing), *missing)
        if len(missing) < len(batch.ids):
            batch.tally.hints.add(FOUND)

    def _label(self, id: str) -> Label:
        if self.pattern:
            match = self.pattern.search(id)
            return (match[self.pattern.groups] or None) if match else None
        assert self.table is not None
        return next((self.table[name] for name in _names_for(id) if name in self.table), None)


def _names_for(id: str) -> Iterator[str]:
    """The id; then, as a path, with fewer of its folders; then those without their extension."""
    yield id
    path = re.sub(r"(\.\w+):\d+$", r"\1", id).replace(os.sep, "/")  # a line or paragraph of a file
    stem = re.sub(r"\.[A-Za-z]\w*$", "", path)
    for name in (path, stem):
        parts = name.split("/")
        yield from ("/".join(parts[first:]) for first in range(len(parts)))
