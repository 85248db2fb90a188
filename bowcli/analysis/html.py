"""The text of HTML, as a browser's parser finds it."""

import re
from html import unescape

lazy from selectolax.lexbor import LexborHTMLParser

from bowcli.errors import DataError

# These format part of a word as readily as a whole one, so they leave no space behind.
INLINE = ["b", "em", "font", "i", "mark", "strong", "u", "wbr"]
HIDDEN = ["script", "style", "iframe", "noembed", "noframes"]
BLOCKS = (
    "address, article, aside, blockquote, br + br, caption, div, dl, dt, figure, footer, form, h1, "
    "h2, h3, h4, h5, h6, header, hr, li, main, nav, ol, p, pre, section, table, title, tr, ul"
)
NEVER_NESTED = "area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|source|t[dhr]|wbr"
DEEPEST = 10_000  # the parser's time grows with the square of the depth
ENDLESS_ENTITY = r"&#\d{20,}"  # Python refuses to convert a number of thousands of digits
_PARAGRAPH, _LINE = "\x1d", "\x1e"


class TooDeep(DataError):
    cause = f"the HTML is nested more than {DEEPEST:,} levels deep"


def html_text(markup: str, *, paragraphs: bool = False) -> str:
    """With `paragraphs`, only block elements and `<br>` break lines, as they do on the page."""
    if "<" not in markup or not re.search("<[a-zA-Z/!?]", markup):
        return unescape(re.sub(ENDLESS_ENTITY, " ", markup)) if "&" in markup else markup
    _check_depth(markup)
    tree = LexborHTMLParser(_guarded(markup))
    tree.strip_tags(HIDDEN, recursive=True)
    if paragraphs:
        for element in tree.css(BLOCKS):
            element.insert_before(_PARAGRAPH)
            element.insert_after(_PARAGRAPH)
        for element in tree.css("br"):
            element.insert_before(_LINE)
    if inline := tree.css(", ".join(INLINE)):
        for element in inline:
            element.unwrap(delete_empty=True)
        tree.merge_text_nodes()
    text = tree.root.text(separator=" ") if tree.root else ""
    return _laid_out(text) if paragraphs else text


def _guarded(markup: str) -> str:
    """Keeps the parser from losing text in a fragment.

    It would take a last "a<b" for a tag that never ends, join cells that have no table, and read
    all that follows XHTML's <script/> as a script.
    """
    if "/>" in markup:
        markup = re.sub(r"(?i)<(?:script|style|title|textarea|iframe)\b[^<>]*+(?<=/)>", " ", markup)
    end = markup.rfind(">") + 1
    return (markup[:end] + markup[end:].replace("<", "&lt;")).replace("<t", " <t")


def _check_depth(markup: str) -> None:
    if len(markup) > 3 * DEEPEST and markup.count("<") > DEEPEST:
        tags = re.findall(rf"(?i)<(/?)(?!(?:{NEVER_NESTED})\b)[a-z][^<>]*+(?<!/)>", markup)
        depth = deepest = 0
        for slash in tags:
            depth = max(depth - 1, 0) if slash else depth + 1
            deepest = max(deepest, depth)
        if deepest > DEEPEST:
            raise TooDeep(f"In one document, {TooDeep.cause}.\nMend it, or leave out --strip-html.")


def _laid_out(text: str) -> str:
    blocks = (
        "\n".join(filter(None, (" ".join(line.split()) for line in block.split(_LINE))))
        for block in text.split(_PARAGRAPH)
    )
    return "\n\n".join(filter(None, blocks))
