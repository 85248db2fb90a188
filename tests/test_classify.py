import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score, precision_score, recall_score
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import (
    REVIEWS,
    SAMPLES,
    after,
    error,
    jsonl,
    peak_memory,
    records,
    run,
    write,
    zipf_texts,
)

import bowcli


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
        (
            "--model logistic --c 3 --balanced",
            3,
            [
                TfidfVectorizer(sublinear_tf=True),
                LogisticRegression(alpha=1 / 3, class_weight="balanced"),
            ],
        ),
        ("--model nb --balanced", 4, [CountVectorizer(), MultinomialNB(fit_prior=False)]),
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
    for name, measure in (("precision", precision_score), ("recall", recall_score)):
        expected = measure(labels, predicted, average=None, zero_division=0)[1]
        assert found[f"{name}:c01"] == pytest.approx(expected)
    by_fold = cross_val_score(make_pipeline(*steps), texts, labels, cv=folds)
    assert found["accuracy_std"] == pytest.approx(by_fold.std())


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
        ("aab", "the largest class has 2 documents"),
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
    assert peak_memory(*arguments, "-j", "1") < 400  # one dense array would take that


NO_SKLEARN = after("import sys; sys.modules['sklearn'] = None")


@pytest.mark.parametrize(
    ("options", "classes"),
    [
        ("--ngrams 1-2 --min-df 2", 2),
        ("--model nb", 12),
        ("--model logistic", 2),
        ("--model nbsvm", 3),
    ],
)
def test_a_saved_model_predicts_as_the_command_that_trained_it(options, classes):
    texts, _, rows = labelled(classes)
    train, new = jsonl("a.jsonl", rows[:400]), jsonl("b.jsonl", texts[400:])
    expected = records("classify", train, *options.split(), "--save", "m.npz", "--predict", new)
    assert records("predict", "m.npz", new, command=NO_SKLEARN) == expected
    labels, scores = bowcli.Classifier.load("m.npz").predict_with_scores(texts[400:])
    assert labels == [row["label"] for row in expected]
    assert scores.tolist() == pytest.approx([row["score"] for row in expected])
    assert all(n.endswith((".json", ".npy")) for n in zipfile.ZipFile("m.npz").namelist())


def test_a_model_of_hashed_counts_and_files_that_are_no_model():
    run("hash", REVIEWS, "-o", "hashed.npz")
    expected = records("classify", "hashed.npz", "--save", "m.npz", "--predict", REVIEWS)
    assert (
        records("predict", "m.npz", REVIEWS)
        == records("predict", "m.npz", "hashed.npz")
        == expected
    )
    assert "not a model" in error("predict", "hashed.npz", REVIEWS)
    assert "not a model" in error("predict", REVIEWS, "m.npz")
    assert "Give it to bowcli predict" in error("show", "m.npz")
    assert "damaged" in error(
        "predict", write("cut.npz", Path("m.npz").read_bytes()[:-99]), REVIEWS
    )


def test_nbsvm_follows_wang_and_manning():
    texts, labels, rows = labelled(2)
    counter, is_second = CountVectorizer(binary=True).fit(texts), labels == "c01"
    presence = counter.transform(texts).toarray()
    p, q = 1 + presence[is_second].sum(axis=0), 1 + presence[~is_second].sum(axis=0)
    scaled = presence * np.log((p / p.sum()) / (q / q.sum()))
    svm = LinearSVC().fit(scaled, is_second)
    bayes = scaled.sum(axis=1) + np.log(is_second.sum() / (~is_second).sum())
    margins = 0.75 * np.abs(svm.coef_).mean() * bayes + 0.25 * svm.decision_function(scaled)
    found = records(
        "classify", path := jsonl("a.jsonl", rows), "--model", "nbsvm", "--predict", path
    )
    assert [row["score"] for row in found] == pytest.approx(np.abs(margins), abs=1e-3)


def test_errors_come_most_confident_first_with_their_text():
    texts, _, rows = labelled(3)
    path = jsonl("in.jsonl", [row | {"id": str(n)} for n, row in enumerate(rows)])
    found = records("classify", path, "--errors", "--field", "text")
    assert len(found) == round(500 * (1 - measures(path)["accuracy"]))
    assert [row["score"] for row in found] == sorted((row["score"] for row in found), reverse=True)
    for row in found:
        assert row["text"] == texts[int(row["document"])]
        assert rows[int(row["document"])]["label"] == row["label"] != row["predicted"]


@pytest.mark.parametrize(
    ("model", "steps"),
    [
        ("svm", [TfidfVectorizer(sublinear_tf=True), OneVsRestClassifier(LinearSVC())]),
        ("nb", [CountVectorizer(), OneVsRestClassifier(MultinomialNB())]),
    ],
)
def test_several_labels_get_a_yes_or_no_each(model, steps):
    truth, names = np.random.default_rng(0).random((300, 3)) < 0.4, np.array(["xx", "yy", "zz"])
    texts = [
        f"{t} {' '.join(names[own])}" for t, own in zip(zipf_texts(0, 300), truth, strict=True)
    ]
    path = jsonl(
        "in.jsonl",
        [{"text": t, "label": names[own].tolist()} for t, own in zip(texts, truth, strict=True)],
    )
    folds = KFold(5, shuffle=True, random_state=0)
    predicted = cross_val_predict(make_pipeline(*steps), texts, truth, cv=folds)
    found = measures(path, "--model", model, "--save", "m.npz")
    assert found["classes"] == 3
    assert found["micro_f1"] == pytest.approx(f1_score(truth, predicted, average="micro"))
    assert (
        len(records("classify", path, "--model", model, "--errors"))
        == (truth != predicted).any(1).sum()
    )
    assert bowcli.Classifier.load("m.npz").predict(["xx zz xx zz", ""]) == [["xx", "zz"], []]
    found = records("predict", "m.npz", stdin="xx zz xx zz\n\nyy")
    assert sorted(row["label"] or "" for row in found) == ["", "xx", "yy", "zz"]


def test_a_rare_class_is_named_and_does_not_stop_the_run():
    rows = [*labelled(2)[2], {"text": "odd one", "label": "a rare one"}]
    result = run("classify", jsonl("in.jsonl", rows))
    assert "too rare to be in all 5 folds: a rare one (1)" in result.err
    assert "recall:a rare one\t0.0" in result.out


def test_trying_ranks_what_separate_runs_would_measure_and_saves_the_best():
    rows = labelled(3)[2] * 8  # enough for several workers
    path = jsonl("in.jsonl", rows)
    tries = "--try", "ngrams=1,1-2", "--try", "c=0.01,1", "--try", "stem=none"
    ranked = records("classify", *tries, "--save", "m.npz", "-j", 2, stdin=Path(path).read_bytes())
    assert len(ranked) == 4
    assert [row["accuracy"] for row in ranked] == sorted(
        (r["accuracy"] for r in ranked), reverse=True
    )
    for row in (ranked[-1], ranked[0]):
        options = "--ngrams", row["ngrams"], "--c", row["c"], "--save", "own.npz", "-j", 1
        assert measures(path, *options)["accuracy"] == row["accuracy"]
    assert Path("m.npz").read_bytes() == Path("own.npz").read_bytes()
    assert "Did you mean 'ngrams'" in error("classify", path, "--try", "ngram=1,2", status=2)


@pytest.mark.parametrize("options", [(), ("--balanced", "--c", "0.3")])
def test_a_large_corpus_of_many_classes_is_judged_as_by_scikit_learn(options):
    rng = random.Random(0)
    labels = [str(min(rng.randrange(18), rng.randrange(18))) for _ in range(9000)]
    texts = [
        f"{text} c{label if rng.random() < 0.7 else rng.randrange(18)}"
        for text, label in zip(zipf_texts(0, 9000, 3000, 150), labels, strict=True)
    ]
    path = jsonl("in.jsonl", [{"text": t, "label": y} for t, y in zip(texts, labels, strict=True)])
    found = records("classify", path, "--folds", 4, "--errors", *options)
    weights = {"class_weight": "balanced", "C": 0.3} if options else {}
    pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(**weights))
    folds = StratifiedKFold(4, shuffle=True, random_state=0)
    margins = cross_val_predict(pipeline, texts, labels, cv=folds, method="decision_function")
    rows = [int(row["document"].partition(":")[2]) - 1 for row in found]
    assert [row["score"] for row in found] == pytest.approx(margins[rows].max(axis=1), abs=0.02)
    wrong = np.count_nonzero(np.unique(labels)[margins.argmax(axis=1)] != labels)
    assert len(found) == pytest.approx(wrong, rel=0.01)


def test_predict_quotes_a_label_that_comes_from_the_id():
    run("classify", REVIEWS, "--save", "model.npz")
    options = "--label-pattern", r"(pos|neg)\w+/", "--field", "label"
    found = records("predict", "model.npz", SAMPLES / "reviews", *options)
    assert {row["document_label"] for row in found} == {"pos", "neg"}
