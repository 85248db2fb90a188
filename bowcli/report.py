"""What a run noticed on its way, for the summary."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import SupportsInt

from bowcli.errors import UsageError

EXAMPLES = 20

type Progress = Callable[[str, int | Callable[[], int], int | None], None]
"""Takes the stage, the work done or a function that tells it, and the whole if that is known."""


class Event(StrEnum):
    """Something counted. The summary puts its number before the value; `|` marks the plural."""

    DOCUMENT = "document|s"
    EMPTY = "document|s without a term"
    NO_TEXT = "scan|s or other file|s with no text"
    NO_LABEL = "document|s that got no label"
    OTHER_SHEETS = "workbook|s with further sheets, which --sheet reads"
    COLUMNS_AS_ROWS = (
        "JSON file|s of lists read as rows; for one document each, --input-format jsonl"
    )
    LIST_UNREAD = "JSON file|s read as one document; for the rows of a list, add --records"
    TITLE = "line|s above a header passed over"
    BLANK_ROW = "blank row|s passed over"
    DOUBTFUL = "quoted cell|s read as spanning two lines that each look like a row"
    REPEATED_ID = "repeated id|s"
    SKIPPED = "bad document|s skipped"
    REPLACED = "document|s with undecodable bytes replaced"

    WORD = "word|s"
    TERM = "term occurrence|s"
    UNKNOWN = "term occurrence|s outside the vocabulary"
    STRANGER = "query text|s with no term of the corpus"
    STOP_WORD = "stop word|s"
    TOO_LONG = "word|s of more than 255 characters"
    TOO_SHORT = "word|s under --min-length"
    NUMBER = "number|s (--no-numbers)"

    RARE = "term|s under --min-df"
    COMMON = "term|s over --max-df"
    SURPLUS = "term|s beyond --max-features"

    HIDDEN = "hidden file|s"
    BINARY = "binary file|s"
    CARD = "marker|s or card|s of a dataset"
    OWN = "file|s of bowcli's own"
    EXCLUDED = "excluded file|s"
    SPECIAL = "special file|s or broken link|s"
    REVISITED = "link|s to a folder already read"
    UNLABELLED = "file|s outside any label folder"


DROPPED_WORDS = (Event.TOO_LONG, Event.TOO_SHORT, Event.NUMBER, Event.STOP_WORD)
PRUNED_TERMS = (Event.RARE, Event.COMMON, Event.SURPLUS)
LOST = (Event.SKIPPED, Event.BINARY, Event.SPECIAL)  # even a quiet run tells of these
NAMED = (  # the summary gives examples of these
    Event.TITLE,
    Event.NO_TEXT,
    Event.NO_LABEL,
    Event.OTHER_SHEETS,
    Event.COLUMNS_AS_ROWS,
    Event.LIST_UNREAD,
    Event.CARD,
    Event.BLANK_ROW,
    Event.DOUBTFUL,
    Event.SKIPPED,
    Event.REPLACED,
    Event.REPEATED_ID,
    Event.UNLABELLED,
    Event.SPECIAL,
    Event.BINARY,
)
PASSED_OVER = (
    Event.HIDDEN,
    Event.BINARY,
    Event.CARD,
    Event.OWN,
    Event.EXCLUDED,
    Event.SPECIAL,
    Event.REVISITED,
    Event.UNLABELLED,
)


def plural(number: int, noun: str) -> str:
    """`plural(2, "stop word|s")` is "2 stop words"."""
    return f"{number:,} " + noun.replace("|s", "" if number == 1 else "s")


def percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share >= 1e-5 or share == 0 else "under 0.001%"


def listing(names: Sequence[str], most: int) -> str:
    """The first names, and dots if there are more."""
    return ", ".join([*names[:most], "..."] if len(names) > most else names)


class Tally:
    """Numbers of events, and the first few examples of each."""

    def __init__(self) -> None:
        self.counts: Counter[Event] = Counter()
        self.examples: dict[Event, list[str]] = {}
        self.fields: set[str] = set()  # the fields that were asked for and that some record has
        self.hints: set[str] = set()  # signs that the input should be read another way
        self.formats: Counter[str] = Counter()  # how many files have each format
        self.estimated: set[Event] = set()  # the events whose numbers are not exact

    def __getitem__(self, event: Event) -> int:
        return self.counts[event]

    def add(self, event: Event, number: SupportsInt = 1, *examples: str) -> None:
        self.counts[event] += int(number)
        if examples:
            known = self.examples.setdefault(event, [])
            known += examples[: EXAMPLES - len(known)]

    def absorb(self, other: Tally) -> None:
        self.fields |= other.fields
        self.hints |= other.hints
        self.formats.update(other.formats)
        for event, number in other.counts.items():
            self.add(event, number, *other.examples.get(event, ()))

    def describe(self, events: Iterable[Event]) -> str:
        return ", ".join(self._phrase(event) for event in events if self[event])

    def _phrase(self, event: Event) -> str:
        if event in self.estimated:
            to_two_digits = int(float(f"{self[event]:.1e}"))
            return f"about {plural(to_two_digits, event)}"
        return plural(self[event], event)


class Report:
    """A run's tally, its findings by heading, its warnings, and the files that it read."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.lost = Tally()  # the events of all inputs, from which a quiet run takes the LOST ones
        self.facts: dict[str, str] = {}
        self.notes: list[str] = []
        self.paths_read: list[str] = []  # other than the files that the inputs name

    def note_events(self, tally: Tally) -> None:
        """Adds a note, with examples, for each NAMED event in one input's tally."""
        self.lost.absorb(tally)
        for event in NAMED:
            if tally[event]:
                examples = tally.examples.get(event, [])
                has_more = event != Event.REPEATED_ID and tally[event] > len(examples)
                named = ", ".join([*examples, "..."] if has_more else examples)
                self.notes.append(f"{plural(tally[event], event)}: {named}")

    def will_read(self, path: str) -> None:
        if path == "-" and path in self.paths_read:
            raise UsageError("Standard input can be read only once.\nName a file instead.")
        self.paths_read.append(path)
