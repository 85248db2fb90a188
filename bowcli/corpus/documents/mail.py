"""A mail message: its subject and its decoded body, without attachments."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from functools import partial

from bowcli.corpus.documents.extraction import BadDocument, Extraction
from bowcli.formats.text import MARKS, recode, with_unix_lines
lazy from bowcli.corpus.documents.page import text_of

# Spaces that end a line would keep the library from decoding a transfer encoding.
PADDING = rb"[ \t](?<![ \t\n].)[ \t]*+(?=\n)"
ENCODED_WORD = r"=\?[^?\s]+\?[qQbB]\?[ ->@-~]*\?="
ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def extract(data: bytes, context: Extraction) -> str:
    data = recode(data, "utf-8") if data.startswith(MARKS) else data.removeprefix(BOM_UTF8)
    try:
        message = message_from_bytes(re.sub(PADDING, b"", with_unix_lines(data.lstrip())))
        if not message.keys():
            raise BadDocument.damaged("mail message", "it has no header")
        return "\n\n".join(filter(None, _message_texts(message, context)))
    except RecursionError as error:
        raise BadDocument.damaged("mail message", "it is nested too deeply") from error


def _message_texts(message: Message, context: Extraction) -> Iterator[str]:
    subjects = (value for name, value in message.raw_items() if name.lower() == "subject")
    subject = " ".join(next(subjects, "").split())
    if not subject.isascii():  # raw bytes, which the body's character set may explain
        raw = subject.encode("ascii", "surrogateescape")
        subject = context.decode(raw, message.get_content_charset())
    if "=?" in subject:
        subject = re.sub(f"{ENCODED_WORD}(?: {ENCODED_WORD})*", partial(_decode, context), subject)
    yield re.sub("[\ud800-\udfff]", "\ufffd", subject)
    yield from _body_texts(message, context)


def _decode(context: Extraction, words: re.Match[str]) -> str:
    """Decodes a header's encoded words, and reads their character sets as it does the body's."""
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(context.decode(data, charset) for data, charset in pieces)


def _body_texts(part: Message, context: Extraction) -> Iterator[str]:
    kind, content = part.get_content_type(), part.get_payload()
    if kind in ENCRYPTED:
        raise BadDocument("it is encrypted", "Decrypt it")
    if part.get_content_disposition() == "attachment":
        return
    if isinstance(content, list):
        yield from _texts_of_parts(kind, [p for p in content if isinstance(p, Message)], context)
    elif kind in ("text/plain", "text/html") or kind.startswith("multipart/"):
        # A multipart message that is not a list of parts has lost its boundary.
        data = part.get_payload(decode=True)
        text = context.decode(data if isinstance(data, bytes) else b"", part.get_content_charset())
        if kind == "text/html":
            text = text_of(text, context)
        yield with_unix_lines(text.encode()).decode().strip()


def _texts_of_parts(kind: str, parts: list[Message], context: Extraction) -> Iterator[str]:
    texts_of = _message_texts if kind == "message/rfc822" else _body_texts
    for part in parts:
        texts = list(texts_of(part, context))
        yield from texts
        if kind == "multipart/alternative" and any(texts):  # the others say the same
            return
