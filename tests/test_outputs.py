"""Every output format, read by its real consumer, and matrices as inputs."""

import csv
import io
import json
import os
import random
import zipfile
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmread
from sklearn.datasets import load_svmlight_file
from support import REVIEWS, error, jsonl, matrix, records, run, write

import bowcli
from bowcli.formats import npz
from bowcli.formats.vocabulary import parse_vocabulary_file

FIXTURES = Path(__file__).parent / "format-1"
HOSTILE = [
    "=1+1",
    "@SUM(A1)",
    "-x",
    "a\tb\nc",
    '"open',
    "[bold]x",
    "\x1b[31mred",
    "a;=1",
    "back\\t",
    "\0",
]


@pytest.mark.parametrize(("command", "dtype"), [("vectorize", np.int32), ("tfidf", np.float32)])
def test_every_matrix_format_holds_the_same_values(command, dtype):
    loaded = matrix(command, REVIEWS)
    expected = sparse.load_npz("result.npz")
    assert (expected.format, expected.dtype, expected.indices.dtype) == ("csr", dtype, np.int32)
    assert expected.has_canonical_format
    assert loaded.terms == json.loads(Path("result.vocab.json").read_bytes())["terms"]
    for extension in ("csv", "mtx", "svm", "jsonl"):
        run(command, REVIEWS, "-o", f"out.{extension}")
    run(command, REVIEWS, "-o", "small.npz", "--compress")
    assert os.path.getsize("small.npz") < os.path.getsize("result.npz")
    frame, rows = (
        pd.read_csv("out.csv", index_col=0),
        pd.read_json("out.jsonl", lines=True, precise_float=True),
    )
    features, classes = load_svmlight_file("out.svm")
    assert frame.index.tolist() == rows["id"].tolist() == loaded.ids
    assert frame["(label)"].tolist() == rows["label"].tolist() == loaded.labels
    assert classes.tolist() == [0] * 30 + [1] * 30
    for found in (
        frame[loaded.terms].to_numpy(),
        pd.DataFrame(rows["terms"].tolist())[loaded.terms].fillna(0).to_numpy(),
        features.toarray(),
        mmread("out.mtx", spmatrix=False).toarray(),
        sparse.load_npz("small.npz").toarray(),
    ):
        assert np.array_equal(found.astype(dtype), expected.toarray())


def test_the_members_of_a_matrix():
    run("vectorize", "--dtype", "float64", "-o", "m.npz", stdin="a b a\n\nc\n")
    with np.load("m.npz", allow_pickle=False) as members:
        assert members["data"].dtype == np.float64
        assert members["lengths"].tolist() == [3, 0, 1]
        assert json.loads(members["rows.json"])["labels"] is None
        assert members["vocabulary.json"] == Path("m.vocab.json").read_bytes()
    assert records("tfidf", "m.npz") == records("tfidf", stdin="a b a\n\nc\n")
    assert "cannot hold weights" in error("tfidf", "m.npz", "--dtype", "int32", status=2)


def test_saved_ids_come_back_whatever_they_hold_and_must_be_text():
    ids = ['a"b', "c\\", '\\"', "é\n", "[,]"]
    run("vectorize", jsonl("in.jsonl", [{"id": id, "text": "a"} for id in ids]), "-o", "m.npz")
    assert [row["id"] for row in records("tfidf", "m.npz")] == ids

    def with_ids(others):
        with zipfile.ZipFile("m.npz") as old, zipfile.ZipFile("edited.npz", "w") as new:
            edited = {"rows.json": json.dumps({"ids": others, "labels": None})}
            for name in old.namelist():
                new.writestr(name, edited.get(name) or old.read(name))
        return "edited.npz"

    assert bowcli.load(with_ids(ids[::-1])).ids == ids[::-1]
    assert "the matrix is damaged" in error("tfidf", with_ids([*ids[:2], 7, *ids[2:]]))


def test_indices_and_zip_members_widen_when_they_must(monkeypatch):
    from bowcli.arrays.shelf import Shelf
    from bowcli.formats.npz_reader import MatrixFile
    from bowcli.formats.vocabulary import vocabulary_json

    expected, shelf = matrix("vectorize", REVIEWS).matrix, Shelf(1 << 30, str)
    monkeypatch.setattr(npz, "LARGEST_INT32", 100)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    saved = MatrixFile("result.npz", "result.npz").matrix()
    blocks, encoded = (
        [r.onto(shelf) for r in saved.blocks],
        map(shelf.put, vocabulary_json(saved.vocabulary)),
    )
    with open("wide.npz", "wb") as file:
        npz.write_npz(saved, blocks, lambda: encoded, file, dtype="int32", compress=False)
    assert np.load("wide.npz")["indptr"].dtype == np.load("wide.npz")["indices"].dtype == np.int64
    assert (
        (sparse.load_npz("wide.npz") != expected).nnz
        == (bowcli.load("wide.npz").matrix != expected).nnz
        == 0
    )


@pytest.mark.parametrize(
    "command",
    [
        "vocab --min-df 2",
        "vectorize --binary --max-features 30",
        "tfidf --scheme bm25 --min-df 2 --max-df 50% -o -",
        "tfidf --vocab train.vocab.json -o -",
        "hash --signed -o -",
        "similarity --explain",
        "classify",
        "show --keywords 2",
    ],
)
def test_a_piped_matrix_gives_what_the_text_gives(command):
    run("tfidf", "--ngrams", "1-2", "-o", "train.npz", stdin="fresh pasta\ncold soup\n")
    counts = run("vectorize", REVIEWS, "--ngrams", "1-2", "-o", "-").stdout
    assert (
        run(*command.split(), stdin=counts).stdout
        == run(*command.split(), REVIEWS, "--ngrams", "1-2").stdout
    )


def test_a_file_and_a_pipe_get_the_same_bytes():
    run("tfidf", REVIEWS, "-o", "a.npz")
    assert run("tfidf", REVIEWS, "-o", "-").stdout == Path("a.npz").read_bytes()


@pytest.mark.parametrize(
    ("made_by", "given_to", "status", "message"),
    [
        ("tfidf", "tfidf", 1, "holds weights"),
        ("tfidf", "classify", 1, "holds weights"),
        ("vectorize --norm l2", "merge", 1, "holds weights"),
        ("vectorize --binary", "vectorize", 1, "only presence"),
        ("vectorize", "tfidf --ngrams 2", 2, "--ngrams 2 contradicts"),
        ("vectorize", "tfidf --split line", 2, "is for reading text"),
        ("vectorize", "tokens", 1, "order of words"),
        ("vectorize --min-df 3", "tfidf --min-df 2", 2, "those terms are gone"),
        ("vectorize --max-features 5", "vocab --max-features 5 --max-df 50%", 2, "are gone"),
        ("vectorize --binary", "tfidf --scheme textbook", 1, "only presence"),
        ("vectorize --min-df 3", "hash", 1, "was pruned"),
        ("hash", "hash --features 8", 1, "hashed another way"),
        ("hash", "vocab", 1, "no terms"),
        ("hash", "tfidf --min-df 2", 2, "fixed columns"),
    ],
)
def test_a_matrix_is_refused_where_it_would_give_a_wrong_answer(made_by, given_to, status, message):
    saved = run(*made_by.split(), REVIEWS, "-o", "-").stdout
    assert message in error(*given_to.split(), stdin=saved, status=status)


def test_users_text_stays_text():
    path = jsonl("in.jsonl", [{"id": text, "label": text, "text": text} for text in HOSTILE])
    options = path, "--token-pattern", "(?s).+"
    assert [row["id"] for row in records("vectorize", *options)] == HOSTILE
    assert matrix("vectorize", *options).ids == HOSTILE
    for command in ("vectorize", "tokens", "vocab"):
        result = run(command, *options, "--format", "csv")
        rows = list(csv.reader(io.StringIO(result.out)))
        assert (len(rows), len({len(row) for row in rows})) == (len(HOSTILE) + 1, 1)
        assert not any(cell.startswith(("=", "@", "-")) for row in rows for cell in row)
        assert "\x1b" not in result.out + result.err
    frame = pd.read_csv(io.StringIO(run("tokens", *options).out), sep="\t")
    assert [id.encode().decode("unicode_escape") for id in frame["document"]] == HOSTILE
    assert "[bold]x" in run("tokens", *options, "--format", "table").out


def test_an_absurd_dense_csv_is_refused():
    assert "too large" in error("hash", REVIEWS, "-o", "out.csv")


def test_format_version_1_still_opens():
    counts = bowcli.load(FIXTURES / "counts.npz")
    assert counts.matrix.toarray().tolist() == [[1, 1, 0], [0, 2, 1]]
    assert (counts.terms, counts.ids, counts.labels) == (
        ["café", "cat", "dog"],
        ["a", "b"],
        ["x", None],
    )
    hashed = bowcli.load(FIXTURES / "hashed.npz")
    assert (hashed.matrix != sparse.load_npz(FIXTURES / "hashed.npz")).nnz == 0
    assert bowcli.load(FIXTURES / "scores.npz").terms == ["a", "b"]
    for given in ("counts.vocab.json", "counts.npz"):
        found = records(
            "tfidf", "--vocab", FIXTURES / given, "--norm", "none", stdin="The Dogs, a cat"
        )
        assert found[0]["terms"] == {"cat": 1, "dog": pytest.approx(np.log(1.5) + 1)}
    found = records("tfidf", "--vocab", FIXTURES / "hashed.npz", stdin="the café cats")
    assert list(found[0]["terms"].values()) == pytest.approx(hashed.matrix[0].data)


def test_foreign_newer_and_truncated_files():
    sparse.save_npz("foreign.npz", sparse.eye(2, format="csr"))
    assert "not a matrix that bowcli wrote" in error("tfidf", "foreign.npz")
    data = (FIXTURES / "counts.npz").read_bytes()
    assert "the matrix is damaged" in error("tfidf", stdin=data[:900])
    with zipfile.ZipFile("newer.npz", "w") as newer:
        newer.writestr("bowcli.json", '{"format": "bowcli.matrix", "version": 3}')
    assert "newer bowcli" in error("tfidf", "newer.npz")
    for content, message in (('"version": 3}', "newer bowcli"), ('"version": 1, "ter', "damaged")):
        given = write("v.json", '{"format": "bowcli.vocabulary", ' + content)
        assert message in error("tfidf", "--vocab", given, stdin="a")


@pytest.mark.parametrize("count", [-1, 0, 1 << 63, 1 << 64, 1.5])
def test_a_vocabulary_with_an_impossible_count_is_refused(count):
    run("vocab", "-o", "v.json", stdin="a b")
    content = json.loads(Path("v.json").read_text()) | {"count": [1, count]}
    given = write("v.json", json.dumps(content))
    assert "the vocabulary is damaged" in error("tfidf", "--vocab", given, stdin="a")


def mutated(data, rng):
    place = rng.randrange(len(data))
    new = rng.choice([b"", bytes([rng.randrange(256)]), b"-1", b"0", b"null", b'"', b"9" * 25])
    return data[:place] + new + data[place + rng.choice([1, 1, len(new), 40]) :]


@pytest.mark.parametrize("name", ["counts.npz", "hashed.npz", "scores.npz"])
def test_a_fuzzed_matrix_is_refused_or_sound(name):
    rng, data, refused = random.Random(0), (FIXTURES / name).read_bytes(), 0
    with zipfile.ZipFile(FIXTURES / name) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    for attempt in range(600):
        write("fuzzed.npz", mutated(data, rng))
        if attempt % 2:  # behind a valid checksum
            with zipfile.ZipFile("fuzzed.npz", "w") as archive:
                victim = rng.choice(list(members))
                for member, content in members.items():
                    archive.writestr(member, mutated(content, rng) if member == victim else content)
        try:
            loaded = bowcli.load("fuzzed.npz")
        except bowcli.errors.DataError:
            refused += 1
        else:
            loaded.matrix.check_format()
            assert loaded.matrix.shape[0] == len(loaded.ids)
    assert refused > 300


def test_a_fuzzed_vocabulary_is_refused_or_read_as_json_reads_it():
    rng, data, read = random.Random(0), (FIXTURES / "counts.vocab.json").read_bytes(), 0
    data = json.dumps(json.loads(data) | {"analysis": {}, "terms": ["a\\", 'b"', "é"]}).encode()
    for _ in range(3000):
        try:
            found = parse_vocabulary_file(fuzzed := mutated(data, rng), "fuzzed.json")
        except bowcli.errors.DataError:
            continue
        read += 1
        assert found.terms.tolist() == json.loads(fuzzed.decode(errors="replace"))["terms"]
    assert read > 20


def test_svmlight_numbers_a_test_file_as_it_did_the_training_file():
    def classes(labels, *options):
        rows = [{"text": "a", "label": label} for label in labels]
        run("vectorize", jsonl("in.jsonl", rows), *options)
        return load_svmlight_file(options[-1])[1].tolist()

    assert classes(["pos", "neg"], "-o", "train.svm") == [1, 0]
    assert classes(["pos", "meh"], "--vocab", "train.vocab.json", "-o", "test.svm") == [1, 2]
    assert classes([-1, 0.5, 0.00001, 2e22], "-o", "numbers.svm") == [-1, 0.5, 0.00001, 2e22]
    assert classes(["1.1", "1.10"], "-o", "versions.svm") == [0, 1]
    assert classes([None, None], "-o", "none.svm") == [0, 0]
    some = jsonl("some.jsonl", [{"text": "a", "label": 1}, {"text": "a"}])
    assert "some.jsonl:2 has no label" in error("vectorize", some, "-o", "some.svm")


def test_no_tsv_cell_is_a_formula_and_a_table_of_terms_is_read_back():
    kept, escaped = ["-1.5e-07", "+3", "@ada", "a=b"], ['=hyperlink("x")', "-x", "+a1", "@sum(a1)"]
    options = jsonl("in.jsonl", kept + escaped), "--token-pattern", ".+"
    cells = [line.split("\t")[1] for line in run("tokens", *options).out.splitlines()[1:]]
    assert cells == [*kept, '\\x3dhyperlink("x")', "\\x2dx", "\\x2ba1", "\\x40sum(a1)"]
    for table in ("terms.tsv", "terms.csv"):
        run("vocab", *options, "-o", table)
        assert matrix("vectorize", *options, "--vocab", table).terms == sorted(kept + escaped)


@pytest.mark.parametrize("seed", range(12))
def test_accepted_settings_come_back_from_a_saved_file(seed):
    rng = random.Random(seed)
    numbers = ["0", "1", "0.00001", "1e-05", "1E-300", ".5", "+1.", repr(rng.random() ** 40)]
    k1, b = rng.choices(numbers, k=2)
    choices = [
        ("--ngrams", "1-16"),
        ("--no-lowercase",),
        ("--strip-accents",),
        ("--stem", rng.choice(["EN", "porter", "nb"])),
        ("--language", rng.choice(["tr", "French"])),
        ("--min-length", "0_2"),
        ("--min-df", rng.choice(["1e-100", "0.1%", "1doc"])),
        ("--stop-words", write("stop", "Don’t\n1e-05\n👍🏽\n")),
        ("--phrases", write("phrases", 'ice "cream"\n')),
        ("--token-pattern", rng.choice([r"\w+", r'[^\s\\"é]+'])),
        ("--norm", "l1"),
    ]
    options = ["--scheme", "bm25", "--k1", k1, "--b", b, *chain(*rng.sample(choices, 5))]
    first = matrix("tfidf", REVIEWS, *options).matrix
    saved = json.loads(Path("result.vocab.json").read_bytes())["weighting"]
    assert (saved["k1"], saved["b"]) == (float(k1), float(b))
    os.rename("result.npz", "first.npz")
    assert (matrix("tfidf", REVIEWS, "--vocab", "first.npz").matrix != first).nnz == 0
    assert records("similarity", "first.npz", "--threshold", "1e-05")
