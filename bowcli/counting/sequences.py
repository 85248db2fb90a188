"""The terms of a few texts in order, for the entries of a list or a look at the analysis."""

import math
from collections.abc import Sequence
from itertools import islice

from bowcli.arrays.segments import steps
from bowcli.arrays.shelf import Shelf
from bowcli.arrays.strings import Strings
from bowcli.counting.engine import Engine
from bowcli.model import Batch, StoredRows
from bowcli.report import Tally
from bowcli.settings.shared import Analysis

TEXTS_A_BATCH = 20_000
ROOM = 16 << 20


def terms_in_order(texts: Sequence[str], analysis: Analysis) -> list[list[str]]:
    batches = (Batch(list(texts[step])) for step in steps(len(texts), TEXTS_A_BATCH))
    found: list[list[str]] = []
    for part in Engine(analysis, ROOM, ordered=True).parts(batches, Shelf(math.inf, str), Tally()):
        assert part.terms is not None
        terms = Strings.split(part.terms.text.read())
        for rows in map(StoredRows.load, part.blocks):
            spelled = iter(terms[rows.columns].tolist())
            found += (list(islice(spelled, size)) for size in rows.sizes.tolist())
    return found
