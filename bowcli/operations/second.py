"""Counts a second input, such as queries or test documents, in a corpus's columns."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from bowcli.arrays.hash_tables import MISSING, locate
from bowcli.arrays.strings import Strings
from bowcli.corpus.reading import Corpus
from bowcli.counting.columns import FixedColumns, Placement
from bowcli.counting.engine import Engine
from bowcli.counting.parts import Part
from bowcli.formats.npz_reader import MatrixFile
from bowcli.model import Batch, Limits, Matrix, Vocabulary
from bowcli.operations.count import count_parts, merge_parts
from bowcli.operations.recipe import Source
from bowcli.report import Report, Tally
from bowcli.runtime.budget import LARGEST_ROOM
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Analysis


def count_second(
    source: Source | Sequence[str], analysis: Analysis, runtime: Runtime, report: Report
) -> Matrix:
    """A saved matrix as it is, or the counts of a corpus or plain texts in their own columns."""
    if isinstance(source, MatrixFile):
        return source.matrix()
    if isinstance(source, Sequence):
        batch = Batch(list(source), list(source), [None] * len(source))
        engine = Engine(analysis, LARGEST_ROOM)
        parts = list(engine.parts(engine.scan([batch], Tally()), runtime.shelf, Tally()))
    else:
        parts = second_parts(source, analysis, runtime, report)
    limits = Limits(1, sum(part.documents for part in parts))
    return merge_parts(parts, Vocabulary(analysis=analysis), limits, runtime, Tally())


def second_parts(
    corpus: Corpus, analysis: Analysis, runtime: Runtime, report: Report
) -> list[Part]:
    own = Report()  # so that the totals stay those of the first input
    parts = list(count_parts(corpus, analysis, runtime, own))
    report.facts["also read"] = own.facts.get("input", "")
    report.note_events(own.tally)
    report.notes += own.notes
    return parts


def in_corpus_columns(matrix: Matrix, corpus: Vocabulary, ever_had: Strings | None) -> Matrix:
    """Moves the rows to the corpus's columns, and drops the terms that have none.

    With `ever_had`, terms that are not among those either get further columns, of no document.
    """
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
        if len(novel):
            corpus = replace(
                corpus,
                terms=Strings.concatenate([corpus.terms, terms[novel]]),
                document_frequency=np.pad(corpus.document_frequency, (0, len(novel))),
            )
    return replace(matrix, blocks=matrix.blocks.map(placement.move), vocabulary=corpus)
