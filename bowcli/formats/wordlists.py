"""Reads stop words, phrases and plain vocabularies: an entry a line, or JSON."""

import csv
import json
import os

from bowcli.analysis.lists import built_in_name, built_in_names
from bowcli.errors import DataError
from bowcli.formats.escaping import from_csv_cell, from_tsv_cell
from bowcli.formats.signatures import binary_kind, own_columns
from bowcli.formats.text import decode_file
from bowcli.settings.locations import is_url, shown
from bowcli.settings.values import Word, text


def list_source(entry: str, as_path: str, option: str, *, in_list: bool) -> str:
    """What an entry of `stop_words` or `phrases` means: a built-in list, a file, or one word."""
    is_built_in = entry in built_in_names() if in_list else built_in_name(entry)
    if option == "stop_words" and is_built_in:
        return entry
    is_file = entry.endswith(".txt") or (("." in entry or "/" in entry) and os.path.isfile(as_path))
    is_word = in_list and not is_file and not is_url(entry)
    return Word(entry) if is_word else as_path


def parse_word_list(data: bytes, path: str, *, keeps_spaces: bool = False) -> list[str]:
    """The entries in order. A table that bowcli wrote gives its first column."""
    source = decode_file(data, path)
    lines = [line for line in source.split("\n") if line.strip()]
    if binary_kind(source[:10].encode()) or "\x01" in source:
        raise DataError(f"{shown(path)}: not a list of words.")
    if source.lstrip().startswith(("[", "{")) and '"' in source:
        return _from_json(source, lines, shown(path))
    if own_columns(source[:100].encode()):
        if "\t" in lines[0]:
            return [from_tsv_cell(line.partition("\t")[0]) for line in lines[1:]]
        return [from_csv_cell(row[0]) for row in csv.reader(lines[1:])]
    if keeps_spaces:
        return list(filter(None, source.split("\n")))
    return [line.strip().partition("\t")[0] for line in lines]


def _from_json(source: str, lines: list[str], name: str) -> list[str]:
    try:
        if source.startswith('{"phrase":"'):
            value = [json.loads(line).get("phrase") for line in lines]
        else:
            value = json.loads(source)
    except (ValueError, RecursionError, AttributeError) as error:
        raise DataError(f"{name}: not valid JSON: {error}.") from error
    if isinstance(value, dict):
        columns = [column for column in value.values() if isinstance(column, int)]
        if sorted(columns) != list(range(len(value))):
            raise DataError(
                f"{name}: neither a bowcli vocabulary nor a {{term: column}} object, "
                f"whose columns would run from 0 to {len(value) - 1}, each once."
            )
        value = sorted(value, key=value.__getitem__)
    if not all(isinstance(e, str) and "\0" not in e and text(e) == e for e in value):
        raise DataError(f"{name}: a list of terms may hold only text.")
    return list(value)
