"""Stop-word and phrase lists, with their entries spelled as the text's words will be."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from bowcli.analysis.characters import EMOJI_STAND_IN
from bowcli.analysis.emoji import extract_emoji
from bowcli.analysis.folding import folder
from bowcli.analysis.rules import Rule
from bowcli.settings.languages import CODES
from bowcli.settings.shared import Analysis

FOLDER = Path(__file__).with_name("stopwords")


@cache
def built_in_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


def built_in_name(name_or_code: str) -> str | None:
    name = CODES.get(name_or_code, name_or_code.lower())
    return name if name in built_in_names() else None


def built_in_list(name: str) -> list[str]:
    return (FOLDER / f"{name}.txt").read_text("utf-8").split()


def fold_terms(entries: list[str], analysis: Analysis) -> list[str]:
    """A plain vocabulary's entries, folded but not yet cut or stemmed."""
    if analysis.compat:
        return entries
    fold = folder(analysis)
    if analysis.analyzer != "word" or analysis.token_pattern:
        return [fold(entry) or entry for entry in entries]
    text, emoji = extract_emoji("\0".join(" ".join(entry.split()) for entry in entries), analysis)
    pieces = zip(fold(text).split(EMOJI_STAND_IN), [*emoji, ""], strict=False)
    folded = "".join(piece + symbol for piece, symbol in pieces).split("\0")
    return [term or entry for term, entry in zip(folded, entries, strict=True)]


def fold_phrases(entries: list[str], rule: Rule) -> tuple[set[str], list[str]]:
    """The phrases, their words joined by spaces, and the entries that are not several words."""
    cut = [list(filter(None, words)) for words in rule.cut(entries)]
    unusable = [entry for entry, words in zip(entries, cut, strict=True) if len(words) < 2]
    return {" ".join(words) for words in cut if len(words) > 1}, unusable


def fold_stop_words(
    entries: list[str], rule: Rule, phrases: Collection[str]
) -> tuple[set[str], list[str]]:
    """The stop words, and the entries that can match no word or phrase."""
    usable, unusable = set(), []
    for entry, words in zip(entries, rule.cut(entries), strict=True):
        folded = " ".join(filter(None, words))
        # An entry must be the word itself: "c+" may not silently drop "c".
        is_whole = len(words) == 1 and _is_spelled(entry, folded, rule)
        if folded and (is_whole or folded in phrases):
            usable.add(folded)
        else:
            unusable.append(entry)
    return usable, unusable


def _is_spelled(entry: str, word: str, rule: Rule) -> bool:
    if rule.analysis.compat:  # scikit-learn compares its entries unfolded
        return entry == word
    entry, word = rule.fold_fully(entry), rule.fold_fully(word)
    return entry == word or ("." in word and entry == f"{word}.")  # as in "e.g."
