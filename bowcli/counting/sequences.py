"""The terms of a few texts in order, for the entries of a list or a look at the analysis."""

from collections.abc import Sequence
from itertools import islice

from bowcli.arrays.segments import steps
from bowcli.arrays.shelf import in_memory
from bowcli.counting.engine import Engine
from bowcli.model import Batch
from bowcli.report import Tally
from bowcli.settings.shared import Analysis

TEXTS_A_BATCH = 20_000
ROOM = 16 << 20


def terms_in_order(texts: Sequence[str], analysis: Analysis) -> list[list[str]]:
    batches = (Batch(list(texts[step])) for step in steps(len(texts), TEXTS_A_BATCH))
    found: list[list[str]] = []
    engine = Engine(analysis, ROOM, ordered=True)
    for part in engine.parts(engine.scan(batches, Tally()), in_memory(), Tally()):
        for rows, terms in part.spelled_rows():
            spelled = iter(terms.tolist())
            found += (list(islice(spelled, size)) for size in rows.sizes.tolist())
    return found
