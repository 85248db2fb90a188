"""What is done to a whole document first: HTML, addresses and hyphens at line ends go."""

import re
from collections.abc import Sequence
from functools import cache

from bowcli.arrays.packed import any_holds
from bowcli.settings.shared import Analysis
lazy from bowcli.analysis.html import html_text

# Chinese and Japanese text can follow an address with no space between.
_REST = r"""[^\s<>"\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]*"""
URL = rf"[fhw](?<![a-z0-9].)(?:(?<=h)ttps?://|(?<=f)tps?://|(?<=w)ww\.(?=\w)){_REST}"


_HOST = r"(?:[a-z0-9-]++\.)+"
_DOMAINS = "com|org|net|edu|gov|info|io|co|ly|me|be|gl|tv|uk|de|fr|it|ru"
# These start only where a run of such characters does, which keeps the search linear.
MAIL = rf"(?<![a-z0-9._%+-])(?:mailto:)?[a-z0-9._%+-]++@{_HOST}[a-z]{{2,}}"
BARE_URL = rf"(?<![a-z0-9.-]){_HOST}(?-i:{_DOMAINS})/{_REST}"
SOFT_BREAK = r"\xad[\x20\t]*+(?:\r\n?|\n)[\x20\t]*+"


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.DOTALL | re.VERBOSE)


def without_markup(texts: Sequence[str], analysis: Analysis) -> Sequence[str]:
    if analysis.strip_html:
        texts = [html_text(text) if "<" in text or "&" in text else text for text in texts]
    if analysis.has("soft-hyphens") and any_holds(texts, "\xad"):
        texts = [_compiled(SOFT_BREAK).sub("", text) for text in texts]
    if analysis.strip_urls:
        texts = list(map(_without_urls, texts))
        if analysis.has("more-addresses"):
            texts = list(map(_without_addresses, texts))
    return texts


def _without_urls(text: str) -> str:
    lines = text.split("\n")  # a long document has an address in few of its lines
    for place, line in enumerate(lines):
        if "://" in line or "ww." in line or "WW." in line:
            lines[place] = _compiled(URL).sub(" ", line)
    return "\n".join(lines)


def _without_addresses(text: str) -> str:
    if "@" not in text and "/" not in text:
        return text
    lines = text.split("\n")
    for place, line in enumerate(lines):
        if "@" in line:
            line = _compiled(MAIL).sub(" ", line)
        if "/" in line and _compiled(rf"\.(?:{_DOMAINS})/").search(line):
            line = _compiled(BARE_URL).sub(" ", line)
        lines[place] = line
    return "\n".join(lines)
