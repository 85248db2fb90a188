"""Removes HTML and web addresses from a document, in time linear in its length."""

import re
from functools import cache
from html import unescape

from bowcli.settings.shared import Analysis

# These format part of a word as readily as a whole one, so they leave no space behind.
INLINE_TAGS = frozenset({"b", "em", "font", "i", "mark", "strong", "u", "wbr"})
MARKUP = r"""<(?:
      !--.*?(?:-->|\Z)
    | (?P<hidden>script|style)(?=[\s>]).*?(?:</(?P=hidden)\s*>|\Z)
    | /?(?P<tag>[a-z][\w:-]*+)(?=[\s/>])(?:(?:[^<>"']++|"[^"<]*+"|'[^'<]*+')*+|[^<>]*+)>
    | [!?][^<>]*+>
)"""
ENDLESS_ENTITY = r"&\#\d{20,}"  # Python refuses to convert a number of thousands of digits
# Chinese and Japanese text can follow an address with no space between.
URL = r"""[fhw](?<![a-z0-9].)(?:(?<=h)ttps?://|(?<=f)tps?://|(?<=w)ww\.(?=\w))
    [^\s<>"\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]*"""


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.DOTALL | re.VERBOSE)


def without_markup(texts: list[str], analysis: Analysis) -> list[str]:
    if analysis.strip_html:
        texts = list(map(_without_html, texts))
    if analysis.strip_urls:
        texts = list(map(_without_urls, texts))
    return texts


def _without_html(text: str) -> str:
    if "<" in text:
        text = _compiled(MARKUP).sub(_space_for, text)
    return unescape(_compiled(ENDLESS_ENTITY).sub(" ", text)) if "&" in text else text


def _space_for(markup: re.Match[str]) -> str:
    return "" if (markup["tag"] or "").lower() in INLINE_TAGS else " "


def _without_urls(text: str) -> str:
    lines = text.split("\n")  # a long document has an address in few of its lines
    for place, line in enumerate(lines):
        if "://" in line or "ww." in line or "WW." in line:
            lines[place] = _compiled(URL).sub(" ", line)
    return "\n".join(lines)
