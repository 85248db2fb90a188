"""A real scheduler gives the results of a local run, whatever happens to its workers."""

import gzip
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from servers import Cluster
from support import COMMAND, after, error, jsonl, run, same_matrix, write, zipf_texts

# stringprep checks the version when it is imported.
OTHER_UNICODE = "import stringprep, unicodedata; unicodedata.unidata_version = '1.1'"
OTHER_VERSION = (
    "import distributed.versions as v; real = v.get_package_info\n"
    "v.get_package_info = lambda names: real(names) | dict(%s)"
)
# Many tasks, ranges and levels from little text.
SMALL_STEPS = after(
    "from bowcli.runtime import budget, executors; from bowcli.operations import shuffle\n"
    "budget.LARGEST_TASK = executors.Executor.smallest_task = 300_000\n"
    "shuffle.MOST_SLICES, shuffle.RANGE_BYTES = 3, 400_000"
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Without ids, so that they are line numbers."""
    records = [{"text": text} for text in zipf_texts(0, 30_000, words=50_000)]
    return jsonl(tmp_path_factory.mktemp("corpus") / "in.jsonl", records)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), threads=[1, 2]) as running:
        yield running


def summary(result):
    return re.sub(r"(?m)^ *(time|wrote|compiled) .*\n", "", result.err)


@pytest.mark.parametrize(
    "job",
    [
        "tfidf --ngrams 1-2 --min-df 2 --max-df 20%",
        "vectorize --max-features 700 --binary --compress",
        "vectorize --max-features 700 --binary --compat sklearn",
        "hash --signed",
        "tfidf --vocab given.json --scheme bm25",
        "tfidf --vocab words.txt",
    ],
)
def test_workers_write_the_matrix_of_a_local_run(job, corpus, cluster):
    write("docs/a.txt", "a relative path")
    write("docs/b.csv", "id,text\n1,one ab\n1,the same id\n")
    write("docs/c.jsonl.gz", gzip.compress(b'{"id": "1", "text": "packed ab", "label": "x"}\r\n'))
    write("words.txt", "ab\npath\nnowhere\n")
    run("vocab", "docs", "-o", "given.json")
    arguments = *job.split(), "docs", corpus, "docs/b.csv", "-o"
    local = run(*arguments, "local.npz")
    spread = run(*arguments, "out/", *cluster.option, command=SMALL_STEPS)
    assert same_matrix("out", "local.npz")
    assert len(list(Path("out").glob("*.npz"))) > 5
    assert summary(spread) == summary(local)


@pytest.mark.parametrize("job", ["tfidf --ngrams 1-2 --min-df 2", "vocab", "hash", "tokens"])
def test_one_file_has_the_same_bytes(job, corpus, cluster):
    arguments = *job.split(), corpus, "-", "-o", "-"
    assert run(*arguments, *cluster.option, stdin="a").stdout == run(*arguments, stdin="a").stdout


def test_the_client_opens_no_more_than_the_start_of_a_file(corpus, cluster):
    counting = after(
        "import bowcli.corpus.opening as o, bowcli.corpus.windows as w\n"
        "real, w._survey = o.OpenInput._read, None\n"
        "o.OpenInput._read = lambda *a: print(len(data := real(*a))) or data"
    )
    result = run("tfidf", corpus, "-o", "out/", *cluster.option, command=counting)
    assert 0 < sum(map(int, result.out.split())) <= 1 << 20 < corpus.stat().st_size / 3


def test_an_error_names_its_line_and_leaves_the_old_result(corpus, cluster):
    run("tfidf", "-o", "out/", *cluster.option, stdin="from a pipe")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    write("bad.jsonl", corpus.read_bytes() + b'{"a')
    assert "bad.jsonl:30001: malformed" in error(
        "tfidf", "bad.jsonl", "-o", "out/", *cluster.option
    )
    assert "No terms are left" in error("tfidf", "-o", "out/", *cluster.option, stdin="...")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.parametrize(
    "job",
    [
        "similarity in.jsonl -o -",
        "similarity in.jsonl --threshold 0.5 --explain",
        "similarity in.jsonl --against asked.jsonl --weight bm25 --format npz",
        "similarity in.jsonl --groups --metric jaccard --threshold 0.4",
        "match asked.jsonl in.jsonl --top 2",
    ],
)
def test_searches_have_the_same_bytes(job, cluster):
    jsonl("in.jsonl", zipf_texts(1, 3000))
    jsonl("asked.jsonl", [*zipf_texts(1, 700, longest=9), "stranger"])
    without_search = after("import bowcli.operations.finding as f; f.Searcher = None")
    local, shared = run(*job.split()), run(*job.split(), *cluster.option, command=without_search)
    assert shared.stdout == local.stdout
    assert summary(shared) == summary(local)


def die_at(phase, dask_worker):
    """The first worker to start a task of this phase is killed, with all that it holds."""
    from distributed import WorkerPlugin

    class Killer(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing" and key.startswith(phase) and not os.path.exists(phase):
                Path(phase).touch()
                os.kill(os.getpid(), signal.SIGKILL)

    dask_worker.plugins["killer"] = Killer()


def test_a_worker_may_die_in_any_phase(corpus, tmp_path):
    arguments = "tfidf", corpus, "--ngrams", "1-2", "--min-df", 2, "-o"
    run(*arguments, "local.npz")
    run("similarity", small := jsonl("in.jsonl", zipf_texts(1, 3000)), "-o", "near.npz")
    with Cluster(tmp_path, threads=[1]) as cluster:
        for phase in ("survey_all", "count_task", "between", "merge-", "work_on", "search"):
            (old,) = cluster.client.nthreads()
            cluster.add_worker()
            cluster.client.wait_for_workers(2, timeout=60)
            cluster.client.run(by_value(die_at), phase, workers=[old])
            if phase == "search":
                run("similarity", small, "-o", "out.npz", *cluster.option)
                assert same_matrix("out.npz", "near.npz")
            else:
                run(*arguments, "out/", *cluster.option, command=SMALL_STEPS)
                assert same_matrix("out", "local.npz")
            assert (tmp_path / phase).exists()


def by_value(function):
    """Workers cannot import the tests."""
    function.__module__ = "__main__"
    return function


def test_ctrl_c_leaves_no_folder(corpus, cluster):
    with subprocess.Popen(
        [*COMMAND, "tfidf", *[corpus] * 20, "-o", "out/", *cluster.option]
    ) as job:
        while not any(cluster.client.processing().values()):
            assert job.poll() is None
        job.send_signal(signal.SIGINT)
    assert job.returncode == -signal.SIGINT
    assert not Path("out").exists()


def test_versions_must_agree(corpus, tmp_path):
    with Cluster(tmp_path, threads=[1]) as cluster:
        for prelude, difference in (
            (OTHER_UNICODE, "has Unicode tables"),
            (OTHER_VERSION % "python='2.7.1'", "this machine has 2.7."),
            (OTHER_VERSION % "distributed='1.0'", "has Dask"),
        ):
            assert difference in error("vocab", corpus, *cluster.option, command=after(prelude))
        cluster.client.run(lambda: setattr(__import__("bowcli"), "__version__", "0.0.1"))
        assert "has bowcli 0.0.1" in error("vocab", corpus, *cluster.option)
