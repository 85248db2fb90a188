"""A command's output files, and the guard that keeps them from overwriting its inputs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bowcli.corpus.walk import Walk
from bowcli.errors import DataError, UsageError
from bowcli.formats.depfile import make_rules
from bowcli.formats.identity import Identity, identity
from bowcli.formats.manifest import MANIFEST
from bowcli.formats.signatures import OWN_HEAD, own_output
from bowcli.formats.staging import Destination, Staging, is_folder, is_stream
from bowcli.formats.text import read_bytes
from bowcli.operations.inputs import find_files
from bowcli.report import Report
from bowcli.settings.locations import inside, is_url
from bowcli.settings.options import Settings
from bowcli.settings.shared import Input, Output, Run

FILE_OPTIONS = ("config", "vocab", "files_from", "labels", "stop_words", "phrases")
STRAY_OUTPUTS = (".npz", ".vocab.json")  # which a folder may hold beside its documents
STDOUT, STDERR = 1, 2


class Files:
    def __init__(self, settings: Settings, report: Report) -> None:
        self._settings, self._report = settings, report
        self.staging = Staging()
        self._walks: list[Walk] = []

    @contextmanager
    def committing(self) -> Iterator[None]:
        """Puts the outputs in place if the block succeeds."""
        if config := self._settings[Run].config:
            self._report.paths_read.append(config)
        depfile = self._settings[Output].depfile
        rules = self.staging.add(depfile) if depfile else None
        yield
        if rules:
            targets = [file.path for file in self.staging.files if file is not rules]
            sources = (p for p in self._paths_read() if not is_stream(p) and not is_url(p))
            with rules.writing() as file:
                file.write(make_rules(targets, sources))
        self.staging.commit()
        for output in self.staging.files:
            if not isinstance(output, Destination):  # a folder of shards
                self._report.notes += output.notes

    def _paths_read(self) -> Iterator[str]:
        for walk in self._walks:
            yield from walk.folders
            for file in walk.files:
                if file.stamp and (file.is_named or not file.path.endswith(STRAY_OUTPUTS)):
                    yield file.path
        yield from self._report.paths_read

    def find(self, paths: Sequence[str], *, needs_labels: bool, jobs: int = 1) -> Walk:
        """The files of these inputs. The outputs must be open already."""
        files = (file.path for file in self.staging.files if not is_folder(file.path))
        earlier_outputs = filter(self._is_own, files)
        own = {identity(STDOUT), identity(STDERR), *map(identity, earlier_outputs)}
        own |= self._option_files()
        walk = find_files(
            paths, self._settings[Input], self._report, own, needs_labels=needs_labels, jobs=jobs
        )
        self._walks.append(walk)
        self.check_outputs()
        return walk

    def is_input(self, path: str) -> bool:
        return identity(path) in self._named_files()

    def check_outputs(self) -> None:
        """Refuses an output that is also an input, except an earlier result in an input folder."""
        named = self._named_files()
        for output in self.staging.destinations:
            path = inside(output.path, MANIFEST) if is_folder(output.path) else output.path
            if key := identity(STDOUT if path == "-" else path):
                is_found = any(walk.has_found(key) for walk in self._walks)
                if key in named or (is_found and not self._is_own(path)):
                    raise UsageError(
                        f"{output.name}: this output would overwrite an input.\n"
                        "Choose another name for it."
                    )

    def _named_files(self) -> set[Identity | None]:
        return self._option_files().union(*(walk.named for walk in self._walks))

    def _option_files(self) -> set[Identity | None]:
        """The files that options name. A folder of shards is known by its manifest."""
        paths: list[str] = []
        for name in FILE_OPTIONS:
            value = self._settings.given.get(name, ())
            paths += [value] if isinstance(value, str) else value
        manifests = [inside(path, MANIFEST) for path in paths]
        return set(map(identity, paths + manifests))

    def _is_own(self, path: str) -> bool:
        """Whether an output's present content is from an earlier run, and so is no document."""
        try:
            head = read_bytes(path, OWN_HEAD)
        except DataError:
            return False
        if not head or path.lower().endswith((".png", ".svg")):
            return True
        return bool(own_output(head, path, self._settings[Input].text_field))
