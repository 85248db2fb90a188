"""The file of `--plot`, and the picture that suits a matrix."""

import numpy as np

from bowcli.arrays.segments import Array, largest, owners
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import format_by_name
from bowcli.errors import require_extra
from bowcli.formats import plots
from bowcli.model import Matrix, Sparse, Vocabulary
from bowcli.operations.statistics import ensure_statistics
from bowcli.operations.weigh import weigh
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.weighting import default_weighting
lazy from bowcli.learning.content_words import content_columns

HEAT_MAP = 60  # rows and columns


class Picture:
    def __init__(self, call: Invocation, path: str) -> None:
        self._format, self._report = format_by_name(path, plots.FORMATS, "--plot"), call.report
        require_extra("plot", "matplotlib", "--plot")
        self._destination = call.files.staging.add(path)

    def save(self, draw: plots.Drawing) -> None:
        with self._destination.writing() as file:
            if not plots.save(draw, file, self._format):
                note = "The font lacks some characters; an .svg uses the viewer's fonts."
                self._report.notes.append(note)


def drawing_of(matrix: Matrix, runtime: Runtime, report: Report) -> plots.Drawing:
    if not matrix.has_terms:
        return _corner(matrix, report)
    matrix = ensure_statistics(matrix, runtime, report)
    vocabulary = matrix.vocabulary
    is_signed = vocabulary.hashing and vocabulary.hashing.signed
    if matrix.kind != "weights" and not is_signed:
        matrix = weigh(matrix, default_weighting(vocabulary), runtime, report)
    rows = Sparse.of(matrix.blocks)
    if len(rows.ids) > HEAT_MAP or not len(rows.values):
        report.notes.append(f"A heat map takes up to {HEAT_MAP} rows, so this shows the terms.")
        return plots.frequencies(vocabulary)
    columns, dense = _telling_terms(rows, vocabulary)
    return plots.heat_map(dense, rows.ids, vocabulary.names(columns).tolist(), "weight")


def _telling_terms(rows: Sparse, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """The columns whose weights vary most, in the order of the documents that weigh them most."""
    used = np.unique(rows.columns)
    if len(used) > HEAT_MAP:
        content = np.intersect1d(used, content_columns(vocabulary))
        used = content if len(content) else used
    dense, shown = np.zeros((len(rows.ids), len(used))), np.isin(rows.columns, used)
    dense[owners(rows.sizes)[shown], used.searchsorted(rows.columns[shown])] = rows.values[shown]
    chosen = largest(dense.var(axis=0) if len(dense) > 1 else dense[0], HEAT_MAP)
    chosen = chosen[np.argsort(dense[:, chosen].argmax(axis=0), kind="stable")]
    return used[chosen], dense[:, chosen]


def _corner(matrix: Matrix, report: Report) -> plots.Drawing:
    """Draws the first scores or topic weights. A pair that the search did not list is NaN."""
    rows, names = Sparse.of(matrix.blocks), matrix.vocabulary.terms[:HEAT_MAP].tolist()
    if max(len(rows.ids), matrix.vocabulary.width) > HEAT_MAP:
        report.notes.append(f"The picture has only the first {HEAT_MAP} documents.")
    ids, places, search = rows.ids[:HEAT_MAP], owners(rows.sizes), matrix.search
    dense = np.full((len(ids), len(names)), np.nan if search else 0.0)
    shown = (places < len(ids)) & (rows.columns < len(names))
    dense[places[shown], rows.columns[shown]] = rows.values[shown]
    if search and ids == names and search.metric != "dot":  # a pair scores the same both ways
        dense = np.fmax(dense, dense.T)
    return plots.heat_map(dense, ids, names, search.metric if search else "weight")
