"""Tells from its first bytes whether a file is binary, or one of bowcli's own outputs."""

import json
import re
from collections.abc import Collection

HEAD = 8192
OWN_HEAD = 1 << 20  # enough for the first row of nearly any output
TEXT_EXTENSIONS = (".txt", ".md", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")
TABLE_EXTENSIONS = (".csv", ".tsv", ".jsonl")
DEPFILE_TITLE = b"# bowcli: what the output was made from\n"
MATRIX_ROW = ("id", "label", "terms")
TABLE_HEADERS = {
    ("column", "terms"),
    ("document", "before", "match", "after"),
    ("document", "topic", "weight"),
    ("label", "term", "g2", "log_ratio", "count", "other_count"),
    ("term", "label", "count", "per_10000"),
    ("topic", "share", "terms"),
    ("document", "kept", "score"),
    ("document", "kept", "score", "terms"),
    ("document", "label", "predicted", "score"),
    ("document", "label", "score"),
    ("document", "neighbour", "score"),
    ("document", "neighbour", "score", "terms"),
    ("document", "term", "count", "document_frequency", "idf", "weight"),
    ("document", "term", "weight"),
    ("document", "terms"),
    ("label", "term", "score"),
    ("measure", "value"),
    ("phrase", "count", "score"),
    ("term", "count", "document_frequency", "idf", "weight"),
    ("term", "document_frequency", "count"),
    ("term", "document_frequency", "total_count", "idf"),
    ("term", "document_frequency", "total_count", "idf", "document", "count", "weight"),
}
_STRING = rb'"(?:[^"\\]|\\.)*+"'
_CELL = rb'(?:(?:"[^"]*+")++|[^,\n]*+)'
_SIGNED = {
    "vocabulary": rb'\{\s*"format":\s*"bowcli\.vocabulary"',
    "shards": rb'\{\s*"format":\s*"bowcli\.shards"',
    "matrix": rb"(?s:PK\x03\x04.{26}bowcli\.json)",
    "export": rb"%%MatrixMarket[^\n]*\n% bowcli\n|" + re.escape(DEPFILE_TITLE),
}
_ANY_SIGNED = re.compile(b"|".join(b"(?P<%b>%b)" % (k.encode(), s) for k, s in _SIGNED.items()))
_HEADER_LINE = re.compile(rb"[a-z0-9_\t,]++(?=\n)")
_DENSE_ROW = rb"%b(?(1),%b)(?:,[-\d.e]*+)++" % (_CELL, _CELL)  # with a label if the header has one
_DENSE_CSV = rb"\(id\)(,\(label\))?,[^\n]*+(?:\Z|\n%b(?:\n|\Z))" % _DENSE_ROW
_SVMLIGHT = rb"(?:[-+\w.]++\n)*+[-+\w.]++(?: \d+:-?[\d.e-]+)+(?:\n|[ \d:]*\Z)"
_LONG_ROWS = {
    rb'\{"id":%b,"label":(?:null|%b),"terms":\{' % (_STRING, _STRING): MATRIX_ROW,
    rb'\{"document":%b,"terms":\[' % _STRING: ("document", "terms"),
}
_DOCUMENTS = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "an Office file or another ZIP archive",
    b"\xd0\xcf\x11\xe0": "an old Office file",
    b"{\\rtf1": "an RTF file",
}
_MAGIC = tuple(_DOCUMENTS)
# Most small files skip `own_output` and `binary_kind`: those with no zero byte and none of these
# starts. So each rule of those two needs its start here.
TELLING_STARTS = (
    *_SIGNED.values(),
    *map(re.escape, [*_MAGIC, b'{"', b"(id)"]),
    _HEADER_LINE.pattern,
    _SVMLIGHT,
)


def own_output(head: bytes, name: str = "", text_fields: Collection[str] = ()) -> str | None:
    """Which of bowcli's outputs starts like this, if any.

    A user's table may have the same columns as one of bowcli's, so it counts only if it has none
    of the text fields, and could therefore not be read as documents.
    """
    if signed := _ANY_SIGNED.match(head):
        return signed.lastgroup
    name = name.lower()
    if name.endswith(".csv") and re.match(_DENSE_CSV, head):
        return "export"
    if name.endswith(".svm") and re.match(_SVMLIGHT, head[:HEAD]):
        return "export"
    columns = own_columns(head)
    if not columns or any(field.partition(".")[0].casefold() in columns for field in text_fields):
        return None
    if columns == MATRIX_ROW:
        return "rows"
    return "table" if name.endswith(TABLE_EXTENSIONS) else None


def own_columns(head: bytes) -> tuple[str, ...]:
    """The columns that the first line names, if they are exactly those of a table of bowcli's."""
    if head.startswith(b'{"'):
        return _own_keys(head)
    if not (header := _HEADER_LINE.match(head)):
        return ()
    columns = tuple(re.split("[\t,]", header[0].decode()))
    return columns if columns in TABLE_HEADERS else ()


def _own_keys(head: bytes) -> tuple[str, ...]:
    end = head.find(b"\n")
    if end < 0 and len(head) >= OWN_HEAD:
        return next((keys for start, keys in _LONG_ROWS.items() if re.match(start, head)), ())
    try:
        record = json.loads(head[: max(end, 0)])
    except ValueError, RecursionError:
        return ()
    keys = tuple(record)
    is_row = keys == MATRIX_ROW and isinstance(record["terms"], dict)
    return keys if is_row or keys in TABLE_HEADERS else ()


def is_matrix(head: bytes, name: str) -> bool:
    """Whether the file is meant as a matrix. Only reading it tells if it is bowcli's, and whole."""
    is_npz = head.startswith(b"PK") and (b".npy" in head[:200] or own_output(head) == "matrix")
    return is_npz or name.lower().endswith(".npz")


def binary_kind(head: bytes, name: str = "") -> str | None:
    """What a file is, if its first bytes, recoded as UTF-8, show that it is not text."""
    if head.startswith(_MAGIC):
        return next(kind for magic, kind in _DOCUMENTS.items() if head.startswith(magic))
    head = head[:HEAD]
    if 0 not in head:
        return None
    controls = len(re.findall(rb"[\0-\x08\x0e-\x1a]", head))
    is_stray = name.lower().endswith(TEXT_EXTENSIONS) and controls * 20 < len(head)
    return None if is_stray else "a binary file"


def is_unmarked_wide_text(head: bytes) -> bool:
    """UTF-16 without its mark, or UTF-32, looks binary and must not be passed over as such."""
    return bool(re.match(rb"\0{0,3}(?:[\t\n\r -~]\0{1,3}){6}", head))
