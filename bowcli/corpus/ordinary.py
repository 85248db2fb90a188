"""Tells at a glance that some files are plain text, which spares each a dozen checks."""

import re

from bowcli.corpus.reading import Reading
from bowcli.corpus.recognition import JSON_STARTS, SIGNATURES
from bowcli.formats.signatures import HEAD, TELLING_STARTS
from bowcli.formats.text import MARKS, with_unix_lines

# Any start that may be a byte-order mark, show a format, or have its file passed over.
_TELLING = b"|".join([*map(re.escape, [*MARKS, *SIGNATURES, *JSON_STARTS]), *TELLING_STARTS])


def ordinary_texts(
    contents: list[bytes | OSError], formats: list[str | None], reading: Reading
) -> list[str] | None:
    """The texts, if each file is surely one document of UTF-8. None asks for a closer look."""
    settings = reading.input
    are_whole = set(formats) <= ({"file"} if settings.split else {"file", None})
    if not are_whole or settings.encoding != "utf-8" or reading.keeps_records:
        return None
    is_telling, texts = re.compile(_TELLING).match, []
    for data in contents:
        if isinstance(data, OSError) or 0 in data or is_telling(data, 0, HEAD):
            return None
        try:
            texts.append(with_unix_lines(data).decode())
        except UnicodeDecodeError:
            return None
    return texts
