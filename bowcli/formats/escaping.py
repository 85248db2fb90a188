"""Users' text as a cell of TSV, CSV or JSON, so that it stays text and stays in its cell."""

import re
from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from bowcli.arrays.segments import offsets
from bowcli.arrays.strings import Strings, join
from bowcli.settings.values import NUMBER

CONTROL = "\0-\x1f\x7f-\x9f"
NAMED = {"\t": r"\t", "\n": r"\n", "\r": r"\r", "\\": r"\\", '"': r"\""}
FORMULA_OPENERS = "=+-@"
TSV_ESCAPE = r'\\(?:x[0-9a-f]{2}|[tnr\\"])'


def _visible(match: re.Match[str]) -> str:
    return NAMED.get(match[0]) or match[0].encode("unicode_escape").decode()


def with_visible_controls(text: str) -> str:
    return re.sub(f"[{CONTROL}]", _visible, text)


def tsv_cell(text: str) -> str:
    """An opening quote is escaped too, or pandas would read on to the next one."""
    text = re.sub(rf'[{CONTROL}\\]|^"', _visible, text)
    if _is_formula(text) and not re.fullmatch(r"@\w+", text):
        return re.sub("[^ ]", lambda opener: f"\\x{ord(opener[0]):02x}", text, count=1)
    return text


def from_tsv_cell(cell: str) -> str:
    return re.sub(TSV_ESCAPE, lambda escape: escape[0].encode().decode("unicode_escape"), cell)


def from_csv_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(text: str) -> bool:
    opens_one = text.lstrip(" ").startswith((*FORMULA_OPENERS, "\t", "\r"))
    return opens_one and not re.fullmatch(NUMBER, text)


def csv_cell(text: str) -> str:
    if _is_formula(text):
        text = "'" + text
    text = re.sub(f"(?![\t\n\r])[{CONTROL}]", _visible, text)
    # Semicolons and tabs separate cells in some spreadsheets, and could start a formula there.
    return '"' + text.replace('"', '""') + '"' if re.search('[",;\t\n\r]', text) else text


class Escaper:
    """Applies `cell` to the few strings that hold a `suspect` byte, or start with an opener."""

    def __init__(
        self, cell: Callable[[str], str], suspect: bytes, openers: str = "", quote: bytes = b""
    ) -> None:
        self._cell, self._quote = cell, quote
        self._suspect, self._opener = np.zeros((2, 256), bool)
        self._suspect[[*range(32), *suspect]] = True
        self._opener[[*openers.encode()]] = True

    def __call__(self, texts: Strings | Sequence[str]) -> Strings:
        if not isinstance(texts, Strings):
            strings = Strings.of(texts)
            if len(strings) != len(texts):  # one holds a zero, which Strings cannot
                return Strings.of([self._cell(text) for text in texts])
            texts = strings
        # `translate` is far faster than NumPy here. Any harmless letter can end each string.
        is_suspect = texts.packed(b"a").tobytes().translate(self._suspect.tobytes())
        places = np.flatnonzero(np.frombuffer(is_suspect, bool))
        is_odd = self._opener[texts.buffer[texts.starts]]
        is_odd[np.searchsorted(offsets(texts.lengths + 1), places, "right") - 1] = True
        odd = np.flatnonzero(is_odd)
        plain = join(self._quote, texts, self._quote) if self._quote else texts
        if not len(odd):
            return plain
        return plain.replaced(odd, Strings.of([self._cell(text) for text in texts[odd].tolist()]))


# 0xC2 opens the C1 control characters.
as_tsv = Escaper(tsv_cell, b'\\"\x7f\xc2', FORMULA_OPENERS + " ")
as_csv = Escaper(csv_cell, b'",;\x7f\xc2', FORMULA_OPENERS + " ")
as_json = Escaper(lambda text: msgspec.json.encode(text).decode(), b'\\"', quote=b'"')
