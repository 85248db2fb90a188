"""Text and fields in the answers, on a terminal and in a pipe, and the fuzzy join."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.text import Text
from sklearn.feature_extraction.text import TfidfVectorizer
from support import REVIEWS, error, jsonl, on_terminal, peak_memory, records, run, write, zipf_texts


def screen(command):
    status, shown = on_terminal(f"bowcli {command} -q")
    assert status == 0, shown
    return shown, Text.from_ansi(shown).plain.splitlines()


@pytest.mark.parametrize("extension", ["jsonl", "csv", "parquet"])
def test_fields_follow_their_documents_through_workers_and_blocks(extension):
    texts = [f"w{n} {text}" for n, text in enumerate(zipf_texts(0, 40_000))]
    frame = pd.DataFrame({"id": map(str, range(40_000)), "body": texts, "year": range(40_000)})
    data = {"jsonl": frame.to_json(orient="records", lines=True), "csv": frame.to_csv()}
    path = write(f"in.{extension}", data.get(extension) or frame.to_parquet())
    for command in (["tokens"], ["show", "--keywords", 1]):
        options = "--text-field", "body", "--field", "text", "--field", "year", "-j", 2
        found = records(*command, path, *options)
        assert [(row["text"], row["year"]) for row in found] == list(
            zip(texts, frame["id"], strict=True)
        )


def test_fields_of_pairs_queries_and_plain_files():
    by_id = {row["id"]: row for row in map(json.loads, REVIEWS.read_text("utf-8").splitlines())}
    for row in records("similarity", REVIEWS, "--top", 2, "--field", "text", "--field", "label"):
        for side in ("document", "neighbour"):
            assert row[f"{side}_text"] == by_id[row[side]]["text"]
            assert row[f"{side}_label"] == by_id[row[side]]["label"]
    write("d/a.txt", "=red\tfox"), jsonl("d/b.jsonl", [{"text": "red", "by": "Ada"}])
    found = run("similarity", "d", "--query", "red", "--field", "text", "--field", "by").out
    assert [line.split("\t")[3:] for line in found.splitlines()] == [
        ["document_text", "document_by", "neighbour_text", "neighbour_by"],
        ["red", "", "red", "Ada"],
        ["red", "", "\\x3dred\\tfox", ""],
    ]
    assert records("similarity", REVIEWS, "--groups", "--field", "text")[0]["kept_text"]


def test_fields_that_cannot_be_given():
    run("tfidf", REVIEWS, "-o", "a.npz")
    assert "Give the text" in error("similarity", "a.npz", "--field", "text", status=2)
    assert "No record has a field 'yeer'" in error("similarity", REVIEWS, "--field", "yeer")
    assert "no column of documents" in error(
        "show", REVIEWS, "--by-label", "--field", "id", status=2
    )


def test_the_corpus_text_is_not_held_in_memory():
    path = jsonl("in.jsonl", [f"word{n} " + "." * 100_000 for n in range(2000)])
    arguments = "similarity", path, "--query", "word7", "-j", "1", "--memory", "300M", "-o", "o.tsv"
    assert peak_memory(*arguments, "--field", "text") < peak_memory(*arguments) + 60


def test_a_search_shows_whole_ids_and_the_best_passage():
    id, filler = "a/very/long/" * 5 + "name.txt", "nothing here " * 40
    text = f"Services were fine. {filler}The (Service) was SLOWLY\n ending. {filler}"
    jsonl("in.jsonl", [{"id": id, "text": text}, {"id": "other", "text": "我的猫很好"}])
    shown, lines = screen(
        "similarity in.jsonl --stem english --query 'slowly service' --query 很好"
    )
    assert lines.count("slowly service") == 1
    assert any(line.endswith(id) for line in lines)
    assert re.findall(r"\x1b\[1m([^\x1b]+)", shown) == ["Service", "SLOWLY", "很好"]
    assert max(map(len, lines)) <= 80


def test_groups_come_largest_first_with_their_text():
    jsonl("in.jsonl", ["red fox runs", "blue sea", "red fox runs", "blue sea", "Blue sea!"])
    lines = [line.strip() for line in screen("similarity in.jsonl --groups")[1]]
    assert lines[:4] == ["3 documents", "kept  d1", "blue sea", "1.0000  d3"]
    assert "2 documents" in lines


def test_match_joins_every_row_in_order():
    write("a.csv", "id,vendor,score\n007,I.B.M.,1.0\n2,Zzyzx,\n3,Societe Generale SA,x\n4,,y\n")
    right = [
        {"id": 1, "company": "Société Générale"},
        {"id": 2, "company": "IBM", "city": "Armonk"},
    ]
    result = run("match", "a.csv", jsonl("b.jsonl", right), "--on", "vendor=company", "-o", "j.csv")
    header, *rows = csv.reader(Path("j.csv").read_text("utf-8").splitlines())
    assert header == ["id", "vendor", "score_left", "id_right", "company", "city", "score"]
    assert rows[0] == ["007", "I.B.M.", "1.0", "2", "IBM", "Armonk", "1.0"]
    assert rows[1] == ["2", "Zzyzx", "", "", "", "", ""]
    assert [row[4] for row in rows[2:]] == ["Société Générale", ""]
    assert "2 of 4 rows" in result.err
    assert "Societe Generale SA ~ Société Générale" in result.err
    assert "Name one with --on" in error("match", "a.csv", "b.jsonl")


def test_match_agrees_with_brute_force():
    names = [text for text in zipf_texts(0, 400, longest=3) if text and "é" not in text]
    left, right = names[:100], names[100:]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True).fit(
        names
    )
    scores = (vectorizer.transform(left) @ vectorizer.transform(right).T).toarray()
    paths = write("a.txt", "\n".join(left)), write("b.txt", "\n".join(right))
    expected = [
        (name, score)
        for name, row in zip(left, scores, strict=True)
        for score in [s for s in np.sort(row)[::-1][:2] if s >= 0.6] or [None]
    ]
    found = records("match", *paths, "--top", 2, "--threshold", 0.6)
    assert [row["text"] for row in found] == [name for name, _ in expected]
    assert [row["score"] for row in found] == pytest.approx([s for _, s in expected], abs=1e-6)
