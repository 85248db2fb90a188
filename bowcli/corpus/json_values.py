"""JSON other than JSON Lines, read as a stream: arrays, records of several lines, and wrappers."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from typing import Any

from bowcli.corpus.gathering import Gatherer
from bowcli.corpus.json_shapes import has_text, lists_of_documents, rows_of
from bowcli.corpus.jsonl import TOO_DEEP, as_record
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Piece, Reading
from bowcli.corpus.records import SAMPLE, Record, note_fields, record_lists
from bowcli.corpus.verbatim import LineEnds
from bowcli.errors import DataError
from bowcli.report import Event, listing

type Element = tuple[Any, int, str]  # a value, its line and its text
PREVIEW = 4 << 20  # characters of an object that are looked at, to tell what it is
TOKEN = re.compile(r"[^ \t\n]")
LONGEST_LITERAL = 12  # a literal this near the end of what has been read may be cut in two


def json_values(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    """Records are numbered in order, and not by line, since an array is often all on one line."""
    gatherer = Gatherer(opened.origin, reading, LineEnds())  # each record becomes one plain line
    for number, (value, line, raw) in enumerate(_elements(_Cursor(opened, gatherer), gatherer), 1):
        if (text := gatherer.checked(raw, line)) is None:
            continue
        if text != raw:  # bad bytes were replaced or left out
            value = json.loads(text)
        record = as_record(value, text, gatherer.place(line), reading, gatherer.batch)
        if record is None:
            continue
        if number == 1:
            note_fields(record, gatherer.batch)
        if gatherer.add(record, number, text.replace("\n", "")):
            yield from gatherer.flush()
    yield from gatherer.flush()


def _elements(cursor: _Cursor, gatherer: Gatherer) -> Iterator[Element]:
    settings, is_first = gatherer.reading.input, True
    while start := cursor.peek():
        if start == "[":
            yield from _items(cursor)
        elif start == "{" and settings.records:
            yield from _inside(cursor, settings.records.split("."), gatherer)
        elif start == "{" and is_first and settings.input_format != "jsonl":
            yield from _first_object(cursor, gatherer)
        else:
            yield cursor.value()
        is_first = False


def _items(cursor: _Cursor) -> Iterator[Element]:
    cursor.take("[")
    while not cursor.take("]"):
        yield cursor.value()
        if not cursor.take(",") and cursor.peek() != "]":
            raise cursor.malformed("expecting ',' or ']'")


def _first_object(cursor: _Cursor, gatherer: Gatherer) -> Iterator[Element]:
    settings, name = gatherer.reading.input, gatherer.origin.name
    preview = cursor.preview()
    paths, lists = lists_of_documents(preview, settings), list(record_lists(preview))
    if not has_text(preview, settings) and (paths or len(lists) == 1):
        if len(paths) > 1:
            raise _several_readings(name, paths)
        yield from _inside(cursor, (paths or lists)[0].split("."), gatherer)
        return
    value, line, raw = element = cursor.value()
    if cursor.peek():  # one of several, so each is a document
        yield element
    elif (rows := rows_of(value, settings)) is None:
        if paths:
            gatherer.batch.tally.add(Event.LIST_UNREAD, 1, f"{name} (--records {paths[0]})")
        yield element
    elif (text := gatherer.decoded(raw, line)) is not None:
        if set(map(type, value.values())) == {list} and has_text(value, settings):
            gatherer.batch.tally.add(Event.COLUMNS_AS_ROWS, 1, name)
        rows = rows if text == raw else rows_of(json.loads(text), settings)
        yield from ((row, line, json.dumps(row)) for row in rows or ())


def _inside(cursor: _Cursor, path: list[str], gatherer: Gatherer) -> Iterator[Element]:
    """The items of the list at `path`. The rest of the object is passed over."""
    settings, keys, line = gatherer.reading.input, [], cursor.line
    is_found = False
    for key in cursor.members():
        keys.append(key)
        if key == path[0] and cursor.peek() == ("{" if path[1:] else "["):
            is_found = True
            yield from _inside(cursor, path[1:], gatherer) if path[1:] else _items(cursor)
            continue
        other = {key: cursor.skip()}
        if not settings.records and (
            has_text(other, settings) or lists_of_documents(other, settings)
        ):
            raise _several_readings(gatherer.origin.name, [path[0], key])
    if not is_found:
        cause = f"no list '{path[0]}'; the fields are: {listing(keys, 20)}"
        gatherer.reject(line, cause, "Name one with --records")


def _several_readings(name: str, paths: list[str]) -> DataError:
    return DataError(
        f"{name}: its documents could be in any of {listing(paths, 10)}.\n"
        f"Name their list, as in --records {paths[0]}."
    )


class _Cursor:
    def __init__(self, opened: OpenInput, gatherer: Gatherer) -> None:
        self._chunks: Iterator[str] = codecs.iterdecode(opened.text(), "utf-8", "surrogateescape")
        self._name, self._gatherer = opened.origin.name, gatherer
        self._decode = json.JSONDecoder().raw_decode
        self._text, self._place, self.line = "", 0, 1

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

    def members(self) -> Iterator[str]:
        """An object's keys. The caller reads each one's value."""
        self.take("{")
        while not self.take("}"):
            key = self.value()[0]
            if not isinstance(key, str) or not self.take(":"):
                raise self.malformed("expecting a name and ':'")
            yield key
            if not self.take(",") and self.peek() != "}":
                raise self.malformed("expecting ',' or '}'")

    def skip(self) -> Any:
        """Gives the next value; of a list, which may be huge, only the first items."""
        if self.peek() != "[":
            return self.value()[0]
        return [value for place, (value, _, _) in enumerate(_items(self)) if place < SAMPLE]

    def preview(self) -> Record:
        """As much of the next object as is near, without moving."""
        while len(self._text) - self._place < PREVIEW and self._fill():
            pass
        found: Record = {}
        ahead = copy(self)
        ahead._chunks = iter(())
        with suppress(DataError):
            ahead._collect(found)
        return found

    def _collect(self, found: Record, depth: int = 3) -> None:
        for key in self.members():
            found[key] = None
            if self.peek() == "{" and depth > 1:
                found[key] = {}
                self._collect(found[key], depth - 1)
            elif self.peek() == "[":
                found[key] = []
                found[key].extend(value for value, _, _ in _items(self))
            else:
                self.value()

    def value(self) -> Element:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._place)
            except json.JSONDecodeError as error:
                is_cut = self._is_near_the_end(error.pos) or "Unterminated" in error.msg
                if not (is_cut and self._fill()):
                    self._advance(error.pos)
                    raise self.malformed(error.msg.removesuffix(" at").lower()) from error
            except (RecursionError, ValueError) as error:
                raise self.malformed(f"{TOO_DEEP}, or a number is too long") from error
            else:
                # The first digits of a number parse too, so its rest may be still to come.
                is_cut = isinstance(value, int | float) and self._is_near_the_end(end)
                if not (is_cut and self._fill()):
                    break
        line, text = self.line, self._text[self._place : end]
        self._advance(end)
        return value, line, text

    def malformed(self, cause: str) -> DataError:
        return DataError(f"{self._name}:{self.line}: malformed JSON: {cause}.\nMend the file.")

    def _is_near_the_end(self, place: int) -> bool:
        return len(self._text) - place < LONGEST_LITERAL

    def _advance(self, place: int) -> None:
        self.line += self._text.count("\n", self._place, place)
        self._place = place

    def _fill(self) -> bool:
        """At least doubles the text at hand, so that a long value is parsed only a few times."""
        rest = len(self._text) - self._place
        self._gatherer.check_unfinished(rest, self.line)
        more, size = [], 0
        while size <= rest and (chunk := next(self._chunks, "")):
            more.append(chunk)
            size += len(chunk)
        if more:
            self._text, self._place = "".join([self._text[self._place :], *more]), 0
        return bool(more)
