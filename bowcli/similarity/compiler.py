"""Compiles the search loop with Numba, which costs half a second even from its cache."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any
from zlib import crc32

from bowcli.similarity import kernel

# Without its runtime, Numba counts no references, which threads would contend for.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

_lock = Lock()


@cache
def _load_numba() -> None:
    from numba.extending import register_jitable

    for helper in kernel.HELPERS:
        register_jitable(**OPTIONS)(helper)


def compile_search(*example: object) -> Callable[..., int]:
    """`kernel.search`, compiled for arguments of the example's types."""
    with _lock:
        _load_numba()
        from numba import typeof

        return _compile(tuple(map(typeof, example)))


@cache
def _compile(signature: tuple[Any, ...]) -> Callable[..., int]:
    from numba import njit

    search = njit(nogil=True, **OPTIONS)(kernel.search)
    with suppress(Exception):  # whatever is wrong with the cache, the run goes on without it
        cached = njit(nogil=True, cache=True, **OPTIONS)(kernel.search)
        _remove_damaged(folder := Path(cached.stats.cache_path))
        try:
            cached.compile(signature)
        finally:
            if cached.signatures:  # only saving it can have failed
                search = cached
        if cached.stats.cache_misses:
            for file, seal in _cache_files(folder):
                seal.write_bytes(_checksum(file))
    search.compile(signature)
    return search  # type: ignore[no-any-return]


def _remove_damaged(folder: Path) -> None:
    """Numba checks nothing that it loads, and damaged machine code would crash the process."""
    for file, seal in _cache_files(folder):
        if not seal.exists() or seal.read_bytes() != _checksum(file):
            file.unlink()


def _cache_files(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each with the file that holds its checksum."""
    return ((file, Path(f"{file}.crc")) for file in folder.glob("kernel.search-*.nb[ic]"))


def _checksum(file: Path) -> bytes:
    return b"%08x" % crc32(file.read_bytes())
