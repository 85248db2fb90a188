"""What passes between the layers: documents in, and matrices, vocabularies and tables out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from bowcli.arrays.encoded import EncodedStrings
from bowcli.arrays.numbers import number_strings
from bowcli.arrays.packed import PackedTexts
from bowcli.arrays.segments import Array, count_within, offsets, spread
from bowcli.arrays.shelf import Shelf, Stored
from bowcli.arrays.strings import Strings
from bowcli.arrays.threads import Lazy
from bowcli.errors import UsageError
from bowcli.report import Tally
from bowcli.settings.commands import Tfidf
from bowcli.settings.shared import Analysis

type Kind = Literal["counts", "binary", "weights", "scores", "topics"]
WITHOUT_TERMS = ("scores", "topics")  # kinds whose columns are named by documents or by topics
type ColumnsFrom = Literal["corpus", "vocabulary", "list"]
"""Where a matrix's columns came from. With "vocabulary", its statistics are another corpus's."""


type Label = str | tuple[str, ...] | None
"""A document's label, its several labels, or none."""


def each_label(label: Label) -> tuple[str, ...]:
    return (label,) if isinstance(label, str) else label or ()


def has_labels(labels: Sequence[Label]) -> bool:
    return labels.count(None) < len(labels)


def label_text(label: Label) -> str:
    """As one cell of a table: several labels are a JSON list, which reads back as such."""
    return msgspec.json.encode(label).decode() if isinstance(label, tuple) else label or ""


class Batch(Struct):
    """Documents as read. `records` holds them as they were written, if that was asked for."""

    texts: Sequence[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    records: list[bytes] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)
    fields: list[dict[str, str | None]] = field(default_factory=list)  # if they were asked for
    digests: bytes = b""  # if they were asked for, sixteen bytes a text; zeros for a blank one

    def text_list(self) -> list[str]:
        """The texts as a list that can be changed."""
        if not isinstance(self.texts, list):
            self.texts = list(self.texts)
        return self.texts

    def add_texts(self, texts: Sequence[str]) -> None:
        """Packed texts stay so while they are the only ones."""
        if isinstance(texts, PackedTexts) and not self.texts:
            self.texts = texts
        elif texts:
            self.text_list().extend(texts)

    def pad_fields(self) -> None:
        """Gives an empty entry to each document that did not come from a record."""
        self.fields += [{}] * (len(self.texts) - len(self.fields))

    def extend(self, other: Batch) -> None:
        if other.fields:
            self.pad_fields()
            self.fields += other.fields
        self.add_texts(other.texts)
        self.ids += other.ids
        self.labels += other.labels
        self.records += other.records
        self.tally.absorb(other.tally)


class Documents(Struct):
    """All of a batch but its text, encoded: one object is far cheaper to move than thousands."""

    ids_json: bytes
    labels_json: bytes  # empty if no document has a label
    records_msgpack: bytes = b""
    digests: bytes = b""

    @classmethod
    def of(cls, batch: Batch) -> Documents:
        return cls(
            msgspec.json.encode(batch.ids),
            msgspec.json.encode(batch.labels) if has_labels(batch.labels) else b"",
            msgspec.msgpack.encode(batch.records) if batch.records else b"",
            batch.digests,
        )

    def ids(self) -> list[str]:
        return msgspec.json.decode(self.ids_json, type=list[str])

    def labels(self) -> list[Label]:
        if not self.labels_json:
            return [None] * len(self.ids())
        return msgspec.json.decode(self.labels_json, type=list[Label])

    def records(self) -> list[bytes]:
        if not self.records_msgpack:
            return []
        return msgspec.msgpack.decode(self.records_msgpack, type=list[bytes])


NAMELESS = Documents(b"[]", b"")


class Rows(Struct):
    """Consecutive rows of a sparse matrix, columns ascending."""

    sizes: Array  # stored values in each row
    columns: Array
    values: Array
    lengths: Array  # each document's terms, including those that have no column
    documents: Documents

    def where(self, kept: Array) -> Rows:
        if kept.all():
            return self
        places = np.flatnonzero(kept)
        sizes = count_within(places, self.sizes)
        return replace(self, sizes=sizes, columns=self.columns[places], values=self.values[places])

    def take(self, rows: Array) -> Rows:
        """Some of the rows, without their names."""
        places = spread(offsets(self.sizes)[rows], self.sizes[rows])
        cells = self.columns[places], self.values[places]
        return Rows(self.sizes[rows], *cells, self.lengths[rows], NAMELESS)

    def onto(self, shelf: Shelf) -> StoredRows:
        arrays = (self.sizes, self.columns, self.values, self.lengths)
        return StoredRows(*map(shelf.put, (*arrays, *msgspec.structs.astuple(self.documents))))


class StoredRows(Struct):
    sizes: Stored
    columns: Stored
    values: Stored
    lengths: Stored
    ids_json: Stored
    labels_json: Stored
    records_msgpack: Stored
    digests: Stored

    def load(self) -> Rows:
        cells = self.columns.read(), self.values.read()
        return Rows(self.sizes.read(), *cells, self.lengths.read(), self.documents())

    def documents(self) -> Documents:
        encoded = self.ids_json, self.labels_json, self.records_msgpack, self.digests
        return Documents(*(stored.read().tobytes() for stored in encoded))


class Hashing(Struct, frozen=True):
    width: int
    signed: bool


class Weighting(Struct, frozen=True):
    scheme: str  # "nnn" is counts as they are
    norm: str
    k1: float = 1.5
    b: float = 0.75
    binary: bool = False  # whether every count is taken as 1

    def __post_init__(self) -> None:
        """Checks the values as the options are checked, since they may come from a file."""
        Tfidf(self.scheme, self.norm, self.k1, self.b)  # type: ignore[arg-type]


class Limits(Struct, frozen=True, omit_defaults=True):
    """Pruning, in numbers of documents."""

    min_df: int
    max_df: int
    max_features: int | None = None
    min_count: int = 1  # in occurrences; only the search for phrases sets it


class Vocabulary(Struct, kw_only=True):
    """A matrix's columns, which are terms or hashes, and what the corpus says of each."""

    analysis: Analysis
    terms: Strings = field(default_factory=lambda: Strings.of([]))  # none for hashed columns
    hashing: Hashing | None = None
    documents: int = 0  # zero until the statistics are gathered
    words: int = 0  # the sum of the documents' lengths
    document_frequency: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    count: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    pruned: bool = False  # whether the corpus had terms that are not here
    limits: Limits | None = None
    weighting: Weighting | None = None
    classes: list[str] = field(default_factory=list)  # labels, as an .svm file numbers them

    @property
    def width(self) -> int:
        return self.hashing.width if self.hashing else len(self.terms)

    def names(self, columns: Array) -> Strings:
        """The columns' terms or, where they are hashed, their numbers."""
        return number_strings(columns) if self.hashing else self.terms[columns]

    def same_columns(self, other: Vocabulary) -> bool:
        return self.hashing == other.hashing and self.terms.same_as(other.terms)


class Search(Struct, frozen=True):
    """How a matrix of scores was made."""

    metric: str
    weight: str
    top: int | None
    threshold: float | None


class Matrix(Struct, kw_only=True):
    """Rows in blocks, which can be read once. Scores have neighbours' ids for their terms."""

    blocks: Lazy[Rows]
    vocabulary: Vocabulary
    kind: Kind = "counts"
    columns_from: ColumnsFrom = "corpus"
    weighting: Weighting | None = None  # the vocabulary's is only what a later tfidf inherits
    search: Search | None = None

    def dtype(self, asked: str | None) -> str:
        """The type in which its values are handed over."""
        if self.kind in ("counts", "binary"):
            return asked or "int32"
        check_holds_weights(asked)
        return asked or "float32"

    @property
    def has_terms(self) -> bool:
        return self.kind not in WITHOUT_TERMS

    @property
    def has_all_terms(self) -> bool:
        """Whether every term of its text has a column of its own."""
        vocabulary = self.vocabulary
        return self.columns_from == "corpus" and not vocabulary.pruned and not vocabulary.hashing


def check_holds_weights(dtype: str | None) -> None:
    if dtype and dtype.startswith("int"):
        raise UsageError(f"--dtype {dtype} cannot hold weights.\nUse float32 or float64.")


class Sparse(Struct):
    """A whole matrix in memory."""

    sizes: Array
    columns: Array
    values: Array
    lengths: Array
    encoded_ids: EncodedStrings  # to look up a few without decoding all
    labels: list[Label]
    records: list[bytes]
    digests: bytes

    @property
    def ids(self) -> list[str]:
        return self.encoded_ids.decoded

    @classmethod
    def of(cls, blocks: Iterable[Rows]) -> Sparse:
        held = list(blocks)
        labels: list[Label] = []
        for rows in held:
            has_none = not rows.documents.labels_json
            labels += [None] * len(rows.sizes) if has_none else rows.documents.labels()
        return cls(
            np.concatenate([rows.sizes for rows in held], dtype=np.int64),
            np.concatenate([rows.columns for rows in held], dtype=np.int32, casting="unsafe"),
            np.concatenate([rows.values for rows in held]),
            np.concatenate([rows.lengths for rows in held], dtype=np.int64),
            EncodedStrings([(rows.documents.ids_json, len(rows.sizes)) for rows in held]),
            labels,
            [record for rows in held for record in rows.documents.records()],
            b"".join(rows.documents.digests for rows in held),
        )

    def as_rows(self) -> Rows:
        return Rows(self.sizes, self.columns, self.values, self.lengths, NAMELESS)


class Picked(Struct):
    """A table column whose cells are chosen from one list, which is escaped only once."""

    texts: Sequence[str]
    places: Array

    @classmethod
    def all_of(cls, texts: Sequence[str]) -> Picked:
        return cls(texts, np.arange(len(texts)))


class Lists(Struct):
    """A table column whose cells are lists of terms."""

    items: Strings
    sizes: Array
    separator: str = " "


type Cells = Array | Strings | Picked | Lists | list[str]
"""An array of objects may mix whole numbers, fractions and text."""


class Table(Struct):
    """Rows of text and numbers, in blocks that each hold one `Cells` a column."""

    header: Sequence[str]
    blocks: Iterable[Sequence[Cells]]
    whole: tuple[int, int] = (0, 0)  # if it shows only a corner, all the rows and columns

    @classmethod
    def of_measures(cls, measures: Mapping[str, object]) -> Table:
        return cls(("measure", "value"), [[list(measures), np.array([*measures.values()], object)]])
