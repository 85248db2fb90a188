import math

import pytest
from support import records, run, tokens, zipf_texts

TEXT = "".join(
    f"{t}. New York City, {t[::-1]} salt. Pepper\n"
    for t in zipf_texts(0, 40, words=9000, longest=3)
)
TEXT += "a new day\nold york\n"


def test_scores_are_npmi_and_no_phrase_crosses_punctuation():
    words = len(TEXT.replace(".", " ").replace(",", " ").split())
    found = {row["phrase"]: row for row in records("phrases", "--min-count", 20, stdin=TEXT)}
    assert set(found) == {"new york", "york city"}
    expected = math.log(40 / words / (41 / words) ** 2) / -math.log(40 / words)
    assert found["new york"] == {
        "phrase": "new york",
        "count": 40,
        "score": pytest.approx(expected),
    }
    assert records("phrases", "--min-count", 41, stdin=TEXT) == []
    assert records("phrases", "--min-count", 20, "--min-score", 1, stdin=TEXT) == []


@pytest.mark.parametrize("name", ["p.tsv", "p.csv", "p.jsonl"])
def test_the_phrases_option_reads_the_result(name):
    run("phrases", "--ngrams", "2-3", "--min-count", 20, "-o", name, stdin=TEXT)
    assert tokens("New York City phrase new york", "--phrases", name) == [
        "new york city",
        "phrase",
        "new york",
    ]


def test_no_phrase_is_made_across_a_stop_word_under_any_rule():
    options = "--compat", "sklearn", "--stop-words", "sklearn", "--min-count", 1
    found = records("phrases", *options, stdin="bank of america\nnew york\n")
    assert [row["phrase"] for row in found] == ["new york"]
