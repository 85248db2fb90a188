"""Vocabularies, bag-of-words, TF-IDF and similar documents, as a library and a command."""

from bowcli.errors import BowcliError, DataError, UsageError
lazy from bowcli.api.documents import Document, read
lazy from bowcli.api.labelling import Classifier
lazy from bowcli.api.loading import LoadedMatrix, load
lazy from bowcli.api.nearest import neighbours
lazy from bowcli.api.vectorizer import Vectorizer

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
