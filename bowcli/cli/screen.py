"""Lays a table out for a terminal, cut to fit."""

import numpy as np
from rich import box
from rich.cells import cell_len
from rich.console import RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from bowcli.arrays.strings import Strings
from bowcli.cli.safety import printable
from bowcli.formats.tables import joined
from bowcli.inspection import TABLE_ROWS
from bowcli.model import Cells, Lists, Picked, Table
from bowcli.report import plural

LONGEST_CELL = 1000
GAP = 2
NARROWEST_TEXT = 14
IDS = ("document", "neighbour", "kept")  # these are cut at the start, since their ends matter most
PROSE = ("terms", "value", "telling terms", "taken for", "typical document")  # these wrap
SHORT_NAMES = {"document_frequency": "df"}


def render(table: Table, width: int) -> list[RenderableType]:
    header = [printable(SHORT_NAMES.get(name, name)) for name in table.header]
    columns: list[list[str]] = [[] for _ in header]
    is_number, rows = [False] * len(header), 0
    for block in table.blocks:
        if rows < TABLE_ROWS:
            for column, cells in zip(columns, block, strict=True):
                column += _texts(cells, TABLE_ROWS - rows)
        is_number = [isinstance(cells, np.ndarray) and cells.dtype != object for cells in block]
        rows += len(block[0].places if isinstance(block[0], Picked) else block[0])  # type: ignore[arg-type]
    natural = [
        max(map(cell_len, [name, *cells])) for name, cells in zip(header, columns, strict=True)
    ]
    widths = _fitted(natural, is_number, width)
    laid_out = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for place, size in enumerate(widths):
        name, is_text = header[place], not is_number[place]
        leads_to_match = header[place : place + 3] == ["before", "match", "after"]
        laid_out.add_column(
            Text(name),
            width=size,
            justify="left" if is_text and not leads_to_match else "right",
            no_wrap=not (is_text and name in PROSE),
            overflow="fold" if is_text and name in PROSE else "ellipsis",
        )
        if is_text and (name in IDS or leads_to_match):
            columns[place] = [_end_of(text, size) for text in columns[place]]
    for row in zip(*columns[: len(widths)], strict=True):
        laid_out.add_row(*map(Text, row))
    hidden = {
        "more row|s": max(rows, table.whole[0]) - len(columns[0]),
        "more column|s": max(len(header), table.whole[1]) - len(widths),
    }
    if cut := " and ".join(plural(number, noun) for noun, number in hidden.items() if number > 0):
        return [laid_out, Text(f"… and {cut}; a pipe or -o gets them all", "dim")]
    return [laid_out]


def _texts(cells: Cells, most: int) -> list[str]:
    if isinstance(cells, Lists):
        sizes = cells.sizes[:most]
        cells = joined(Lists(cells.items[: sizes.sum()], sizes, cells.separator))
    if isinstance(cells, Picked):
        cells = [cells.texts[place] for place in cells.places[:most]]
    values = cells[:most].tolist() if isinstance(cells, np.ndarray | Strings) else cells[:most]
    return list(map(_text, values))


def number_text(value: float) -> str:
    if value == 0:
        return "0"
    return f"{value:.4f}" if abs(value) >= 0.01 else f"{value:.4g}"


def _text(value: object) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return number_text(value)
    text = "" if value is None else str(value)
    return printable(text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…")


def _fitted(natural: list[int], is_number: list[bool], width: int) -> list[int]:
    """Narrows the widest text columns, and then drops columns from the right."""
    least = [
        n if number else min(n, NARROWEST_TEXT)
        for n, number in zip(natural, is_number, strict=True)
    ]
    right_edges = np.cumsum(np.add(least, GAP)) - GAP
    shown = max(1, int(np.count_nonzero(right_edges <= width)))
    widths = natural[:shown]
    while sum(widths) + GAP * (shown - 1) > width:
        widest = max(range(shown), key=lambda place: (widths[place] > least[place], widths[place]))
        widths[widest] -= 1
    return widths


def _end_of(text: str, width: int) -> str:
    if cell_len(text) <= width:
        return text
    text = text[-width:]
    while cell_len(text) >= width:
        text = text[1:]
    return "…" + text
