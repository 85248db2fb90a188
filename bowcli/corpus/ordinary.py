"""The short way with small files of plain text. Whatever is in doubt is left for a closer look."""

import os
import re

from bowcli.corpus.file_list import FileList
from bowcli.corpus.reading import Reading
from bowcli.corpus.recognition import JSON_STARTS, SIGNATURES
from bowcli.formats.identity import is_as_found
from bowcli.formats.signatures import HEAD, TELLING_STARTS
from bowcli.formats.text import MARKS, with_unix_lines
from bowcli.settings.locations import is_url

SMALL_FILE = 1 << 20  # one worker can read all of it, whatever its format turns out to be
READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0)
# Any start that may be a byte-order mark, show a format, or have its file passed over.
_TELLING = b"|".join([*map(re.escape, [*MARKS, *SIGNATURES, *JSON_STARTS]), *TELLING_STARTS])


def small_contents(files: FileList, reading: Reading) -> list[bytes | None]:
    """The bytes of each file that is small, on disk and as it was found."""
    inodes = files.inodes if reading.is_local else [0] * len(files)
    return list(map(_small_content, files.paths, files.sizes, files.times, inodes, strict=True))


def _small_content(path: str, size: int, time: int, inode: int) -> bytes | None:
    if size > SMALL_FILE or is_url(path):
        return None
    try:
        descriptor = os.open(path, READ_BYTES)  # a file object would add half to the time
        try:
            data, status = os.read(descriptor, size + 1), os.fstat(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    is_whole = len(data) == size  # a system may give less than is asked for, or misstate a size
    return data if is_whole and is_as_found(status, size, time, inode) else None


def ordinary_texts(
    contents: list[bytes | None], formats: list[str | None], reading: Reading
) -> list[str] | None:
    """The texts, if each file is surely one document of UTF-8."""
    settings = reading.input
    are_whole = set(formats) <= ({"file"} if settings.split else {"file", None})
    if not are_whole or settings.encoding != "utf-8" or reading.keeps_records:
        return None
    is_telling, texts = re.compile(_TELLING).match, []  # not on import, as most runs need none
    for data in contents:
        if data is None or 0 in data or is_telling(data, 0, HEAD):
            return None
        try:
            texts.append(with_unix_lines(data).decode())
        except UnicodeDecodeError:
            return None
    return texts
