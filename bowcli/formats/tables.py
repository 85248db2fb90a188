"""Writes a table as TSV, CSV or JSONL."""

from collections.abc import Sequence
from typing import BinaryIO

import msgspec
import numpy as np

from bowcli.arrays.numbers import number_strings
from bowcli.arrays.strings import Strings, join, join_each
from bowcli.formats.escaping import as_csv, as_json, as_tsv
from bowcli.model import Cells, Lists, Picked, Table

SEPARATORS = {"tsv": b"\t", "csv": b","}
FEW_PICKED = 1000  # if fewer than one text in this many is picked, only those are escaped
ESCAPERS = {"tsv": as_tsv, "csv": as_csv, "jsonl": as_json}


def write_table(table: Table, file: BinaryIO, format: str, *, header: bool = True) -> None:
    if format == "jsonl":
        names = [b"," + msgspec.json.encode(name) + b":" for name in table.header]
        openers, end = [b"{" + names[0][1:], *names[1:]], b"}\n"
    else:
        openers, end = [b"", *[SEPARATORS[format]] * (len(table.header) - 1)], b"\n"
    # The header waits for the first rows, so that a run that fails at once prints nothing.
    waiting = b""
    if header and format != "jsonl":
        waiting = SEPARATORS[format].join(ESCAPERS[format](list(table.header)).tobytes()) + end
    render = _Renderer(format)
    for block in table.blocks:
        pairs = zip(openers, map(render, block), strict=True)
        file.write(waiting + join(*(piece for pair in pairs for piece in pair), end).text())
        file.flush()
        waiting = b""
    file.write(waiting)


def joined(cells: Lists) -> Strings:
    return join_each([cells.items], cells.sizes, cells.separator.encode())


class _Renderer:
    def __init__(self, format: str) -> None:
        self._is_json, self._escape = format == "jsonl", ESCAPERS[format]
        self._escaped: list[tuple[Sequence[str], Strings]] = []

    def __call__(self, cells: Cells) -> Strings:
        if isinstance(cells, np.ndarray):
            return self._mixed(cells.tolist()) if cells.dtype == object else number_strings(cells)
        if isinstance(cells, Picked):
            if len(cells.places) * FEW_PICKED < len(cells.texts):
                return self._escape([cells.texts[place] for place in cells.places.tolist()])
            return self._escape_once(cells.texts)[cells.places]
        if not isinstance(cells, Lists):
            return self._escape(cells)
        if self._is_json:
            return join(b"[", join_each([as_json(cells.items)], cells.sizes, b","), b"]")
        return self._escape(joined(cells))

    def _mixed(self, values: list[object]) -> Strings:
        if self._is_json:
            return Strings.split(msgspec.json.Encoder().encode_lines(values), b"\n")
        return self._escape(["" if value is None else str(value) for value in values])

    def _escape_once(self, texts: Sequence[str]) -> Strings:
        for known, escaped in self._escaped:
            if known is texts:
                return escaped
        self._escaped = [*self._escaped[-3:], (texts, self._escape(texts))]
        return self._escaped[-1][1]
