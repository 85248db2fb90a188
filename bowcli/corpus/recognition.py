"""Tells an input's format: from the options, from its name, or from its first bytes."""

import json
import re
from typing import Any

from bowcli.corpus.json_shapes import has_text, lists_of_documents
from bowcli.corpus.reading import Origin
from bowcli.formats.signatures import HEAD
from bowcli.settings.shared import Input

COMPRESSIONS = (".gz", ".bgz", ".bz2", ".xz", ".zst", ".zstd")
RECORD_EXTENSIONS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "spreadsheet"),
}
EXTENSIONS = RECORD_EXTENSIONS | {
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".eml": "eml",
    ".mbox": "mbox",
    **dict.fromkeys((".srt", ".vtt"), "subtitles"),
}
PROSE_EXTENSIONS = (".txt", ".md", ".rst")
SIGNATURES = {b"__label__": "fasttext", b"%PDF-": "pdf", b"PAR1\x15": "parquet"}
_STARTS = tuple(SIGNATURES)
JSON_STARTS = (b"{", b"[")
TITLES = {
    "file": "text",
    "line": "one document a line",
    "paragraph": "one document a paragraph",
    "jsonl": "JSONL",
    "json": "JSON",
    "csv": "CSV",
    "tsv": "TSV",
    "parquet": "Parquet",
    "spreadsheet": "a spreadsheet",
    "fasttext": "fastText",
    "pdf": "PDF",
    "docx": "Word",
    "html": "HTML",
    "eml": "mail",
    "mbox": "a mailbox",
    "subtitles": "subtitles",
}


def is_packed(name: str) -> bool:
    return name.lower().endswith(COMPRESSIONS)


def extension_of(name: str) -> str:
    """In lower case, and below that of any compression."""
    name = name.lower().rpartition("/")[2]
    name = name.rpartition(".")[0] if name.endswith(COMPRESSIONS) else name
    return name[name.rfind(".") :] if "." in name else ""


def stated_format(name: str, settings: Input) -> str | None:
    """What the options or the name say. None if the content decides."""
    if settings.input_format:
        as_text = {"text": settings.split or "file", "lines": "line"}
        return as_text.get(settings.input_format, settings.input_format)
    return EXTENSIONS.get(extension_of(name))


def shown_format(head: bytes, origin: Origin, settings: Input) -> str:
    """For an input whose name says nothing. `head` is its start, as UTF-8.

    `ordinary_texts` relies on its looking for no start but `SIGNATURES` and `JSON_STARTS`.
    """
    if head.startswith(_STARTS):
        return next(format for start, format in SIGNATURES.items() if head.startswith(start))
    if settings.split:
        return settings.split
    if origin.is_pipe:
        return json_form(head, None, settings)
    if head.startswith(JSON_STARTS) and _holds_records(head, origin.name, settings):
        return json_form(head, "json", settings)
    return "file"


def _holds_records(head: bytes, name: str, settings: Input) -> bool:
    """Many files only happen to be JSON, so an uncompressed one must have the text field."""
    if is_packed(name) and extension_of(name) not in PROSE_EXTENSIONS:
        return json_form(head, None, settings) != "line"
    first = first_object(head)
    return not extension_of(name) and first is not None and has_text(first, settings)


def json_form(head: bytes, stated: str | None, settings: Input) -> str:
    """JSON Lines, other JSON or, where nothing was stated, lines of text."""
    if re.match(rb'\s*(\[\s*\{\s*["}]|\{[ \t\r]*\n|\{\r)', head):
        return "json"
    if not stated and not re.match(rb"""\s*\{\s*["'}]""", head[:HEAD]):
        return "line"
    lines = head.lstrip().split(b"\n", 2)
    first = first_object(head)
    second_line = lines[1] if len(lines) > 1 else b""
    if settings.records or (stated == "json" and not first and not first_object(second_line)):
        return "json"
    if stated == "jsonl" or second_line.strip():
        return "jsonl"
    if first:
        return "json" if _may_be_table(first, settings) else "jsonl"
    is_cut_short = len(lines) == 1 and len(head) > HEAD
    return "json" if is_cut_short else "jsonl"


def _may_be_table(record: dict[str, Any], settings: Input) -> bool:
    has_plain_text = any(isinstance(record.get(field), str) for field in settings.text_field)
    return not has_plain_text or bool(lists_of_documents(record, settings))


def first_object(head: bytes) -> dict[str, Any] | None:
    """The JSON object on the first line, if that line holds one."""
    try:
        value = json.loads(head.lstrip().partition(b"\n")[0].decode(errors="replace"))
    except ValueError, RecursionError:
        return None
    return value if isinstance(value, dict) else None
