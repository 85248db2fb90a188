"""Counts a second input, such as queries or test documents, in a corpus's columns."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.hash_tables import MISSING, locate
from bowcli.arrays.strings import Strings
from bowcli.counting.columns import FixedColumns, Placement
from bowcli.counting.engine import Engine
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Batch, Limits, Matrix, Vocabulary
from bowcli.pipeline.budget import LARGEST_ROOM
from bowcli.pipeline.counts import merged, text_parts
from bowcli.pipeline.job import Job
from bowcli.pipeline.mapping import check_fields
from bowcli.pipeline.sources import Source
from bowcli.pipeline.summary import note_warnings
from bowcli.report import Tally


def second_matrix(job: Job, source: Source | Sequence[str], corpus: Vocabulary) -> Matrix:
    """A saved matrix as it is, or the counts of inputs or plain texts in their own columns."""
    if isinstance(source, MatrixFile):
        return source.matrix()
    tally, analysis = Tally(), corpus.analysis
    if isinstance(source, Sequence):
        batch = Batch(list(source), list(source), [None] * len(source))
        parts = list(Engine(analysis, LARGEST_ROOM).parts([batch], job.shelf, tally))
    else:
        parts = list(text_parts(job, source, analysis, tally))
        note_warnings(job, tally)
        tally.fields |= job.report.tally.fields
        check_fields(job, tally)
    blank = Vocabulary(analysis=analysis, terms=Strings.of([]))
    return merged(job, parts, blank, Limits(1, sum(part.documents for part in parts)), tally)


def in_corpus_columns(matrix: Matrix, corpus: Vocabulary, ever_had: Strings | None) -> Matrix:
    """Terms that are not among `ever_had` get further columns, of no document; without it, none."""
    terms = matrix.vocabulary.terms
    if corpus.hashing:
        placement = FixedColumns(terms, corpus.hashing).place(terms)
    else:
        columns = locate(terms, corpus.terms)
        novel = np.zeros(0, np.int64)
        if ever_had is not None:
            known = columns if ever_had is corpus.terms else locate(terms, ever_had)
            novel = np.flatnonzero((known == MISSING) & (columns == MISSING))
        columns[novel] = corpus.width + np.arange(len(novel))
        placement = Placement(columns, corpus.width + len(novel))
        corpus = replace(
            corpus,
            terms=Strings.concatenate([corpus.terms, terms[novel]]),
            document_frequency=np.pad(corpus.document_frequency, (0, len(novel))),
        )
    return replace(matrix, blocks=matrix.blocks.map(placement.move), vocabulary=corpus)
