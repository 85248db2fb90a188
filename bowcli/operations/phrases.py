"""Finds a corpus's phrases."""

import numpy as np
from msgspec.structs import replace

from bowcli.corpus.reading import Corpus
from bowcli.learning.collocations import score_sequences
from bowcli.model import Limits, Table, Vocabulary
from bowcli.operations.count import count_parts, merge_parts
from bowcli.report import Event, Report, Tally
from bowcli.runtime.resources import Runtime
from bowcli.settings.commands import Phrases
from bowcli.settings.shared import Analysis


def find_phrases(
    corpus: Corpus, analysis: Analysis, options: Phrases, runtime: Runtime, report: Report
) -> Table:
    """The analysis gives plain words, and its `ngrams` the lengths of the phrases."""
    shortest, longest = analysis.ngrams
    analysis = replace(analysis, ngrams=(1, max(longest, 2)), break_at_punctuation=True)
    parts = list(count_parts(corpus, analysis, runtime, report, keeps_rows=False))
    limits = Limits(1, report.tally[Event.DOCUMENT], min_count=options.min_count)
    found = merge_parts(parts, Vocabulary(analysis=analysis), limits, runtime, Tally()).vocabulary
    places, scores, lengths = score_sequences(found.terms, found.count, report.tally[Event.WORD])
    kept = (scores >= np.float32(options.min_score)) & (lengths >= shortest)
    places, scores = places[kept], scores[kept]
    order = np.lexsort((-found.count[places], -scores))
    report.facts["phrases"] = (
        f"{len(places):,} seen at least {options.min_count} times, "
        f"with an NPMI of {options.min_score:g} or more"
    )
    block = found.terms[places[order]], found.count[places[order]], scores[order]
    return Table(("phrase", "count", "score"), [block])
