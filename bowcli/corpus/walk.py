"""Finds the files that the inputs name."""

import os
import re
import stat
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
lazy from urllib.parse import unquote

lazy from pathspec import GitIgnoreSpec

from bowcli.corpus.cards import cards_among
from bowcli.corpus.file_list import UNKNOWN, FileList, Traits
from bowcli.corpus.reading import Origin, Partitions
from bowcli.errors import DataError, UsageError
from bowcli.formats.identity import Identity, Stamp, identity, identity_of
from bowcli.formats.manifest import MANIFEST, manifest_in
from bowcli.formats.text import MARKS, decode_file, unreadable
from bowcli.report import Event, Tally
from bowcli.settings.locations import inside, is_url, on_disk, shown
from bowcli.settings.shared import Input
from bowcli.settings.values import as_plain_path, text
lazy from bowcli.formats.remote import find

STANDARD_INPUT = "(standard input)"
HIDDEN = (".", "~$")  # Office's lock files are hidden on Windows
PER_PROCESS = ("/dev/fd", "/dev/std")  # names by which another process could not open a file
WORTH_NAMING = (Event.UNLABELLED, Event.SPECIAL, Event.REVISITED)  # in the summary


def listed_paths(data: bytes, path: str, *, null: bool) -> list[str]:
    """The inputs of --files-from."""
    if data.startswith(MARKS):
        data = decode_file(data, path).encode()
    if not null and b"\0" in data:
        raise DataError(f"{shown(path)}: its names end with zero bytes.\nAdd -0.")
    return [os.fsdecode(n) for n in (data.split(b"\0") if null else data.splitlines()) if n]


class Walk:
    """`ignored` are the run's own files, such as its configuration, where a folder holds them."""

    def __init__(
        self,
        settings: Input,
        ignored: Collection[Identity | None],
        tally: Tally,
        *,
        needs_labels: bool,
    ) -> None:
        self._passes_cards = not settings.include and settings.input_format not in ("text", "lines")
        self._label_field, self._input = settings.label_field, ""
        self._needs_folder = needs_labels and settings.label_from == "folder"
        self._label_from, self._ignored, self._tally = settings.label_from, ignored, tally
        self._is_included, self._is_excluded = map(_matcher, (settings.include, settings.exclude))
        # Any file with one of these may be ignored. Zero is for systems that number no inodes.
        self._doubtful_inodes = {0, *(key[1] for key in ignored if isinstance(key, tuple))}
        self.files = FileList()
        self.folders: list[str] = []
        self.named: set[Identity] = set()  # the files that were not found in a folder
        self._found: set[Identity] = set()  # cards, and whatever else `has_found` would miss

    def has_found(self, key: Identity) -> bool:
        """Whether this file lies in an input folder, as a document or as a dataset's card."""
        wanted = key[1] if isinstance(key, tuple) else None
        pairs = zip(self.files.paths, self.files.inodes, strict=True)
        alike = (path for path, inode in pairs if inode == wanted)
        return key in self._found or key in map(identity, alike)

    def add(self, path: str) -> None:
        path = as_plain_path(path)
        self._input = STANDARD_INPUT if path == "-" else shown(path).rstrip("/") or "/"
        first = len(self.files)
        if is_url(path):
            self._add_url(path)
            self._pass_over_cards(first)
            return
        try:
            status = os.stat(0 if path == "-" else path)
            if stat.S_ISDIR(status.st_mode) and (manifest := manifest_in(path)):
                self._add_named(manifest, os.stat(manifest), "")
            elif stat.S_ISDIR(status.st_mode):
                self._add_folder(path, status)
                self._pass_over_cards(first)
            else:
                folder = os.path.basename(os.path.dirname(os.path.abspath(path)))
                self._add_named(path, status, folder)
        except OSError as error:
            raise unreadable(error.filename or path, error) from error

    def _add_folder(self, root: str, status: os.stat_result) -> None:
        visited = {identity_of(root, status)}
        stack = [self._go_through(root, "")]  # not recursion: a tree can be deeper than Python goes
        while stack:
            for path, relative, key in stack[-1]:
                if key in visited:
                    self._pass_over(path, Event.REVISITED)
                    continue
                visited.add(key)
                stack.append(self._go_through(path, relative + "/"))
                break
            else:
                stack.pop()

    def _go_through(self, folder: str, above: str) -> Iterator[tuple[str, str, Identity]]:
        """Yields each folder inside, once it has added the files that come before that one."""
        self.folders.append(folder)
        names, start = os.listdir(folder), os.path.join(folder, "")
        names.sort(key=None if "".join(names).isascii() else os.fsencode)  # by bytes either way
        top, add = above.partition("/")[0], self.files.add
        traits, are_pipes = self._traits(start, top, is_named=False), folder.startswith(PER_PROCESS)
        share_traits = self._label_from != "file"
        names_matter = self._is_included or self._is_excluded or (self._needs_folder and not above)
        for name in names:
            path = start + name
            if (status := self._status(name, path)) is None:
                continue
            is_file, inode = stat.S_ISREG(status.st_mode), status.st_ino
            if names_matter or not is_file or inode in self._doubtful_inodes:
                key = identity_of(path, status)
                if reason := self._reason(above + name, status, key):
                    self._pass_over(path, reason)
                    continue
                if not is_file:
                    yield path, above + name, key
                    continue
            if share_traits and inode and not are_pipes:  # the usual case, without any objects
                add(path, text(path), status.st_size, status.st_mtime_ns, inode, traits)
            else:
                stamp = None if are_pipes else Stamp.of(status)
                origin = Origin(path, text(path), stamp, is_named=False)
                self._add(origin, identity_of(path, status), top)

    def _add_url(self, url: str) -> None:
        found, passed = find(url), set[str]()
        if (local := on_disk(url)) and (archive := identity(local)):
            self.named.add(archive)
        if "" in found:
            self._add(Origin(url, shown(url), found[""]), shown(url), shown(url).split("/")[-2])
        elif MANIFEST in found and (manifest := manifest_in(url)):
            self._add(Origin(manifest, shown(manifest), found[MANIFEST]), shown(manifest), "")
        else:
            for relative in sorted(found, key=lambda name: name.encode().split(b"/")):
                if not self._is_passed_over(url, relative, passed):
                    own = inside(url, relative)
                    folder = relative.partition("/")[0] if "/" in relative else ""
                    origin = Origin(own, shown(own), found[relative], is_named=False)
                    self._add(origin, origin.name, folder)

    def _is_passed_over(self, url: str, relative: str, passed: set[str]) -> bool:
        """Whether its own name or a folder's rules it out. `passed` lets each count only once."""
        path = inside(url, relative)
        for step in re.finditer(r"([^/]+)(/|\Z)", relative):
            name, is_folder = step[1], bool(step[2])
            so_far = relative[: step.end(1)]
            if so_far in passed or name.startswith(".bowcli-"):
                return True
            reason = self._reason_by_name(so_far, is_folder, shown(path))
            if name.startswith(HIDDEN):
                reason = Event.HIDDEN
            if reason:
                self._pass_over(path, reason)
                passed.add(so_far)
                return True
        return False

    def _pass_over(self, path: str, reason: Event) -> None:
        examples = [shown(path)] if reason in WORTH_NAMING else []
        self._tally.add(reason, 1, *examples)

    def _pass_over_cards(self, first: int) -> None:
        if not self._passes_cards or first == len(self.files) or self.files[first].is_named:
            return
        paths, names = self.files.paths[first:], self.files.names[first:]
        if cards := cards_among(paths, names):
            self._found.update(filter(None, map(identity, cards)))
            self.files.keep(first, [path not in cards for path in paths])
            examples = (name for path, name in zip(paths, names, strict=True) if path in cards)
            self._tally.add(Event.CARD, len(cards), *examples)

    def _status(self, name: str, path: str) -> os.stat_result | None:
        """None for what is hidden."""
        if name.startswith(HIDDEN):
            if not name.startswith(".bowcli-"):  # an output that is being written
                self._tally.add(Event.HIDDEN)
            return None
        try:
            status = os.stat(path)
        except OSError:
            if not os.path.islink(path):
                raise
            status = os.lstat(path)
        if sys.platform == "win32" and status.st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN:
            self._tally.add(Event.HIDDEN)
            return None
        return status

    def _reason(self, relative: str, status: os.stat_result, key: Identity) -> Event | None:
        """Why an entry of a folder is passed over, if it is."""
        is_folder = stat.S_ISDIR(status.st_mode)
        reason = self._reason_by_name(relative, is_folder, key)
        is_special = not is_folder and not stat.S_ISREG(status.st_mode)
        return Event.SPECIAL if is_special and reason != Event.EXCLUDED else reason

    def _reason_by_name(self, relative: str, is_folder: bool, key: Identity) -> Event | None:
        if self._is_excluded and self._is_excluded(text(f"{relative}/" if is_folder else relative)):
            return Event.EXCLUDED
        if is_folder:
            return None
        if self._is_included and not self._is_included(text(relative)):
            return Event.EXCLUDED
        if key in self._ignored:
            return Event.OWN
        return Event.UNLABELLED if self._needs_folder and "/" not in relative else None

    def _add_named(self, path: str, status: os.stat_result, folder: str) -> None:
        is_file = stat.S_ISREG(status.st_mode) and path != "-" and not path.startswith(PER_PROCESS)
        name = STANDARD_INPUT if path == "-" else shown(path)
        key = identity_of(0 if path == "-" else path, status)
        self._add(Origin(path, name, Stamp.of(status) if is_file else None), key, folder)

    def _add(self, origin: Origin, key: Identity, folder: str) -> None:
        stamp = origin.stamp or Stamp(UNKNOWN, 0, 0)
        name = "" if origin.path == "-" else origin.name
        traits = self._traits(name, folder, is_named=origin.is_named)
        self.files.add(origin.path, origin.name, stamp.size, stamp.modified, stamp.inode, traits)
        (self.named if origin.is_named else self._found).add(key)

    def _traits(self, name: str, folder: str, *, is_named: bool) -> Traits:
        """`name` is a file's, or a folder's with its last slash. Standard input has none."""
        partitions = _partitions(name) if "=" in name else ()
        label = dict(partitions).get(self._label_field) if partitions else None
        if self._label_from == "input":
            label = self._input
        elif self._label_from and name:
            label = text(folder) if self._label_from == "folder" else os.path.basename(name)
        return label or None, is_named, partitions


def _partitions(path: str) -> Partitions:
    """The fields in folder names such as label=pos, as Spark and Hive write them."""
    pairs = (name.partition("=") for name in text(os.path.dirname(path)).split(os.sep))
    return tuple(
        (unquote(key), "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value))
        for key, equals, value in pairs
        if key and equals
    )


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool] | None:
    if not patterns:
        return None
    try:
        return GitIgnoreSpec.from_lines(map(text, patterns)).match_file
    except ValueError as error:
        raise UsageError(f"--include or --exclude: {error}.") from error
