import numpy as np
from msgspec.structs import replace

from bowcli.arrays.strings import Strings
from bowcli.errors import UsageError
from bowcli.learning.collocations import score_sequences
from bowcli.model import Limits, Table, Vocabulary
from bowcli.pipeline.analysis import resolve_analysis
from bowcli.pipeline.counts import merged, text_parts
from bowcli.pipeline.job import Job
from bowcli.pipeline.outputs import Delivery
from bowcli.pipeline.sources import open_text
from bowcli.report import Event, Tally
from bowcli.settings.commands import Phrases
from bowcli.settings.options import flag
from bowcli.settings.shared import Analysis


def run(job: Job) -> None:
    options, delivery = job.settings[Phrases], Delivery(job, "table")
    analysis, shortest = _analysis(job)
    tally = job.report.tally
    parts = list(text_parts(job, open_text(job), analysis, tally, keeps_rows=False))
    blank = Vocabulary(analysis=analysis, terms=Strings.of([]))
    limits = Limits(1, tally[Event.DOCUMENT], min_count=options.min_count)
    vocabulary = merged(job, parts, blank, limits, Tally()).vocabulary
    places, scores, lengths = score_sequences(vocabulary.terms, vocabulary.count, tally[Event.WORD])
    kept = (scores >= np.float32(options.min_score)) & (lengths >= shortest)
    places, scores = places[kept], scores[kept]
    order = np.lexsort((-vocabulary.count[places], -scores))
    block = vocabulary.terms[places[order]], vocabulary.count[places[order]], scores[order]
    delivery.table(Table(("phrase", "count", "score"), [block]))
    job.report.facts["phrases"] = (
        f"{len(places):,} seen at least {options.min_count} times, "
        f"with an NPMI of {options.min_score:g} or more"
    )


def _analysis(job: Job) -> tuple[Analysis, int]:
    """One that sees words as --phrases will, and the fewest words that a phrase may have."""
    settings = job.settings
    if settings[Analysis].analyzer != "word" and "ngrams" not in settings.flags:
        settings.given.pop("ngrams", None)  # they count characters
    for name in ("stem", "phrases", "analyzer"):
        if name in settings.flags:
            raise UsageError(f"Phrases are found among plain words.\nLeave out {flag(name)}.")
        settings.given.pop(name, None)  # a shared configuration may hold these for later steps
    analysis = resolve_analysis(job)
    low, high = analysis.ngrams
    return replace(analysis, ngrams=(1, max(high, 2)), break_at_punctuation=True), low
