"""A classifier as a file: NumPy arrays and JSON in a zip archive, with nothing pickled."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import BinaryIO
from zipfile import ZipFile

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array
from bowcli.errors import DataError
from bowcli.formats.npz import MODEL_FORMAT, npy, write_archive
from bowcli.formats.text import read_bytes
from bowcli.formats.versions import VERSION, check_version, damage_reported
from bowcli.formats.vocabulary import check_statistics, parse_vocabulary, vocabulary_json
from bowcli.learning.classifier import Features, Model
from bowcli.learning.linear import Linear
from bowcli.model import Hashing, Vocabulary, Weighting
from bowcli.settings.commands import WIDEST_HASH, Classify
from bowcli.settings.locations import shown
from bowcli.settings.shared import Analysis

COEFFICIENTS = ("bounds", "columns", "values", "slopes", "intercepts")


class Trained(Struct):
    """A model with all that it takes to label text. `vocabulary` gives the counts' columns."""

    model: Model
    vocabulary: Vocabulary
    labels: list[str]


class _Description(Struct):
    format: str
    version: int
    model: str
    labels: list[str]
    several_labels: bool
    analysis: Analysis
    weighting: Weighting | None
    binary: bool
    hashing: Hashing | None
    documents: int
    words: int


def write_classifier(classifier: Trained, file: BinaryIO) -> None:
    write_archive(_members(classifier), file, compress=False)


def _members(classifier: Trained) -> Iterator[tuple[str, Iterable[bytes | memoryview]]]:
    model, vocabulary = classifier.model, classifier.vocabulary
    features, statistics = model.features, model.features.statistics
    description = _Description(
        format=MODEL_FORMAT,
        version=VERSION,
        model=model.kind,
        labels=classifier.labels,
        several_labels=model.is_multiple,
        analysis=vocabulary.analysis,
        weighting=features.weighting,
        binary=features.is_binary,
        hashing=vocabulary.hashing,
        documents=statistics.documents,
        words=statistics.words,
    )
    yield "bowcli.json", [msgspec.json.encode(description)]
    arrays = {name: getattr(model.linear, name) for name in COEFFICIENTS}
    if vocabulary.hashing:
        arrays["hashes"] = np.array(
            [features.columns, statistics.document_frequency, statistics.count]
        )
    else:
        kept = replace(statistics, terms=vocabulary.terms[features.columns], pruned=True)
        yield "vocabulary.json", vocabulary_json(kept)
    for name, array in arrays.items():
        yield f"{name}.npy", npy([array.ravel()], array.dtype.name, array.shape)


def read_classifier(path: str) -> Trained:
    data, name = read_bytes(path), shown(path)
    if not data.startswith(b"PK"):
        raise _no_model(name)
    with damage_reported(name, "model"), ZipFile(BytesIO(data)) as archive:
        has_description = "bowcli.json" in archive.namelist()
        content = msgspec.json.decode(archive.read("bowcli.json")) if has_description else {}
        if content.get("format") != MODEL_FORMAT:
            raise _no_model(name)
        check_version(content.get("version"), name)
        return _classifier(msgspec.convert(content, _Description), archive, name)


def _no_model(name: str) -> DataError:
    return DataError(f"{name}: not a model.\nGive a file from bowcli classify --save first.")


def _classifier(saved: _Description, archive: ZipFile, name: str) -> Trained:
    def array(member: str) -> Array:
        return np.lib.format.read_array(archive.open(f"{member}.npy"), allow_pickle=False)

    if saved.hashing:
        columns, frequency, count = array("hashes")
        check_statistics(frequency, count, saved.documents, saved.words)
        vocabulary = Vocabulary(analysis=saved.analysis, hashing=saved.hashing)
        totals = {"documents": saved.documents, "words": saved.words}
        statistics = replace(vocabulary, document_frequency=frequency, count=count, **totals)
    else:
        statistics = vocabulary = parse_vocabulary(archive.read("vocabulary.json"), name)
        columns = np.arange(vocabulary.width)
    bounds, places, values, slopes, intercepts = map(array, COEFFICIENTS)
    linear = Linear(bounds, places, values, len(columns), slopes, intercepts)
    _check(linear, saved, columns, vocabulary.width)
    features = Features(columns, vocabulary.width, statistics, saved.weighting, saved.binary)
    kind = Classify(model=saved.model).model  # the settings refuse an unknown one
    model = Model(kind, features, linear, np.arange(len(saved.labels)), saved.several_labels)
    return Trained(model, vocabulary, saved.labels)


def _check(linear: Linear, saved: _Description, columns: Array, width: int) -> None:
    outputs, labels = len(linear.intercepts), len(saved.labels)
    is_sound = (
        (outputs == labels or (outputs, labels, saved.several_labels) == (1, 2, False))
        and len(linear.slopes) == outputs == len(linear.bounds) - 1
        and linear.bounds[0] == 0
        and np.all(np.diff(linear.bounds) >= 0)
        and linear.bounds[-1] == len(linear.columns) == len(linear.values)
        and np.all((linear.columns >= 0) & (linear.columns < linear.width))
        and np.all((columns >= 0) & (columns < width))
        and (not saved.hashing or width <= WIDEST_HASH)
    )
    if not is_sound:
        raise ValueError("its coefficients do not fit its labels and terms")
