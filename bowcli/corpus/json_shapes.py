"""Tells what a JSON file's one object is: a document, a wrapper around a list, or a table."""

from collections.abc import Iterator

from bowcli.corpus.records import Record, record_lists
from bowcli.settings.shared import Input


def has_text(record: Record, settings: Input) -> bool:
    return any(f in record or f.partition(".")[0] in record for f in settings.text_field)


def lists_of_documents(record: Record, settings: Input) -> list[str]:
    return [path for path, first in record_lists(record).items() if has_text(first, settings)]


def rows_of(table: Record, settings: Input) -> Iterator[Record] | None:
    """The rows, if it is a table in one of the layouts that pandas and `datasets` write."""
    values = list(table.values())
    kinds = set(map(type, values))
    if not has_text(table, settings):
        if _is_split(table):
            return (dict(zip(table["columns"], row, strict=False)) for row in table["data"])
        if kinds == {dict} and all(has_text(row, settings) for row in values):
            return iter(values)
    if not any(field in table for field in settings.text_field):
        return None
    if kinds == {list} and len(table) > 1 and len(set(map(len, values))) == 1:
        return (dict(zip(table, row, strict=True)) for row in zip(*values, strict=True))
    is_indexed = kinds == {dict} and all(column.keys() == values[0].keys() for column in values)
    if is_indexed and (len(table) > 1 or all(map(str.isdigit, values[0]))):
        return ({name: column[key] for name, column in table.items()} for key in values[0])
    return None


def _is_split(table: Record) -> bool:
    names, rows = table.get("columns"), table.get("data")
    if not (isinstance(names, list) and isinstance(rows, list)):
        return False
    return set(map(type, names)) == {str} and set(map(type, rows)) == {list}
