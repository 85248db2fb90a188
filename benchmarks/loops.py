"""What a user would write to read each format: a loop over its library."""

import email
import mailbox
import re
from email import policy


def pdf(path):
    import pypdfium2

    yield "\n".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def docx(path):
    from docx import Document

    yield "\n".join(paragraph.text for paragraph in Document(path).paragraphs)


def html(path):
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(path.read_bytes(), encoding=True)
    tree.strip_tags(["script", "style"])
    yield tree.text(separator=" ")


def eml(path):
    message = email.message_from_bytes(path.read_bytes(), policy=policy.default)
    yield f"{message['subject']}\n{message.get_body().get_content()}"


def mbox(path):
    for message in mailbox.mbox(path):
        yield f"{message['subject']}\n{message.get_payload(decode=True).decode()}"


def srt(path):
    yield re.sub(r"(?m)^\d+\n.*-->.*\n", "", path.read_text("utf-8"))


def xlsx(path):
    from python_calamine import CalamineWorkbook

    rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    return (text for _, text in rows[1:])


def fasttext(path):
    return (line.partition(" ")[2] for line in path.open(encoding="utf-8"))


READERS = {f".{read.__name__}": read for read in (pdf, docx, html, eml, mbox, srt, xlsx, fasttext)}
