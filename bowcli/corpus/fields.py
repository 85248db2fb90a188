"""Checks that the fields which a user named turn up, since a slip there would go unnoticed."""

from collections.abc import Iterable

from bowcli.corpus.labels import FOUND
from bowcli.errors import DataError
from bowcli.report import Event, Report, Tally, listing
from bowcli.settings.options import Settings, flag


class NamedFields:
    """A run with two inputs may mean a field for just one, so the check waits for the last."""

    def __init__(self, settings: Settings, inputs: int = 1) -> None:
        self._names = {
            option: settings.given[option]
            for option in ("id_field", "label_field")
            if option in settings.given
        }
        self._by_id = [flag(name) for name in ("label_pattern", "labels") if name in settings.given]
        if "labels" in settings.given:
            self._names.pop("label_field", None)  # it names the table's column
        self._quoted = set(settings.given.get("field", ())) - {"text", "id", "label"}
        self._text_fields = set(settings.given.get("text_field", ()))
        self._needs_records = "text_field" in settings.flags and inputs == 1
        self._inputs_left, self._found = inputs, set[str]()

    def check_labels(self, tally: Tally) -> None:
        if FOUND not in tally.hints:
            examples = listing(tally.examples.get(Event.NO_LABEL, []), 3)
            raise DataError(f"{self._by_id[0]} gave no document a label.\nThe ids are: {examples}")

    def add_found(self, fields: Iterable[str]) -> None:
        self._found.update(fields)

    def check(self, report: Report) -> None:
        self._found |= report.tally.fields
        self._inputs_left -= 1
        if self._inputs_left:
            return
        if self._needs_records and not self._found:
            raise DataError(
                "--text-field names a field, but the input was read as plain text.\n"
                "Give its --input-format, such as csv."
            )
        for option, field in self._names.items():
            if field not in self._found:
                raise DataError(f"No record has a value for '{field}'.\nCheck {flag(option)}.")
        if missing := self._quoted - self._found:
            raise DataError(f"No record has a field '{min(missing)}'.\nCheck --field.")
        if self._found and (unused := self._text_fields - self._found):
            report.notes.append(f"Text fields that no record has: {', '.join(sorted(unused))}")
