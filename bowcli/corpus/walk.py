"""Finds the files that the inputs name."""

import os
import re
import stat
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from operator import attrgetter
lazy from urllib.parse import unquote

lazy from pathspec import GitIgnoreSpec

from bowcli.corpus.cards import cards_among
from bowcli.corpus.file_list import UNKNOWN, FileList, Traits
from bowcli.corpus.reading import Partitions
from bowcli.corpus.stamping import Stamping
from bowcli.errors import DataError, UsageError
from bowcli.formats.identity import Identity, Stamp, identity, identity_of
from bowcli.formats.manifest import MANIFEST, manifest_in
from bowcli.formats.text import MARKS, decode_file, unreadable
from bowcli.report import Event, Tally
from bowcli.settings.locations import inside, is_url, on_disk, shown
from bowcli.settings.shared import Input
from bowcli.settings.values import as_plain_path, text
lazy from bowcli.formats.remote import ListedFolder, find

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
        jobs: int,
    ) -> None:
        self._passes_cards = not settings.include and settings.input_format not in ("text", "lines")
        self._label_field, self._input, self._jobs = settings.label_field, "", jobs
        self._needs_folder = needs_labels and settings.label_from == "folder"
        self._label_from, self._ignored, self._tally = settings.label_from, ignored, tally
        self._is_included, self._is_excluded = map(_matcher, (settings.include, settings.exclude))
        self.files = FileList()
        self.folders: list[str] = []
        self.named: set[Identity] = set()  # the files that were not found in a folder
        self._cards: set[Identity | None] = set()

    def has_found(self, key: Identity) -> bool:
        """Whether this file is a document, or lies in an input folder as a dataset's card."""
        return key in self._cards or bool(self.files.paths_of({key}))

    def add(self, path: str) -> None:
        path = as_plain_path(path)
        self._input = STANDARD_INPUT if path == "-" else shown(path).rstrip("/") or "/"
        if is_url(path):
            self._add_url(path)
            return
        try:
            status = os.stat(0 if path == "-" else path)
            if stat.S_ISDIR(status.st_mode) and (manifest := manifest_in(path)):
                self._add_named_path(manifest, os.stat(manifest), "")
            elif stat.S_ISDIR(status.st_mode):
                self._add_found(self._files_in(path, status))
            else:
                folder = os.path.basename(os.path.dirname(os.path.abspath(path)))
                self._add_named_path(path, status, folder)
        except OSError as error:
            raise unreadable(error.filename or path, error) from error

    def _files_in(self, root: str, status: os.stat_result) -> FileList:
        """First lists paths and traits, and then fills in the other fields."""
        found, visited = FileList(), {identity_of(root, status)}
        stack = [self._go_through(root, "", found)]  # a tree can be too deep for recursion
        with closing(Stamping(found.paths, self._jobs)) as stamping:
            while stack:
                for path, relative in stack[-1]:
                    if (key := identity_of(path, os.stat(path))) in visited:
                        self._pass_over(path, Event.REVISITED)
                        continue
                    visited.add(key)
                    stack.append(self._go_through(path, relative + "/", found))
                    break
                else:
                    stack.pop()
                stamping.keep_up()
            found.sizes, found.times, found.inodes = stamping.finish()
        found.names = list(map(text, found.paths))
        if root.startswith(PER_PROCESS):  # these are read as pipes are, by this process
            found.sizes = [UNKNOWN] * len(found)
        own = found.paths_of(self._ignored)
        self._tally.add(Event.OWN, len(own))
        return found.without(own)

    def _go_through(self, folder: str, above: str, found: FileList) -> Iterator[tuple[str, str]]:
        """Yields each folder inside, once it has listed the files that come before that one."""
        self.folders.append(folder)
        top = above.partition("/")[0]
        traits = self._traits(folder + os.sep, top, is_named=False)
        names_matter = self._is_included or self._is_excluded or (self._needs_folder and not above)
        for entry in _entries(folder):
            if entry.name.startswith(HIDDEN) or (sys.platform == "win32" and _is_hidden(entry)):
                if not entry.name.startswith(".bowcli-"):  # an output that is being written
                    self._tally.add(Event.HIDDEN)
                continue
            path = entry.path
            if names_matter or not entry.is_file(follow_symlinks=False):
                is_folder = os.path.isdir(path) if entry.is_symlink() else entry.is_dir()
                if reason := self._reason(entry, above + entry.name, is_folder):
                    self._pass_over(path, reason)
                    continue
                if is_folder:
                    yield path, above + entry.name
                    continue
            if self._label_from == "file":
                traits = self._traits(text(path), top, is_named=False)
            found.paths.append(path)
            found.traits.append(traits)

    def _add_url(self, url: str) -> None:
        stamps, passed, found = find(url), set[str](), FileList()
        if (local := on_disk(url)) and (archive := identity(local)):
            self.named.add(archive)
        if "" in stamps:
            self._add_named(url, stamps[""], shown(url), shown(url).split("/")[-2])
        elif MANIFEST in stamps and (manifest := manifest_in(url)):
            self._add_named(manifest, stamps[MANIFEST], shown(manifest), "")
        else:
            url = ListedFolder(url)
            for relative in sorted(stamps, key=lambda name: name.encode().split(b"/")):
                if not self._is_passed_over(url, relative, passed):
                    path = inside(url, relative)
                    folder = relative.partition("/")[0] if "/" in relative else ""
                    traits = self._traits(shown(path), folder, is_named=False)
                    found.add(path, shown(path), stamps[relative], traits)
            self._add_found(found)

    def _is_passed_over(self, url: str, relative: str, passed: set[str]) -> bool:
        """Whether its own name or a folder's rules it out. `passed` lets each count only once."""
        path = inside(url, relative)
        for step in re.finditer(r"([^/]+)(/|\Z)", relative):
            name, is_folder = step[1], bool(step[2])
            so_far = relative[: step.end(1)]
            if so_far in passed or name.startswith(".bowcli-"):
                return True
            reason = self._reason_by_name(so_far, is_folder)
            if reason != Event.EXCLUDED and not is_folder and shown(path) in self._ignored:
                reason = Event.OWN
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

    def _add_found(self, found: FileList) -> None:
        if self._passes_cards and (cards := cards_among(found.paths, found.names)):
            self._cards.update(map(identity, cards))
            pairs = zip(found.paths, found.names, strict=True)
            self._tally.add(
                Event.CARD, len(cards), *(name for path, name in pairs if path in cards)
            )
            found = found.without(cards)
        self.files.extend(found)

    def _reason(self, entry: os.DirEntry[str], relative: str, is_folder: bool) -> Event | None:
        """Why an entry of a folder is passed over, if that shows before its stamp is known."""
        reason = self._reason_by_name(relative, is_folder)
        if is_folder or reason == Event.EXCLUDED:
            return reason
        if not entry.is_file(follow_symlinks=False) and not os.path.isfile(entry):
            os.lstat(entry)  # fails if the cause is a folder that may not be entered
            return Event.SPECIAL
        if reason == Event.UNLABELLED and identity(entry.path) in self._ignored:
            return Event.OWN  # which says more
        return reason

    def _reason_by_name(self, relative: str, is_folder: bool) -> Event | None:
        if self._is_excluded and self._is_excluded(text(f"{relative}/" if is_folder else relative)):
            return Event.EXCLUDED
        if is_folder:
            return None
        if self._is_included and not self._is_included(text(relative)):
            return Event.EXCLUDED
        return Event.UNLABELLED if self._needs_folder and "/" not in relative else None

    def _add_named_path(self, path: str, status: os.stat_result, folder: str) -> None:
        is_file = stat.S_ISREG(status.st_mode) and path != "-" and not path.startswith(PER_PROCESS)
        key = identity_of(0 if path == "-" else path, status)
        self._add_named(path, Stamp.of(status) if is_file else None, key, folder)

    def _add_named(self, path: str, stamp: Stamp | None, key: Identity, folder: str) -> None:
        name = "" if path == "-" else shown(path)
        traits = self._traits(name, folder, is_named=True)
        self.files.add(path, name or STANDARD_INPUT, stamp, traits)
        self.named.add(key)

    def _traits(self, name: str, folder: str, *, is_named: bool) -> Traits:
        """`name` is a file's, or a folder's with its last slash. Standard input has none."""
        partitions = _partitions(name) if "=" in name else ()
        label = dict(partitions).get(self._label_field) if partitions else None
        if self._label_from == "input":
            label = self._input
        elif self._label_from and name:
            label = text(folder) if self._label_from == "folder" else os.path.basename(name)
        return label or None, is_named, partitions


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """In the order of their bytes, which for ASCII is that of their names."""
    entries, name_of = list(os.scandir(folder)), attrgetter("name")
    entries.sort(key=name_of if "".join(map(name_of, entries)).isascii() else os.fsencode)
    return entries


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    """By the attribute that Windows has for it."""
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0)
    return bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)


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
