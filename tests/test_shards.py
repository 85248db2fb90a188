"""A folder of shards is one matrix, and is replaced whole or not at all."""

import json
import os
from pathlib import Path

import pytest
from scipy import sparse
from support import REVIEWS, after, error, jsonl, run, same_matrix, shell, write, zipf_texts

import bowcli

SMALL_SHARDS = after("import bowcli.operations.passes as p; p.VALUES_A_SHARD = 100_000")


def contents(folder):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("job", ["tfidf --min-df 2", "hash --signed", "similarity --top 8"])
def test_scipy_stacks_the_shards_into_the_one_file_result(job):
    path = jsonl("in.jsonl", zipf_texts(0, 40_000, words=20_000))
    run(*job.split(), path, "-o", "one.npz")
    run(*job.split(), path, "-o", "out/", command=SMALL_SHARDS)
    shards = sorted(Path("out").glob("*.npz"))
    assert [shard.name for shard in shards][:2] == ["00000.npz", "00001.npz"]
    assert (
        sparse.vstack(list(map(sparse.load_npz, shards))) != sparse.load_npz("one.npz")
    ).nnz == 0
    assert same_matrix("out", "one.npz")
    assert (
        sum(s["rows"] for s in json.loads(Path("out/manifest.json").read_text())["shards"])
        == 40_000
    )


@pytest.mark.parametrize(
    "command",
    [
        "tfidf {} -o -",
        "vocab {}",
        "hash {} -o -",
        "similarity {} --query pizza",
        "show {} --keywords 2",
        "classify {}",
        "topics {} --topics 2",
        "merge {} other.npz -o -",
        "tfidf --vocab {} other.txt -o -",
    ],
)
def test_every_command_reads_a_folder_as_the_one_file(command):
    run("vectorize", REVIEWS, "-o", "one.npz")
    run("vectorize", REVIEWS, "-o", "out/")
    run("vectorize", write("other.txt", "more pizza"), "-o", "other.npz")
    assert (
        run(*command.format("out").split()).stdout == run(*command.format("one.npz").split()).stdout
    )


def test_python_reads_a_folder_and_a_hashed_idf_is_kept():
    shell(f"bowcli hash {REVIEWS} -o - | tee counts.npz | bowcli tfidf -o out/")
    run("tfidf", "counts.npz", "-o", "one.npz")
    one, many = (
        bowcli.Vectorizer.load(path).transform(["good pizza"]) for path in ("one.npz", "out")
    )
    assert one.nnz == 2
    assert (one != many).nnz == 0


def test_a_new_result_replaces_all_of_the_old_one():
    run("tfidf", jsonl("in.jsonl", zipf_texts(0, 40_000)), "-o", "out/", command=SMALL_SHARDS)
    run("hash", REVIEWS, "-o", "out/")
    assert sorted(os.listdir("out")) == ["00000.npz", "manifest.json"]
    assert len(bowcli.load("out").ids) == 60


@pytest.mark.parametrize("step", range(1, 8))
def test_a_crash_at_any_step_leaves_one_whole_result(step):
    run("tfidf", "-o", "out/", stdin="old\n")
    crashing = after(
        f"import os; left = [{step}]\n"
        "def counted(real):\n"
        "    def step(*a, **k):\n"
        "        left[0] -= os.path.dirname(str(a[-1])).endswith('/out')\n"
        "        return real(*a, **k) if left[0] else os._exit(9)\n"
        "    return step\n"
        "os.replace, os.link, os.unlink = map(counted, (os.replace, os.link, os.unlink))"
    )
    run("tfidf", "-o", "out/", stdin="new\n", command=crashing, status=9 if step < 7 else 0)
    assert bowcli.load("out").terms == ["old" if step == 1 else "new"]
    run("tfidf", "-o", "out/", stdin="again\n")
    assert sorted(os.listdir("out")) == ["00000.npz", "manifest.json", "vocabulary.json"]


def test_a_failed_run_leaves_the_old_result_or_no_folder():
    run("tfidf", REVIEWS, "-o", "out/")
    before = contents("out")
    for folder in ("out/", "new/"):
        error("hash", REVIEWS, write("bad.jsonl", "{"), "-o", folder)
    assert contents("out") == before
    assert not Path("new").exists()


@pytest.mark.parametrize("name", ["notes.txt", "00007.npz", "hashes.json", "inner/00000.npz"])
@pytest.mark.parametrize("has_result", [False, True])
def test_a_folder_that_holds_anything_else_is_refused(name, has_result):
    if has_result:
        run("tfidf", REVIEWS, "-o", "out/")
    write(f"out/{name}", "mine")
    before = contents("out")
    assert "holds other files" in error("tfidf", REVIEWS, "-o", "out/", status=2)
    assert contents("out") == before


def test_only_a_matrix_has_shards_and_it_may_not_replace_its_input():
    assert "only a matrix" in error("vocab", REVIEWS, "-o", "out/", status=2)
    write("foreign/manifest.json", "{}")
    assert "holds other files" in error("tfidf", REVIEWS, "-o", "foreign/", status=2)
    run("vectorize", REVIEWS, "-o", "out/")
    assert "overwrite an input" in error("tfidf", "out", "-o", "out/", status=2)
    assert "overwrite an input" in error("tfidf", REVIEWS, "--vocab", "out", "-o", "out/", status=2)
    assert "Give the folder" in error("tfidf", "out/00000.npz")
    assert "together with other inputs" in error("tfidf", "out", REVIEWS)


def test_a_missing_or_foreign_file_is_an_error():
    run("vectorize", "-o", "a/", stdin="one two\n")
    run("vectorize", "-o", "b/", stdin="one one two\n")
    os.replace("b/00000.npz", "a/00000.npz")
    assert "not the one that its manifest lists" in error("tfidf", "a")
    assert "b/00000.npz: cannot read it" in error("tfidf", "b")


def test_make_builds_a_folder_once_and_its_corpus_passes_it_over():
    write("docs/a.txt", "one")
    write("Makefile", "docs/out/:\n\tbowcli tfidf docs -o $@ --depfile out.d\n-include out.d\n")
    shell("make docs/out/; make -q docs/out/; sleep 0.05; echo two > docs/b.txt; make docs/out/")
    assert bowcli.load("docs/out").ids == ["docs/a.txt", "docs/b.txt"]
