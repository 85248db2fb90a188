"""Tells the terms that say what a text is about from those that any text has."""

import numpy as np
from msgspec.structs import replace

from bowcli.analysis.characters import pattern
from bowcli.analysis.lists import built_in_list, built_in_names
from bowcli.arrays.segments import Array, largest
from bowcli.counting.sequences import terms_in_order
from bowcli.model import Vocabulary

MOST_TERMS = 20_000
MOST_DOCUMENTS = 0.5  # the share of the documents that a term may be in
# A corpus is taken to be in a language if it has this share of the language's stop words,
LEAST_OF_A_LIST = 0.25
# or if those words make up this share of its text.
LEAST_OF_THE_TEXT = 0.15
# For a language without a list, the most frequent words stand in, up to this share of the text.
HEAD_OF_THE_TEXT = 0.25
FEWEST_WORDS = 10_000  # in a smaller corpus, frequency alone does not show a function word
# These name no topic. The stop lists leave them out because they matter to a classifier.
ALSO = {
    "english": "said says say told would could may might must shall also one two new like get "
    "use used",
    "russian": "это эта также который которая которое которые которых например",
}
NEGATIONS = "ne pas non nicht kein keine niet geen não nao ikke inte ei nem не нет ни değil"


def content_columns(vocabulary: Vocabulary) -> Array:
    """The columns to find topics in, sorted. Lone and common terms go, if enough others stay."""
    frequency = vocabulary.document_frequency
    common = largest(frequency, 3 * MOST_TERMS)
    common = common[frequency[common] > 0]
    if vocabulary.analysis.analyzer == "word" and not vocabulary.hashing:
        terms = vocabulary.terms[common].tolist()
        function_words = _function_words(terms, vocabulary.count[common], vocabulary)
        common = common[[_has_content(term, function_words) for term in terms]]
    most = MOST_DOCUMENTS * vocabulary.documents
    usual = common[(frequency[common] > 1) & (frequency[common] <= most)]
    chosen = usual if len(usual) >= 20 else common
    return np.sort(chosen[:MOST_TERMS])


def _has_content(term: str, function_words: set[str]) -> bool:
    """An n-gram may have a function word inside, but not at an end."""
    first, last = term.partition(" ")[0], term.rpartition(" ")[2]
    if first in function_words or last in function_words:
        return False
    if pattern(r"\p{Hiragana}").search(term):  # Japanese writes its grammar in Hiragana
        return False
    return bool(pattern(r"\p{L}[\p{L}\p{M}]|\p{Lo}|\p{L}[.&+#]").search(term))


def _function_words(terms: list[str], counts: Array, vocabulary: Vocabulary) -> set[str]:
    """Those of English and of the corpus's other languages, as its analysis spells them."""
    analysis = replace(vocabulary.analysis, ngrams=(1, 1), stop_words=(), phrases=(), min_length=1)
    words = [term for term in terms if " " not in term] or " ".join(terms).split()
    frequent, found = set(words[:MOST_TERMS]), set[str]()
    counted = dict(zip(terms[:500], counts[:500].tolist(), strict=True))

    def fill_the_text(listed: set[str]) -> bool:
        return bool(sum(counted.get(word, 0) for word in listed) > LEAST_OF_THE_TEXT * counts.sum())

    for name in set(built_in_names()) - {"sklearn", "nltk"}:
        entries = built_in_list(name)
        extras = built_in_list("nltk") if name == "english" else NEGATIONS.split()
        extras = extras + ALSO.get(name, "").split()
        spelled = [own[0] if own else "" for own in terms_in_order(entries + extras, analysis)]
        listed = set(spelled[: len(entries)])
        has_the_list = len(listed & frequent) > LEAST_OF_A_LIST * len(listed)
        if name == "english" or has_the_list or fill_the_text(listed):
            found.update(spelled)
    is_unlisted = not fill_the_text(found) and not vocabulary.analysis.stop_words
    if is_unlisted and counts.sum() >= FEWEST_WORDS:
        order = largest(counts, 100)
        head = order[counts[order].cumsum() <= HEAD_OF_THE_TEXT * counts.sum()]
        found.update(terms[place] for place in head)
    return found | {word.capitalize() for word in found}
