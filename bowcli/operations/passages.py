"""Chooses the passage of a document that best matches a query."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from bowcli.counting.locating import Found, Locator
from bowcli.settings.shared import Analysis

LONGEST_SEARCHED = 1 << 20  # characters of a document


class Passage(Struct):
    text: str
    marks: list[tuple[int, int]]  # where the terms stand in it


def best_passages(
    texts: Sequence[str], weights: Sequence[Mapping[str, float]], analysis: Analysis, length: int
) -> list[Passage]:
    """For each text, about `length` characters whose distinct terms weigh most."""
    locator = Locator(analysis)
    prepared = locator.prepare([text[:LONGEST_SEARCHED] for text in texts])
    return [
        _passage(text, locator.find(text, own), own, length)
        for text, own in zip(prepared, weights, strict=True)
    ]


def _passage(text: str, found: list[Found], weights: Mapping[str, float], length: int) -> Passage:
    first, last = _heaviest_span(found, weights, length)
    margin = (length - (last - first)) // 2
    start = max(min(first - margin, len(text) - length), 0)
    stop = start + length
    # Both ends are cut at a space, if there is one.
    if start > 0 and (space := text.find(" ", start - 1, first)) >= 0:
        start = space + 1
    if stop < len(text) and (space := text.rfind(" ", last, stop + 1)) > 0:
        stop = space
    opening = "… " if start else ""
    closing = " …" if stop < len(text) else ""
    shift = len(opening) - start
    marks = [(f.start + shift, f.stop + shift) for f in found if start <= f.start < f.stop <= stop]
    return Passage(opening + text[start:stop] + closing, marks)


def _heaviest_span(
    found: list[Found], weights: Mapping[str, float], length: int
) -> tuple[int, int]:
    best, span, first = 0.0, (0, 0), 0
    present = Counter[str]()
    for last, occurrence in enumerate(found):
        present[occurrence.term] += 1
        while first < last and occurrence.stop - found[first].start > length:
            present[found[first].term] -= 1
            first += 1
        if (weight := sum(weights[term] for term, times in present.items() if times)) > best:
            best, span = weight, (found[first].start, occurrence.stop)
    return span
