"""Writes an output's dependencies as Make rules, none of which lets Make remake an input."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from bowcli.formats.signatures import DEPFILE_TITLE

ESCAPES = {b" ": rb"\ ", b"#": rb"\#", b"$": b"$$", b":": rb"\:"}
GUARD = b".bowcli-input"
# What GNU Make's built-in rules make a file from, by the file's ending.
PROGRAM_SOURCES = ".c .cc .C .cpp .p .f .F .m .r .s .S .mod"
TEXINFO = ".texi .texinfo .txinfo"
BUILT_IN_SOURCES = {
    "": f".sh .o {PROGRAM_SOURCES}",
    ".o": f"{PROGRAM_SOURCES} .y .l .w .web .ym",
    ".ln": ".c .y .l .w",
    ".c": ".y .l .w",
    ".f": ".F .r .l",
    ".r": ".l",
    ".m": ".ym",
    ".s": ".S",
    ".p": ".web",
    ".sym": ".def",
    ".tex": ".w .web",
    ".dvi": f".tex .w .web {TEXINFO}",
    ".info": TEXINFO,
}
VERSION_CONTROL = ("%,v", "RCS/%,v", "RCS/%", "s.%", "SCCS/s.%")


def make_rules(targets: Sequence[str], dependencies: Iterable[str]) -> bytes:
    """Each dependency gets an empty rule, so that deleting it rebuilds and does not stop Make.

    Such a rule has no recipe, which leaves room for the user's own, but also for a built-in one
    that would copy install.sh over install. So each built-in rule gets an idle twin, which Make
    tries first, and which applies only to the files that have a guard.
    """
    names = list(dict.fromkeys(map(_name, dependencies)))
    # To Make, a folder with its slash and without it are two targets.
    goals = [*map(_name, targets), *(_name(own) + b"/" for own in targets if own.endswith("/"))]
    rule = b" ".join(goals) + b":" + b"".join(b" \\\n " + name for name in names)
    lines = [rule, b"", *map(_empty_rule, names), b"", *_idle_twins(), b""]
    return DEPFILE_TITLE + b"\n".join(lines)


def _empty_rule(name: bytes) -> bytes:
    if b"?" in name:  # a guard cannot be spelled with a wildcard, so this gets an idle recipe
        return name + b": ;"
    return name + b":\n.PHONY: " + name + GUARD


def _idle_twins() -> Iterator[bytes]:
    # Make tries chains last, and this one ends that slow search once the user's have had a turn.
    yield b"%: | %.bowcli-idle ;\n%.bowcli-idle: | %" + GUARD + b" ;"
    for ending, sources in BUILT_IN_SOURCES.items():
        for source in sources.split():
            yield f"%{ending}: %{source} | %{ending}".encode() + GUARD + b" ;"
    yield b"%.out: % | %.out" + GUARD + b" ;"
    for source in VERSION_CONTROL:
        yield f"%:: {source} | %".encode() + GUARD + b" ;"


def _name(path: str) -> bytes:
    """Make has no escape for some characters, but its wildcard ? matches them."""
    name = os.fsencode(path.replace(os.sep, "/")).rstrip(b"/") or b"/"
    # Alone, these would be a directive or a special target such as .IGNORE.
    if re.fullmatch(rb"(\./)*(\.[A-Z_]+|[-s]?include|(un)?(define|export)|override|private)", name):
        name = os.fsencode(os.path.abspath(path))
    special = rb"""[^\w.,/+@'"!^\x80-\xff-]"""
    name = re.sub(rb" \Z", b"?", name)
    return re.sub(special, lambda match: ESCAPES.get(match[0], b"?"), name)
