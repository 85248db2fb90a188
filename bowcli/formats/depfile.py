"""Writes an output's dependencies as Make rules."""

import os
import re
from collections.abc import Iterable, Sequence

from bowcli.formats.signatures import DEPFILE_TITLE

ESCAPES = {b" ": rb"\ ", b"#": rb"\#", b"$": b"$$", b":": rb"\:"}


def make_rules(targets: Sequence[str], dependencies: Iterable[str]) -> bytes:
    """Each dependency gets an empty rule, so that deleting it rebuilds and does not stop Make."""
    names = list(dict.fromkeys(map(_name, dependencies)))
    rule = b" ".join(map(_name, targets)) + b":" + b"".join(b" \\\n " + name for name in names)
    return DEPFILE_TITLE + b"%b\n\n%b" % (
        rule,
        b"".join(name + b":\n" for name in names),
    )


def _name(path: str) -> bytes:
    """Make has no escape for some characters, but its wildcard ? matches them."""
    name = os.fsencode(path).rstrip(b"/") or b"/"
    # Alone, these would be a directive or a special target such as .IGNORE.
    if re.fullmatch(rb"(\./)*(\.[A-Z_]+|[-s]?include|(un)?(define|export)|override|private)", name):
        name = os.fsencode(os.path.abspath(path))
    special = rb"[^\w.,/+@\x80-\xff-]"
    return re.sub(special, lambda match: ESCAPES.get(match[0], b"?"), re.sub(rb" \Z", b"?", name))
