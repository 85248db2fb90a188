"""The vocabulary's JSON. It is written in slices, and read without an object for each term."""

from array import array
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated, Any
from unicodedata import combining, is_normalized, normalize

import msgspec
import numpy as np
from msgspec import Raw, Struct
from msgspec.structs import replace

from bowcli.arrays.ordering import distinct
from bowcli.arrays.segments import Array, steps
from bowcli.arrays.strings import STEP, Strings
from bowcli.errors import DataError
from bowcli.formats.json_strings import decoded_strings
from bowcli.formats.text import MARKS, decode_file, recode
from bowcli.formats.versions import VERSION, check_version, damage_reported, migrate
from bowcli.model import Limits, Vocabulary, Weighting
from bowcli.settings.locations import shown
from bowcli.settings.shared import Analysis

FORMAT = "bowcli.vocabulary"
_Count = Annotated[int, msgspec.Meta(ge=0)]


class _Label(Struct):
    format: Any = None
    version: Any = None


class _Header(Struct, kw_only=True):
    format: str
    version: int
    analysis: Analysis
    weighting: Weighting | None = None
    pruned: bool = False
    limits: Limits | None = None
    classes: list[str] = msgspec.field(default_factory=list)
    documents: int
    words: int


_COPIED_FIELDS = _Header.__struct_fields__[2:]  # a `Vocabulary` has all but the format and version


class _File(_Header, kw_only=True):
    terms: Raw
    document_frequency: list[_Count]
    count: list[_Count]


class _Parameters(Struct):
    parameters: dict[str, str | bool] = msgspec.field(default_factory=dict)


def vocabulary_json(
    vocabulary: Vocabulary, parameters: dict[str, str | bool] | None = None
) -> Iterator[bytes]:
    """`parameters` are those of a Python vectorizer that the rest of the file does not imply."""
    shared = {name: getattr(vocabulary, name) for name in _COPIED_FIELDS}
    header = msgspec.json.encode(_Header(format=FORMAT, version=VERSION, **shared))
    yield msgspec.json.format(header, indent=0)[:-1]
    if parameters:
        yield b',\n "parameters": ' + msgspec.json.encode(parameters)
    for name in ("terms", "document_frequency", "count"):
        yield b',\n "%b": [' % name.encode()
        entries = getattr(vocabulary, name)
        yield from with_commas(_items(entries[step]) for step in steps(vocabulary.width, STEP))
        yield b"]"
    yield b"}\n"


def with_commas(pieces: Iterable[bytes]) -> Iterator[bytes]:
    for place, piece in enumerate(pieces):
        yield b"," + piece if place else piece


def _items(values: Strings | Array) -> bytes:
    if isinstance(values, Strings):
        text = values.packed()
        if not _needs_escapes(text, len(values)):
            return b'"%b"' % text[:-1].tobytes().replace(b"\0", b'","')
    return msgspec.json.encode(values.tolist())[1:-1]


def _needs_escapes(packed: Array, terms: int) -> bool:
    special = (packed < ord(" ")) | (packed == ord('"')) | (packed == ord("\\"))
    return bool(np.count_nonzero(special) > terms)  # each term ends with a zero


def is_vocabulary(data: bytes) -> bool:
    return any(FORMAT.encode(encoding) in data for encoding in ("utf-8", "utf-16-le"))


def parse_vocabulary_file(data: bytes, path: str) -> Vocabulary:
    """A file of its own, which no checksum guards and an editor may have saved again."""
    name = shown(path)
    if data.startswith(MARKS):
        data = decode_file(data, path).encode()
    vocabulary = parse_vocabulary(data, name)
    _compose_if_decomposed(vocabulary)
    ordered, places = distinct(vocabulary.terms, presorted=True)
    if len(ordered) < len(places):
        repeated = ordered[np.flatnonzero(np.bincount(places) > 1)[:1]].tolist()[0]
        raise DataError(f"{name}: the vocabulary is damaged: it has '{repeated}' twice.")
    if np.any(np.diff(places) < 0):  # terms that are out of order are a selection
        vocabulary.pruned = True
    return vocabulary


def saved_parameters(data: bytes, path: str) -> dict[str, str | bool]:
    with damage_reported(shown(path), "vocabulary"):
        return msgspec.json.decode(recode(data, "utf-8"), type=_Parameters).parameters


def _compose_if_decomposed(vocabulary: Vocabulary) -> None:
    """Undoes an editor's NFD, where the analysis could not have given such terms itself."""
    analysis = vocabulary.analysis
    lists = "\0".join([*analysis.stop_words, *analysis.phrases, analysis.token_pattern or ""])
    terms = str(vocabulary.terms.packed().data, "utf-8")
    if not is_normalized("NFD", terms + lists) or is_normalized("NFC", terms + lists):
        return
    if analysis.compat:  # it keeps the text's form, but its word rule gives no combining mark
        is_word_rule = analysis.analyzer == "word" and not analysis.token_pattern
        if not is_word_rule or not any(map(combining, set(terms))):
            return
    compose = partial(normalize, "NFC")
    vocabulary.terms = Strings.split(compose(terms).encode())
    vocabulary.analysis = replace(
        analysis,
        stop_words=tuple(map(compose, analysis.stop_words)),
        phrases=tuple(map(compose, analysis.phrases)),
        token_pattern=analysis.token_pattern and compose(analysis.token_pattern),
    )


def parse_vocabulary(data: bytes, name: str) -> Vocabulary:
    with damage_reported(name, "vocabulary"):
        try:
            file = msgspec.json.decode(data, type=_File)
        except msgspec.ValidationError:
            _check_label(msgspec.json.decode(data, type=_Label), name)
            raise
        _check_label(file, name)
        file.analysis = migrate(file.analysis, file.version)
        frequency, count = _as_array(file.document_frequency), _as_array(file.count)
        file.document_frequency, file.count = [], []  # so that the terms can use their memory
        terms = decoded_strings(bytes(file.terms))
        if not terms.lengths.all():
            raise ValueError("a term is empty")
        if not len(terms) == len(frequency) == len(count):
            raise ValueError("its terms, document_frequency and count differ in length")
        check_statistics(frequency, count, file.documents, file.words)
        shared = {name: getattr(file, name) for name in _COPIED_FIELDS}
        return Vocabulary(terms=terms, document_frequency=frequency, count=count, **shared)


def _as_array(counts: list[int]) -> Array:
    """Python's unsigned arrays take a list in a third of NumPy's time."""
    return np.frombuffer(array("Q", counts), np.int64)


def check_statistics(frequency: Array, count: Array, documents: int, words: int) -> None:
    if not (0 < documents < 1 << 62 and 0 <= words < 1 << 62):
        raise ValueError("its number of documents or words is impossible")
    if np.any((frequency < 0) | (frequency > documents) | (count < frequency)):
        raise ValueError("a term's document frequency is impossible")


def _check_label(label: _Label | _File, name: str) -> None:
    if label.format != FORMAT:
        raise DataError(f"{name}: not a bowcli vocabulary.")
    check_version(label.version, name)
