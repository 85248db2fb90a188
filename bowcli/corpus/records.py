"""Takes the text, id and label from records, whichever format they came in."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any
from unicodedata import normalize

from msgspec import Struct

from bowcli.arrays.packed import PackedTexts
from bowcli.corpus.keeping import Keeping
from bowcli.corpus.reading import Origin, Reading
from bowcli.errors import DataError
from bowcli.model import Batch
from bowcli.report import listing
from bowcli.settings.shared import Input

ABSENT: Any = ...
SAMPLE = 1000  # so many items of a list show which fields it has
WHOLE = "\0"  # the key of a table's row as it was written, where all its fields are kept
type Record = dict[str, Any]
type Column = Sequence[Any]


class Records(Struct):
    origin: Origin
    values_of: Callable[[str], Column | None]  # a wanted key's column; None if all lack it
    numbers: Sequence[int]  # each one's line, or its place in a file that has no lines
    written: Callable[[int], bytes]  # a record as the file has it, or else as JSON
    dicts: Sequence[Record] = ()  # needed only where all fields are kept

    @classmethod
    def of_dicts(
        cls,
        origin: Origin,
        dicts: Sequence[Record],
        numbers: Sequence[int],
        written: Callable[[int], bytes],
    ) -> Records:
        def values_of(key: str) -> Column:
            return [record.get(key, ABSENT) for record in dicts]

        return cls(origin, values_of, numbers, written, dicts)

    @classmethod
    def of_columns(
        cls, origin: Origin, columns: Mapping[str, Column], numbers: Sequence[int]
    ) -> Records:
        """Records that all have the text, and that need not be written back."""

        def written(index: int) -> bytes:
            record = {key: values[index] for key, values in columns.items()}
            return json.dumps(record, default=str).encode()

        return cls(origin, columns.get, numbers, written)

    def place(self, index: int) -> str:
        return f"{self.origin.name}:{self.numbers[index]}"

    def column(self, field: str) -> Column:
        """A key that is the whole field, dots and all, beats reaching inside."""
        values = self._under(field)
        if (shared := dict(self.origin.partitions).get(field)) is not None:
            return [shared if value is ABSENT else value for value in values]
        if "." not in field:
            return values
        first, *path = field.split(".")
        pairs = zip(values, self._under(first), strict=True)
        return [_reach(outer, path) if whole is ABSENT else whole for whole, outer in pairs]

    def _under(self, key: str) -> Column:
        return self.values_of(key) or [ABSENT] * len(self.numbers)


def find_columns(header: Sequence[str], reading: Reading, name: str) -> dict[str, int]:
    """Each wanted key's column in a table, whatever the letter case and spacing of its name."""
    columns = {}
    for key in reading.wanted_keys:
        alike = [i for i, cell in enumerate(header) if _plain(cell) == _plain(key)]
        found = [i for i in alike if header[i] == key] or alike
        if len(found) > 1:
            raise DataError(f"{name}: {len(found)} columns are named '{key}'.\nRename all but one.")
        if found:
            columns[key] = found[0]
    return columns


def _plain(name: str) -> str:
    return normalize("NFKC", " ".join(name.split()).casefold())


def add_records(found: Records, reading: Reading, batch: Batch) -> None:
    settings = reading.input
    columns = list(map(found.column, settings.text_field))
    ids = _names(found.column(settings.id_field))
    labels = _labels(found.column(settings.label_field))
    for field, column in zip(settings.text_field, columns, strict=True):
        if isinstance(column, PackedTexts) or not _is_absent(column):
            batch.tally.fields.add(field)
    for field, names in ((settings.id_field, ids), (settings.label_field, labels)):
        if any(names):
            batch.tally.fields.add(field)
    texts = columns[0]
    kept: Sequence[int] = range(len(texts))
    are_strings = isinstance(texts, PackedTexts) or set(map(type, texts)) == {str}
    if len(columns) > 1 or not are_strings:
        rows = enumerate(zip(*columns, strict=True))
        texts = [_text(cells, found, index, reading, batch) for index, cells in rows]
        kept = [index for index, text in enumerate(texts) if text is not None]
        texts, ids, labels = ([values[i] for i in kept] for values in (texts, ids, labels))
    if reading.keeping:
        batch.pad_fields()
        fields = _kept_fields(found, reading.keeping, batch)
        batch.fields += fields if len(kept) == len(fields) else [fields[index] for index in kept]
    batch.add_texts(texts)
    if not all(ids):
        ids = [id or found.place(index) for id, index in zip(ids, kept, strict=True)]
    batch.ids += ids
    batch.labels += [found.origin.label] * len(texts) if settings.label_from else labels
    if reading.keeps_records:
        batch.records += map(found.written, kept)


def _kept_fields(found: Records, keeping: Keeping, batch: Batch) -> list[dict[str, str | None]]:
    if keeping.all_fields:
        wholes = [record.get(WHOLE, record) for record in found.dicts]
        if set(map(type, chain.from_iterable(map(dict.values, wholes)))) == {str}:
            return wholes
        return [{name: _name(value) for name, value in whole.items()} for whole in wholes]
    fields: list[dict[str, str | None]] = [{} for _ in found.numbers]
    for name in keeping.names:
        for own, value in zip(fields, found.column(name), strict=True):
            if value is not ABSENT:
                own[name] = _name(value)
                batch.tally.fields.add(name)
    return fields


def note_fields(names: Iterable[str], batch: Batch) -> None:
    """For the summary, which says how to use these."""
    batch.tally.hints.update({"_id", "title"}.intersection(map(_plain, names)))


def missing_text(settings: Input, present: Sequence[str]) -> tuple[str, str]:
    """The cause and the cure."""
    wanted = " or ".join(f"'{field}'" for field in settings.text_field)
    listed = listing([name[:40] for name in present], 20)
    return f"no field {wanted}; the fields are: {listed or 'none'}", "Name one with --text-field"


def record_lists(record: Record, depth: int = 3) -> dict[str, Record]:
    """The paths of the lists of objects inside, each with the fields of its first objects."""
    found = {}
    for key, value in record.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            first = (item for item in value[:SAMPLE] if isinstance(item, dict))
            found[key] = {name: None for item in first for name in item}
        elif isinstance(value, dict) and depth > 1:
            found |= {f"{key}.{path}": one for path, one in record_lists(value, depth - 1).items()}
    return found


def _reach(value: Any, path: list[str]) -> Any:
    """A number picks from a list; any other step is taken in each of its items."""
    if not path or value is None:
        return value
    if isinstance(value, dict):
        return _reach(value.get(path[0], ABSENT), path[1:])
    if not isinstance(value, list):
        return ABSENT
    if path[0].isdecimal():
        return _reach(value[int(path[0])], path[1:]) if int(path[0]) < len(value) else ABSENT
    found = [inner for item in value if (inner := _reach(item, path)) is not ABSENT]
    return found if found or not value else ABSENT


def _text(
    cells: Sequence[Any], found: Records, index: int, reading: Reading, batch: Batch
) -> str | None:
    pieces = []
    todo = [cell for cell in reversed(cells) if cell is not ABSENT]
    if not todo:
        record = json.loads(found.written(index).decode(errors="replace"))
        cause, cure = missing_text(reading.input, list(record))
        lists, wanted = record_lists(record), reading.input.text_field[0]
        if holders := [path for path, fields in lists.items() if wanted in fields]:
            cure += f", as in --text-field {holders[0]}.{wanted}"
        elif lists and list(found.numbers) == [1]:
            cure += f", or name a list of records ({listing(list(lists), 5)}) with --records"
        reading.reject(batch, found.place(index), cause, cure)
        return None
    while todo:
        value = todo.pop()
        if isinstance(value, list):
            todo += reversed(value)
        elif isinstance(value, dict) and id(value) not in map(id, cells) and "text" in value:
            todo.append(value["text"])  # a run of rich text in a list, as chat exports have
        elif isinstance(value, dict):
            cause = f"the text field holds an object with the fields: {', '.join(list(value)[:20])}"
            reading.reject(batch, found.place(index), cause, "Reach inside with --text-field a.b")
            return None
        elif piece := _name(value):
            pieces.append(piece)
    return "\n".join(pieces)


def _is_absent(values: Column) -> bool:
    return not values or (values[0] is ABSENT and values.count(ABSENT) == len(values))


def _labels(values: Column) -> Column:
    if _is_absent(values) or list not in set(map(type, values)):
        return _names(values)
    return [several_labels(value) if type(value) is list else _name(value) for value in values]


def several_labels(values: Iterable[Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_name, values))))


def _names(values: Column) -> Column:
    if _is_absent(values):
        return [None] * len(values)
    kinds = set(map(type, values))
    if kinds == {int}:
        return list(map(repr, values))
    return values if kinds == {str} and all(values) else list(map(_name, values))


def _name(value: Any) -> str | None:
    """A value as text. pandas writes a missing one as NaN, and then 7 as 7.0."""
    if isinstance(value, str):
        return value or None
    if value is None or value is ABSENT or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
