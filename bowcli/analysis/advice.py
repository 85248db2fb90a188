"""Says which settings could find a text that has no term in a corpus."""

from bowcli.analysis.characters import pattern
from bowcli.analysis.refinements import LETTER
from bowcli.settings.shared import Analysis

JOINED_SCRIPT = rf"[\p{{L}}--{LETTER}]|\p{{Hangul}}"  # whose words stand inside longer runs


def advice_for(text: str, words: int, analysis: Analysis, *, is_one_term: bool) -> str:
    """Empty if nothing would help. `words` is how many the analysis finds in the text."""
    shortest, longest = analysis.ngrams
    if analysis.analyzer != "word":
        return f"For so short a text, give --ngrams 1-{longest}." if len(text) < shortest else ""
    if pattern(JOINED_SCRIPT).search(text):
        return "To find a word inside longer ones, give --analyzer char --ngrams 1-2."
    if not words:
        return "None of it is kept as a word; bowcli tokens shows what the settings keep."
    if words < shortest:
        return f"For so few words, give --ngrams 1-{longest}."
    if is_one_term and words > longest:
        return f"For a phrase, give --ngrams {words}, or --ngrams 1-{words} to keep words too."
    return ""
