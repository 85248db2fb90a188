"""Tells from a file's first bytes that it is no corpus."""

import re

HEAD = 8192
TEXT_EXTENSIONS = (".txt", ".md", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")
TABLE_HEADERS = (
    "document (?:neighbour|kept) score(?: terms)?",
    "document label score",
    "document term weight",
    "(?:document|column) terms",
    "label term score",
    "measure value",
    "phrase count score",
    "term document_frequency count",
    "term count document_frequency idf weight",
    "term document_frequency total_count idf(?: document count weight)?",
)
_STRING = r'"(?:[^"\\]|\\.)*+"'
_CELL = rf"(?:{_STRING}|[-\d.e]+|null|\[(?:{_STRING},?)*+\])"
_COLUMNS = "neighbour|kept|label|terms?|score|weight|value|(?:total_)?count|idf|document\\w*"
_CUT = r"[^\n]{4000}"  # a first line that runs on past the head
_OWN = {
    "vocabulary": r'\{\s*"format":\s*"bowcli\.vocabulary"',
    "rows": rf'\{{"id":{_STRING},"label":{_CELL},"terms":\{{'
    rf"(?:(?:{_STRING}:[-\d.e]+,?)*+\}}\}}\n|(?={_CUT})(?:{_STRING}:[-\d.e]+,){{10}})",
    "matrix": r"(?s:PK\x03\x04.{26}bowcli\.json)",
    "export": r"\(id\)[,\n]|%%MatrixMarket[^\n]*\n% bowcli|# bowcli:"
    r"|(?:[-\w.]+\n)*[-\w.]+(?: \d+:-?[\d.e-]+)+(?:\n|[ \d:]*\Z)(?P<svm>)",
    "table": "|".join(header.replace(" ", "[\t,]") + "\n" for header in TABLE_HEADERS),
    "records": rf'\{{"(?:document|phrase|measure|term|label|column)":{_CELL}'
    rf'(?:,"(?:{_COLUMNS})":{_CELL})+\}}\n|\{{"document":{_STRING},"terms":\[{_CUT}',
}
_OWN_OUTPUT = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _OWN.items()).encode())
_DOCUMENTS = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a Word file or another ZIP archive",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"{\\rtf1": "an RTF file",
}


def own_output(head: bytes, name: str = "") -> str | None:
    """Which of bowcli's outputs starts like this, if any."""
    match = _OWN_OUTPUT.match(head, 0, HEAD)
    if not match or (match["svm"] is not None and not name.endswith(".svm")):
        return None
    return match.lastgroup


def is_matrix(head: bytes, name: str) -> bool:
    """Whether it is meant as one; reading it will tell whether it is bowcli's, and whole."""
    is_npz = head.startswith(b"PK") and (b".npy" in head[:200] or own_output(head) == "matrix")
    return is_npz or name.lower().endswith(".npz")


def binary_kind(head: bytes, name: str = "") -> str | None:
    """What a file is, if its first bytes, recoded as UTF-8, show that it is not text."""
    for magic, kind in _DOCUMENTS.items():
        if head.startswith(magic):
            return kind
    if b"\0" not in (head := head[:HEAD]):
        return None
    controls = len(re.findall(rb"[\0-\x08\x0e-\x1a]", head))
    is_stray = name.lower().endswith(TEXT_EXTENSIONS) and controls * 20 < len(head)
    return None if is_stray else "a binary file"


def is_unmarked_wide_text(head: bytes) -> bool:
    """UTF-16 without its mark, or UTF-32, looks binary and must not be passed over as such."""
    return bool(re.match(rb"\0{0,3}(?:[\t\n\r -~]\0{1,3}){6}", head))
