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
EMOTICON = regex.compile(
    r"(?<=^|[\s\x00-\x1f])([:;=]['-]?(?:\){1,5}|\({1,5}|[\]\[DdPpOo/|*])|</?3|\^_{0,3}\^)"
    r"(?=$|[\s\x00-\x1f.,!?])"
)
GLUE = 0xF0000  # punctuation that joins is moved this far up, where it counts as a letter
GLUED = rf"[{LETTER}\U000f0000-\U000fffff]"
TOKEN = regex.compile(
    rf"(?P<pairs>(?:{CJK}\p{{M}}*)+|(?:{UNSPACED}\p{{M}}*)+)"
    rf"|(?P<word>(?:\p{{Nd}}\p{{M}}*[.,]\p{{M}}*(?=\p{{Nd}})"
    rf"|{GLUED}\p{{M}}*(?:['_]\p{{M}}*(?={GLUED}))?)+)"
    r"|[^\s\p{M}\x00-\x1f]",
    regex.V1,
)
BREAK = None


def letters(run):
    """How many a run of letters has, or 99 if it has anything else."""
    bare = regex.sub(r"\p{M}", "", run)
    return len(bare) if all(unicodedata.category(c)[0] == "L" for c in bare) else 99


def is_glue(text, place, hyphens):
    """Whether a sign joins the letters around it."""
    word = rf"(?:{LETTER}\p{{M}}*)"
    left = regex.search(rf"(?r)(?:{word}(?:['_]\p{{M}}*(?={LETTER}))?)*\Z", text[:place], regex.V1)[
        0
    ]
    right = regex.match(rf"{word}*", text[place + 1 :], regex.V1)[0]
    sign, sizes = text[place], sorted([letters(left), letters(right)])
    if sign == ".":
        return sizes == [1, 1]
    if sign == "&":
        return sizes[0] == 1 and sizes[1] <= 3 and right not in ("amp", "lt", "gt")
    if sign == "#":
        return (
            left.isascii()
            and letters(left) == 1
            and not regex.match(rf"\p{{M}}|{LETTER}", text[place + 1 :], flags=regex.V1)
        )
    if sign == "+":
        spelled = rf"[{LETTER}&&\p{{L}}]"
        pairs = regex.finditer(rf"(?<={spelled}\p{{M}}*)\+\+(?!\p{{M}}*{spelled})", text, regex.V1)
        return any(place in range(*pair.span()) for pair in pairs)
    if sign == "·":
        return left.endswith("l") and right.startswith("l")
    return sign == "-" and hyphens and bool(left and right)


def refine(text, hyphens):
    spelled = rf"[{LETTER}&&\p{{L}}]"
    text = regex.sub(rf"(?<={spelled}\p{{M}}*)σ(?!\p{{M}}*{spelled})", "ς", text, flags=regex.V1)
    glue = [c in ".&#+·-" and is_glue(text, place, hyphens) for place, c in enumerate(text)]
    return "".join(chr(ord(c) + GLUE) if joins else c for c, joins in zip(text, glue, strict=True))


def fold(text, is_refined):
    plain, text = "", text.replace("I", "i")
    if is_refined:
        text = regex.sub("[‘ʻ´`]", "'", text).replace("ـ", "")
    for character in text.replace("’", "'").replace("\u200b", " "):
        if regex.match(r"[\p{L}\p{M}\p{Nd}\p{Nl}\p{Z}·！-～\x00-\x7f]", character):
            plain += character * (not regex.match(r"\p{DI}", character))
        elif not regex.match(r"\p{DI}", character):
            plain += "!"
    folded = unicodedata.normalize("NFKC", plain).casefold().replace("i\u0307", "i")
    return unicodedata.normalize("NFC", folded)


def words(text, is_refined, hyphens):
    """The words, with BREAK for each piece of punctuation."""
    text = regex.sub("\xad[ \t]*\n[ \t]*", "", text) if is_refined else text
    symbols = regex.compile(f"(?|{EMOJI.pattern}|{EMOTICON.pattern})") if is_refined else EMOJI
    for place, piece in enumerate(symbols.split(text)):
        if place % 2:
            yield (
                piece.lower() if piece.isascii() else regex.sub(r"(\p{EPres})\ufe0f", r"\1", piece)
            )
            continue
        folded = fold(piece, is_refined)
        for match in TOKEN.finditer(refine(folded, hyphens) if is_refined else folded):
            if match["pairs"]:
                clusters = regex.findall(r".\p{M}*", match["pairs"])
                yield from map("".join, pairwise(clusters)) if len(clusters) > 1 else clusters
            else:
                yield match["word"] and "".join(chr(ord(c) % GLUE) for c in match["word"])


def with_phrases(found, phrases):
    while found:
        sizes = [len(p) for p in phrases if found[: len(p)] == p]
        size = max(sizes, default=1)
        yield " ".join(found[:size]) if sizes else found[0]
        found = found[size:]


def terms(text, ngrams=(1, 1), stop_words=(), phrases=(), breaks=False, rules="all", hyphens=False):
    found = [word for word in words(text, rules == "all", hyphens) if word or breaks]
    found = with_phrases(found, [phrase.split(" ") for phrase in phrases])
    found = [BREAK if not w or w in stop_words or len(w) > 255 else w for w in found]
    found = [word for word in found if word or breaks]
    return [
        " ".join(found[start : start + n])
        for n in range(ngrams[0], ngrams[1] + 1)
        for start in range(len(found) - n + 1)
        if BREAK not in found[start : start + n]
    ]
