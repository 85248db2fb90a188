"""Chooses and writes the picture of `show --plot`."""

import numpy as np

from bowcli import inspection
from bowcli.arrays.segments import owners
from bowcli.errors import require_extra
from bowcli.formats import plots
from bowcli.model import Matrix, Sparse, Vocabulary
from bowcli.pipeline.counts import with_statistics
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import format_by_name
from bowcli.pipeline.saved import matrix_of
from bowcli.pipeline.sources import open_any

HEAT_MAP = 60  # rows and columns


def plot(job: Job, path: str) -> None:
    format = format_by_name(path, plots.FORMATS, "--plot")
    require_extra("plot", "matplotlib", "--plot")
    picture = job.staging.add(path)
    source = open_any(job)
    if isinstance(source, Vocabulary):
        draw = plots.frequencies(source)
    else:
        draw = _matrix_drawing(job, matrix_of(job, source))
    with picture.writing() as file:
        if not plots.save(draw, file, format):
            job.report.notes.append(
                "The font lacks some characters; an .svg uses the viewer's fonts."
            )


def _matrix_drawing(job: Job, matrix: Matrix) -> plots.Drawing:
    matrix = matrix if matrix.search else with_statistics(job, matrix)
    rows, vocabulary = Sparse.of(matrix.blocks), matrix.vocabulary
    if matrix.search is None and (len(rows.ids) > HEAT_MAP or not len(rows.values)):
        job.report.notes.append(f"A heat map takes up to {HEAT_MAP} rows, so this shows the terms.")
        return plots.frequencies(vocabulary)
    if matrix.search is None:
        names, dense = inspection.grid(rows, vocabulary, HEAT_MAP, HEAT_MAP)
        return plots.heat_map(dense, rows.ids, names, matrix.kind)
    height, width = min(len(rows.ids), HEAT_MAP), min(vocabulary.width, HEAT_MAP)
    if (height, width) != (len(rows.ids), vocabulary.width):
        job.report.notes.append(f"The picture has only the first {HEAT_MAP} documents.")
    dense, places = np.full((height, width), np.nan), owners(rows.sizes)
    shown = (places < height) & (rows.columns < width)
    dense[places[shown], rows.columns[shown]] = rows.values[shown]
    return plots.heat_map(
        dense, rows.ids[:height], vocabulary.terms[:width].tolist(), matrix.search.metric
    )
