import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import confusion_matrix, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import REVIEWS, SAMPLES, error, jsonl, peak_memory, records, run, write, zipf_texts


def labelled(classes):
    rng = random.Random(0)
    labels = np.array([f"c{rng.randrange(classes):02}" for _ in range(500)])
    hints = [label if rng.random() < 0.5 else rng.choice(labels) for label in labels]
    texts = [f"{text} {hint}" for text, hint in zip(zipf_texts(0, 500), hints, strict=True)]
    return (
        texts,
        labels,
        [{"text": t, "label": label} for t, label in zip(texts, labels, strict=True)],
    )


def measures(*arguments):
    return {row["measure"]: row["value"] for row in records("classify", *arguments)}


@pytest.mark.parametrize(
    ("options", "classes", "steps"),
    [
        ("--model nb --binary", 26, [CountVectorizer(binary=True), MultinomialNB()]),
        (
            "--model nb --min-df 3 --ngrams 1-2",
            2,
            [CountVectorizer(min_df=3, ngram_range=(1, 2)), MultinomialNB()],
        ),
        (
            "--min-df 2",
            3,
            [TfidfVectorizer(min_df=2, sublinear_tf=True), LinearSVC(random_state=0)],
        ),
    ],
)
def test_cross_validation_agrees_with_scikit_learns_pipeline(options, classes, steps):
    texts, labels, rows = labelled(classes)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    predicted = cross_val_predict(make_pipeline(*steps), texts, labels, cv=folds)
    found = measures(jsonl("in.jsonl", rows), *options.split())
    assert found["accuracy"] == pytest.approx(np.mean(predicted == labels))
    assert found["macro_f1"] == pytest.approx(f1_score(labels, predicted, average="macro"))
    assert found["baseline"] == np.unique(labels, return_counts=True)[1].max() / 500
    assert found["confusion:c01:c01"] == confusion_matrix(labels, predicted)[1, 1]
    assert found["term:c01:c01"] > 0


def test_held_out_documents_and_predictions():
    texts, labels, rows = labelled(3)
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit(texts[:400], labels[:400])
    arguments, held_out = (
        (jsonl("a.jsonl", rows[:400]), "--model", "nb"),
        jsonl("b.jsonl", rows[400:]),
    )
    assert measures(*arguments, "--test", held_out)["accuracy"] == model.score(
        texts[400:], labels[400:]
    )
    found = records("classify", *arguments, "--predict", held_out)
    assert [row["label"] for row in found] == model.predict(texts[400:]).tolist()
    assert [row["score"] for row in found] == pytest.approx(model.predict_proba(texts[400:]).max(1))


def test_folders_as_labels_and_a_hashed_matrix():
    run("hash", SAMPLES / "reviews", "--label-from", "folder", "-o", "hashed.npz")
    for source in (REVIEWS, "hashed.npz"):
        found = records("classify", source, "--predict", SAMPLES / "new.jsonl")
        assert [row["label"] for row in found] == ["positive", "negative", "negative"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("aab ", "no label on 1 of 4 documents"),
        ("aaaa", "only one class"),
        ("aaaaab", "'b' has 1 document"),
    ],
)
def test_labels_that_will_not_do(labels, message):
    rows = [{"text": "word", "label": label.strip()} for label in labels]
    assert message in error("classify", jsonl("in.jsonl", rows))


@pytest.mark.parametrize(
    "arguments",
    [
        "classify corpus --label-from folder --predict a b",
        "classify corpus --test=a -qo out.tsv b",
        "similarity corpus --against a --top 1 b c",
        "similarity --files-from list --against a b",
    ],
)
def test_inputs_on_both_sides_of_a_second_input_are_refused(arguments):
    message = error(*arguments.split(), status=2)
    option = next(word for word in ("--predict", "--test", "--against") if word in arguments)
    assert f"Write {option} a {option} b, or put b before {option}." in message


def test_second_inputs_add_up_and_need_no_label_folder():
    write("today/a.txt", "friendly staff"), write("today/old/b.txt", "slow"), write("c.txt", "cold")
    corpus, ids = (
        (SAMPLES / "reviews", "--label-from", "folder"),
        ["today/a.txt", "today/old/b.txt"],
    )
    found = records("classify", "--predict", "today", "--predict", "c.txt", *corpus)
    assert [row["document"] for row in found] == [*ids, "c.txt"]
    found = records("similarity", *corpus, "--against", "today", "--top", 1)
    assert [row["document"] for row in found] == ids
    assert measures(REVIEWS, "--test", REVIEWS, "--test", REVIEWS)["documents"] == 120


def test_naive_bayes_needs_no_memory_for_each_class_and_term():
    rows = [
        {"text": " ".join(f"w{n}x{k}" for k in range(100)), "label": n % 500} for n in range(1000)
    ]
    arguments = "classify", jsonl("in.jsonl", rows), "--model", "nb", "--folds", "2", "-o", "o.tsv"
    assert peak_memory(*arguments) < 400  # one dense array would take that
