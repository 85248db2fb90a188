"""Turns the cells of a Parquet table into the values that JSON would have given."""

import json
import re
from base64 import b64encode
from contextlib import suppress
from typing import Any

lazy import pyarrow

from bowcli.corpus.reading import Reading
from bowcli.corpus.records import Record
from bowcli.formats.text import recode
from bowcli.model import Batch


def is_plain(cells: list[Any]) -> bool:
    """Whether every cell can be used as it is, with no bytes to decode and nothing nested."""
    return set(map(type, cells)) <= {str, int, float, bool, type(None)}


def values_of(array: Any) -> list[Any]:
    """Python has no type for nanoseconds, nor for a string that is not valid UTF-8."""
    if "[ns" not in str(array.type):
        with suppress(UnicodeDecodeError):
            return list(array.to_pylist())
    return list(map(_value, array))


def _value(scalar: Any) -> Any:
    if not scalar.is_valid:
        return None
    if isinstance(scalar, pyarrow.StructScalar):
        return {name: _value(inner) for name, inner in scalar.items()}
    if isinstance(scalar, pyarrow.ListScalar):
        return values_of(scalar.values)
    if isinstance(scalar, pyarrow.DictionaryScalar):
        return _value(scalar.value)
    if getattr(scalar.type, "unit", None) == "ns":
        return _as_python_writes_times(scalar.cast("string").as_py())
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return scalar.as_buffer().to_pybytes()


def _as_python_writes_times(text: str) -> str:
    text = re.sub(r"\.0{9}|(?<=\.\d{6})000", "", text.replace("Z", "+0000"))
    return re.sub(r"([-+]\d\d)(\d\d)$", r"\1:\2", text) if ":" in text else text


class _Skipped(Exception):
    """A document's bytes are not text, and the tally says so."""


def is_usable(record: Record, name: str, number: int, reading: Reading, batch: Batch) -> bool:
    """Checks sizes, and decodes the text that older writers store as bytes."""

    def decoded(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(decoded, value))
        if isinstance(value, dict):
            return {key: decoded(inner) for key, inner in value.items()}
        if not isinstance(value, bytes):
            return value
        data = recode(value, reading.input.encoding)
        if (text := reading.decode(data, batch, name, number, by_line=False)) is None:
            raise _Skipped
        return text

    for key, value in record.items():
        if _size(value) > reading.limit:
            reading.reject_large(batch, f"{name}:{number}")
            return False
        try:
            record[key] = value if type(value) is str else decoded(value)
        except _Skipped:
            return False
    return True


def _size(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    return sum(map(_size, value)) if isinstance(value, list | tuple) else 0


def rows_as_json(table: Any, kept: list[int], encoding: str) -> list[bytes]:
    def spell(value: Any) -> str:
        if not isinstance(value, bytes):
            return str(value)
        try:
            return recode(value, encoding).decode()
        except UnicodeDecodeError:  # such as a picture
            return b64encode(value).decode()

    columns = dict(zip(table.schema.names, map(values_of, table.columns), strict=True))
    rows = ({name: values[index] for name, values in columns.items()} for index in kept)
    return [json.dumps(row, ensure_ascii=False, default=spell).encode() + b"\n" for row in rows]
