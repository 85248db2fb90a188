"""--compat sklearn against the installed scikit-learn."""

import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from support import CONFIGS, jsonl, matrix, terms

PIECES = [
    *"abcde      \n\t'’_.-#3éÅßİΣς™ﬁ我喜が\u0301\u00a0\u2003\x1c²👍",
    *["the ", "not ", "ΟΔΟΣ", "Σ.Α", "किताब", "x" * 300, "\r\n"],
]
TEXTS = ["".join(random.Random(n).choices(PIECES, k=n % 70)) for n in range(200)]
ANALYSES = [
    ("", {}),
    ("--ngrams 1-3", {"ngram_range": (1, 3)}),
    ("--ngrams 2 --stop-words sklearn", {"ngram_range": (2, 2), "stop_words": "english"}),
    ("--strip-accents", {"strip_accents": "unicode"}),
    ("--no-lowercase --strip-accents", {"lowercase": False, "strip_accents": "unicode"}),
    (r"--token-pattern [#@]?\b\w+\b", {"token_pattern": r"[#@]?\b\w+\b"}),
    ("--analyzer char", {"analyzer": "char"}),
    ("--analyzer char --ngrams 2-5", {"analyzer": "char", "ngram_range": (2, 5)}),
    ("--analyzer char-wb --ngrams 1-4", {"analyzer": "char_wb", "ngram_range": (1, 4)}),
    (
        "--analyzer char-wb --ngrams 5-6 --strip-accents",
        {"analyzer": "char_wb", "ngram_range": (5, 6), "strip_accents": "unicode"},
    ),
]
PRUNINGS = [
    ("--min-df 3 --max-df 0.05", {"min_df": 3, "max_df": 0.05}),
    (
        "--analyzer char --ngrams 2 --min-df 0.035",
        {"analyzer": "char", "ngram_range": (2, 2), "min_df": 0.035},
    ),
    ("--max-features 2", {"max_features": 2}),
]


def ours(command, options, texts=TEXTS):
    return matrix(
        command, jsonl("in.jsonl", texts), "-c", CONFIGS / "sklearn.yaml", *options.split()
    )


def assert_close(found, expected):
    assert found.shape == expected.shape
    assert abs(found - expected).max() < 1e-7
    assert found.data.all()


@pytest.mark.parametrize(
    ("options", "parameters"), [*ANALYSES, *PRUNINGS, ("--binary", {"binary": True})]
)
def test_counts_are_identical(options, parameters):
    model, found = CountVectorizer(**parameters), ours("vectorize", options)
    expected = model.fit_transform(TEXTS)
    assert found.terms == model.get_feature_names_out().tolist()
    assert (found.matrix != expected).nnz == 0


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        *ANALYSES[:3],
        PRUNINGS[0],
        ("--scheme sublinear", {"sublinear_tf": True}),
        ("--norm l1", {"norm": "l1"}),
        ("--scheme nnc", {"use_idf": False}),
    ],
)
def test_weights_agree_on_training_and_new_documents(options, parameters):
    model = TfidfVectorizer(**parameters)
    assert_close(ours("tfidf", options, TEXTS[:150]).matrix, model.fit_transform(TEXTS[:150]))
    new = matrix("tfidf", jsonl("new.jsonl", TEXTS[150:]), "--vocab", "result.vocab.json")
    assert_close(new.matrix, model.transform(TEXTS[150:]))


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        *ANALYSES[:3],
        ANALYSES[8],
        ("--features 7", {"n_features": 7}),
        ("--features 7 --binary", {"n_features": 7, "binary": True}),
        ("--features 1 --norm none", {"n_features": 1, "norm": None}),
        ("--no-signed --norm l1", {"alternate_sign": False, "norm": "l1"}),
    ],
)
def test_hashing_agrees(options, parameters):
    assert_close(ours("hash", options).matrix, HashingVectorizer(**parameters).transform(TEXTS))


def test_float64_agrees_to_its_own_rounding():
    found = ours("tfidf", "--dtype float64").matrix
    assert found.dtype == np.float64
    assert abs(found - TfidfVectorizer().fit_transform(TEXTS)).max() < 1e-15


def test_signs_that_cancel_in_a_single_column():
    assert terms("hash", "--signed", "--features", 1, stdin="cat dog\n") == [{}]
