"""What the extractors share: their context, and how they refuse a document."""

from collections.abc import Callable
from importlib import import_module
from io import BytesIO
lazy from zipfile import ZipFile

from msgspec import Struct
lazy import webencodings

from bowcli.corpus.reading import Reading
from bowcli.formats.text import recode
from bowcli.model import Batch
from bowcli.settings.values import encoding

MODULES = {"pdf": "pdf", "docx": "word", "html": "page", "eml": "mail", "subtitles": "subtitles"}
# Browsers read these character sets as the larger ones that contain them.
SUPERSETS = {"gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}


class BadDocument(Exception):
    """A document that cannot be read. If it has no cause, it has been reported already."""

    def __init__(self, cause: str = "", cure: str = "") -> None:
        self.cause, self.cure = cause, cure

    @classmethod
    def encrypted(cls) -> BadDocument:
        return cls("it is encrypted", "Save it without a password")

    @classmethod
    def damaged(cls, what: str, error: object) -> BadDocument:
        detail = str(error).partition("\n")[0].rstrip(".")[:200]
        return cls(f"not a readable {what}: {detail}", "Fetch or save it again")

    def report(self, reading: Reading, batch: Batch, place: str) -> None:
        if self.cause:
            reading.reject(batch, place, self.cause, self.cure)


class TooLarge(BadDocument):
    def report(self, reading: Reading, batch: Batch, place: str) -> None:
        reading.reject_large(batch, place)


class Extraction(Struct):
    """One document's context."""

    reading: Reading
    batch: Batch
    name: str
    line: int = 1

    @property
    def is_split(self) -> bool:
        """Whether lines and paragraphs must be those that a person sees."""
        return self.reading.input.is_split

    def decode(self, data: bytes, declared: str | None = None) -> str:
        """By the character set that the document declares, or else by the option."""
        stated = _codec(declared) if declared else None
        utf8 = recode(data, stated or self.reading.input.encoding)
        text = self.reading.decode(
            utf8, self.batch, self.name, self.line, by_line=False, declared=stated
        )
        if text is None:
            raise BadDocument
        return text

    def extract(self, format: str, data: bytes) -> str:
        module = import_module(f"{__package__}.{MODULES[format]}")
        extract: Callable[[bytes, Extraction], str] = module.extract
        if len(data) > self.reading.limit:
            raise TooLarge
        text = extract(data, self)
        if len(text) > self.reading.limit:
            raise TooLarge
        return text


def _codec(label: str) -> str | None:
    """Reads a label as browsers do, so Latin-1 means cp1252. ASCII and unknown ones give None."""
    if "ascii" in label.lower():
        return None
    if (known := webencodings.lookup(label)) and known.name != "replacement":
        label = known.codec_info.name
    try:
        return SUPERSETS.get(label) or encoding(label)
    except ValueError:
        return None


def check_archive(data: bytes, limit: int) -> None:
    """Refuses an Office file that is too large, packed or unpacked, or that is encrypted."""
    if len(data) > limit:
        raise TooLarge
    if data.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in data:
        raise BadDocument.encrypted()
    if data.startswith(b"PK"):
        try:
            size = sum(member.file_size for member in ZipFile(BytesIO(data)).infolist())
        except Exception as error:  # a damaged archive raises many kinds
            raise BadDocument.damaged("archive", error) from error
        if size > limit:
            raise TooLarge
