"""Turns the text of a flag or a configuration key into its value, or raises ValueError."""

import codecs
import math
import os
import re
from collections.abc import Callable

from bowcli.errors import suggestion

LONGEST_NGRAM = 16
NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
UNITS = "BKMGT"
SCHEMES = ("sublinear", "sklearn", "textbook", "bm25")
LOCAL_SCHEME = r"\A(file|local)://"


class Word(str):
    """An entry of a word list in a configuration file, as opposed to the name of a list."""


def text(value: str) -> str:
    """An argument as UTF-8 text, whatever the locale decoded it as."""
    if value.isascii():
        return value
    try:
        return os.fsencode(value).decode("utf-8", "backslashreplace")
    except UnicodeEncodeError:  # from a configuration file, so it is text already
        return value.encode("utf-8", "backslashreplace").decode()


def path(value: str) -> str:
    if not value or "\0" in value:
        raise ValueError("this is not a file name.")
    return as_plain_path(value)


def as_plain_path(value: str) -> str:
    """Turns a file:// URL into a path, so that the checks on local files apply to it."""
    return re.sub(LOCAL_SCHEME, "", value) if "://" in value else value


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(value: str) -> str:
        if value not in choices:
            listed = ", ".join(choices)
            raise ValueError(f"'{value}' is not one of {listed}.{suggestion(value, choices)}")
        return value

    return parse


def whole_number(least: int, most: int = 1 << 62) -> Callable[[str], int]:
    def parse(value: str) -> int:
        if not re.fullmatch(r"-?[0-9](_?[0-9]){0,30}", value) or int(value) < least:
            raise ValueError(f"'{value}' is not a whole number of {least} or more.")
        if int(value) > most:
            raise ValueError(f"{value} is past the limit of {most}.")
        return int(value)

    return parse


def number(least: float = -math.inf, most: float = math.inf) -> Callable[[str], float]:
    def parse(value: str) -> float:
        if not re.fullmatch(NUMBER, value) or math.isinf(float(value)):
            raise ValueError(f"'{value}' is not a number such as 0.5.")
        if not least <= float(value) <= most:
            raise ValueError(f"{value} is not between {least:g} and {most:g}.")
        return float(value)

    return parse


def size(least: int, most: int = 1 << 60) -> Callable[[str], int]:
    def parse(value: str) -> int:
        match = re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?(?:([KMGT])I?)?B?", value.upper())
        if not match:
            raise ValueError(f"'{value}' is not a size such as 512M or 4G.")
        amount = int(float(match[1]) * 1024 ** UNITS.index(match[2] or "B"))
        if amount < least:
            raise ValueError(f"{value} is too small; the least is {format_size(least)}.")
        if amount > most:
            raise ValueError(f"{value} is past the limit of {format_size(most)}.")
        return amount

    return parse


def format_size(amount: float) -> str:
    power = min(max(int(amount).bit_length() - 1, 0) // 10, len(UNITS) - 1)
    return f"{amount / 1024**power:.1f}".removesuffix(".0") + UNITS[power]


def ngram_range(value: str) -> tuple[int, int]:
    low = high = 0
    if match := re.fullmatch(r"(\d{1,9})(?:[-,] ?(\d{1,9}))?", value):
        low, high = int(match[1]), int(match[2] or match[1])
    if not 1 <= low <= high:
        raise ValueError(f"'{value}' is not a length such as 2, or a range such as 1-2.")
    if high > LONGEST_NGRAM:
        raise ValueError(f"{high} is past the limit of {LONGEST_NGRAM}.")
    return low, high


def lower_bound(value: str) -> str:
    """A number of documents, as digits, or a share of them, with a point or a percent sign."""
    if match := re.fullmatch(r"([0-9]{1,18})( ?docs?)?", value):
        return match[1]
    if not re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE]-[0-9]{1,3})?%?", value):
        raise ValueError(f"'{value}' is not a number of documents (5) or a share (5%, 0.05).")
    if not value.endswith("%") and float(value) == 1:
        raise _ambiguous(value, one="1")
    if float(value.rstrip("%")) > (100 if value.endswith("%") else 1):
        raise ValueError(f"{value} is a share of more than all documents.")
    return value


def upper_bound(value: str) -> str:
    if re.fullmatch(r"1(\.0*)?", value):
        raise _ambiguous(value, one="1doc")
    bound = lower_bound(value)
    return "1doc" if bound == "1" else bound  # so that it can be parsed again


def _ambiguous(value: str, one: str) -> ValueError:
    return ValueError(f"{value} is ambiguous.\nWrite 100% for all documents, or {one} for one.")


def scheme(value: str) -> str:
    if value not in SCHEMES and not re.fullmatch("[nlabL][ntp][nc]", value):
        raise ValueError(
            f"'{value}' is not one of {', '.join(SCHEMES)}, nor SMART letters "
            f"[nlabL][ntp][nc].{suggestion(value, SCHEMES)}"
        )
    return value


def encoding(value: str) -> str:
    try:
        b"\0\0\0\0".decode(value, "replace")
    except LookupError, UnicodeError:
        raise ValueError(f"'{value}' is not an encoding such as cp1252 or shift_jis.") from None
    return codecs.lookup(value).name.removesuffix("-sig")
