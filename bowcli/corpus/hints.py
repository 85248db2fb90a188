"""Notes for an input that was read without a fault, but perhaps not as its owner meant."""

import re
from collections.abc import Iterator

from bowcli.corpus.recognition import first_object
from bowcli.report import Tally
from bowcli.settings.shared import Input

LINES = 20  # only the first lines are looked at
WRAPPED = range(55, 101)  # lengths of the lines of wrapped prose


def other_reading(head: bytes, format: str) -> str | None:
    """Suggests another way to read a lone text that was read whole, or as a document a line."""
    lines = head.decode(errors="replace").strip("\r\n").splitlines()[:LINES]
    if len(lines) < 2 or not all(map(str.strip, lines)):
        return None
    if all(first_object(line.encode()) for line in lines[:2]):
        return "It looks like JSON Lines; if so, give --input-format jsonl."
    if table := _table_format(lines[: max(len(lines) - 1, 2)]):  # the last line may be cut short
        return f"It looks like a table; if so, give --input-format {table}."
    if format == "file" and len(lines) > 2 and not _is_wrapped(lines):
        return "It was read as one document; for one a line, give --split line."
    return None


def _table_format(lines: list[str]) -> str | None:
    tabs = {line.rstrip().count("\t") for line in lines}
    if len(tabs) == 1 and tabs != {0}:
        return "tsv"
    if re.match(r'(?i)(.{0,200}[,; ])?"text"|(.{0,200}[,;])?text([,;]|$)', lines[0]):
        return "csv"
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    widths = {len(re.findall(r"[,;](?! )", line)) for line in bare}
    return "csv" if len(widths) == 1 and widths != {0} else None


def _is_wrapped(lines: list[str]) -> bool:
    run_on = sum(len(line) in WRAPPED and not line.endswith(tuple(".!?")) for line in lines)
    return run_on > len(lines) / 2


def unused_fields(tally: Tally, settings: Input) -> Iterator[str]:
    if settings.id_field in tally.fields:
        return
    if "_id" in tally.hints:
        yield "The records have an _id; to use it, give --id-field _id."
    if "title" in tally.hints and settings.text_field == ("text",):
        yield "The records have a title; to count it, give --text-field title --text-field text."
