"""Whether a file is text to read. If not, it is passed over in a folder and refused by name."""

from bowcli.corpus.reading import Origin, Reading
from bowcli.errors import DataError
from bowcli.formats.signatures import binary_kind, is_unmarked_wide_text, own_output
from bowcli.model import Batch
from bowcli.report import Event

REFUSALS = {
    "rows": "these are bowcli's own JSONL rows, not documents.\n"
    "To pass a matrix down a pipe, give the first command -o - (or save it with -o FILE.npz).",
    "vocabulary": "this is a bowcli vocabulary, not documents.\n"
    "Give it to --vocab, bowcli show or bowcli merge.",
    "matrix": "a matrix cannot be read together with other inputs.\n"
    "Join count matrices with bowcli merge first.",
}
REFUSALS["shards"] = REFUSALS["matrix"]


def is_admitted(origin: Origin, head: bytes, text: bytes, reading: Reading, batch: Batch) -> bool:
    """`head` is the start of the file, and `text` the same as UTF-8."""
    if kind := own_output(head, origin.name, reading.input.text_field):
        if not origin.is_named:
            batch.tally.add(Event.OWN)
            return False
        if kind in REFUSALS:
            raise DataError(f"{origin.name}: {REFUSALS[kind]}")
    if (kind := binary_kind(text, origin.name)) is None:
        return True
    if is_unmarked_wide_text(text):
        cause = (
            f"not {reading.input.encoding}; it looks like UTF-16 or 32 without a byte-order mark"
        )
        reading.reject(batch, origin.name, cause, reading.cure_for_encoding(_wide_encoding(text)))
    elif origin.is_named:
        cure = "Convert it to text, name its --input-format"
        reading.reject(batch, origin.name, f"this is {kind}, not text", cure)
    else:
        batch.tally.add(Event.BINARY, 1, origin.name)
    return False


def _wide_encoding(head: bytes) -> str:
    return f"utf-{32 if head[:4].count(0) == 3 else 16}-{'le' if head[0] else 'be'}"
