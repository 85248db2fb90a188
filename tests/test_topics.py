import random
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score
from support import error, jsonl, on_terminal, records, run

import bowcli

WORDS = {
    "farm": "wheat barley harvest tractor soil acre maize plough seed rain crop field",
    "bank": "loan credit interest deposit bond rate debt mortgage teller vault fund cash",
    "ship": "hull cargo anchor port crew mast deck freight harbour sail tanker dock",
}
SUBJECTS = {subject: words.split() for subject, words in WORDS.items()}
ENGLISH = ["the", "of", "and", "to", "in", "said", "not", "000"]
INDONESIAN = ["yang", "dan", "di", "untuk", "dengan", "ini"]


def news(filler=ENGLISH, each=(120, 90, 60)):
    """Most documents lack any one of the fillers, so that their frequency alone does not do."""
    rng = random.Random(0)
    subjects = [name for name, number in zip(SUBJECTS, each, strict=True) for _ in range(number)]
    rng.shuffle(subjects)
    texts = [rng.choices(SUBJECTS[s], k=33) + rng.sample(filler, 2) * 5 for s in subjects]
    rows = [{"id": f"d{i}", "text": " ".join(text)} for i, text in enumerate(texts)]
    return jsonl("in.jsonl", rows), subjects


@pytest.mark.parametrize("method", ["nmf", "kmeans"])
def test_planted_topics_are_found_largest_first(method):
    path, subjects = news()
    options = "topics", path, "--topics", 3, "--method", method
    found = records(*options)
    assert [row["topic"] for row in found] == [1, 2, 3]
    assert [row["share"] for row in found] == pytest.approx([4 / 9, 3 / 9, 2 / 9], abs=0.01)
    for row, words in zip(found, SUBJECTS.values(), strict=True):
        assert len(row["terms"]) == 10
        assert set(row["terms"]) <= set(words)
    rows = records(*options, "--documents")
    assert list(rows[0]) == ["document", "topic", "weight"]
    assert normalized_mutual_info_score(subjects, [row["topic"] for row in rows]) == 1
    assert records(*options, "--documents", "-j", 2) == rows


@pytest.mark.parametrize("filler", [ENGLISH, INDONESIAN])
def test_function_words_and_numbers_name_no_topic(filler):
    path, _ = news(filler)

    def named(*options):
        rows = records("topics", path, "--topics", 8, *options)
        return {term for row in rows for term in row["terms"]}

    assert not named() & set(filler)
    assert named("--all-terms") & set(filler)


def test_lsa_is_the_singular_value_decomposition():
    path, _ = news()
    run("tfidf", path, "-o", "weights.npz")
    run("topics", "weights.npz", "--method", "lsa", "--topics", 3, "--all-terms", "-o", "lsa.npz")
    left, sizes, _ = np.linalg.svd(bowcli.load("weights.npz").matrix.toarray(), False)
    found = bowcli.load("lsa.npz").matrix.toarray()
    assert np.abs(found) == pytest.approx(np.abs(left * sizes)[:, :3], abs=1e-3)


def test_the_matrix_of_topics_is_loaded_searched_and_shown():
    path, subjects = news()
    run("topics", path, "--topics", 3, "-o", "topics.npz")
    loaded = bowcli.load("topics.npz")
    assert repr(loaded) == "<LoadedMatrix of 270 rows and 3 columns>"
    assert pytest.approx(1) == loaded.matrix.sum(axis=1).A1
    assert [name[:3] for name in loaded.terms] == ["1: ", "2: ", "3: "]
    pairs = records("similarity", "topics.npz", "--top", 1)
    assert [subjects[int(pair["neighbour"][1:])] for pair in pairs] == subjects
    assert "kind\ttopics" in run("show", "topics.npz").out
    assert "topics" in error("tfidf", "topics.npz")
    assert "topics" in error("similarity", "topics.npz", "--query", "wheat", status=2)


def test_a_terminal_gets_a_typical_document_and_the_map_is_labelled():
    path, _ = news(each=(20, 15, 10))
    status, shown = on_terminal(f"bowcli topics {path} --topics 3 --plot map.svg -q")
    assert (status, "typical document" in shown) == (0, True)
    first = ", ".join(records("topics", path, "--topics", 3)[0]["terms"][:3])
    assert f">1: {first}</text>" in Path("map.svg").read_text()


@pytest.mark.parametrize("method", ["nmf", "kmeans", "lsa"])
def test_tiny_corpora(method):
    path = jsonl("in.jsonl", ["wheat crop", "wheat crop", "bank loan", ""])
    rows = records("topics", path, "--documents", "--method", method, "--topics", 2)
    assert rows[0]["topic"] == rows[1]["topic"] != rows[2]["topic"]
    assert rows[3]["topic"] is None
    assert len(records("topics", jsonl("one.jsonl", ["wheat"]), "--method", method)) == 1
    assert "allow 3 topics" in error("topics", path, "--topics", 5, "--method", method)
    assert "--all-terms" in error("topics", jsonl("none.jsonl", ["1 2", "3"]), "--method", method)
