"""Makes it harmless that standard error is closed, or that nobody reads what is printed."""

import os
import sys
from io import BufferedWriter, FileIO, TextIOWrapper
from typing import Any, TextIO

lazy from bowcli.formats.staging import failure_named


class _Forgiving(FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if self.fileno() == 1 and not isinstance(error, BrokenPipeError):
                with failure_named("-"):
                    raise
            return len(data)


def prepare_standard_streams() -> None:
    # The next file to be opened would take a closed stream's number. Data must not vanish, so
    # standard input and output are opened the wrong way round, and using them still fails.
    for descriptor, mode in enumerate((os.O_WRONLY, os.O_RDONLY, os.O_WRONLY)):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, mode), True)
    sys.stdout, sys.stderr = _forgiving(1, sys.stdout), _forgiving(2, sys.stderr)


def _forgiving(descriptor: int, stream: TextIO | None) -> TextIO:
    if isinstance(stream, TextIOWrapper) and stream.isatty():
        stream.reconfigure(errors="backslashreplace")  # for a terminal that is not UTF-8
        return stream
    file = BufferedWriter(_Forgiving(descriptor, "w", closefd=False))
    encoding = stream.encoding if stream else "utf-8"
    return TextIOWrapper(file, encoding, "backslashreplace", line_buffering=True)
