"""Chooses and writes the picture of `show --plot`."""

import numpy as np

from bowcli import inspection
from bowcli.arrays.segments import owners
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import format_by_name
from bowcli.errors import require_extra
from bowcli.formats import plots
from bowcli.model import Matrix, Sparse, Vocabulary
from bowcli.operations.statistics import ensure_statistics
from bowcli.operations.vectorize import vectorize

HEAT_MAP = 60  # rows and columns


def plot(call: Invocation, path: str) -> None:
    format = format_by_name(path, plots.FORMATS, "--plot")
    require_extra("plot", "matplotlib", "--plot")
    picture = call.files.staging.add(path)
    source = call.open_any()
    if isinstance(source, Vocabulary):
        draw = plots.frequencies(source)
    else:
        matrix = vectorize(source, call.recipe(source), call.runtime, call.report)
        draw = _matrix_drawing(call, matrix)
    with picture.writing() as file:
        if not plots.save(draw, file, format):
            call.report.notes.append(
                "The font lacks some characters; an .svg uses the viewer's fonts."
            )


def _matrix_drawing(call: Invocation, matrix: Matrix) -> plots.Drawing:
    matrix = matrix if matrix.search else ensure_statistics(matrix, call.runtime, call.report)
    rows, vocabulary = Sparse.of(matrix.blocks), matrix.vocabulary
    if matrix.search is None and (len(rows.ids) > HEAT_MAP or not len(rows.values)):
        call.report.notes.append(
            f"A heat map takes up to {HEAT_MAP} rows, so this shows the terms."
        )
        return plots.frequencies(vocabulary)
    if matrix.search is None:
        names, dense = inspection.grid(rows, vocabulary, HEAT_MAP, HEAT_MAP)
        return plots.heat_map(dense, rows.ids, names, matrix.kind)
    height, width = min(len(rows.ids), HEAT_MAP), min(vocabulary.width, HEAT_MAP)
    if (height, width) != (len(rows.ids), vocabulary.width):
        call.report.notes.append(f"The picture has only the first {HEAT_MAP} documents.")
    dense, places = np.full((height, width), np.nan), owners(rows.sizes)
    shown = (places < height) & (rows.columns < width)
    dense[places[shown], rows.columns[shown]] = rows.values[shown]
    return plots.heat_map(
        dense, rows.ids[:height], vocabulary.terms[:width].tolist(), matrix.search.metric
    )
