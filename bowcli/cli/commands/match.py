import numpy as np
from msgspec.structs import replace

from bowcli.arrays.segments import largest
from bowcli.cli.invocation import Invocation
from bowcli.cli.outputs import Delivery
from bowcli.corpus.inputs import Inputs
from bowcli.errors import DataError, UsageError
from bowcli.operations.match import FOR_NAMES, Matches, joined_table, match
from bowcli.report import Report, percent, plural
from bowcli.settings.commands import Match
from bowcli.settings.locations import shown
from bowcli.settings.shared import Input

BANDS = (1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.25, 0)
WEAKEST = 3


def run(call: Invocation) -> None:
    if len(call.paths) != 2:
        raise UsageError("match takes two inputs.\nGive the rows to look up, and then the list.")
    options, given = call.settings[Match], call.settings.given
    delivery = Delivery(call, "table")
    left, right = (_open(call, side, options) for side in (0, 1))
    defaults = {} if given.get("analyzer") == "word" else FOR_NAMES
    call.settings.given = {**defaults, "strip_accents": True, **given}
    try:
        matches = match(left, right, call.recipe(right), options, call.runtime, call.report)
    except DataError as error:
        raise DataError(str(error).replace("--text-field", "--on")) from error
    delivery.table(joined_table(matches))
    _describe(call.report, matches, options.threshold)


def _open(call: Invocation, side: int, options: Match) -> Inputs:
    settings = call.settings[Input]
    fields = [_field_names(on)[side] for on in options.on] or settings.text_field
    settings = replace(settings, text_field=tuple(fields), split=settings.split or "line")
    path = call.paths[side]
    opened = call.open_any([path], options=settings)
    if not isinstance(opened, Inputs):
        raise DataError(f"{shown(path)}: it has no rows to join.\nGive the table or the list.")
    return opened


def _field_names(on: str) -> tuple[str, str]:
    left, equals, right = on.partition("=")
    return (left, right) if equals else (left, left)


def _describe(report: Report, matches: Matches, threshold: float) -> None:
    matched, others, scores = map(np.concatenate, zip(*matches.best, strict=True))
    rows = len(matches.left)
    del report.facts["pairs"], report.facts["queries"]  # the lines below say it better
    report.facts["matched"] = (
        f"{len(matched):,} of {plural(rows, 'row|s')} ({percent(len(matched) / rows)}), "
        f"at {threshold:g} or more"
    )
    bands, above = [], 0
    for low in [*(band for band in BANDS if band > threshold), threshold]:
        reached = int(np.count_nonzero(scores >= np.float32(low)))
        bands.append(f"{reached - above:,} {'exact' if low == 1 else f'from {low:g}'}")
        above = reached
    report.facts["scores"] = ", ".join(bands)
    weakest = largest(-scores, WEAKEST)
    pairs = matches.left.take(matched[weakest]), matches.right.take(others[weakest])
    for number, (score, left, right) in enumerate(zip(scores[weakest], *pairs, strict=True), 1):
        report.facts[f"weakest {number}"] = f"{score:.2f}  {left.text[:60]} ~ {right.text[:60]}"
