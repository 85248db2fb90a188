"""Turns a vectorizer's parameters into the settings that a command would have."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from bowcli.errors import UsageError
from bowcli.formats.wordlists import list_source
from bowcli.settings.options import Settings, check_value, flag, options_of
from bowcli.settings.python import VECTORIZER, Vectorizing
from bowcli.settings.values import Word
lazy from bowcli.formats.config import read_config


def settings_of(given: Mapping[str, Any]) -> Settings:
    """Terms given as `vocab` are stored under `listed`, as the bytes of a word list's file."""
    flags: dict[str, Any] = {}
    for name, value in given.items():
        if name == "norm" and value is None:
            value = "none"  # as in scikit-learn
        if value is None:
            continue
        if isinstance(value, Iterator):
            raise UsageError(f"{flag(name)}: a second fit would find it used up.\nGive a list.")
        if name == "tokenizer":
            flags[name] = _check_callable(value)
        elif name == "vocab" and not isinstance(value, str | os.PathLike):
            flags["listed"] = _as_word_list(value)
        else:
            option = options_of(VECTORIZER[name])[name]
            flags[name] = check_value(option, _as_option(name, value), flag(name))
    file = _read_config(flags) if "config" in flags else {}
    # A parameter that is given as None cancels the file's value.
    cancelled = {name for name, value in given.items() if value is None}
    usable = VECTORIZER.keys() - cancelled
    return Settings(flags, {name: value for name, value in file.items() if name in usable})


def _as_option(name: str, value: Any) -> Any:
    if name == "dtype" and not isinstance(value, str):
        with suppress(TypeError):  # the option's own check then names the choices
            return np.dtype(value).name
    if name not in ("stop_words", "phrases") or isinstance(value, str | os.PathLike):
        return value
    if isinstance(value, set | frozenset):  # as other libraries keep their stop words
        return [Word(entry) if isinstance(entry, str) else entry for entry in value if entry]
    if not isinstance(value, Iterable):
        return value
    return [
        list_source(entry, entry, name, in_list=True) if isinstance(entry, str) else entry
        for entry in value
        if entry != ""
    ]


def _check_callable(tokenizer: Any) -> Any:
    if not callable(tokenizer):
        raise UsageError(f"tokenizer: {tokenizer!r} is not a function.")
    return tokenizer


def _as_word_list(terms: Any) -> bytes:
    listed = list(terms) if isinstance(terms, Iterable) else []
    columns = terms.values() if isinstance(terms, Mapping) else ()
    are_terms = all(isinstance(term, str) for term in listed)
    are_columns = all(isinstance(column, Real) and column % 1 == 0 for column in columns)
    if not (listed and are_terms and are_columns):
        raise UsageError("--vocab takes a path, a list of terms, or a dictionary of their columns.")
    if isinstance(terms, Mapping):
        return json.dumps({term: int(column) for term, column in terms.items()}).encode()
    return json.dumps(sorted(listed) if isinstance(terms, set | frozenset) else listed).encode()


def _read_config(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The file's values for the command that would do the same work."""
    path = flags["config"]
    counting = read_config(path, "hash" if "features" in flags else "vectorize")
    if flags.get("weight", Vectorizing().weight) != "tfidf":
        return counting
    weighing = read_config(path, "tfidf")
    if "signed" in counting:
        weighing["signed"] = counting["signed"]
    return weighing
