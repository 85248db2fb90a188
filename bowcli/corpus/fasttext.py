"""fastText's training format: a document a line, with its labels among its words."""

import re
from collections.abc import Iterator

from bowcli.corpus import plain
from bowcli.corpus.blocks import Lines
from bowcli.corpus.opening import OpenInput
from bowcli.corpus.reading import Piece, Reading
from bowcli.model import Batch

LABEL = re.compile(r"__label__(?<!\S__label__)(\S*?),?(?:\s+|$)")


def fasttext(opened: OpenInput, reading: Reading) -> Iterator[Piece]:
    return plain.lines(opened, reading, _parse)


def _parse(data: bytes, piece: Lines, reading: Reading, batch: Batch) -> None:
    first = len(batch.texts)
    plain.parse_lines(data, piece, reading, batch)
    texts = batch.text_list()
    for place in range(first, len(texts)):
        parts = LABEL.split(texts[place])
        texts[place] = "".join(parts[::2])
        if not reading.input.label_from:
            labels = tuple(dict.fromkeys(filter(None, parts[1::2])))
            batch.labels[place] = labels[0] if len(labels) == 1 else labels or None
