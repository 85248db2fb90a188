"""Every occurrence of some terms, with the words around it as they were written."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from bowcli.analysis.characters import pattern
from bowcli.analysis.refinements import LETTER
from bowcli.arrays.segments import owners
from bowcli.arrays.strings import Strings
from bowcli.corpus.inputs import Inputs
from bowcli.counting.locating import Locator
from bowcli.counting.sequences import terms_in_order
from bowcli.errors import UsageError
from bowcli.model import Cells, Picked, Table, Vocabulary
from bowcli.operations.count import count
from bowcli.operations.recipe import Columns, Recipe
from bowcli.operations.views import advise
from bowcli.report import Report
from bowcli.runtime.resources import Runtime
from bowcli.settings.shared import Analysis

_UNSPACED = rf"[\p{{L}}--{LETTER}]"  # in such a script, each character is taken for a word
_WORD = rf"(?:{_UNSPACED}\p{{M}}*+|[^\s{_UNSPACED}]++)"
_STUCK = r"[^\s\w]*+"  # punctuation that touches the match is no word
LONGEST_WORD = 300  # characters of context that are looked at, for each word


def concordance(
    corpus: Inputs,
    analysis: Analysis,
    texts: Sequence[str],
    words: int,
    runtime: Runtime,
    report: Report,
) -> Table:
    """The corpus must keep its text. Counting finds the few documents that need a closer look."""
    plain = replace(analysis, ngrams=(1, 1), phrases=(), break_at_punctuation=False)
    units = terms_in_order(texts, plain)
    if not all(units):
        empty = texts[units.index([])]
        raise UsageError(f"--term: no word of '{empty}' is kept.\nCheck it with bowcli tokens.")
    separator = " " if plain.analyzer == "word" else ""
    terms = {separator.join(own) for own in units}
    needed = sorted({unit for own in units for unit in own})
    wanted = [[needed.index(unit) for unit in own] for own in units]
    columns = Columns(Vocabulary(analysis=plain, terms=Strings.of(needed)), "vocabulary", "--term")
    matrix = count(corpus, Recipe(plain, columns=columns), runtime, report)
    locator = Locator(plain)

    def blocks() -> Iterator[Sequence[Cells]]:
        first = total = 0
        for rows in matrix.blocks:
            has = np.zeros((len(rows.sizes), len(needed)), bool)
            has[owners(rows.sizes), rows.columns] = True
            (holders,) = np.any([has[:, own].all(axis=1) for own in wanted], axis=0).nonzero()
            assert corpus.kept is not None
            prepared = locator.prepare([kept.text for kept in corpus.kept.take(first + holders)])
            found = [
                (row, text, own)
                for row, text in zip(holders, prepared, strict=True)
                for own in locator.find(text, terms)
            ]
            yield (
                Picked(rows.documents.ids(), np.array([row for row, _, _ in found], np.int64)),
                [_before(text, own.start, words) for _, text, own in found],
                [text[own.start : own.stop] for _, text, own in found],
                [_after(text, own.stop, words) for _, text, own in found],
            )
            first, total = first + len(has), total + len(found)
        report.facts["matches"] = f"{total:,}"
        if not total:
            report.notes += filter(None, dict.fromkeys(advise(text, plain) for text in texts))

    return Table(("document", "before", "match", "after"), blocks())


def _before(text: str, place: int, words: int) -> str:
    start = max(place - LONGEST_WORD * words, 0)
    match = pattern(rf"(?r)(?:{_WORD} ?){{0,{words}}}{_STUCK}").match(text, start, place)
    return match[0].strip() if match else ""


def _after(text: str, place: int, words: int) -> str:
    stop = place + LONGEST_WORD * words
    match = pattern(rf"{_STUCK}(?: ?{_WORD}){{0,{words}}}").match(text, place, stop)
    return match[0].strip() if match else ""
