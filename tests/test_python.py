"""The Python interface, against the command line and scikit-learn."""

import inspect
import pickle
import random
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from support import (
    REVIEWS,
    SAMPLES,
    jsonl,
    matrix,
    random_texts,
    records,
    run,
    shell,
    write,
    zipf_texts,
)

import bowcli
from bowcli import Vectorizer
from bowcli.counting import lexicon
from bowcli.settings.shared import Analysis, Pruning

TRAIN, NEW = zipf_texts(0, 300), zipf_texts(0, 340, words=400)[300:]
COMMANDS = [
    ({}, "tfidf"),
    ({"ngrams": (1, 2), "min_df": 2, "max_df": 0.5}, "tfidf --ngrams 1-2 --min-df 2 --max-df 0.5"),
    (
        {"scheme": "bm25", "k1": 2, "dtype": np.float64},
        "tfidf --scheme bm25 --k1 2 --dtype float64",
    ),
    ({"weight": "count", "max_features": 20}, "vectorize --max-features 20"),
    ({"weight": "binary", "norm": "l1"}, "vectorize --binary --norm l1"),
    ({"weight": "binary", "stem": "en"}, "vectorize --binary --stem en"),
    ({"analyzer": "char-wb", "ngrams": "2-3"}, "tfidf --analyzer char-wb --ngrams 2-3"),
    ({"compat": "sklearn", "min_length": 3}, "tfidf --compat sklearn --min-length 3"),
]


def assert_same(ours, theirs):
    assert isinstance(ours, sparse.csr_matrix)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    for part in ("indptr", "indices", "data"):
        assert np.array_equal(getattr(ours, part), getattr(theirs, part))


@pytest.mark.parametrize(("parameters", "command"), COMMANDS)
def test_results_equal_the_commands(parameters, command):
    vectorizer, trained = (
        Vectorizer(**parameters),
        matrix(*command.split(), jsonl("a.jsonl", TRAIN)),
    )
    assert_same(vectorizer.fit_transform(TRAIN), trained.matrix)
    assert vectorizer.get_feature_names_out().tolist() == trained.terms
    assert_same(
        Vectorizer(**parameters).fit(iter(TRAIN)).transform(iter(TRAIN * 9))[:300], trained.matrix
    )
    assert_same(Vectorizer.load("result.npz").transform(TRAIN), trained.matrix)
    vectorizer.save("saved.json")
    kept = command.partition("--m")[0].split()  # --vocab takes no pruning
    expected = matrix(*kept, jsonl("b.jsonl", NEW), "--vocab", "saved.json").matrix
    for copy in (vectorizer, Vectorizer.load("saved.json"), pickle.loads(pickle.dumps(vectorizer))):
        assert_same(copy.transform(NEW), expected)


def test_a_saved_vocabulary_is_the_commands_own():
    run("tfidf", jsonl("a.jsonl", TRAIN), "-o", "a.npz")
    Vectorizer().fit(TRAIN).save(Path("saved.json"))
    assert Path("saved.json").read_bytes() == Path("a.vocab.json").read_bytes()
    assert Vectorizer.load("saved.json", weight="count").transform(TRAIN).dtype == np.int32


def test_hashed_columns_need_a_fit_only_for_their_idf():
    jsonl("a.jsonl", TRAIN), jsonl("b.jsonl", NEW)
    counts = Vectorizer(features=64, weight="count", signed=True)
    assert_same(
        counts.transform(NEW), matrix("hash", "b.jsonl", "--features", 64, "--signed").matrix
    )
    weights = Vectorizer(features=64)
    with pytest.raises(ValueError, match="not fitted"):
        weights.transform(NEW)
    shell("bowcli hash a.jsonl --features 64 -o - | bowcli tfidf -o a.npz")
    assert_same(weights.fit_transform(TRAIN), bowcli.load("a.npz").matrix)
    with pytest.raises(ValueError, match=r"\.npz"):
        weights.save("saved.json")
    weights.save("saved.npz")
    expected = matrix("tfidf", "b.jsonl", "--vocab", "a.npz").matrix
    assert_same(matrix("tfidf", "b.jsonl", "--vocab", "saved.npz").matrix, expected)
    assert_same(Vectorizer.load("saved.npz").transform(NEW), expected)


@pytest.mark.parametrize("seed", range(24))
def test_a_few_texts_get_the_numbers_of_many(seed, monkeypatch):
    monkeypatch.setattr(lexicon, "MOST_WORDS", 300)
    rng = random.Random(seed)
    parameters = rng.choice(
        [
            {"break_at_punctuation": True, "stop_words": "english"},
            {"compat": "sklearn", "strip_accents": True},
            {"token_pattern": r"\S+ ?\w", "lowercase": False},
            {"stem": "english", "language": "turkish", "numbers": False},
            {"features": 50, "signed": True, "scheme": "sklearn", "min_length": 2},
            {"strip_html": True, "scheme": "textbook"},
        ]
    )
    texts = random_texts(rng, 300)
    vectorizer = Vectorizer(ngrams=rng.choice([1, 2, (1, 2), (1, 3)]), **parameters)
    expected = vectorizer.fit(texts[:200]).transform(iter(texts * 20))[:300]
    pieces = [vectorizer.transform(texts[start : start + 5]) for start in range(0, 300, 5)]
    assert_same(sparse.vstack(pieces, "csr"), expected)
    assert_same(vectorizer.transform(texts[:250]), expected[:250])


@pytest.mark.parametrize(
    ("parameters", "theirs"),
    [
        ({"ngrams": (1, 2)}, TfidfVectorizer(ngram_range=(1, 2))),
        ({"binary": True, "norm": "l1"}, TfidfVectorizer(binary=True, norm="l1")),
        ({"weight": "count", "features": 99}, HashingVectorizer(n_features=99)),
        ({"vocab": {"food": 1, "not": 0}}, TfidfVectorizer(vocabulary={"food": 1, "not": 0})),
        (
            {"weight": "count", "tokenizer": str.split, "stop_words": {"the"}, "ngrams": (1, 2)},
            CountVectorizer(
                tokenizer=str.split, token_pattern=None, stop_words=["the"], ngram_range=(1, 2)
            ),
        ),
    ],
)
def test_compat_gives_scikit_learns_numbers(parameters, theirs):
    texts = [document.text for document in bowcli.read(REVIEWS)]
    ours = Vectorizer(compat="sklearn", **parameters)
    assert abs(ours.fit_transform(texts[:50]) - theirs.fit_transform(texts[:50])).max() < 1e-6
    assert abs(ours.transform(texts[50:]) - theirs.transform(texts[50:])).max() < 1e-6
    assert ours.vocabulary_ == getattr(theirs, "vocabulary_", {})
    assert np.allclose(getattr(ours, "idf_", 0), getattr(theirs, "idf_", 0))


def test_a_tokenizer_cannot_be_saved():
    vectorizer = Vectorizer(tokenizer=list).fit(["我们 ab"])
    assert vectorizer.tokens("我A") == ["我", "a"]
    with pytest.raises(ValueError, match="tokenizer"):
        vectorizer.save("saved.json")
    assert not Path("saved.json").exists()
    with pytest.raises(TypeError, match="list of strings"):
        Vectorizer(tokenizer=str.upper).fit(["a"])


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        pd.Series,
        lambda values: pd.Series(values, index=[7, 5, 3], dtype="string"),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: np.array(values, object),
        lambda values: np.array([value or "" for value in values]),
        lambda values: [value or float("nan") for value in values],
        pa.array,
        lambda values: pa.chunked_array([values[:1], values[1:]]),
        pl.Series,
    ],
)
def test_any_column_and_its_missing_values(column):
    counts = Vectorizer(weight="count").fit_transform(column(["b a b", None, "é"]))
    assert counts.toarray().tolist() == [[1, 2, 0], [0, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", "not one string"),
        (Path("corpus"), "bowcli.read"),
        (pd.DataFrame({"text": ["a"]}), "whole DataFrame"),
        (pa.table({"text": ["a"]}), "whole Table"),
        (np.array([["a"]]), "one column"),
        ({"id": "text"}, "whole dict"),
        (["a", 7], "Document 1 is of type int"),
        ([b"a"], "type bytes"),
        (iter(["a"] * 5000 + [["b"]]), "Document 5,000 is of type list"),
    ],
)
def test_what_is_not_a_column_of_text_is_refused(texts, message):
    with pytest.raises(TypeError, match=message):
        Vectorizer().fit(texts)


def test_no_texts_and_broken_ones():
    vectorizer = Vectorizer().fit(["a\ud800b"])
    assert vectorizer.vocabulary_ == {"a": 0, "b": 1}
    assert vectorizer.transform([]).shape == (0, 2)
    with pytest.raises(bowcli.DataError, match="no documents"):
        vectorizer.fit([])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"ngrams": (3, 1)}, "^ngrams: '3-1'"),
        ({"lowercase": "no"}, "^lowercase: 'no' is not True or False"),
        ({"max_df": 1.0}, "^max_df: 1.0 is ambiguous"),
        (
            {"analyzer": "char", "numbers": False},
            "numbers=False does not apply with analyzer='char'",
        ),
        ({"k1": 2}, "k1 belongs to bm25.\nAdd scheme='bm25'"),
        ({"features": 8, "min_df": 2}, "min_df does not apply with features"),
        ({"weight": "count", "scheme": "ltc"}, "belongs to weight='tfidf'"),
        ({"dtype": "int32"}, "dtype='int32' cannot hold weights"),
        ({"dtype": 5}, "^dtype: '5' is not one of"),
        ({"vocab": 5}, "^vocab takes a path"),
        ({"vocab": {"a": None}}, "^vocab takes a path"),
        ({"vocab": {"a": 0.5, "b": 1.7}}, "^vocab takes a path"),
        ({"min_df": 9}, "Relax min_df or max_df"),
    ],
)
def test_errors_name_parameters_as_python_spells_them(parameters, message):
    with pytest.raises(bowcli.BowcliError, match=message):
        Vectorizer(**parameters).fit(["a b"])


def test_settings_are_checked_when_they_are_made():
    assert Pruning(min_df=2) == Pruning(min_df="2")
    with pytest.raises(bowcli.UsageError):
        Analysis(ngrams=(3, 1))


def test_a_parameter_beats_the_configuration_even_at_its_default():
    config = write("c.yaml", "ngrams: 2\nlowercase: no\noutput: x.npz\ntfidf: {scheme: nnn}")
    assert Vectorizer(config=config).fit_transform(["A b A b"]).data.tolist() == [2, 1]
    assert clone(Vectorizer(config=config, ngrams=(1, 1))).tokens("A b") == ["A", "b"]
    assert Vectorizer(**Vectorizer(config=config).get_params()).tokens("A b") == ["A b"]


def test_lists_of_stop_words():
    vectorizer = Vectorizer(stop_words=["english", "no", write("more.txt", "cat")])
    assert vectorizer.tokens("no, the cat is not here, dog") == ["not", "dog"]
    with pytest.warns(UserWarning, match="can never match: two words"):
        Vectorizer(stop_words=["two words"]).fit(["a"])


def test_help_shows_every_parameter():
    for name in inspect.signature(Vectorizer).parameters:
        assert f"    {name}: " in Vectorizer.__doc__
    assert inspect.signature(Vectorizer).parameters["ngrams"].default == (1, 1)


def test_in_a_grid_search_over_a_data_frame():
    frame = pd.read_json(REVIEWS, lines=True)
    columns = ColumnTransformer([("words", Vectorizer(stop_words="english"), "text")])
    grid = {"columntransformer__words__ngrams": [1, (1, 2)]}
    search = GridSearchCV(make_pipeline(columns, LogisticRegression()), grid, n_jobs=2)
    assert search.fit(frame, frame["label"]).best_score_ > 0.9
    assert "words__delicious" in search.best_estimator_[0].get_feature_names_out()


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
        "check_mixin_order",
    ],
)
def test_the_estimator_checks_that_need_no_numbers_as_input(check):
    getattr(estimator_checks, check)("Vectorizer", Vectorizer())


def test_threads_share_one_vectorizer_and_a_cursor_stays_in_its_thread():
    texts = zipf_texts(1, 3000, words=20_000) * 40
    database = sqlite3.connect(":memory:")
    database.execute("create table documents (text)")
    database.executemany("insert into documents values (?)", zip(texts))
    vectorizer = Vectorizer(jobs=2)
    expected = vectorizer.fit_transform(
        text for (text,) in database.execute("select * from documents")
    )
    assert_same(Vectorizer(jobs=1, memory="100M").fit_transform(texts), expected)
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(vectorizer.transform, zip(texts[:1000])))
        large = list(pool.map(vectorizer.transform, [texts] * 2))
    assert_same(sparse.vstack(rows, "csr"), expected[:1000])
    assert_same(large[1], expected)


HOST = """
import csv, multiprocessing, os, signal, sys, threading, time
child = multiprocessing.get_context("fork").Process(target=time.sleep, args=(60,), daemon=True)
child.start()
def state():
    return [*map(signal.getsignal, (2, 15)), csv.field_size_limit(), dict(os.environ)]
before = state()
sys.addaudithook(lambda event, _: event in ("os.fork", "subprocess.Popen") and os._exit(9))
import bowcli
texts = [document.text for document in bowcli.read("in.csv")]
X = bowcli.Vectorizer(jobs=2).fit(texts * 60).transform(texts)
assert bowcli.neighbours(X, 1).nnz == 2
assert state() == before and child.is_alive() and threading.active_count() == 1
assert not {"sklearn", "typer", "rich"} & sys.modules.keys()
"""


def test_the_library_leaves_its_host_alone():
    write("in.csv", "text\n" + "long cell " * 20_000 + "\nshort cell\n")
    result = run(write("host.py", HOST), command=[sys.executable])
    assert result.out == result.err == ""


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ({}, ""),
        ({"top": 2, "metric": "jaccard"}, "--top 2 --metric jaccard"),
        ({"threshold": 0.3}, "--threshold 0.3"),
        ({"top": 3, "metric": "euclidean"}, "--top 3 --metric euclidean"),
    ],
)
def test_neighbours_equal_the_commands(arguments, options):
    run("tfidf", jsonl("a.jsonl", TRAIN[:80]), "-o", "a.npz")
    expected = matrix("similarity", "a.npz", *options.split()).matrix
    assert_same(bowcli.neighbours(bowcli.load("a.npz").matrix, **arguments), expected)


def test_neighbours_of_queries_in_any_matrix():
    rng = np.random.default_rng(0)
    corpus, queries = rng.normal(size=(30, 6)), rng.normal(size=(4, 6))
    scores = bowcli.neighbours(sparse.coo_array(corpus), 1, metric="dot", queries=queries)
    assert scores.indices.tolist() == (queries @ corpus.T).argmax(axis=1).tolist()
    with pytest.raises(bowcli.DataError, match="6 columns"):
        bowcli.neighbours(corpus, queries=queries[:, :5])
    with pytest.raises(bowcli.DataError, match="NaN"):
        bowcli.neighbours(corpus * np.nan)


def test_one_querys_products_that_round_to_a_tie_stay_in_input_order():
    corpus = np.array([[0], [1.3e-23], [1.4e-23], [1.5e-23]])
    scores = bowcli.neighbours(corpus, 1, metric="dot", queries=np.array([[1e-22]]))
    assert scores.indices.tolist() == [1]


def test_read_gives_the_commands_documents():
    documents = list(bowcli.read(SAMPLES / "reviews", label_from="folder", exclude="0*"))
    rows = records("vectorize", SAMPLES / "reviews", "--label-from", "folder", "--exclude", "0*")
    assert [(d.id, d.label) for d in documents] == [(row["id"], row["label"]) for row in rows]
    assert documents[0].text == Path(documents[0].id).read_text("utf-8")
    path = write("bad.jsonl", '{"text": "a"}\n{"text"\n')
    with pytest.raises(bowcli.DataError, match="on_error='skip'"):
        list(bowcli.read(path))
    with pytest.warns(UserWarning, match="1 bad document skipped: bad.jsonl:2"):
        assert list(bowcli.read(path, on_error="skip")) == [bowcli.Document(f"{path}:1", "a", None)]


def test_a_listed_vocabulary_can_be_saved_and_its_finished_terms_stay():
    texts = ["we agreed on a surprise", "coffee because university"]
    first = Vectorizer(stem="english", weight="count").fit(texts)
    Vectorizer(stem="english", weight="count", vocab=first.vocabulary_).fit(texts).save("v.json")
    loaded = Vectorizer.load("v.json")
    Path("v.json").unlink()
    assert_same(clone(loaded).fit_transform(texts), first.transform(texts))
    with pytest.warns(UserWarning, match="in no document: cold pizza"):
        Vectorizer(vocab=["cold pizza", "pizza"]).fit(["cold pizza"])


def test_parameters_that_are_set_later():
    vectorizer = Vectorizer(config=write("c.yaml", "lowercase: no"), features=16, weight="count")
    assert vectorizer.set_params(**vectorizer.get_params()).tokens("A") == ["A"]
    assert vectorizer.transform(["a"]).shape == (1, 16)
    vectorizer.features, vectorizer.lowercase = 32, True
    assert (vectorizer.transform(["a"]).shape, vectorizer.tokens("A")) == ((1, 32), ["a"])
    assert Vectorizer(compat="sklearn", norm=None).fit_transform(["aa aa"]).data.tolist() == [2]
