"""Weights, pruning and given vocabularies."""

import json
import math
import unicodedata
from collections import Counter
from pathlib import Path

import bm25s
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer
from support import error, jsonl, matrix, run, terms, vocabulary, write, zipf_texts

TEXTS = [f"all {text}" for text in zipf_texts(1, 40, words=60)]


def smart(letters, texts):
    rows = [Counter(text.split()) for text in texts]
    frequency, n = Counter(term for row in rows for term in row), len(rows)
    for row in rows:
        weights = {}
        for term, count in row.items():
            df = frequency[term]
            tf = {
                "n": count,
                "l": 1 + math.log10(count),
                "a": 0.5 + 0.5 * count / max(row.values()),
                "b": 1,
                "L": (1 + math.log10(count)) / (1 + math.log10(row.total() / len(row))),
            }
            idf = {
                "n": 1,
                "t": math.log10(n / df),
                "p": math.log10((n - df) / df) if n > 2 * df else 0,
            }
            weights[term] = tf[letters[0]] * idf[letters[1]]
        norm = math.hypot(*weights.values()) if letters[2] == "c" else 1
        yield {term: pytest.approx(w / norm, rel=2e-7) for term, w in weights.items() if w}


@pytest.mark.parametrize("letters", ["nnn", "ltc", "lnc", "apn", "atc", "bpc", "Ltn", "Lpc"])
def test_smart_schemes_by_arithmetic(letters):
    assert terms("tfidf", jsonl("in.jsonl", TEXTS), "--scheme", letters) == list(
        smart(letters, TEXTS)
    )


@pytest.mark.parametrize(("k1", "b"), [(1.5, 0.75), (0.9, 0.4)])
def test_bm25_agrees_with_bm25s(k1, b):
    model = bm25s.BM25(k1=k1, b=b, method="lucene")
    model.index([text.split() for text in TEXTS], show_progress=False)
    options = [] if k1 == 1.5 else ["--k1", k1, "--b", b]
    found = matrix("tfidf", jsonl("in.jsonl", TEXTS), "--scheme", "bm25", *options)
    expected = np.column_stack([model.get_scores([term]) for term in found.terms])
    np.testing.assert_allclose(found.matrix.toarray(), expected, rtol=1e-6)


@pytest.mark.parametrize("command", ["vectorize", "hash"])
def test_a_count_matrix_is_weighed_as_scikit_learn_weighs_it(command):
    counts = matrix(command, jsonl("in.jsonl", TEXTS)).matrix
    Path("result.npz").rename("counts.npz")
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    assert abs(matrix("tfidf", "counts.npz").matrix - expected).max() < 1e-7


@pytest.mark.parametrize("given", ["counts.npz", "weights.npz"])
def test_a_hashed_training_matrix_lends_its_idf(given):
    training = matrix("hash", jsonl("train.jsonl", TEXTS[:30]), "--features", 64).matrix
    Path("result.npz").rename("counts.npz")
    run("tfidf", "counts.npz", "-o", "weights.npz")
    assert not Path("weights.vocab.json").exists()
    new = matrix("hash", jsonl("new.jsonl", TEXTS[30:]), "--features", 64).matrix
    Path("result.npz").rename("new.npz")
    expected = TfidfTransformer(sublinear_tf=True).fit(training).transform(new)
    for source in ("new.jsonl", "new.npz"):
        assert abs(matrix("tfidf", source, "--vocab", given).matrix - expected).max() < 1e-7


def test_textbook_says_that_a_term_in_every_document_weighs_nothing():
    result = run("tfidf", "--scheme", "textbook", stdin="a b\na c\n")
    assert json.loads(result.out.splitlines()[0])["terms"] == {
        "b": pytest.approx(math.log10(2) / 2)
    }
    assert "Weight zero for 1 term in every document: a" in result.err


def test_length_counts_pruned_terms_but_not_stop_words():
    options = "--scheme", "textbook", "--min-df", 2, "--stop-words", "english"
    found = terms("tfidf", *options, stdin="the cat rare\ncat\ndog\n")
    assert found[0] == {"cat": pytest.approx(math.log10(1.5) / 2)}


@pytest.mark.parametrize("scheme", ["sublinear", "textbook", "bm25", "Lpc", "atc"])
def test_unseen_terms_and_empty_documents_get_finite_weights(scheme):
    listed = write("terms.txt", "never\ncat\ndog\n")
    found = matrix("tfidf", "--vocab", listed, "--scheme", scheme, stdin="cat\n\ndog x\nx\n")
    assert found.matrix.getnnz(axis=1).tolist() == [1, 0, 1, 0]
    assert np.isfinite(found.matrix.data).all()
    again = matrix("tfidf", "--vocab", "result.vocab.json", stdin="never cat\n")
    assert np.isfinite(again.matrix.data).all()


def test_signed_counts_cancel_and_refuse_a_logarithm():
    signs = terms("hash", "--signed", "--features", 1, stdin="the\ncat\nthe cat\n")
    assert signs == [{"0": -1}, {"0": 1}, {}]
    run("hash", "--signed", "-o", "signed.npz", stdin="the cat\ncat\n")
    assert "negative counts" in error("tfidf", "signed.npz")
    assert terms("tfidf", "signed.npz", "--scheme", "sklearn")[1] == {"300839": 1}


def test_shares_are_compared_exactly():
    corpus = jsonl(
        "in.jsonl", [" ".join(f"t{n}" for n in (6, 7, 29, 30) if i < n) for i in range(100)]
    )
    assert vocabulary(corpus, "--min-df", "7%", "--max-df", "29%")["terms"] == ["t29", "t7"]
    assert vocabulary(corpus, "--min-df", "0.07", "--max-df", "0.29")["terms"] == ["t29", "t7"]


def test_a_bound_of_one_is_ambiguous():
    assert "100% for all documents, or 1 for one" in error("vocab", "--min-df", "1.0", status=2)
    assert "100% for all documents, or 1doc for one" in error("vocab", "--max-df", "1", status=2)
    assert vocabulary("--max-df", "1doc", stdin="a b\na\n")["terms"] == ["b"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--min-df 3", "pruning removed all that the 2 documents had: 3 terms under --min-df"),
        ("--stop-words english", "all 4 words were dropped: 4 stop words"),
        ("--min-length 9", "4 words under --min-length"),
        ("--ngrams 3", "no run of 3 for --ngrams"),
        ("--token-pattern x", "no word in 2 documents"),
    ],
)
def test_settings_that_leave_no_term_name_the_stage(options, message):
    assert message in error("vectorize", *options.split(), "-o", "x.npz", stdin="the a\nthe of\n")
    assert not Path("x.npz").exists()


@pytest.mark.parametrize(
    "content",
    [
        "Zoo\r\nnew  York\r\nant\r\n",
        '{"ant": 2, "Zoo": 0, "new York": 1}',
        '["Zoo", "new York", "ant"]',
    ],
)
def test_a_list_keeps_its_order_and_takes_idf_from_the_input(content):
    options = "--vocab", write("list", content), "--ngrams", "1-2"
    found = matrix("vectorize", *options, stdin="ant ant zoo\nNew York\n")
    assert found.terms == ["zoo", "new york", "ant"]
    assert found.matrix.toarray().tolist() == [[1, 0, 2], [0, 1, 0]]
    assert "from the input" in run("tfidf", *options, stdin="ant\n").err


def test_a_vocabulary_needs_no_other_flag_or_file():
    stop = write("stop.txt", "the\n")
    options = "--stop-words", stop, "--stem", "en", "--ngrams", "1-2", "--scheme", "bm25", "--k1", 1
    run("tfidf", *options, "-o", "train.npz", stdin="the cats run\ndogs\n")
    expected = terms("tfidf", *options, stdin="the cats run\ndogs\n")[0]
    assert terms("tfidf", "--vocab", "train.npz", *options, stdin="the cats run\n") == [expected]
    Path(stop).unlink()
    before = Path("train.vocab.json").read_bytes()
    config = write("c.yaml", "min_df: 5\n")
    assert terms("tfidf", "--vocab", "train.vocab.json", "-c", config, stdin="the cats run\n") == [
        expected
    ]
    result = run("tfidf", "--vocab", "train.vocab.json", "-o", "train.npz", stdin="dogs\nbirds\n")
    assert "lacks 50% of the words" in result.err
    assert Path("train.vocab.json").read_bytes() == before
    for flags in (["--ngrams", "1"], ["--no-lowercase"], ["--min-df", "2"]):
        assert flags[0] in error(
            "tfidf", "--vocab", "train.vocab.json", *flags, stdin="a", status=2
        )


def test_vocab_top_and_the_help_with_min_df():
    result = run("vocab", "--top", 2, "--format", "tsv", stdin="b b b a c\na c d\n")
    assert result.out == "term\tdocument_frequency\tcount\nb\t1\t3\na\t2\t2\n"
    assert "--min-df 2  would leave 2 terms, 50% of the text" in result.err


def test_hash_estimates_and_lists_collisions():
    words = [f"w{number}" for number in range(1000)]
    corpus = jsonl("in.jsonl", words)
    result = run("hash", corpus, "--features", 4096, "--collisions", "shared.jsonl", "-o", "a.npz")
    hashed = matrix("hash", corpus, "--features", 4096)
    assert Path("a.npz").read_bytes() == Path("result.npz").read_bytes()
    by_column = {}
    for word, column in zip(words, hashed.matrix.indices.tolist(), strict=True):
        by_column.setdefault(column, []).append(word)
    listed = [json.loads(line) for line in Path("shared.jsonl").read_text().splitlines()]
    shared = {column: sorted(found) for column, found in by_column.items() if len(found) > 1}
    assert {row["column"]: row["terms"] for row in listed} == shared
    estimate = float(result.err.split("collisions  about ")[1].split("%")[0])
    assert estimate == pytest.approx(sum(map(len, shared.values())) / 10, abs=4)
    assert "with --features 16384" in result.err


def test_a_lists_vocabulary_has_true_counts_and_keeps_the_spaces_of_character_terms():
    options = "--analyzer", "char", "--ngrams", 2, "--scheme", "lnc"
    run("tfidf", "--vocab", write("list", "a \n b\n"), *options, "-o", "m.npz", stdin="a b a b")
    saved = json.loads(Path("m.vocab.json").read_bytes())
    assert (saved["terms"], saved["count"]) == (["a ", " b"], [2, 2])


@pytest.mark.parametrize("rule", [(), ("--compat", "sklearn"), ("--token-pattern", r"\w+")])
def test_a_lists_entries_are_analysed_as_the_text_is(rule):
    options, text = ("--stem", "en", "--ngrams", "1-2", *rule), "running universities runs\n"
    listed = write("list", "running\nuniversities\nrunning universities\nruns\n")
    found = matrix("vectorize", *options, "--vocab", listed, stdin=text)
    assert found.terms == ["run", "universiti", "run universiti"]
    assert found.matrix.toarray().tolist() == [[2, 1, 1]]
    run("vocab", *options, "-o", "own.tsv", stdin=(text := "agreed\n"))  # its stem has a stem
    assert terms("vectorize", *options, "--vocab", "own.tsv", stdin=text) == [{"agre": 1}]


@pytest.mark.parametrize("rule", [(), ("--compat", "sklearn")])
def test_a_vocabulary_saved_again_in_decomposed_form(rule):
    text, options = "été à noël 학교\n", ("--stop-words", write("stop", "noël"), "--ngrams", "1-2")
    run("vocab", *rule, *options, "-o", "v.json", stdin=text)
    write("nfd.json", unicodedata.normalize("NFD", Path("v.json").read_text()))
    expected = terms("tfidf", "--vocab", "v.json", stdin=text)
    assert "été" in expected[0]
    assert terms("tfidf", "--vocab", "nfd.json", stdin=text) == expected
