import math
import re
from collections import Counter
from pathlib import Path

import pytest
from rich.cells import cell_len
from rich.text import Text
from scipy.stats import chi2_contingency
from support import error, jsonl, on_terminal, records, run, zipf_texts

TEXTS = zipf_texts(1, 90, words=40)
LABELS = ["9", "10", "11"] * 30
ROWS = [{"text": text, "label": label} for text, label in zip(TEXTS, LABELS, strict=True)]


def words_of(label):
    return Counter(word for row in ROWS if row["label"] == label for word in row["text"].split())


def test_keyness_agrees_with_scipy():
    found = records("show", jsonl("in.jsonl", ROWS), "--keyness")
    everywhere = Counter(" ".join(TEXTS).split())
    for label in set(LABELS):
        own = words_of(label)
        rest, rows = everywhere - own, [row for row in found if row["label"] == label]
        key = {word for word in own if own[word] * rest.total() > rest[word] * own.total()}
        assert {row["term"] for row in rows} == key
        assert [row["g2"] for row in rows] == sorted((row["g2"] for row in rows), reverse=True)
        for row in rows:
            here, there = own[row["term"]], rest[row["term"]]
            table = [[here, own.total() - here], [there, rest.total() - there]]
            g2 = chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
            ratio = math.log2(here / own.total() / ((there or 0.5) / rest.total()))
            assert list(row.values())[2:] == pytest.approx([g2, ratio, here, there])


def test_keyness_needs_counts_and_two_labels():
    run("tfidf", jsonl("in.jsonl", ROWS), "-o", "weights.npz")
    assert "counts" in error("show", "weights.npz", "--keyness")
    assert "label" in error("show", jsonl("plain.jsonl", TEXTS), "--keyness")
    assert "same label" in error("show", jsonl("one.jsonl", ROWS[::3]), "--keyness")


@pytest.mark.parametrize("ngrams", ["1", "1-3"])
def test_trends_are_rates_per_word_with_labels_in_natural_order(ngrams):
    wanted = [word for word, _ in words_of("9").most_common(2)]
    options = "show", jsonl("in.jsonl", ROWS), "--by-label", "--ngrams", ngrams
    options += "--term", wanted[0], "--term", wanted[1]
    assert records(*options) == [
        {
            "term": term,
            "label": label,
            "count": words_of(label)[term],
            "per_10000": pytest.approx(10_000 * words_of(label)[term] / words_of(label).total()),
        }
        for term in wanted
        for label in LABELS[:3]
    ]
    run(*options, "--plot", "trend.svg")
    assert f">{wanted[1]}</text>" in Path("trend.svg").read_text()


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (
            "We RAN; she Runs fast,\nand far. Running!",
            ["--term", "run", "--stem", "english"],
            [("RAN; she", "Runs", "fast, and"), ("and far.", "Running", "!")],
        ),
        ("in old New York, at last", ["--term", "new york"], [("in old", "New York", ", at last")]),
        (
            "un petit Café noir",
            ["--term", "cafe", "--strip-accents"],
            [("un petit", "Café", "noir")],
        ),
        ("世人结交须黄金不多", ["--term", "黄金"], [("交须", "黄金", "不多")]),
        ("concatenate", ["--term", "cat"], []),
    ],
)
def test_a_concordance_keeps_the_spelling(text, options, expected):
    found = records("show", jsonl("in.jsonl", ["other", text]), "--context", 2, *options)
    assert [tuple(row.values()) for row in found] == [("d1", *line) for line in expected]


def test_a_concordance_has_every_place_in_order():
    texts = zipf_texts(2, 20_000)
    term = Counter(" ".join(texts).split()).most_common(30)[-1][0]
    expected = [
        (f"d{number}", " ".join(words[max(at - 3, 0) : at]), term, " ".join(words[at + 1 : at + 4]))
        for number, words in enumerate(map(str.split, texts))
        for at, word in enumerate(words)
        if word == term
    ]
    found = records("show", jsonl("in.jsonl", texts), "--term", term, "--context", 3, "-j", 2)
    assert [tuple(row.values()) for row in found] == expected


def test_a_concordance_aligns_on_a_terminal_and_needs_text():
    jsonl("in.jsonl", ["a cat", "黄金 " * 30 + "cat " + "sat " * 30, "the old grey cat sat"])
    _, shown = on_terminal("bowcli show in.jsonl --term cat --context 20 -q")
    lines = [line for line in Text.from_ansi(shown).plain.splitlines() if " cat" in line]
    assert len(lines) == 3
    assert len({cell_len(line.partition(" cat")[0]) for line in lines}) == 1
    assert "Add --term" in error("show", "in.jsonl", "--context", 2, status=2)
    run("vectorize", "in.jsonl", "-o", "counts.npz")
    assert "text" in error("show", "counts.npz", "--term", "cat", "--context", 2)


def test_the_heat_map_of_a_corpus_has_telling_terms():
    texts = [
        "the of and " * 9 + " ".join(f"{kind}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
        for kind in ("farm", "bank", "ship") * 2
    ]
    run("show", jsonl("in.jsonl", texts), "--plot", "heat.svg")
    drawn = set(re.findall(r">([^<]+)</text>", Path("heat.svg").read_text()))
    assert {"farma", "banka", "weight"} <= drawn
    assert not drawn & {"the", "of", "and"}


def test_the_heat_map_of_scores_marks_the_pairs_that_were_not_listed():
    run("similarity", jsonl("in.jsonl", TEXTS[:20]), "--top", 2, "-o", "scores.npz")
    run("show", "scores.npz", "--plot", "heat.svg")
    assert "Hatched pairs were not listed" in Path("heat.svg").read_text()
