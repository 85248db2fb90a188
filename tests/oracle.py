"""The word rule as its documentation states it: slow, obvious, and sharing no code with bowcli."""

import unicodedata
from itertools import pairwise

import regex

EMOJI_PART = r"\ufe0f?\p{EMod}?[\U000e0020-\U000e007f]*"
EMOJI = regex.compile(
    r"(\p{RI}\p{RI}|[#*0-9]\ufe0f?\u20e3"
    r"|(?:\p{EPres}(?!\ufe0e)|\p{ExtPict}(?=\ufe0f)|\p{EBase}(?=\p{EMod}))"
    rf"{EMOJI_PART}(?:\u200d\p{{ExtPict}}{EMOJI_PART})*)"
)
CJK = r"[[\p{L}\p{Nl}]&&[\p{scx=Hani}\p{scx=Hira}\p{scx=Kana}]]"
UNSPACED = r"[\p{L}&&[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
LETTER = rf"[[\p{{L}}\p{{Nl}}\p{{Nd}}]--{CJK}--{UNSPACED}]"
TOKEN = regex.compile(
    rf"(?P<pairs>(?:{CJK}\p{{M}}*)+|(?:{UNSPACED}\p{{M}}*)+)"
    rf"|(?P<word>(?:\p{{Nd}}\p{{M}}*[.,]\p{{M}}*(?=\p{{Nd}})"
    rf"|{LETTER}\p{{M}}*(?:['_]\p{{M}}*(?={LETTER}))?)+)"
    r"|[^\s\p{M}\x00-\x1f]",
    regex.V1,
)
BREAK = None


def fold(text):
    plain = ""
    for character in text.replace("’", "'").replace("\u200b", " "):
        if regex.match(r"[\p{L}\p{M}\p{Nd}\p{Nl}\p{Z}！-～\x00-\x7f]", character):
            plain += character * (not regex.match(r"\p{DI}", character))
        elif not regex.match(r"\p{DI}", character):
            plain += "!"
    folded = unicodedata.normalize("NFKC", plain).casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFC", folded)


def words(text):
    """The words, with BREAK for each piece of punctuation."""
    for place, piece in enumerate(EMOJI.split(text)):
        if place % 2:
            yield regex.sub(r"(\p{EPres})\ufe0f", r"\1", piece)
            continue
        for match in TOKEN.finditer(fold(piece)):
            if match["pairs"]:
                clusters = regex.findall(r".\p{M}*", match["pairs"])
                yield from map("".join, pairwise(clusters)) if len(clusters) > 1 else clusters
            else:
                yield match["word"]


def with_phrases(found, phrases):
    while found:
        sizes = [len(p) for p in phrases if found[: len(p)] == p]
        size = max(sizes, default=1)
        yield " ".join(found[:size]) if sizes else found[0]
        found = found[size:]


def terms(text, ngrams=(1, 1), stop_words=(), phrases=(), breaks=False):
    found = [word for word in words(text) if word or breaks]
    found = with_phrases(found, [phrase.split(" ") for phrase in phrases])
    found = [BREAK if not w or w in stop_words or len(w) > 255 else w for w in found]
    found = [word for word in found if word or breaks]
    return [
        " ".join(found[start : start + n])
        for n in range(ngrams[0], ngrams[1] + 1)
        for start in range(len(found) - n + 1)
        if BREAK not in found[start : start + n]
    ]
