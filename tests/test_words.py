"""Words as their writers would recognise them, and old files that keep their old words."""

import json
import random
from pathlib import Path

import pytest
from support import error, jsonl, records, run, terms, tokens, vocabulary, write

from bowcli import Vectorizer
from bowcli.settings.word_rules import RULES

FIXTURES = Path(__file__).parent / "format-1"
# The rule, the parameters that it needs, a text and its terms.
CASES = [
    (
        "abbreviations",
        {},
        "U.S. U.S and I.B.M., e.g. bad.Good don't.I",
        "u.s u.s and i.b.m e.g bad good don't i",
    ),
    (
        "ampersands",
        {},
        "AT&T's R&D S&P rock&roll x&amp;y a=1&b",
        "at&t's r&d s&p rock roll x amp y a 1 b",
    ),
    ("plus-and-sharp", {}, "C++ C# C C/C++, a+b page#", "c++ c# c c c++ a b page"),
    ("emoticons", {}, ":) see :-( you :D, <3 f(x:) a :b", ":) see :-( you :d <3 f x a b"),
    ("apostrophes", {}, "o‘zbek oʻzbek o`zbek don´t ‘hi’", "o'zbek o'zbek o'zbek don't hi"),
    ("inner-marks", {}, 'צה"ל צה״ל צה\'\'ל צה”ל ו"שלום"', "צה״ל צה״ל צה״ל צה״ל ו שלום"),
    ("inner-marks", {}, "ג׳ירפה ג'ירפה ג’ורג' 'שלום'", "ג׳ירפה ג׳ירפה ג׳ורג׳ שלום"),
    (
        "inner-marks",
        {},
        "col·legi coŀlegi COL•LEGI ինչո՞ւ ٣٫٥",
        "col·legi col·legi col·legi ինչու ٣.٥",
    ),
    ("inner-marks", {"language": "ca"}, "col.legi", "col·legi"),
    ("stretching", {}, "جميل جمـــيل ـــــ", "جميل جميل"),
    ("final-sigma", {}, "λόγος της ΛΌΓΟΣ σε", "λόγος της λόγος σε"),
    ("soft-hyphens", {}, "govern\xad\nment govern\xad\r\n  ment", "government government"),
    (
        "more-accents",
        {"strip_accents": True},
        "Đà Łódź København أحمد cœur",
        "da lodz kobenhavn احمد coeur",
    ),
    ("language-letters", {"language": "fa"}, "كتابي کتابی ٤", "کتابی کتابی ۴"),
    ("language-letters", {"language": "ar"}, "كتابي کتابی", "كتابي كتابي"),
    ("stem-first", {"stem": "fr", "strip_accents": True}, "aimé aimer aimée", "aim aim aim"),
    ("stem-first", {"stem": "fa"}, "می\u200cروم", "روم"),
    ("implied-language", {"stop_words": "french"}, "l'école", "école"),
    ("implied-language", {"stem": "tr"}, "IŞIK ışık", "ışık ışık"),
    (
        "more-addresses",
        {"strip_urls": True},
        "to a.b+c@d.org, pic.twitter.com/x and/or @ada",
        "to and or ada",
    ),
]


@pytest.mark.parametrize(("rule", "parameters", "text", "expected"), CASES)
def test_each_rule_does_its_part_and_can_be_turned_off(rule, parameters, text, expected):
    assert Vectorizer(**parameters).tokens(text) == expected.split()
    assert Vectorizer(**parameters, break_at_punctuation=True).tokens(text) == expected.split()
    assert Vectorizer(**parameters, word_rules=f"-{rule}").tokens(text) != expected.split()


def test_every_rule_has_a_case():
    assert {case[0] for case in CASES} == set(RULES)


@pytest.mark.parametrize(
    "options",
    [[], ["--language", "french"], ["--keep-whole", "tags"], ["--break-at-punctuation"]],
)
def test_apostrophes_and_underscores_join_alike_in_and_outside_ascii(options):
    """Words of ASCII can skip the word rule. With é for e, each must go through it."""
    chance = random.Random(5)
    texts = ["".join(chance.choices("eeld1'_ .", k=chance.randint(1, 24))) for _ in range(2000)]
    texts += ["e" * 17 + ending for ending in ("'d", "_d", "''d", "'", "_")]
    plain = terms("tokens", jsonl("a.jsonl", texts), *options)
    accented = terms("tokens", jsonl("b.jsonl", [t.replace("e", "é") for t in texts]), *options)
    assert plain == [[term.replace("é", "e") for term in row] for row in accented]


def test_keeping_hyphens_and_tags():
    text = "COVID-19 well‑known -x a--b #Rain @_ada_ #日本語 a@b.c C# #"
    both = "covid-19 well-known x a b #rain @_ada_ #日本語 a b.c c#"
    assert tokens(text, "--keep-whole", "tags", "--keep-whole", "hyphens") == both.split()
    assert "covid" in tokens(text, "--keep-whole", "tags")
    error("tokens", "--keep-whole", "tags", "--compat", "sklearn", stdin="a", status=2)


def test_lists_match_without_accents_though_the_stemmer_sees_them():
    options = {"stem": "fr", "strip_accents": True, "stop_words": {"ete", "e.g."}}
    vectorizer = Vectorizer(**options, phrases={"crème brûlée"})
    assert vectorizer.tokens("été e.g. creme brûlée crème brulee") == ["creme brulee"] * 2


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["show", "--term", "new york"], "--ngrams 2"),
        (["show", "--term", "猫"], "--analyzer char --ngrams 1-2"),
        (["similarity", "--query", "학교"], "--analyzer char --ngrams 1-2"),
        (["similarity", "--query", "york", "--ngrams", "2"], "--ngrams 1-2"),
    ],
)
def test_a_query_that_finds_nothing_says_what_would_help(arguments, advice):
    path = jsonl("in.jsonl", ["new york", "我的猫很好", "학교에 간다"])
    assert advice in run(*arguments, path, status=1 if arguments[0] == "show" else 0).err
    assert records(*arguments, path, *advice.split())


def test_an_unknown_language_lists_those_that_change_something():
    message = error("tokens", "--language", "klingon", stdin="a", status=2)
    assert "turkish" in message
    assert "english" not in message


@pytest.mark.parametrize("name", ["words.vocab.json", "words-hashed.npz"])
def test_a_released_file_gives_the_numbers_that_it_gave(name):
    found = run("tfidf", FIXTURES / "words.jsonl", "--vocab", FIXTURES / name).out
    assert found == (FIXTURES / f"{name}.expected").read_text("utf-8")


def test_a_released_vocabulary_keeps_its_rules_when_it_is_saved_again():
    path = jsonl("in.jsonl", ["U.S. :)"])
    run("tfidf", path, "--vocab", FIXTURES / "words.vocab.json", "-o", "a.npz")
    assert list(terms("tfidf", path, "--vocab", "a.vocab.json")[0]) == ["s", "u", "u s"]
    old = json.loads((FIXTURES / "words.vocab.json").read_bytes())
    config = write(
        "c.yaml", "ngrams: 1-2\nstem: fr\nstrip_accents: yes\nstrip_urls: yes\nword_rules: none"
    )
    assert vocabulary(FIXTURES / "words.jsonl", "-c", config)["terms"] == old["terms"]
    assert "--word-rules none" in error(
        "tfidf", path, "--vocab", "a.npz", "--word-rules", "all", status=2
    )
