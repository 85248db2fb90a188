"""Writes a matrix as text for other programs: JSONL, dense CSV, Matrix Market and SVMlight."""

import math
import re
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from bowcli.arrays.numbers import number_strings
from bowcli.arrays.segments import Array, offsets, owners, steps
from bowcli.arrays.strings import Strings, join, join_each
from bowcli.arrays.threads import Lazy
from bowcli.errors import DataError
from bowcli.formats.escaping import as_csv, as_json
from bowcli.model import Label, Matrix, Rows, StoredRows, Vocabulary, each_label, label_text
from bowcli.settings.values import NUMBER

MOST_CSV_COLUMNS = 100_000
MOST_CSV_CELLS = 100_000_000
DENSE_CELLS = 1 << 18  # how many cells of a CSV are made at a time


def jsonl(matrix: Matrix, dtype: str) -> Lazy[bytes]:
    vocabulary = matrix.vocabulary
    quoted = None if vocabulary.hashing else join(as_json(vocabulary.terms), b":")

    def lines(rows: Rows) -> bytes:
        if quoted is None:
            keys: list[Strings | bytes] = [b'"', vocabulary.names(rows.columns), b'":']
        else:
            keys = [quoted[rows.columns]]
        terms = join_each([*keys, _values(rows, dtype)], rows.sizes, b",")
        ids, labels = (
            msgspec.json.Encoder().encode_lines(names).splitlines()
            for names in (rows.documents.ids(), rows.documents.labels())
        )
        # Rows have too many different lengths for `join` to be quick.
        text, stops = terms.buffer.tobytes(), terms.starts + terms.lengths
        cells = map(
            text.__getitem__, map(slice, terms.starts.tolist(), stops.tolist(), strict=True)
        )
        line = b'{"id":%b,"label":%b,"terms":{%b}}\n'
        return b"".join([line % fields for fields in zip(ids, labels, cells, strict=True)])

    return matrix.blocks.map(lines)


def check_dense_size(rows: int, width: int) -> None:
    if width > MOST_CSV_COLUMNS or rows * width > MOST_CSV_CELLS:
        raise DataError(
            f"A dense CSV of {width:,} columns would be too large: the limits are "
            f"{MOST_CSV_COLUMNS:,} columns and {MOST_CSV_CELLS:,} cells.\n"
            "Write .npz, .mtx or .jsonl, or use fewer columns (--max-features, --features)."
        )


def dense_csv(
    vocabulary: Vocabulary, blocks: Sequence[StoredRows], dtype: str, *, header: bool
) -> Iterator[bytes]:
    """The first columns are named (id) and (label), since "id" and "label" can be terms."""
    width = vocabulary.width
    check_dense_size(sum(len(block.sizes) for block in blocks), width)
    has_labels = any(len(block.labels_json) for block in blocks)
    if header:
        names = join(b",", as_csv(vocabulary.names(np.arange(width)))).text()
        yield (b"(id),(label)" if has_labels else b"(id)") + names + b"\n"
    for rows in map(StoredRows.load, blocks):
        names_of_rows = as_csv(rows.documents.ids())
        if has_labels:
            labels = as_csv(list(map(label_text, rows.documents.labels())))
            names_of_rows = join(names_of_rows, b",", labels)
        texts = Strings.concatenate([Strings.of(["0"]), _values(rows, dtype)])
        bounds = offsets(rows.sizes)
        for step in steps(len(rows.sizes), DENSE_CELLS // width + 1):
            cells = np.zeros((step.stop - step.start, width), np.int64)  # places in `texts`
            stored = np.arange(bounds[step.start], bounds[step.stop])
            cells[owners(rows.sizes[step]), rows.columns[stored]] = stored + 1
            lines = join_each([texts[cells.ravel()]], np.full(len(cells), width), b",")
            yield join(names_of_rows[step], b",", lines, b"\n").text()


def matrix_market(
    width: int, blocks: Sequence[StoredRows], dtype: str, threads: int
) -> Iterator[bytes]:
    firsts = offsets(np.array([len(block.sizes) for block in blocks])).tolist()
    field = b"integer" if dtype.startswith("int") else b"real"
    yield b"%%MatrixMarket matrix coordinate " + field + b" general\n% bowcli\n"
    yield b"%d %d %d\n" % (firsts[-1], width, sum(len(block.values) for block in blocks))

    def lines(number: int) -> bytes:
        rows = blocks[number].load()
        places = number_strings(owners(rows.sizes) + firsts[number] + 1)
        return join(places, b" ", _from_one(rows.columns), b" ", _values(rows, dtype), b"\n").text()

    yield from Lazy(range(len(blocks)), threads, lines)


def labels_of(blocks: Sequence[StoredRows]) -> list[str]:
    """The distinct labels. SVMlight cannot say that only some are missing."""
    labels: set[str | None] = set()
    for block in blocks:
        if len(block.sizes):
            encoded = block.labels_json.read().tobytes() or b"[null]"
            labels.update(map(_only_label, set(msgspec.json.decode(encoded, type=list[Label]))))
    if None in labels and len(labels) > 1:
        raise DataError(
            f"{_first_unlabelled(blocks)} has no label, and SVMlight has no way to say so.\n"
            "Label every document or none, or write .npz or .jsonl."
        )
    return sorted(filter(None, labels))


def _only_label(label: Label) -> str | None:
    each = each_label(label)
    if len(each) > 1:
        raise DataError(
            f"A document has the labels {label_text(label)}, and SVMlight takes one.\n"
            "Write .npz or .jsonl."
        )
    return each[0] if each else None


def _first_unlabelled(blocks: Sequence[StoredRows]) -> str:
    documents = (block.load().documents for block in blocks)
    pairs = (pair for some in documents for pair in zip(some.ids(), some.labels(), strict=True))
    return next(id for id, label in pairs if not label)


def numbered_classes(labels: list[str], known: list[str]) -> list[str]:
    """SVMlight's labels are numbers: the places in this list, unless they are numbers already."""
    numbers = {float(label) for label in labels if re.fullmatch(NUMBER, label)}
    if not known and len(numbers) == len(labels) and all(map(math.isfinite, numbers)):
        return []
    return known + sorted(set(labels) - set(known))


def svmlight(
    blocks: Sequence[StoredRows], classes: list[str], dtype: str, threads: int
) -> Lazy[bytes]:
    numbers: dict[str | None, str] = {label: str(place) for place, label in enumerate(classes)}
    numbers[None] = "0"

    def lines(block: StoredRows) -> bytes:
        rows = block.load()
        named = map(_only_label, rows.documents.labels())
        labels = Strings.of([numbers.get(label, label or "") for label in named])
        cells: list[Strings | bytes] = [b" ", _from_one(rows.columns), b":", _values(rows, dtype)]
        return join(labels, join_each(cells, rows.sizes, b""), b"\n").text()

    return Lazy(blocks, threads, lines)


def _values(rows: Rows, dtype: str) -> Strings:
    return number_strings(rows.values.astype(dtype, copy=False))


def _from_one(columns: Array) -> Strings:
    return number_strings(columns + 1)
