"""What each named refinement of the word rule does, as tables of patterns for `regex`.

A stored vocabulary depends on these. To cut words differently, add a rule with a new name.
"""

from collections.abc import Iterator

from msgspec import Struct

from bowcli.settings.shared import Analysis

LETTER = (  # of a script that puts spaces between its words
    r"[\p{L}--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}"
    r"\p{sc=Myanmar}]]"
)
_IN_WORD = rf"[{LETTER}\p{{Nd}}\p{{Nl}}]"
_ONE = rf"(?:{LETTER}\p{{M}}*)"
_STARTS = rf"(?<!{_IN_WORD}\p{{M}}*(?:['_]\p{{M}}*)?)"
_ENDS = rf"(?!\p{{M}}|{_IN_WORD})"
_HEBREW = r"(?:[א-ת]\p{M}*)"


class Entry(Struct, frozen=True):
    rule: str
    signs: str  # the text is searched only if it has one of these
    pattern: str
    replacement: str = ""
    language: str | None = None


# Before normalising, which would take some of these apart.
TYPED_AS = (Entry("apostrophes", "‘‛ʻʼʽʹ´′`｀", "[‘‛ʻʼʽʹ´′`｀]", "'"),)

# On folded text.
RESPELLINGS = (
    Entry("stretching", "ـߺ᠊", "[ـߺ᠊]"),
    Entry("inner-marks", "՛՜՞", "[՛՜՞]"),  # Armenian marks of tone, which stand inside the word
    Entry("inner-marks", "׳", "׳", "'"),
    Entry(
        "inner-marks", "\"”“'", rf"(?:[\"”“]|'')(?<={_HEBREW}..?)(?={_HEBREW}{{1,3}}{_ENDS})", "״"
    ),
    Entry("inner-marks", "'", rf"'(?:(?<={_HEBREW}')(?={_HEBREW})|(?<=[גזצץ]\p{{M}}*'))", "׳"),
    Entry("inner-marks", "•‧∙⋅", r"[•‧∙⋅](?<=[lL].)(?=[lL])", "·"),
    Entry("inner-marks", ".", r"\.(?<=[aeiouàèéíòóúü]l.)(?=l[aeiouàèéíòóú])", "·", "catalan"),
    Entry("inner-marks", "٫٬", r"٫(?<=\d.)(?=\d)", "."),
    Entry("inner-marks", "٬", r"٬(?<=\d.)(?=\d)", ","),
    Entry("hyphens", "‐‑", "[‐‑]", "-"),
)
FINAL_SIGMA = Entry("final-sigma", "σ", rf"σ(?<={_ONE}σ)(?!\p{{M}}*{LETTER})", "ς")

# What these match counts as letters, and so joins its neighbours.
JOINS = (
    Entry("abbreviations", ".", rf"\.(?={_ONE}{_ENDS})(?<={_STARTS}{_ONE}\.)"),
    Entry(
        "ampersands",
        "&",
        rf"&(?!(?i:amp|lt|gt){_ENDS})(?:(?={_ONE}{{1,3}}{_ENDS})(?<={_STARTS}{_ONE}&)"
        rf"|(?={_ONE}{_ENDS})(?<={_STARTS}{_ONE}{{2,3}}&))",
    ),
    Entry("plus-and-sharp", "+", rf"\+\+(?<={_ONE}\+\+)(?!\p{{M}}*{LETTER})"),
    Entry("plus-and-sharp", "#", rf"#{_ENDS}(?<={_STARTS}[A-Za-z]#)"),
    Entry("inner-marks", "׳", rf"׳(?<={_HEBREW}.)"),
    Entry("inner-marks", "״", rf"״(?<={_HEBREW}.)(?={_HEBREW})"),
    Entry("inner-marks", "·", r"·(?<=[lL].)(?=[lL])"),
    Entry("hyphens", "-", rf"-(?<={_IN_WORD}\p{{M}}*-)(?={_IN_WORD})"),
    Entry(
        "tags", "#@", rf"[#@](?<!{_IN_WORD}\p{{M}}*.)_*+[\p{{L}}\p{{Nd}}][\p{{L}}\p{{M}}\p{{Nd}}_]*"
    ),
)
EMOTICON = (
    r"(?<![^\s\x00-\x1f])([:;=]['-]?(?:\){1,5}|\({1,5}|[\]\[DdPpOo/|*])|</?3|\^_{0,3}\^)"
    r"(?![^\s\x00-\x1f.,!?])"
)

# Letters that have no decomposition, after Lucene's ASCII folding and Arabic normaliser.
_LOWER = {"đ": "d", "ð": "d", "ɗ": "d", "ɖ": "d", "ł": "l", "ø": "o", "ħ": "h", "ŧ": "t", "ɓ": "b"}
_LOWER |= {"ƙ": "k", "ƴ": "y", "ŋ": "n", "æ": "ae", "œ": "oe", "þ": "th"}
BARE_LETTERS = _LOWER | {letter.upper(): bare.upper() for letter, bare in _LOWER.items()}
BARE_LETTERS |= {"ı": "i", "ٱ": "ا", "ة": "ه"}
HAMZA = r"[\u0653-\u0655]"

_PERSIAN_DIGITS, _ARABIC_DIGITS = "۰۱۲۳۴۵۶۷۸۹", "٠١٢٣٤٥٦٧٨٩"
LANGUAGE_LETTERS = {
    "arabic": dict(zip("کیى" + _PERSIAN_DIGITS, "كيي" + _ARABIC_DIGITS, strict=True)),
    "persian": dict(zip("كيى" + _ARABIC_DIGITS, "کیی" + _PERSIAN_DIGITS, strict=True)),
    "romanian": dict(zip("şţŞŢ", "șțȘȚ", strict=True)),
}


def that_apply(entries: tuple[Entry, ...], analysis: Analysis) -> Iterator[Entry]:
    return (e for e in entries if analysis.has(e.rule) and e.language in (None, analysis.language))


def may_match(entry: Entry, text: str) -> bool:
    return any(sign in text for sign in entry.signs)
