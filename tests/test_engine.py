"""The engine against the slow, obvious counter, on random Unicode text."""

import random
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracle
import pytest
import regex
from support import jsonl, random_texts, run, terms, zipf_texts

from bowcli.analysis import letterwise
from bowcli.analysis.characters import code_points, roles_of
from bowcli.arrays.shelf import Shelf
from bowcli.counting import merge
from bowcli.counting.engine import Engine
from bowcli.model import Batch, Limits, Sparse, Vocabulary
from bowcli.report import Tally
from bowcli.settings.shared import Analysis


def count(texts, analysis, batch_size, room, limits=None):
    batches = [texts[start : start + batch_size] for start in range(0, len(texts), batch_size)]
    shelf = Shelf(room, lambda: "spill")
    engine = Engine(analysis, room)
    scanned = engine.scan((Batch(b, b, [None] * len(b)) for b in batches), Tally())
    parts = engine.parts(scanned, shelf, Tally())
    merging = merge.Merge(list(parts), shelf, 1 << 30, threads=2)
    blank = Vocabulary(analysis=analysis)
    pieces = merging.terms(limits or Limits(1, len(texts)))
    sizes = sum(map(len, pieces)), sum(len(piece.text) for piece in pieces)
    vocabulary = merge.assemble(blank, pieces, *sizes, 1 << 30)
    rows, names = Sparse.of(merging.blocks()), vocabulary.terms.tolist()
    cells = iter(zip(rows.columns.tolist(), rows.values.tolist(), strict=True))
    found = [[next(cells) for _ in range(size)] for size in rows.sizes]
    assert all(row == sorted(row) for row in found)
    return [{names[column]: value for column, value in row} for row in found], rows, vocabulary


@pytest.mark.parametrize("seed", range(40))
def test_counts_equal_the_obvious_counter(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(merge, "RANGE_TERMS", 200)
    monkeypatch.setattr(merge, "TERMS_A_PART", seed % 3)
    monkeypatch.setattr(merge, "FEWEST_TERMS_A_PART", rng.choice([1, 1 << 19, 1 << 30]))
    ngrams = rng.choice([(1, 1), (1, 1), (1, 2), (2, 2), (1, 3), (7, 9)])
    stop_words, breaks = rng.choice([(), ("a", "the", "我")]), rng.random() < 0.4
    phrases = rng.choice([(), ("a b", "b c", "b c a", "a a", "the 我", "never there")])
    rules, hyphens = rng.choice([("all", False), ("all", False), ("all", True), ("none", False)])
    analysis = Analysis(
        ngrams,
        stop_words=stop_words,
        phrases=phrases,
        break_at_punctuation=breaks,
        word_rules=rules,
        keep_whole=("hyphens",) if hyphens else (),
    )
    texts = random_texts(rng, 200) + [" ".join(rng.choices("abc", k=12)) for _ in range(20)]
    options = ngrams, stop_words, phrases, breaks, rules, hyphens
    expected = [Counter(oracle.terms(text, *options)) for text in texts]
    room = rng.choice([20_000, 200_000, 1 << 30])
    found, rows, vocabulary = count(texts, analysis, rng.choice([1, 7, 500]), room)
    for text, row, wanted in zip(texts, found, expected, strict=True):
        assert row == wanted, ascii(text)
    assert rows.lengths.tolist() == [row.total() for row in expected]
    names, totals = vocabulary.terms.tolist(), sum(expected, Counter())
    frequency = Counter(term for row in expected for term in row)
    assert names == sorted(totals)
    assert vocabulary.count.tolist() == [totals[term] for term in names]
    assert vocabulary.document_frequency.tolist() == [frequency[term] for term in names]


@pytest.mark.parametrize("seed", range(6))
def test_pruning_by_ranges_equals_pruning_the_whole(seed, monkeypatch):
    monkeypatch.setattr(merge, "RANGE_TERMS", 50)
    monkeypatch.setattr(merge, "TERMS_A_PART", 0)
    monkeypatch.setattr(merge, "FEWEST_TERMS_A_PART", 1 << 30 if seed % 2 else 1)
    texts, limits = zipf_texts(seed, 600, words=2000), Limits(1 + seed % 3, 100, 150 * seed or None)
    expected = [Counter(text.split()) for text in texts]
    totals, frequency = sum(expected, Counter()), Counter(t for row in expected for t in row)
    kept = [term for term in totals if limits.min_df <= frequency[term] <= limits.max_df]
    kept = set(sorted(kept, key=lambda term: (-totals[term], term))[: limits.max_features])
    found, _, vocabulary = count(texts, Analysis(), 50, 100_000, limits)
    assert vocabulary.terms.tolist() == sorted(kept)
    assert found == [{term: n for term, n in row.items() if term in kept} for row in expected]


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_command_equals_the_obvious_counter_over_many_tasks(jobs):
    texts = random_texts(random.Random(jobs), 400)
    expected = [Counter(oracle.terms(text, (1, 2))) for text in texts]
    found = terms("vectorize", jsonl("in.jsonl", texts * 70), "--ngrams", "1-2", "-j", jobs)
    assert found == expected * 70


@pytest.mark.parametrize("options", [[], ["--break-at-punctuation"]])
def test_words_in_given_columns_equal_the_obvious_counter(options):
    texts = [*random_texts(random.Random(5), 400), "Café café CAFÉ it's IT’S ｔｅａ tea"]
    run("vocab", jsonl("in.jsonl", texts), "-o", "v.json", *options)
    expected = [Counter(oracle.terms(text, (1, 1))) for text in texts]
    assert terms("vectorize", "in.jsonl", "--vocab", "v.json") == expected


def test_every_character_gives_the_same_terms_composed_and_decomposed():
    characters = [c for c in map(chr, range(0x30000)) if unicodedata.decomposition(c)]
    texts = [f"a{c}b {c} 我{c}" for c in characters]
    forms = [[unicodedata.normalize(form, text) for text in texts] for form in ("NFC", "NFD")]
    composed, decomposed = (count(form, Analysis(), 1000, 1 << 30) for form in forms)
    assert composed[0] == decomposed[0]
    assert not regex.search(r"\s", "".join(composed[2].terms.tolist()))


def test_no_symbol_joins_or_becomes_a_word():
    symbol = regex.compile(r"[[\p{S}\p{P}\p{No}]--[\p{EPres}'_’＇＿]]", regex.V1)
    texts = [f"a{c}b" for c in map(chr, range(0x20000)) if symbol.match(c)]
    found, _, _ = count(texts, Analysis(), 5000, 1 << 30)
    joining = [t[1] for t, row in zip(texts, found, strict=True) if row != {"a": 1, "b": 1}]
    assert "".join(joining) == "&.`´՛՜՞׳᠊‘‛′＆．｀"


@pytest.mark.parametrize("analyzer", ["word", "char", "char-wb"])
def test_parts_without_a_term(analyzer):
    found, rows, _ = count(["", " ", "a", ""], Analysis(analyzer=analyzer), 1, 1)
    assert [row.get("a") for row in found] == [None, None, 1, None]
    assert np.count_nonzero(rows.lengths) == 1


def test_threads_that_meet_new_characters_together_agree_with_one_thread(monkeypatch):
    """The second thread counts while the first is in the middle of learning the characters."""
    monkeypatch.setattr(roles_of, "_known", np.zeros_like(roles_of._known))
    texts, learn, meanwhile = ["привет мир किताब"], roles_of._learn, []

    def interrupted(points):
        monkeypatch.setattr(roles_of, "_learn", learn)
        with ThreadPoolExecutor(1) as pool:
            meanwhile.append(pool.submit(count, texts, Analysis(), 1, 1 << 30).result()[0])
        return learn(points)

    monkeypatch.setattr(roles_of, "_learn", interrupted)
    roles_of(code_points(texts[0]))
    assert meanwhile == [[{"привет": 1, "мир": 1, "किताब": 1}]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"lowercase": False},
        {"strip_accents": True},
        {"language": "turkish"},
        {"language": "romanian"},
        {"language": "catalan"},
        {"stem": "persian", "strip_accents": True},
        {"word_rules": "none"},
    ],
)
def test_folding_letter_by_letter_gives_what_the_whole_rule_gives(options, monkeypatch):
    rng, analysis = random.Random(0), Analysis(**options)
    assigned = (c for c in map(chr, range(0xA0, 0x20000)) if unicodedata.category(c)[0] != "C")
    changing = [c for c in assigned if c < "\u2100" or unicodedata.decomposition(c)]
    neighbours = [*"aeiIl0σΣİ'.·ёאב٣가ᄀか我\u200c", *"aeo" * 5]
    texts = [
        f"{rng.choice(neighbours)}{c}{rng.choice(neighbours)} {c}{rng.choice(changing)}{n}xxxx"
        for n, c in enumerate(changing * 3)
    ]
    rng.shuffle(texts)
    monkeypatch.setattr(letterwise, "WORTH_A_TABLE", 0)
    monkeypatch.setattr(letterwise, "MOST_UNSTEADY", 1)
    quick = count(texts, analysis, 10_000, 1 << 30)[0]
    monkeypatch.setattr(letterwise, "WORTH_A_TABLE", 1 << 30)
    assert count(texts, analysis, 10_000, 1 << 30)[0] == quick
