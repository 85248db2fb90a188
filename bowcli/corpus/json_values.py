"""A JSON array of records, or records that each span several lines, read as a stream."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any

from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.jsonl import TOO_DEEP, as_record
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Piece, Reading
from bowcli.corpus.verbatim import LineEnds
from bowcli.errors import DataError

TOKEN = re.compile(r"[^ \t\n]")
LONGEST_LITERAL = 12  # an error this near the end of what has come may be a literal cut in two


def json_values(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    """Records are numbered by place: an array is often all on one line."""
    gatherer = Gatherer(opened.origin, reading, LineEnds())  # each record becomes one plain line
    for number, (value, line, raw) in enumerate(_elements(_Cursor(opened, gatherer)), 1):
        if (text := gatherer.checked(raw, line)) is None:
            continue
        place = gatherer.place(line)
        record = as_record(
            value if text == raw else json.loads(text), text, place, reading, gatherer.batch
        )
        if record is not None and gatherer.add(record, number, text.replace("\n", "")):
            yield from gatherer.flush()
    yield from gatherer.flush()


def _elements(cursor: "_Cursor") -> Iterator[tuple[Any, int, str]]:
    while cursor.peek():
        if not cursor.take("["):
            yield cursor.value()
            continue
        while not cursor.take("]"):
            yield cursor.value()
            if not cursor.take(",") and cursor.peek() != "]":
                raise cursor.malformed("expecting ',' or ']'")


class _Cursor:
    def __init__(self, opened: OpenInput, gatherer: Gatherer) -> None:
        self._chunks = codecs.iterdecode(opened.text(), "utf-8", "surrogateescape")
        self._name, self._gatherer = opened.origin.name, gatherer
        self._decode = json.JSONDecoder().raw_decode
        self._text, self._place, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not space; empty at the end."""
        while not (token := TOKEN.search(self._text, self._place)):
            self._advance(len(self._text))
            if not self._fill():
                return ""
        self._advance(token.start())
        return token[0]

    def take(self, character: str) -> bool:
        if self.peek() != character:
            return False
        self._place += 1
        return True

    def value(self) -> tuple[Any, int, str]:
        """The next value, its line and its text."""
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._place)
                break
            except json.JSONDecodeError as error:
                is_cut = (
                    len(self._text) - error.pos < LONGEST_LITERAL or "Unterminated" in error.msg
                )
                if not (is_cut and self._fill()):
                    self._advance(error.pos)
                    raise self.malformed(error.msg.removesuffix(" at").lower()) from error
            except (RecursionError, ValueError) as error:
                raise self.malformed(f"{TOO_DEEP}, or a number is too long") from error
        line, text = self._line, self._text[self._place : end]
        self._advance(end)
        return value, line, text

    def malformed(self, cause: str) -> DataError:
        return DataError(f"{self._name}:{self._line}: malformed JSON: {cause}.\nMend the file.")

    def _advance(self, place: int) -> None:
        self._line += self._text.count("\n", self._place, place)
        self._place = place

    def _fill(self) -> bool:
        """At least doubles the text at hand, so that a long value is parsed only a few times."""
        rest = len(self._text) - self._place
        self._gatherer.check_unfinished(rest, self._line)
        more, size = [], 0
        while size <= rest and (chunk := next(self._chunks, "")):
            more.append(chunk)
            size += len(chunk)
        if more:
            self._text, self._place = "".join([self._text[self._place :], *more]), 0
        return bool(more)
