"""Removes HTML and web addresses from a document."""

import re
from functools import cache

from bowcli.settings.shared import Analysis

# Chinese and Japanese text can follow an address with no space between.
URL = r"""[fhw](?<![a-z0-9].)(?:(?<=h)ttps?://|(?<=f)tps?://|(?<=w)ww\.(?=\w))
    [^\s<>"\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]*"""


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.DOTALL | re.VERBOSE)


def without_markup(texts: list[str], analysis: Analysis) -> list[str]:
    if analysis.strip_html:
        from bowcli.analysis.html import html_text

        texts = [html_text(text) if "<" in text or "&" in text else text for text in texts]
    if analysis.strip_urls:
        texts = list(map(_without_urls, texts))
    return texts


def _without_urls(text: str) -> str:
    lines = text.split("\n")  # a long document has an address in few of its lines
    for place, line in enumerate(lines):
        if "://" in line or "ww." in line or "WW." in line:
            lines[place] = _compiled(URL).sub(" ", line)
    return "\n".join(lines)
