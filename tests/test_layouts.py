"""Corpora as they are published, labels from elsewhere, and hints that can be followed."""

import gzip
import json
import random
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import xopen
from support import error, jsonl, matrix, records, run, shell, terms, write

FRAME = pd.DataFrame({"text": ['red "fox", run', "blue sea", "red sea"], "label": ["a", "b", "b"]})
ROWS = FRAME.to_dict("records")
EXPECTED = [("a", ["fox", "red", "run"]), ("b", ["blue", "sea"]), ("b", ["red", "sea"])]
SPARK = 'text,label\n"red \\"fox\\", run",a\nblue sea,b\n"red\nsea\\"",b\n'
R = '"text" "label"\n"1" "red \\"fox\\", run" "a"\n"2" "blue sea" "b"\n"3" "red sea" "b"\n'
NEWS = '"3","Shares climb","Markets rose today."\n"2","Cup","We won."\n"3","Oil","Crude fell."\n'


def rows(*arguments, **options):
    return [(r["label"], list(r["terms"])) for r in records("vectorize", *arguments, **options)]


def hint(message, option):
    return shlex.split(re.findall(rf"{option} [^\s]*[^\s.,;)]", message)[-1])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps({"version": 1, "tags": [{"x": 1}], "data": ROWS, "more": [1]})),
        ("a.json", json.dumps({"response": {"docs": ROWS}}, indent=1)),
        ("a.json", json.dumps(FRAME.to_dict("list"))),
        *(("a.json", FRAME.to_json(orient=o)) for o in ("columns", "index", "split", "table")),
        ("part-0000", FRAME.to_json(orient="records", lines=True)),
        ("a.csv", SPARK),
        ("a.csv", R),
        ("a.csv", R.replace('" "', '","')),
        ("a.tsv", R.replace('" "', '"\t"')),
        ("a.pq", FRAME.to_parquet()),
        ("a.csv", FRAME.to_csv(index=False).encode("utf-32")),
        ("a.csv.bgz", gzip.compress(FRAME.to_csv().encode(), mtime=0)),
        ("a.train", "__label__a red fox run\n__label__b blue sea\n__label__b , red sea\n"),
    ],
)
def test_every_layout_named_and_in_a_folder(name, content):
    assert rows(write(f"in/{name}", content)) == EXPECTED
    write(f"in/b/{name}", content)
    assert rows("in") == EXPECTED * 2
    if name.endswith((".json", ".train")):
        assert rows(stdin=content) == EXPECTED


def test_packed_records_without_an_inner_extension_and_text_that_looks_packed():
    with xopen.xopen("comments_2020-01.zst", "w", threads=0) as file:
        file.write(FRAME.to_json(orient="records", lines=True))
    assert rows("comments_2020-01.zst") == EXPECTED
    skipped_frame = b"P*M\x18\x04\0\0\0abcd"  # as pzstd writes
    assert (
        rows(write("a.jsonl.zstd", skipped_frame + Path("comments_2020-01.zst").read_bytes()))
        == EXPECTED
    )
    assert terms("tokens", write("notes.gz", gzip.compress(b"one\ntwo"))) == [["one", "two"]]
    assert terms("tokens", write("a.txt", "BZh9 is a word")) == [["bzh9", "is", "a", "word"]]


def test_a_wrapped_list_streams_and_is_never_chosen_among_several():
    many = [{"text": "word " * 200}] * 6000
    assert len(terms("vectorize", write("a.json", json.dumps({"data": many})))) == 6000
    for sizes in ({"train": ROWS, "test": ROWS[:1]}, {"train": many, "test": ROWS}):
        message = error("vocab", path := write("b.json", json.dumps(sizes)))
        assert "train, test" in message
    assert rows(path, "--records", "test") == EXPECTED
    assert "no list 'dev'" in error("vocab", path, "--records", "dev")


def test_where_one_document_is_a_possible_reading_both_are_named():
    post = write("a.json", json.dumps({"comments": ROWS, "text": "a post"}))
    assert rows(post) == [(None, ["a", "post"])]
    assert rows(post, *hint(run("vocab", post).err, "--records")) == EXPECTED
    lists = write("b.json", json.dumps(FRAME.to_dict("list")))
    assert len(rows(lists, *hint(run("vocab", lists).err.replace(":", " "), "--input-format"))) == 1


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.csv", NEWS, "text"),
        ("a.csv", NEWS, "3"),
        ("a.csv", NEWS, "2"),
        ("a.csv", NEWS, "Shares climb"),
        ("a.tsv", "ham\tSee you at six\nspam\tWin now\nham\tOn my way\n", "ham"),
        ("a.csv", "text,See you at six\nimage,Win now\ntext,On my way\n", "text"),
    ],
)
def test_a_row_of_data_is_never_the_header(name, content, field):
    message = error("vocab", write(name, content), "--text-field", field)
    found = terms("tokens", name, *hint(message, "--columns"))
    assert len(found) == 3
    assert found[0] in (["markets", "rose", "today"], ["see", "you", "at", "six"])


def test_named_columns():
    assert rows(write("a.csv", NEWS), "--columns", "label,title,text")[1] == ("2", ["we", "won"])
    assert "3 cells, and --columns 2" in error("vocab", "a.csv", "--columns", "label,text")
    assert rows(write("b.csv", FRAME.to_csv(index=False)), "--columns", "text,label") == EXPECTED
    unquoted = write("r.tsv", "text\tlabel\n1\tblue sea\tb\n")
    assert rows(unquoted, *hint(error("vocab", unquoted), "--columns")) == EXPECTED[1:2]
    numbered = write("c.csv", "0,1\n0,blue sea\n1,red sea\n")  # as pandas writes unnamed columns
    assert len(rows(numbered, "--text-field", "1")) == 2


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (FRAME.to_csv(sep="\t").encode("utf-16"), "--input-format"),
        (FRAME.to_csv(index=False), "--input-format"),
        (FRAME.to_json(orient="records", lines=True), "--input-format"),
        ("red fox, run\nblue sea\nred sea\n", "--split"),
    ],
)
def test_one_text_file_that_holds_several_documents(content, option):
    path = write("export.txt", content)
    found = rows(path, *hint(run("vocab", path).err, option))
    assert [words for _, words in found] == [words for _, words in EXPECTED]


def test_prose_gets_no_hint():
    line = "It was a dark night, and the rain fell on the roofs of the town while we\n"
    assert "note" not in run("vocab", write("a.txt", line * 9)).err


def test_unused_ids_and_titles_are_named():
    path = jsonl("a.jsonl", [{"_id": "x", "title": "Bone", "text": "cells"}])
    options = re.findall(r"give (.*)\.", run("vocab", path).err)
    result = run("tokens", path, *" ".join(options).split())
    assert (result.out, "note" in result.err) == ("document\tterms\nx\tbone cells\n", False)


def test_one_file_in_another_encoding_is_to_be_converted():
    write("in/a.txt", "café"), write("in/b.txt", "thé".encode("cp1252"))
    message = error("vocab", "in")
    assert "applies to every file" in message
    command = re.search("iconv.*NEW", message)[0].replace("FILE", "in/b.txt")
    shell(f"{command}; mv NEW in/b.txt")
    assert terms("tokens", "in") == [["café"], ["thé"]]


def test_a_published_dataset():
    FRAME.to_parquet("data", partition_cols="label")
    for name in ("_SUCCESS", "README.md", "LICENSE", "dataset_info.json"):
        write(f"data/{name}", "" if name == "_SUCCESS" else '{"about": "words"}')
    assert rows("data") == EXPECTED
    assert "4 markers or cards of a dataset: data/LICENSE" in run("vocab", "data").err
    write("notes/README.md", "read me"), write("notes/a.md", "a"), write("notes/t.csv", "text\nb")
    assert len(rows("notes")) == 3
    assert rows(write("x/label=a%20b/1.txt", "word"), "--label-field", "label") == [
        ("a b", ["word"])
    ]


def labels(*arguments):
    return [label for label, _ in rows(*arguments)]


def test_labels_without_moving_files():
    for name in ("old/1861-Lincoln.txt", "old/notes.txt", "new/2009-Obama.txt"):
        write(name, "word")
    assert labels("old/", "new", "--label-from", "input") == ["old", "old", "new"]
    assert labels("old", "new", "--label-pattern", r"(\d{4})-") == ["1861", None, "2009"]
    assert "got no label: old/notes.txt" in run("vocab", "old", "--label-pattern", r"\d+").err
    assert "gave no document a label" in error("vocab", "old", "--label-pattern", "xyz")
    table = write("old/l.csv", "id,label\n1861-Lincoln,war\nold/notes.txt,a\nold/notes.txt,b\n")
    assert labels("old", "--labels", table) == ["war", ["a", "b"]]
    assert "columns id and label" in error("vocab", "old", "--labels", write("x.csv", "a,b\n1,2"))
    error("vocab", "old", "--labels", table, "--label-from", "file", status=2)


def test_several_labels_stay_a_list():
    frame = pd.DataFrame({"text": list("abcd"), "label": [["grain", "wheat"], ["grain"], [], None]})
    expected = frame["label"].tolist()
    assert labels(write("a.jsonl", frame.to_json(orient="records", lines=True))) == expected
    assert labels(write("a.parquet", frame.to_parquet())) == expected
    assert labels(write("a.csv", frame.to_csv())) == expected
    assert matrix("vectorize", "a.jsonl").labels == labels("result.npz") == expected
    assert {"measure": "label:grain", "value": 2} in records("show", "result.npz")
    assert {row["label"] for row in records("show", "result.npz", "--by-label")} == {
        "grain",
        "wheat",
    }
    assert "SVMlight takes one" in error("vectorize", "a.jsonl", "-o", "a.svm")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '"text","note"\n"1","good",""\n"2","bad",""\n'),
        ("a.csv", "# source: x, text, y\nid,text\n1,good\n2,bad\n"),
        ("a.json", '[{"text": "good"}, {"text": ["", {"type": "link", "text": "bad"}]}]'),
        ("a.xhtml", '<title/><script src="a.js"/><p>good</p><p>bad</p>'),
        ("a.eml", "Subject: =?latin1?Q?go?= =?latin1?Q?od=85?=\n\nbad"),
    ],
)
def test_odd_but_valid_files(name, content):
    assert terms("tokens", write(name, content), "--split", "paragraph") == [["good"], ["bad"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "sender,type,message\nann,text,hi\nbob,image,cat\n", "no field 'text'"),
        ("a.csv", "id,review\n1,fine\n2,nice; text; ok\n3,a; b; c\n", "no field 'text'"),
        ("a.csv", '"id","review"\n"1","the text was good"\n', "no field 'text'"),
        ("a.json", '{"a": [{"id": 2}, {"text": "x"}], "b": [{"text": "y"}]}', "any of a, b"),
        ("a.json", '{"data": [{"parts": [{"text": "x"}]}]}', "--text-field parts.text"),
    ],
)
def test_a_table_without_the_text_field_is_not_misread(name, content, message):
    assert message in error("tokens", write(name, content))


@pytest.mark.parametrize("rows_a_group", [700, 25_000, None])
def test_parquet_that_workers_read_in_ranges_keeps_every_row_in_its_place(rows_a_group):
    rng = random.Random(0)
    texts = [f"w{n} {rng.randbytes(rng.randrange(1, 20 + n // 1000)).hex()}" for n in range(60_000)]
    pd.DataFrame({"text": texts}).to_parquet("in.parquet", row_group_size=rows_a_group)
    found = run("tokens", "in.parquet", "--jobs", 3, "--no-header").out.splitlines()
    assert found == [f"in.parquet:{n}\t{text}" for n, text in enumerate(texts, 1)]


def test_parquet_whose_footer_counts_no_rows_is_read_by_its_row_groups():
    content = pd.DataFrame({"text": ["one", "two", "three"]}).to_parquet()
    three_rows, no_rows = b"\x16\x06\x19\x1c", b"\x16\x00\x19\x1c"  # the total, in Thrift
    assert three_rows in content
    path = write("in.parquet", content.replace(three_rows, no_rows, 1))
    assert terms("tokens", path) == [["one"], ["two"], ["three"]]
