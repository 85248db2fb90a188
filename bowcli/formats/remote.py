"""Files at URLs, through fsspec. Any failure is a DataError, which no option can skip."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from io import BufferedReader, RawIOBase
from threading import get_ident
from typing import Any
from urllib.parse import quote, unquote
from zlib import crc32

lazy from fsspec.core import url_to_fs

from bowcli.arrays.threads import Lazy
from bowcli.errors import BowcliError, DataError, UsageError, require_extra
from bowcli.formats.identity import Stamp
from bowcli.settings.locations import Child, is_web, shown, without_credentials

READ_AHEAD = 8 << 20  # bytes that one request fetches
REQUESTS = 32  # at a time, for copying and removing
CAUSES = {404: "there is no such object", 401: "access is refused", 403: "access is refused"}

# These logs quote whole URLs, with their passwords, as on each retry.
for _log in map(logging.getLogger, ("fsspec", "gcsfs", "s3fs")):
    _log.addHandler(logging.NullHandler())
    _log.propagate = False


class Missing(DataError):
    """There is no object at the URL."""


class ListedFolder(str):
    """A URL whose files share one file system, for as long as the list of those files lives.

    An archive's table of contents would otherwise be read anew for each of its members.
    """

    @cached_property
    def _opened(self) -> dict[tuple[int, int], tuple[Any, str]]:
        return {}

    def opened(self) -> tuple[Any, str]:
        """Each process and thread has its own, since an open archive has a single position."""
        if (user := (os.getpid(), get_ident())) not in self._opened:
            self._opened[user] = _open_store(self)
        return self._opened[user]

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return ListedFolder, (str(self),)


def _open_store(url: str) -> tuple[Any, str]:
    store, path = url_to_fs(url, **({} if "::" in url else {"use_listings_cache": False}))
    return store, path


@contextmanager
def _store(url: str, verb: str) -> Iterator[tuple[Any, str]]:
    """The file system and the path in it."""
    require_extra("remote", "fsspec", "A URL")
    try:
        root = url.folder if isinstance(url, Child) else url
        store, path = root.opened() if isinstance(root, ListedFolder) else _open_store(root)
    except ImportError as error:
        raise UsageError(f"{shown(url)}: {error}") from None
    except Exception as error:
        raise _failure(url, verb, error) from None
    with _failures_named(url, verb):
        yield store, _below(path, url.name) if isinstance(url, Child) else path


def _below(folder: str, name: str) -> str:
    if is_web(folder):
        base, sign, query = folder.partition("?")
        return f"{base.rstrip('/')}/{quote(name)}{sign}{query}"
    return f"{folder.rstrip('/')}/{name}" if folder else name


@contextmanager
def _failures_named(url: str, verb: str) -> Iterator[None]:
    try:
        yield
    except BowcliError, MemoryError:
        raise
    except Exception as error:  # each store has errors of its own, which may quote the whole URL
        raise _failure(url, verb, error) from None


def _failure(url: str, verb: str, error: BaseException) -> DataError:
    if isinstance(error, FileNotFoundError) and is_web(url) and error.__cause__:
        error = error.__cause__  # fsspec takes every failure on the web for a missing file
    status = getattr(error, "status", None)
    if isinstance(error, FileNotFoundError | PermissionError):
        status = 404 if isinstance(error, FileNotFoundError) else 403
    if type(error).__name__ == "FileExpired":
        return DataError(f"{shown(url)}: changed while read.\nRun again, or give a copy of it.")
    detail = re.sub(r"\w+://.*", "...", str(error).partition("\n")[0])  # a URL may hold a secret
    cause = CAUSES.get(status or 0) or detail.rstrip(".")[:300] or type(error).__name__
    for secret in re.findall(r"(?<=:)[^:/@]{4,}(?=@)|(?<==)[^&]{8,}", url):
        cause = cause.replace(secret, "...").replace(unquote(secret), "...")
    cure = "Check the URL." if status == 404 else "Check the URL, the credentials and the network."
    kind = Missing if status == 404 else DataError
    return kind(f"{shown(url)}: cannot {verb} it: {cause}.\n{cure}")


def _stamp(details: dict[str, Any]) -> Stamp | None:
    """None if the size is unknown, as for a page that a server makes up."""
    tag = str(details.get("ETag") or details.get("etag") or "").strip('"')
    return None if details.get("size") is None else Stamp(details["size"], crc32(tag.encode()), 0)


def find(url: str, *, is_prefix: bool = False) -> dict[str, Stamp | None]:
    """The files below a prefix by their relative names, or one file by the empty name."""
    with _store(url, "read") as (store, path):
        if not is_prefix and not shown(url).endswith("/"):
            details = store.info(path)
            if details["type"] != "directory":
                return {"": _stamp(details)}
        if is_web(url):
            found = dict(_walk_pages(store, path))
        else:
            root = path.rstrip("/") + "/" if path else ""
            lists_at_once = _has_buckets(store) or store.protocol == "zip"
            listed = store.find(path, detail=True) if lists_at_once else dict(_walk(store, path))
            found = {
                name[len(root) :]: own for name, own in listed.items() if name.startswith(root)
            }
        if not found:
            raise FileNotFoundError
        return {name: _stamp(own) for name, own in found.items() if name and not name.endswith("/")}


def _walk_pages(store: Any, folder: str) -> Iterator[tuple[str, Any]]:
    """The files that a page links to below itself. Each is asked for with the page's query."""
    root = without_credentials(folder)
    joined = folder.rstrip("/") + "/"  # fsspec puts a relative link after the query
    links = (
        without_credentials(own.replace(joined, root)) for own in store.ls(folder, detail=False)
    )
    names = {unquote(link[len(root) :]) for link in links if link.startswith(root)}
    for name in sorted(name for name in names if name and not re.search(r"(^|/)\.\.?(/|$)", name)):
        if name.endswith("/"):
            yield from ((name + n, own) for n, own in _walk_pages(store, _below(folder, name)))
        else:
            yield name, store.info(_below(folder, name))


def _has_buckets(store: Any) -> bool:
    return bool({"s3", "gs"}.intersection(store.protocol))


def _walk(store: Any, folder: str) -> Iterator[tuple[str, Any]]:
    """fsspec's own walk passes over a folder that it cannot list."""
    for details in store.ls(folder, detail=True):
        if details["type"] != "directory":
            yield details["name"], details
        elif len(details["name"].rstrip("/")) > len(folder.rstrip("/")):
            yield from _walk(store, details["name"])


def can_seek(url: str) -> bool:
    """Not every web server gives parts of a file."""
    if not is_web(url):
        return True
    with _store(url, "read") as (store, path), store.open(path, cache_type="none") as file:
        try:
            return bool(file.seek(1) and len(file.read(1)) == 1)
        except ValueError:
            return False


class RemoteFile(RawIOBase):
    """Reading fails if the data ends early. A web server is asked for parts only after a seek."""

    def __init__(self, url: str, stop: int | None = None) -> None:
        self._url, self._position, self._stop = url, 0, stop
        self._is_stream = is_web(url) and stop is None
        with _store(url, "read") as (store, path):
            self._store, self._path = store, path
            self._file = store.open(path, block_size=0) if self._is_stream else self._in_parts()
            details = None if is_web(url) else getattr(self._file, "details", None)
            self.stamp = _stamp(details or store.info(path))

    def _in_parts(self) -> Any:
        if self._stop is not None:
            return self._store.open(self._path, cache_type="none")
        # A few blocks stay, since an archive's members are read in turns.
        blocks = {"cache_type": "blockcache", "cache_options": {"maxblocks": 3}}
        return self._store.open(self._path, block_size=READ_AHEAD, **blocks)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        size = self.stamp.size if self.stamp else 0
        starts = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: size}
        position = starts[whence] + offset
        if position < 0:
            raise OSError("A position cannot be negative.")
        with _failures_named(self._url, "read"):
            if position != self._position:
                if self._is_stream:
                    self._file.close()
                    self._file, self._is_stream = self._in_parts(), False
                self._file.seek(position)
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        with _failures_named(self._url, "read"):
            wanted = len(buffer) if self._stop is None else self._stop - self._position
            data = self._file.read(max(min(len(buffer), wanted), 0))
            if not data and wanted > 0 and self.stamp and self._position < self.stamp.size:
                raise EOFError("the connection ended before the file did")
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


def open_remote(url: str, stop: int | None = None) -> BufferedReader:
    """Give `stop` if nothing from there on will be read."""
    return BufferedReader(RemoteFile(url, stop), READ_AHEAD if stop else 1 << 16)


def check_reachable(url: str) -> None:
    """Finds wrong credentials or a missing bucket before the work, where the store can tell."""
    if not is_web(url):
        with _store(url, "write") as (store, path):
            store.exists(path)
            if _has_buckets(store):
                store.info(path.partition("/")[0])


def upload(file: str, url: str) -> None:
    with _store(url, "write") as (store, path):
        if is_web(url):
            size = {"Content-Length": str(os.path.getsize(file))}
            store.put_file(file, path, method="put", headers=size)
            return
        if not _has_buckets(store):
            store.makedirs(path.rpartition("/")[0], exist_ok=True)
        store.put_file(file, path)


def copy(sources: Sequence[str], targets: Sequence[str]) -> None:
    """Copies within one store, so the bytes do not pass through this machine."""
    with _store(targets[0], "write") as (store, _):
        pairs = zip(sources, targets, strict=True)
        list(Lazy(pairs, REQUESTS, lambda pair: store.cp_file(*map(_path_of, pair))))


def remove(urls: Sequence[str]) -> None:
    with _store(urls[0], "remove") as (store, _):
        list(Lazy(urls, REQUESTS, lambda url: store.rm_file(_path_of(url))))


def remove_all(prefix: str) -> None:
    with _store(prefix, "remove") as (store, path), suppress(FileNotFoundError):
        store.rm(path, recursive=True)


def _path_of(url: str) -> str:
    with _store(url, "write") as (_, path):
        return path
