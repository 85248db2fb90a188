"""Pictures of a vocabulary or a small matrix, drawn with matplotlib."""

import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

import numpy as np
lazy from matplotlib import colormaps, rc_context
lazy from matplotlib.figure import Figure

from bowcli.arrays.segments import Array, largest
from bowcli.formats.escaping import with_visible_controls
from bowcli.model import Vocabulary

FORMATS = ("png", "svg")
TOP_TERMS = 20
MOST_TICKS = 40
LONGEST_LABEL = 28
LONGEST_TOPIC = 45
STYLE = {
    "text.parse_math": False,  # a $ in a term is only a $
    "svg.hashsalt": "bowcli",  # the same bytes every time
    "svg.fonttype": "none",  # the viewer has fonts for scripts that matplotlib lacks
    "axes.spines.top": False,
    "axes.spines.right": False,
}

type Drawing = Callable[[Any], None]


def save(draw: Drawing, file: BinaryIO, format: str) -> bool:
    """Says whether the font had every character."""
    with rc_context(STYLE), warnings.catch_warnings(record=True, action="always") as caught:  # type: ignore[arg-type]
        figure = Figure(layout="constrained")
        draw(figure)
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
        lowest = float(np.nanmin(values, initial=0))
        image = axes.imshow(values, cmap="Blues", aspect="auto", vmin=lowest)
        if np.isnan(values).any():
            axes.patch.set(facecolor="0.9", hatch="////", edgecolor="0.7")
            axes.set_title("Hatched pairs were not listed, so their scores are unknown.", size=9)
        axes.set_xticks(range(len(columns)), _labels(columns), rotation=90)
        axes.set_yticks(range(len(rows)), _labels(rows))
        figure.colorbar(image, label=scale)

    return draw


def trends(terms: Sequence[str], labels: Sequence[str], rates: Array) -> Drawing:
    """Lines over labels that start with numbers, such as years, and otherwise bars."""

    def draw(figure: Any) -> None:
        figure.set_size_inches(10, 5)
        axes, places = figure.subplots(), np.arange(len(labels), dtype=float)
        if all(re.fullmatch(r"[0-9]{1,9}", label) for label in labels):
            places = np.array(labels, float)
            axes.locator_params(axis="x", integer=True)
        else:
            every = len(labels) // MOST_TICKS + 1
            axes.set_xticks(places[::every], _labels(labels[::every]), rotation=45, ha="right")
        marks, width = [], 0.8 / len(terms)
        for number, own in enumerate(rates):
            if all(label[0].isdigit() for label in labels):
                marks += axes.plot(places, own, marker="o", markersize=3)
            else:
                marks.append(axes.bar(places - 0.4 + (number + 0.5) * width, own, width))
        axes.set(ylabel="per 10,000 words", ylim=(0, None))
        axes.legend(marks, _labels(terms), frameon=False)

    return draw


def topic_map(places: Array, topics: Array, names: Sequence[str]) -> Drawing:
    def draw(figure: Any) -> None:
        figure.set_size_inches(11, 8)
        axes, colours = figure.subplots(), colormaps["tab10" if len(names) <= 10 else "tab20"]
        for topic in np.unique(topics).tolist():
            own, colour = places[topics == topic], colours(topic % colours.N)
            axes.scatter(*own.T, s=12, color=colour, linewidths=0)
            middle = own[np.abs(own - np.median(own, axis=0)).sum(axis=1).argmin()]
            box = {"facecolor": "white", "edgecolor": colour, "alpha": 0.85, "boxstyle": "round"}
            name = with_visible_controls(names[topic])[:LONGEST_TOPIC]
            axes.text(*middle, name, size=8, ha="center", bbox=box)
        axes.set_axis_off()
        axes.set_title(f"{len(places):,} documents; near ones have similar topics")

    return draw


def _labels(texts: Sequence[str]) -> list[str]:
    shown = map(with_visible_controls, texts)
    return [t if len(t) <= LONGEST_LABEL else "…" + t[1 - LONGEST_LABEL :] for t in shown]
