"""The worked examples that ship under sample_corpora/."""

import math

import pytest
from support import CONFIGS, SAMPLES, jsonl, records, run, terms, vocabulary


def example(name):
    return SAMPLES / f"{name}.jsonl", "-c", CONFIGS / f"{name}.yaml"


def test_pasta():
    found = vocabulary(*example("pasta"))
    assert (len(found["terms"]), found["documents"], found["words"]) == (12, 4, 28)
    for options, square in (((), 2), (("--weight", "count"), 3)):
        nearest = records("similarity", *example("pasta"), *options)[0]
        assert (nearest["document"], nearest["neighbour"]) == ("pasta-1", "pasta-2")
        assert nearest["score"] == pytest.approx(math.sqrt(square), rel=1e-7)


def test_movies():
    movies = SAMPLES / "movies.jsonl"
    plain = vocabulary(movies)["terms"]
    assert len(plain) == 15
    assert "i" in plain
    left = vocabulary(movies, "--stop-words", "nltk")["terms"]
    assert left == ["good", "love", "movie", "times", "watch"]
    first, second, _ = terms("vectorize", movies, "--stop-words", "nltk")
    assert first == second
    for arguments in (example("movies"), (movies, "--ngrams", "2")):
        first, second, _ = terms("vectorize", *arguments)
        assert first != second


def test_bigrams():
    found = vocabulary(*example("bigrams"))["terms"]
    assert len(found) == 14
    assert "movie watch" in found


@pytest.mark.parametrize(("holders", "weight"), [(50, 0.03903), (750, 0.003748)])
def test_amazon(holders, weight):
    run(
        "vocab",
        jsonl("others.jsonl", ["Amazon"] * holders + ["Nile"] * (1000 - holders)),
        "-o",
        "v.json",
    )
    row = terms("tfidf", SAMPLES / "amazon.txt", "--vocab", "v.json", "-c", CONFIGS / "amazon.yaml")
    assert row == [{"amazon": pytest.approx(weight, rel=1e-4)}]


def test_hash_columns():
    assert terms("hash", SAMPLES / "hashing.jsonl")[0] == {"286878": 1, "300839": 1}
    assert terms("hash", *example("hashing"), "--ngrams", "2")[1] == {"483648": 1}


def test_the_reviews_are_the_same_as_a_folder_and_as_jsonl():
    config = "-c", CONFIGS / "reviews.yaml"
    by_folder = records("tfidf", SAMPLES / "reviews", "--label-from", "folder", *config)
    by_field = records("tfidf", SAMPLES / "reviews.jsonl", *config)
    assert len(by_folder) == 60
    assert [(r["label"], r["terms"]) for r in by_folder] == [
        (r["label"], r["terms"]) for r in by_field
    ]
