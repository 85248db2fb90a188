"""Pictures of a vocabulary or a small matrix, drawn with matplotlib."""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

import numpy as np

from bowcli.arrays.segments import Array, largest
from bowcli.formats.escaping import CONTROL, visible
from bowcli.model import Vocabulary

FORMATS = ("png", "svg")
TOP_TERMS = 20
LONGEST_LABEL = 28
STYLE = {
    "text.parse_math": False,  # a $ in a term is only a $
    "svg.hashsalt": "bowcli",  # the same bytes every time
    "svg.fonttype": "none",  # the viewer has fonts for scripts that matplotlib lacks
    "axes.spines.top": False,
    "axes.spines.right": False,
}

Drawing = Callable[[Any], None]


def save(draw: Drawing, file: BinaryIO, format: str) -> bool:
    """Says whether the font had every character."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(STYLE), warnings.catch_warnings(record=True, action="always") as caught:  # type: ignore[arg-type]
        draw(figure := Figure(layout="constrained"))
        figure.savefig(file, format=format, dpi=120, metadata={"Date": None})
    return format == "svg" or not any("Glyph" in str(warning.message) for warning in caught)


def frequencies(vocabulary: Vocabulary) -> Drawing:
    def draw(figure: Any) -> None:
        figure.set_size_inches(11, 5)
        curve, bars = figure.subplots(1, 2)
        counts = np.sort(vocabulary.count[vocabulary.count > 0])[::-1]
        ranks = np.unique(np.geomspace(1, max(len(counts), 1), 2000).round().astype(int))
        curve.loglog(ranks[: len(counts)], counts[ranks[: len(counts)] - 1])
        curve.set(xlabel="rank", ylabel="count", title=f"{len(counts):,} terms")
        for axis in (curve.xaxis, curve.yaxis):
            axis.set_major_formatter("{x:,.0f}")
            axis.set_minor_formatter("")
        top = largest(vocabulary.count, TOP_TERMS)[::-1]
        bars.barh(range(len(top)), vocabulary.count[top])
        bars.set_yticks(range(len(top)), _labels(vocabulary.names(top).tolist()))
        bars.set(xlabel="count", title="Top terms")
        bars.xaxis.set_major_formatter("{x:,.0f}")
        bars.locator_params(axis="x", integer=True, nbins=5)

    return draw


def heat_map(values: Array, rows: Sequence[str], columns: Sequence[str], scale: str) -> Drawing:
    def draw(figure: Any) -> None:
        figure.set_size_inches(5 + 0.22 * len(columns), 3 + 0.2 * len(rows))
        axes = figure.subplots()
        image = axes.imshow(values, cmap="Blues", aspect="auto", vmin=min(np.nanmin(values), 0))
        axes.set_xticks(range(len(columns)), _labels(columns), rotation=90)
        axes.set_yticks(range(len(rows)), _labels(rows))
        figure.colorbar(image, label=scale)

    return draw


def _labels(texts: Sequence[str]) -> list[str]:
    shown = [re.sub(f"[{CONTROL}]", visible, text) for text in texts]
    return [t if len(t) <= LONGEST_LABEL else "…" + t[1 - LONGEST_LABEL :] for t in shown]
