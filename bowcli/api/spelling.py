"""Messages name options as flags. For Python, `--min-df 2` is respelled `min_df=2`."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from bowcli.errors import BowcliError
from bowcli.report import Report
from bowcli.settings import values
from bowcli.settings.commands import GROUPS, options_in
from bowcli.settings.options import Option
from bowcli.settings.python import Vectorizing

OPTIONS = options_in(*(group for groups in GROUPS.values() for group in groups), Vectorizing)
# A flag and the word after it, which is either its value or the rest of the sentence.
MENTION = r"(?<![\w/'-])--([a-z][a-z\d]*(?:-[a-z]+)*)(?: ([\w%-]+(?:\.\d+)?))?"


def in_python_terms(message: str) -> str:
    return re.sub(MENTION, _respell, message).replace("use bowcli hash", "set features")


def warn_of(report: Report) -> None:
    for note in report.notes:
        warnings.warn(in_python_terms(note), stacklevel=2)


@contextmanager
def python_errors() -> Iterator[None]:
    try:
        yield
    except BowcliError as error:
        error.args = (in_python_terms(str(error)),)
        raise


def _respell(mention: re.Match[str]) -> str:
    name, word = mention[1].replace("-", "_"), mention[2]
    rest = f" {word}" if word else ""
    if name not in OPTIONS:
        switch = name.removeprefix("no_")
        return f"{switch}=False{rest}" if switch in OPTIONS else mention[0]
    if word and (_is_value(word, OPTIONS[name]) or (name, word) == ("stop_words", "sklearn")):
        return f"{name}={word if re.fullmatch(values.NUMBER, word) else repr(word)}"
    return name + rest


def _is_value(word: str, option: Option) -> bool:
    """Whether the word after a flag is its value. Free text cannot be told from the sentence."""
    if option.parse is None or option.parse in (values.text, values.path, str):
        return False
    try:
        option.parse(word)
    except ValueError:
        return False
    return True
