"""Tells from a file's first bytes that it is no corpus."""

import re

HEAD = 8192
TEXT_EXTENSIONS = (".txt", ".md", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")
TABLE_HEADERS = (
    "document neighbour score",
    "document kept score",
    "document label score",
    "document term weight",
    "document terms",
    "label term score",
    "measure value",
    "column terms",
    "phrase count score",
    "term document_frequency count",
    "term count document_frequency",
    "term document_frequency total_count",
)
_OWN = {
    "vocabulary": rb'\{\s*"format":\s*"bowcli\.vocabulary"',
    "rows": rb'\{"id":"(?:[^"\\]|\\.)*","label":(?:null|"(?:[^"\\]|\\.)*"),"terms":\{',
    "matrix": rb"(?s:PK\x03\x04.{26}bowcli\.json)",
    "export": rb"\(id\)(?:,|\n)|%%MatrixMarket[^\n]*\n% bowcli|# bowcli:"
    rb"|(?:-?[\d.]+\n)*-?[\d.]+(?: \d+:-?[\d.e-]+)+(?:\n|[ \d:]*\Z)(?P<svm>)",
    "table": "|".join(h.replace(" ", "[\t,]") + "[\t,\n]" for h in TABLE_HEADERS).encode()
    + rb'|\{"(?:document|phrase|measure)":"(?:[^"\\]|\\.)*",'
    rb'"(?:neighbour|kept|terms?|count|value)":',
}
_OWN_OUTPUT = re.compile(b"|".join(b"(?P<%b>%b)" % (k.encode(), v) for k, v in _OWN.items()))
_DOCUMENTS = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a Word file or another ZIP archive",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file",
    b"{\\rtf1": "an RTF file",
}


def own_output(head: bytes, name: str = "") -> str | None:
    """Which of bowcli's outputs starts like this, if any."""
    match = _OWN_OUTPUT.match(head)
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
