"""Compiles the search loop with Numba, which costs half a second even from its cache."""

from collections.abc import Callable
from functools import cache
from typing import Any

from bowcli.similarity import kernel

# Without its runtime, Numba counts no references, which threads would contend for.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


@cache
def compiled_search() -> Callable[..., int]:
    from numba import njit
    from numba.extending import register_jitable

    for helper in kernel.HELPERS:
        register_jitable(**OPTIONS)(helper)
    try:
        search: Callable[..., int] = njit(nogil=True, cache=True, **OPTIONS)(kernel.search)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        search = njit(nogil=True, **OPTIONS)(kernel.search)
    return search
