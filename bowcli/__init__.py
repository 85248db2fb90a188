"""Vocabularies, bag-of-words, TF-IDF and similar documents, as a library and a command."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bowcli.errors import BowcliError, DataError, UsageError

if TYPE_CHECKING:
    from bowcli.api.documents import Document, read
    from bowcli.api.labelling import Classifier
    from bowcli.api.loading import LoadedMatrix, load
    from bowcli.api.nearest import neighbours
    from bowcli.api.vectorizer import Vectorizer

__version__ = "0.2.0"
__all__ = [
    "BowcliError",
    "Classifier",
    "DataError",
    "Document",
    "LoadedMatrix",
    "UsageError",
    "Vectorizer",
    "load",
    "neighbours",
    "read",
]
_MODULES = {
    "Classifier": "labelling",
    "Document": "documents",
    "LoadedMatrix": "loading",
    "Vectorizer": "vectorizer",
    "load": "loading",
    "neighbours": "nearest",
    "read": "documents",
}


def __getattr__(name: str) -> Any:
    """Imports each name on first use, so that `bowcli --help` loads no NumPy."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"bowcli.api.{_MODULES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
