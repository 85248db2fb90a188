"""Keeps users' text from steering the terminal."""

import re


def printable(text: str) -> str:
    """Shows control characters, direction overrides and stray surrogates as escapes."""
    if text.isprintable():
        return text
    steering = "[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(steering, lambda match: match[0].encode("unicode_escape").decode(), text)
