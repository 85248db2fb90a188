"""A web page, in the character set that it declares."""

import re

from bowcli.analysis.html import TooDeep, html_text
from bowcli.corpus.documents.extraction import BadDocument, Extraction

DECLARATION = (
    rb"""(?is)<!--.*?(?:-->|\Z)|<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)"""
    rb"""\s*=\s*["']?\s*([\w:.-]+)"""
)
HEAD = 1 << 16  # the standard says 1024 bytes, and browsers look further


def extract(data: bytes, context: Extraction) -> str:
    labels = (match[1].decode() for match in re.finditer(DECLARATION, data[:HEAD]) if match[1])
    declared = next(labels, None)
    if declared and declared.lower().startswith("utf-16"):
        declared = "utf-8"  # in real UTF-16, the pattern would not have found the declaration
    return text_of(context.decode(data, declared), context)


def text_of(markup: str, context: Extraction) -> str:
    try:
        return html_text(markup, paragraphs=context.is_split)
    except TooDeep as error:
        raise BadDocument(error.cause, "Mend it") from error
