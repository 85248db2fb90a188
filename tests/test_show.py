import math
from pathlib import Path

import pytest
from support import REVIEWS, error, jsonl, records, run, terms

ROWS = [
    {"id": "a", "label": "pet", "text": "the cat cat dog"},
    {"id": "b", "label": "pet", "text": "the cat"},
    {"id": "c", "label": "car", "text": "the $wheel$"},
]


@pytest.fixture(autouse=True)
def _matrices(_own_folder):
    run("vectorize", jsonl("in.jsonl", ROWS), "-o", "counts.npz")


def test_overviews():
    found = {row["measure"]: row["value"] for row in records("show", "counts.npz")}
    expected = {"kind": "counts", "documents": 3, "columns": 4, "density": 7 / 12, "label:pet": 2}
    assert found.items() >= expected.items()
    assert "words\t8\nterms\t4\n" in run("show", "counts.vocab.json").out


@pytest.mark.parametrize("source", ["in.jsonl", "counts.npz"])
def test_keywords_are_the_highest_weights(source):
    best = [max(row.items(), key=lambda item: item[1]) for row in terms("tfidf", "in.jsonl")]
    assert [
        (row["term"], row["weight"]) for row in records("show", source, "--keywords", 1)
    ] == best
    by_label = records("show", source, "--keywords", 1, "--by-label")
    assert [(row["label"], row["term"]) for row in by_label] == [("car", "wheel"), ("pet", "cat")]


def test_a_document_can_be_checked_by_hand():
    found = records("show", "counts.npz", "--doc", "a")
    assert [(r["term"], r["count"], r["document_frequency"]) for r in found] == [
        ("cat", 2, 2),
        ("dog", 1, 1),
        ("the", 1, 3),
    ]
    assert found[0]["idf"] == pytest.approx(math.log(4 / 3) + 1)
    raw = [(1 + math.log(row["count"])) * row["idf"] for row in found]
    assert [row["weight"] for row in found] == pytest.approx([w / math.hypot(*raw) for w in raw])
    run("tfidf", "counts.npz", "-o", "weights.npz")
    assert records("show", "weights.npz", "--doc", "a") == [row | {"count": None} for row in found]
    assert "No document has the id" in error("show", "counts.npz", "--doc", "z")


def test_a_term():
    run("hash", "counts.npz", "-o", "hashed.npz")
    for source in ("counts.npz", "hashed.npz"):
        found = records("show", source, "--term", "Cat")
        assert [(r["document"], r["count"], r["total_count"]) for r in found] == [
            ("b", 1, 3),
            ("a", 2, 3),
        ]
    assert records("show", "counts.vocab.json", "--term", "cat")[0]["document_frequency"] == 2
    assert "Did you mean 'wheel'" in error("show", "counts.npz", "--term", "weel")


def test_plots():
    run("similarity", REVIEWS, "-o", "scores.npz")
    for source, label in (
        ("counts.vocab.json", "Top terms"),
        ("counts.npz", "wheel"),
        ("scores.npz", "neg-01"),
    ):
        run("show", source, "--plot", "picture.svg")
        assert f">{label}</text>" in Path("picture.svg").read_text()
    run("show", "counts.npz", "--plot", "picture.png")
    assert Path("picture.png").read_bytes().startswith(b"\x89PNG")


def test_documents_and_terms_add_up():
    def shown(*options):
        return records("show", "counts.npz", *options)

    assert shown("--term", "cat", "--term", "dog") == shown("--term", "cat") + shown(
        "--term", "dog"
    )
    assert shown("--doc", "a", "--doc", "c") == [
        {"document": id} | row for id in "ac" for row in shown("--doc", id)
    ]
