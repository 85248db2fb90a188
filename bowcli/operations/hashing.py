"""Hashed columns, and the terms that collide in them."""

import numpy as np

from bowcli.arrays.segments import equal_runs, spread, stable_order
from bowcli.arrays.strings import Strings
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Hashing, Lists, Matrix, Table, Vocabulary
from bowcli.operations.checks import require_counts
from bowcli.operations.count import count
from bowcli.operations.realign import move
from bowcli.operations.recipe import Columns, Recipe, Source
from bowcli.operations.vectorize import vectorize
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Hash
from bowcli.settings.shared import Analysis


def hashed_columns(analysis: Analysis, options: Hash) -> Columns:
    is_signed = bool(analysis.compat) if options.signed is None else options.signed
    hashing = Hashing(options.features, is_signed and not options.binary)  # presence has no sign
    return Columns(Vocabulary(analysis=analysis, hashing=hashing), "corpus", "this hash")


def hashed_norm(analysis: Analysis, options: Hash) -> str:
    return options.norm or ("l2" if analysis.compat else "none")


def hash_counts(
    source: Source, analysis: Analysis, options: Hash, runtime: Runtime, report: Report
) -> tuple[Matrix, Strings]:
    """The hashed counts and, where `collisions` needs them or a matrix has them, the terms."""
    columns = hashed_columns(analysis, options)
    if not isinstance(source, MatrixFile) and not options.collisions:
        return count(source, Recipe(analysis, columns=columns), runtime, report), Strings.of([])
    matrix = vectorize(source, Recipe(analysis), runtime, report)
    require_counts(matrix, source.name, "hash", or_binary=options.binary)
    return move(matrix, source.name, columns), matrix.vocabulary.terms


def collisions(terms: Strings, hashed: Columns) -> Table:
    columns = hashed.fixed.place(terms).columns
    order = stable_order(columns)
    runs = equal_runs(columns[order])
    shared = np.flatnonzero(np.diff(runs) > 1)
    firsts, sizes = runs[shared], np.diff(runs)[shared]
    sharers = Lists(terms[order[spread(firsts, sizes)]], sizes, ", ")
    return Table(("column", "terms"), [[columns[order[firsts]], sharers]])
