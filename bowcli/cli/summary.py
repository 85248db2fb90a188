"""Puts a run's findings into words."""

import math

from bowcli.arrays.segments import largest
from bowcli.inspection import collision_rate, estimated_terms
from bowcli.model import ColumnsFrom, Matrix, Vocabulary
from bowcli.report import DROPPED_WORDS, PASSED_OVER, PRUNED_TERMS, Event, Report, percent, plural

TOP_TERMS = 8


def describe_vocabulary(report: Report, vocabulary: Vocabulary, columns_from: ColumnsFrom) -> None:
    facts, tally = report.facts, report.tally
    if vocabulary.hashing:
        return
    facts["terms"] = f"{vocabulary.width:,}"
    if columns_from != "corpus":
        facts["terms"] += f", from a given {columns_from}"
        if tally[Event.TERM]:
            unknown = percent(tally[Event.UNKNOWN] / tally[Event.TERM])
            facts["terms"] += f" that lacks {unknown} of the words"
    if columns_from != "vocabulary" and vocabulary.documents:
        top = largest(vocabulary.count, TOP_TERMS)
        pairs = zip(vocabulary.terms[top].tolist(), vocabulary.count[top].tolist(), strict=True)
        facts["top terms"] = ", ".join(f"{term} ({count:,})" for term, count in pairs)


def describe_matrix(report: Report, matrix: Matrix, rows: int, values: int) -> None:
    width = matrix.vocabulary.width
    report.facts["matrix"] = (
        f"{rows:,} × {width:,} {matrix.kind}, {plural(values, 'value|s')}, "
        f"density {percent(values / (rows * width))}"
    )


def describe_collisions(report: Report, occupied: int, width: int) -> None:
    facts, terms = report.facts, estimated_terms(occupied, width)
    if terms == math.inf:
        facts["collisions"] = (
            "every column is in use, so nearly all terms collide; raise --features"
        )
        return
    facts["terms"] = f"about {terms:,.0f}, in {occupied:,} columns"
    facts["collisions"] = (
        f"about {percent(collision_rate(terms, width))} of terms share a column; "
        f"{percent(collision_rate(terms, 4 * width))} with --features {4 * width}"
    )


def conclude(report: Report, written: list[str]) -> None:
    """Puts the findings in reading order, with what the tally and the outputs add."""
    facts, tally = report.facts, report.tally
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
    closing = {"wrote": ", ".join(written)}
    report.facts = {name: fact for name, fact in (opening | facts | closing).items() if fact}
    report.note_events(tally)
