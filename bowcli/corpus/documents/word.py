"""Word's .docx: the body with its tables and text boxes, and then its notes."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from typing import IO
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from bowcli.corpus.documents.extraction import BadDocument, Extraction, check_archive

SIGNS = {"p": "\n\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
# Formatting, a second copy of a drawing for older readers, tracked changes, and phonetic guides.
PASSED_OVER = frozenset({"pPr", "Fallback", "del", "moveFrom", "rt"})


def extract(data: bytes, context: Extraction) -> str:
    check_archive(data, context.reading.limit)
    try:
        with ZipFile(BytesIO(data)) as archive:
            pieces = [text for part in _parts(archive) for text in _texts(archive.open(part))]
    except MemoryError:
        raise
    except Exception as error:  # zip and XML readers raise a dozen kinds
        raise BadDocument.damaged("Word file", error) from error
    return "".join(pieces).strip()


def _parts(archive: ZipFile) -> list[str]:
    relations = (element for _, element in iterparse(archive.open("_rels/.rels")))
    (body,) = (
        relation.attrib["Target"].lstrip("/")
        for relation in relations
        if relation.get("Type", "").endswith("/officeDocument")
    )
    notes = (posixpath.join(posixpath.dirname(body), f"{n}notes.xml") for n in ("foot", "end"))
    return [body, *(name for name in notes if name in archive.namelist())]


def _texts(part: IO[bytes]) -> Iterator[str]:
    hidden = 0
    for event, element in iterparse(part, ("start", "end")):
        name = element.tag.rpartition("}")[2]
        if name in PASSED_OVER:
            hidden += 1 if event == "start" else -1
        elif hidden:
            continue
        elif event == "end":
            yield (element.text or "") if name == "t" else SIGNS.get(name, "")
            element.clear()
        elif name == "txbxContent":  # a text box stands within a paragraph
            yield SIGNS["p"]
