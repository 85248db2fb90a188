"""Vocabularies, bag-of-words, TF-IDF and similar documents from the command line."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bowcli.api.loading import LoadedMatrix, load

__version__ = "0.1.0"
__all__ = ["LoadedMatrix", "load"]


def __getattr__(name: str) -> Any:
    """Imports the Python interface on first use, so that `bowcli --help` loads no NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from bowcli.api import loading

    return getattr(loading, name)
