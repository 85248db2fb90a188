"""What the loops of the index and of the search pass around."""

from typing import NamedTuple

from bowcli.loops.kinds import Float32s, Float64s, Int32s, Int64s, UInt8s, UInt16s

COSINE, JACCARD, EUCLIDEAN, DOT = range(4)
ANY, OTHERS, LATER = range(3)  # which rows a query may match, given its own number

LEVELS = 255  # a weight is rounded up to one of this many parts of its column's peak
TILE = 256  # documents
PAIRS = TILE // 2  # sixteen bits hold two levels, one from each half of a tile
TILE_STEPS = 22  # a *step* is the time to add up one posting
GRADES = 80  # a column's grade rises by two when twice as many rows have it
HEADS = 11


class Side(NamedTuple):
    """The rows of the corpus, or of the queries."""

    size: int
    bounds: Int64s
    columns: Int32s
    values: Float32s
    squares: Float64s  # each row's whole sum of squares
    outside: Float64s  # the part of it in columns that were left out


class Documents(NamedTuple):
    """A document is all the rows that no query can tell apart, such as exact copies."""

    size: int
    places: int  # the size, rounded up to whole tiles
    firsts: Int64s  # where each one's rows start in `rows`
    rows: Int64s  # ascending within a document
    leaders: Int64s  # each one's first row
    norms: Float64s  # what its values are divided by, to give weights of norm 1 at most
    least_norm: float
    largest_norm: float
    scoring_steps: int  # of one exact score


class Index(NamedTuple):
    """For each column, the documents that have it.

    A *posting* is one document and its level. Where many of `TILE` neighbouring documents have
    the column, a *tile* holds all their levels, which the processor adds many at a time.
    """

    peaks: Float64s  # each column's largest weight
    grades: UInt8s  # zero for a column that no pair can share
    starts: Int64s  # of each column's postings
    documents: Int32s
    levels: UInt8s
    tile_starts: Int64s  # of each column's tiles
    tile_places: Int32s  # each tile's first document
    tile_levels: UInt16s


class Heads(NamedTuple):
    """Head 0 is all the columns, and head n those whose grade is `grade + n` or more."""

    grade: int
    levels: UInt16s  # for each head in turn, the documents' norms in it, as levels times 256
    typical: Float64s  # each head's usual norm


class Strangers(NamedTuple):
    """Only for Euclidean distance, by which a document that shares no term can be near."""

    size: int
    by_square: Int64s  # documents by rising sum of squares, and then by first row
    next_square: Int64s  # for each place there, the next that has a larger sum


class Goal(NamedTuple):
    metric: int
    top: int
    floor: float  # the least closeness, as a float32 holds it
    candidates: int


class Terms(NamedTuple):
    """One thread's room for a query. `values` is zero between queries."""

    values: Float32s  # by column
    columns: Int32s  # from the rarest to the most frequent
    steps: Int64s  # for each number of those columns, the work of adding them up,
    rest_norms: Float64s  # the norm of the others' weights,
    rest_peaks: Float64s  # and the most that the others can add to any document


class Sums(NamedTuple):
    """One thread's room for adding up. `totals` is zero between queries."""

    totals: UInt16s  # by document
    noted: Int32s  # the documents whose totals are worth a look
    tops: UInt16s  # the largest bound in each run of documents
    listed: Int32s  # the documents that are to be scored
    bins: Int32s  # for sorting a query's terms by grade
    factors: UInt16s  # one factor, repeated


class Results(NamedTuple):
    """One thread's results, query after query. The current query's are a heap."""

    room: int
    closeness: Float32s
    rows: Int64s
    turn: Int32s  # one number, which each query raises
    scored_in: Int32s  # for each document, the last turn that scored it
