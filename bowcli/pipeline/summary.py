"""Puts a run's findings into words."""

from bowcli.arrays.segments import largest
from bowcli.model import ColumnsFrom, Matrix, Vocabulary
from bowcli.pipeline.job import Job
from bowcli.report import DROPPED_WORDS, PASSED_OVER, PRUNED_TERMS, Event, Tally, plural

TOP_TERMS = 8
NAMED = (
    Event.TITLE,
    Event.BLANK_ROW,
    Event.DOUBTFUL,
    Event.SKIPPED,
    Event.REPLACED,
    Event.REPEATED_ID,
    Event.UNLABELLED,
    Event.SPECIAL,
    Event.BINARY,
)


def percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share >= 1e-5 or share == 0 else "under 0.001%"


def describe_vocabulary(job: Job, vocabulary: Vocabulary, columns_from: ColumnsFrom) -> None:
    facts, tally = job.report.facts, job.report.tally
    if vocabulary.hashing:
        return
    facts["terms"] = f"{vocabulary.width:,}"
    if columns_from != "corpus":
        facts["terms"] += f", from a given {columns_from}"
        if tally[Event.TERM]:
            facts["terms"] += (
                f" that lacks {percent(tally[Event.UNKNOWN] / tally[Event.TERM])} of the words"
            )
    if columns_from != "vocabulary" and vocabulary.documents:
        top = largest(vocabulary.count, TOP_TERMS)
        pairs = zip(vocabulary.terms[top].tolist(), vocabulary.count[top].tolist(), strict=True)
        facts["top terms"] = ", ".join(f"{term} ({count:,})" for term, count in pairs)


def describe_matrix(job: Job, matrix: Matrix, rows: int, values: int) -> None:
    width = matrix.vocabulary.width
    job.report.facts["matrix"] = (
        f"{rows:,} × {width:,} {matrix.kind}, {plural(values, 'value|s')}, "
        f"density {percent(values / (rows * width))}"
    )


def note_warnings(job: Job, tally: Tally) -> None:
    job.report.lost.absorb(tally)
    for event in NAMED:
        if tally[event]:
            examples = tally.examples.get(event, [])
            more = ", ..." if event != Event.REPEATED_ID and tally[event] > len(examples) else ""
            job.report.notes.append(f"{plural(tally[event], event)}: {', '.join(examples)}{more}")


def conclude(job: Job) -> None:
    """Puts the findings in reading order, with what the tally and the outputs add."""
    facts, tally = job.report.facts, job.report.tally
    empty = f" ({tally[Event.EMPTY]:,} empty)" if tally[Event.EMPTY] else ""
    opening = {
        "input": facts.pop("input", ""),
        "passed over": tally.describe(PASSED_OVER),
        "documents": f"{tally[Event.DOCUMENT]:,}{empty}" if tally[Event.DOCUMENT] else "",
        "words": f"{tally[Event.WORD]:,}" if tally[Event.WORD] else "",
        "dropped": tally.describe(DROPPED_WORDS),
        "terms": facts.pop("terms", ""),
        "pruned": tally.describe(PRUNED_TERMS),
        "top terms": facts.pop("top terms", ""),
    }
    closing = {"wrote": ", ".join(file.name for file in job.staging.files)}
    job.report.facts = {name: fact for name, fact in (opening | facts | closing).items() if fact}
    note_warnings(job, tally)
