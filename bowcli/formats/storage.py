"""The few operations on a folder that shards need, whether it is on a disk or at a URL."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import BinaryIO

from bowcli.formats import remote
from bowcli.formats.staging import failure_named
from bowcli.settings.locations import is_url


@contextmanager
def writing(path: str) -> Iterator[BinaryIO]:
    """The file appears whole, even if two workers write it at once."""
    folder = None if is_url(path) else os.path.dirname(path)
    with failure_named(path), TemporaryDirectory(prefix=".bowcli-writing-", dir=folder) as private:
        temporary = os.path.join(private, "file")
        with open(temporary, "wb") as file:
            yield file
        if is_url(path):
            remote.upload(temporary, path)
        else:
            os.replace(temporary, path)


def names_in(folder: str) -> set[str]:
    """The names directly in the folder, or none if it does not exist."""
    with failure_named(folder), suppress(FileNotFoundError, remote.Missing):
        if is_url(folder):
            return {name.partition("/")[0] for name in remote.find(folder, is_prefix=True)}
        return set(os.listdir(folder))
    return set()


def duplicate(sources: Sequence[str], targets: Sequence[str]) -> None:
    if is_url(targets[0]):
        remote.copy(sources, targets)
        return
    for source, target in zip(sources, targets, strict=True):
        with failure_named(target):
            try:
                os.link(source, target)
            except OSError:  # some file systems have no links
                shutil.copyfile(source, target)


def remove_files(paths: Sequence[str]) -> None:
    if paths and is_url(paths[0]):
        remote.remove(paths)
        return
    for path in paths:
        with failure_named(path):
            os.unlink(path)


def remove_folder(folder: str) -> None:
    if is_url(folder):
        remote.remove_all(folder)
    else:
        shutil.rmtree(folder, ignore_errors=True)
