"""Cuts a large file into windows of whole documents, which workers read for themselves.

Ids and messages name lines, so a *survey* first counts the line ends of each stretch of bytes.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from msgspec import Struct

from bowcli.arrays.segments import steps
from bowcli.corpus.blocks import count_lines
from bowcli.corpus.mbox import START
from bowcli.corpus.opening import Window
from bowcli.corpus.reading import Crew, Origin, Reading
from bowcli.formats.text import open_bytes, unreadable, with_unix_lines

# A window ends after one of these. Where a line is a document, that line is never blank, since the
# reader would take blank lines there for the end of the file, and leave them out.
ENDS = {
    "jsonl": rb"\n",
    "line": rb"\S[ \t]*+\r?\n",
    "fasttext": rb"\S[ \t]*+\r?\n",
    "paragraph": rb"\n[ \t]*+\r?\n",
    "mbox": rb"\n(?=%b)" % START,
}
FAR_STRETCH, STRETCHES_AN_ERRAND = 8 << 20, 8  # for workers on other machines


class _Surveyed(Struct):
    cut: int | None  # the stretch's first place where a window may end
    lines_before: int  # the number of its line ends before the cut
    lines: int  # the number of all its line ends


def windows(origin: Origin, format: str, reading: Reading, crew: Crew) -> Iterator[Window]:
    size = origin.size or 0
    if crew.elsewhere:
        length = max(min(crew.share // 4, FAR_STRETCH), 1 << 16)
        errands = (
            partial(_survey_all, origin, ENDS[format], span, length, reading)
            for span in steps(size, STRETCHES_AN_ERRAND * length)
        )
        return _between_cuts(chain.from_iterable(crew.elsewhere(errands)), size)
    stretches = _survey(origin, ENDS[format], slice(0, size), reading.window_bytes, reading)
    return _between_cuts(stretches, size)


def lines_in(origin: Origin, span: slice, reading: Reading) -> int:
    stretches = _survey(origin, ENDS["jsonl"], span, reading.window_bytes, reading)
    return sum(stretch.lines for stretch in stretches)


def _between_cuts(stretches: Iterator[_Surveyed], size: int) -> Iterator[Window]:
    """A cut is made only once a line end follows it.

    A file's last line may lack one. When it is written back, it gets that of the line before, so
    both must be in one window.
    """
    start, first = 0, 1  # the byte and the line at which the current window starts
    line = 1 + next(stretches).lines
    waiting: tuple[int, int] | None = None  # the same for a cut that is not made yet
    for stretch in stretches:
        if waiting and stretch.lines:
            yield Window(start, waiting[0], first)
            start, first = waiting
            waiting = None
        if stretch.cut is not None:
            waiting = stretch.cut, line + stretch.lines_before
        line += stretch.lines
    if waiting and line > waiting[1]:
        yield Window(start, waiting[0], first)
        start, first = waiting
    yield Window(start, size, first)


def _survey_all(
    origin: Origin, end: bytes, span: slice, length: int, reading: Reading
) -> list[_Surveyed]:
    return list(_survey(origin, end, span, length, reading))


def _survey(
    origin: Origin, end: bytes, span: slice, length: int, reading: Reading
) -> Iterator[_Surveyed]:
    try:
        with open_bytes(origin.path, span.stop + 1) as file:
            file.seek(span.start)
            for start in range(span.start, span.stop, length):
                data = file.read(min(length, span.stop - start))
                if data.endswith(b"\r") and file.peek(1).startswith(b"\n"):
                    data = data[:-1]  # the next stretch counts this line end
                reading.check_unchanged(origin, file)
                match = re.search(end, data)
                cut = match.end() if match else 0
                lines_before = count_lines(with_unix_lines(data[:cut]))
                lines = count_lines(with_unix_lines(data))
                yield _Surveyed(start + cut if cut else None, lines_before, lines)
    except OSError as error:
        raise unreadable(origin.path, error) from error
