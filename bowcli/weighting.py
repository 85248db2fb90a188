"""Counts to weights: a term frequency, times an inverse document frequency, then a norm."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bowcli.arrays.segments import Array, look_up, reduce_each
from bowcli.errors import DataError
from bowcli.model import Rows, Vocabulary, Weighting

RAW = "nnn"  # the scheme that leaves counts as they are


class Context(Struct):
    """What a term frequency may depend on beside the count."""

    rows: Rows
    weighting: Weighting
    mean_length: float

    def each(self, by_row: Array) -> Array:
        return np.repeat(by_row, self.rows.sizes)

    def row_mean(self, counts: Array) -> Array:
        totals = reduce_each(np.add, counts.astype(np.int64), self.rows.sizes)
        return self.each(totals / self.rows.sizes.clip(1))

    def row_max(self, counts: Array) -> Array:
        return self.each(reduce_each(np.maximum, counts, self.rows.sizes))

    def saturation(self) -> Array:
        k1, b = self.weighting.k1, self.weighting.b
        return self.each(k1 * (1 - b + b * self.rows.lengths / self.mean_length))


class Frequency(Struct):
    formula: str
    of: Callable[[Array, Context], Array]
    needs_length: bool = False  # which a binary matrix's ones do not add up to
    is_linear: bool = False  # and so has a meaning for signed counts


class Rarity(Struct):
    formula: str
    of: Callable[[Array, int], Array]  # from df and N
    can_be_zero: bool = False


def _damped(counts: Array, log: np.ufunc) -> Array:
    """1 + log count, looked up where counts are small, which is far quicker."""
    most = int(counts.max(initial=0))
    if most >= len(counts):
        return np.asarray(1 + log(counts, dtype=np.float64))
    return look_up(np.append(0, 1 + log(np.arange(1, most + 1))), counts)


FREQUENCIES = {
    "n": Frequency("count", lambda count, _: count.astype(np.float64), is_linear=True),
    "l": Frequency("(1 + log10 count)", lambda count, _: _damped(count, np.log10)),
    "a": Frequency(
        "(0.5 + 0.5 count / max)", lambda count, c: 0.5 + 0.5 * count / c.row_max(count)
    ),
    "b": Frequency("1", lambda count, _: np.ones(len(count))),
    "L": Frequency(
        "(1 + log10 count) / (1 + log10 mean)",
        lambda count, c: _damped(count, np.log10) / (1 + np.log10(c.row_mean(count))),
    ),
    "ln": Frequency("(1 + ln count)", lambda count, _: _damped(count, np.log)),
    "share": Frequency(
        "count / length",
        lambda count, c: count / c.each(c.rows.lengths),
        needs_length=True,
        is_linear=True,
    ),
    "bm25": Frequency(
        "count / (count + k1 (1 - b + b length / mean length))",
        lambda count, c: count / (count + c.saturation()),
        needs_length=True,
    ),
}
# A term in no document has no textbook idf, and gets no weight.
RARITIES = {
    "n": Rarity("", lambda df, _: np.ones(len(df))),
    "t": Rarity(
        "log10(N/df)",
        lambda df, n: np.where(df > 0, np.log10(n / df.clip(1)), 0),
        can_be_zero=True,
    ),
    "p": Rarity(
        "max(0, log10((N-df)/df))",
        lambda df, n: np.where(df > 0, np.log10(((n - df) / df.clip(1)).clip(1)), 0),
        can_be_zero=True,
    ),
    "smooth": Rarity("(ln((1+N)/(1+df)) + 1)", lambda df, n: np.log((1 + n) / (1 + df)) + 1),
    "bm25": Rarity(
        "ln(1 + (N-df+0.5)/(df+0.5))", lambda df, n: np.log(1 + (n - df + 0.5) / (df + 0.5))
    ),
}
NAMED = {
    "sublinear": ("ln", "smooth", "l2"),
    "sklearn": ("n", "smooth", "l2"),
    "textbook": ("share", "t", "none"),
    "bm25": ("bm25", "bm25", "none"),
}


def factors(scheme: str) -> tuple[Frequency, Rarity, str]:
    """A scheme's two factors, and its own norm."""
    smart = scheme[0], scheme[1], "l2" if scheme[2] == "c" else "none"
    frequency, rarity, norm = NAMED.get(scheme, smart)
    return FREQUENCIES[frequency], RARITIES[rarity], norm


def default_weighting(vocabulary: Vocabulary) -> Weighting:
    """What the vocabulary was last weighted with, or else the default scheme."""
    scheme = "sklearn" if vocabulary.analysis.compat else "sublinear"
    return vocabulary.weighting or Weighting(scheme, "l2")


def formula(weighting: Weighting) -> str:
    frequency, rarity, _ = factors(weighting.scheme)
    text = " × ".join(filter(None, [frequency.formula, rarity.formula]))
    if weighting.scheme == "bm25":
        text += f", k1 {weighting.k1:g}, b {weighting.b:g}"
    if weighting.binary:
        text += ", every count taken as 1"
    if weighting.norm != "none":
        text += f", {weighting.norm} norm"
    return text if weighting.scheme == RAW else f"{weighting.scheme}: {text}"


def idf_of(weighting: Weighting, frequency: Array, documents: int) -> Array:
    rarity = factors(weighting.scheme)[1]
    if len(frequency) <= documents:
        return rarity.of(frequency, documents)
    # With more columns than documents, a table of every frequency needs smaller working arrays.
    return rarity.of(np.arange(documents + 1), documents)[frequency]


class Weigher:
    """Weighs blocks of counts in float64, and rounds once."""

    def __init__(
        self, weighting: Weighting, vocabulary: Vocabulary, dtype: str = "float32"
    ) -> None:
        self._weighting, self._dtype = weighting, dtype
        frequency, rarity, _ = factors(weighting.scheme)
        if vocabulary.hashing and vocabulary.hashing.signed and not frequency.is_linear:
            raise DataError(
                f"Signed hashing gives negative counts, which the {weighting.scheme} scheme cannot "
                "weigh.\nHash with --no-signed. Signed counts suit only the schemes "
                "that are linear in the count, such as sklearn."
            )
        self._mean_length = vocabulary.words / vocabulary.documents if vocabulary.words else 1.0
        self.idf = None
        if rarity.formula:
            self.idf = idf_of(weighting, vocabulary.document_frequency, vocabulary.documents)
        self._leaves_zeros = self.idf is not None and not self.idf.all()

    def __call__(self, rows: Rows) -> Rows:
        weights = self.weights(rows)
        weighted = replace(rows, values=weights.astype(self._dtype, copy=False))
        return weighted.where(weights != 0) if self._leaves_zeros else weighted

    def weights(self, rows: Rows) -> Array:
        """One for each count, before rounding."""
        rows = binary(rows) if self._weighting.binary else rows
        context = Context(rows, self._weighting, self._mean_length)
        weights = factors(self._weighting.scheme)[0].of(rows.values, context)
        if self.idf is not None:
            weights *= look_up(self.idf, rows.columns)
        if self._weighting.norm != "none":
            weights /= context.each(_norms(weights, rows.sizes, self._weighting.norm))
        return weights


def _norms(weights: Array, sizes: Array, norm: str) -> Array:
    if norm == "l1":
        norms = reduce_each(np.add, np.abs(weights), sizes)
    else:
        norms = np.sqrt(reduce_each(np.add, weights * weights, sizes))
    return np.where(norms > 0, norms, 1)


def binary(rows: Rows) -> Rows:
    return replace(rows, values=np.ones(len(rows.values), np.uint8))
