import numpy as np

from bowcli.arrays.segments import equal_runs, spread, stable_order
from bowcli.arrays.strings import Strings
from bowcli.counting.columns import FixedColumns
from bowcli.errors import DataError
from bowcli.formats.npz_reader import MatrixFile
from bowcli.formats.tables import write_table
from bowcli.inspection import collision_rate, estimated_terms
from bowcli.model import Hashing, Lists, Matrix, Rows, Table, Vocabulary
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.counts import counted_freely, counted_in
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import FORMATS, Delivery, format_by_name
from bowcli.pipeline.saved import moved, require_counts, saved_matrix
from bowcli.pipeline.sources import Columns, Source, open_source
from bowcli.pipeline.summary import percent
from bowcli.pipeline.weights import scaled
from bowcli.settings.commands import Hash
from bowcli.settings.shared import Analysis, Pruning


def run(job: Job) -> None:
    options = job.settings[Hash]
    delivery = Delivery(job, "matrix", is_weighted=options.norm in ("l1", "l2"))
    if options.collisions:
        format = format_by_name(options.collisions, FORMATS["table"], "--collisions")
        listing = job.staging.add(options.collisions)
    matrix, terms = _hashed(job, open_source(job), options)
    hashing, analysis = matrix.vocabulary.hashing, matrix.vocabulary.analysis
    assert hashing is not None
    if options.collisions:
        if not len(terms):
            raise DataError("A hashed matrix has no terms for --collisions.\nGive the text.")
        with listing.writing() as file:
            write_table(_collisions(terms, hashing), file, format)
    job.budget.require(hashing.width, "So wide a hash", "Use fewer --features, or raise --memory.")
    occupied = np.zeros(hashing.width, bool)

    def mark(rows: Rows) -> Rows:
        occupied[rows.columns] = True
        return rows

    matrix.blocks = matrix.blocks.map(mark)
    norm = options.norm or ("l2" if analysis.compat else "none")
    delivery.matrix(scaled(job, matrix, is_binary=options.binary, norm=norm))
    _describe_collisions(job, int(np.count_nonzero(occupied)), hashing.width)


def _hashed(job: Job, source: Source, options: Hash) -> tuple[Matrix, Strings]:
    """The hashed counts and, where they were needed or known, the terms."""
    if isinstance(source, MatrixFile):
        matrix = saved_matrix(job, source)
        require_counts(matrix, source.name, "hash", or_binary=options.binary)
    else:
        analysis = resolve_analysis(job)
        if not options.collisions:
            return counted_in(job, source, _columns(analysis, options)), Strings.of([])
        matrix = counted_freely(job, source, analysis, Pruning())
    columns = _columns(matrix.vocabulary.analysis, options)
    return moved(matrix, source.name, columns), matrix.vocabulary.terms


def _columns(analysis: Analysis, options: Hash) -> Columns:
    is_signed = bool(analysis.compat) if options.signed is None else options.signed
    hashing = Hashing(options.features, is_signed and not options.binary)  # presence has no sign
    vocabulary = Vocabulary(analysis=analysis, terms=Strings.of([]), hashing=hashing)
    return Columns(vocabulary, "corpus", "this hash")


def _collisions(terms: Strings, hashing: Hashing) -> Table:
    columns = FixedColumns(terms, hashing).place(terms).columns
    order = stable_order(columns)
    runs = equal_runs(columns[order])
    shared = np.flatnonzero(np.diff(runs) > 1)
    firsts, sizes = runs[shared], np.diff(runs)[shared]
    sharers = Lists(terms[order[spread(firsts, sizes)]], sizes, ", ")
    return Table(("column", "terms"), [[columns[order[firsts]], sharers]])


def _describe_collisions(job: Job, occupied: int, width: int) -> None:
    facts, terms = job.report.facts, estimated_terms(occupied, width)
    if terms == np.inf:
        facts["collisions"] = (
            "every column is in use, so nearly all terms collide; raise --features"
        )
        return
    facts["terms"] = f"about {terms:,.0f}, in {occupied:,} columns"
    facts["collisions"] = (
        f"about {percent(collision_rate(terms, width))} of terms share a column; "
        f"{percent(collision_rate(terms, 4 * width))} with --features {4 * width}"
    )
