"""The same bytes in memory, spilled, spawned and on Dask; budgets and streaming."""

import json
import random
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import COMMAND, after, error, jsonl, peak_memory, run, write, zipf_texts

from bowcli.runtime import machine

JOBS = [
    "tfidf --ngrams 1-2 --min-df 2",
    "vocab --max-features 500",
    "hash --signed",
    "vectorize --compress",
]
SPAWNING = (
    "import multiprocessing as m, bowcli.cli.main as c; m.set_start_method('spawn'); c.main()"
)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return jsonl(
        tmp_path_factory.mktemp("corpus") / "in.jsonl", zipf_texts(0, 60_000, words=50_000)
    )


@pytest.mark.parametrize("job", JOBS)
def test_the_same_bytes_however_it_runs(job, corpus):
    arguments = *job.split(), "-o", "-"
    expected = run(*arguments, corpus, "-j", 1).stdout
    assert run(*arguments, corpus, "-j", 3).stdout == expected
    assert run(*arguments, corpus, "--memory", "100M").stdout == expected
    assert run(*arguments, "-j", 2, stdin=corpus.read_bytes()).stdout == expected
    assert (
        run(*arguments, corpus, "-j", 2, command=[sys.executable, "-c", SPAWNING]).stdout
        == expected
    )


@pytest.mark.parametrize("budget", [120, 350])
def test_a_vocabulary_that_keeps_growing_stays_within_the_budget(budget):
    rng = random.Random(0)
    path = jsonl("in.jsonl", ["common " + rng.randbytes(100).hex(" ", 4) for _ in range(100_000)])
    arguments = (
        "tfidf",
        path,
        "--ngrams",
        "1-2",
        "--memory",
        f"{budget}M",
        "-j",
        "2",
        "-o",
        "out.npz",
    )
    assert peak_memory(*arguments, "--min-df", "2") <= budget
    assert "Raise --min-df or --memory" in error(*arguments[:5], "120M", "-o", "out.npz")


def test_many_parts_merge_within_the_least_budget():
    rng = random.Random(0)
    path = jsonl("in.jsonl", ["common " + rng.randbytes(60).hex(" ", 2) for _ in range(60_000)])
    arguments = "vectorize", path, "--ngrams", "1-3", "--min-df", "40", "-o"
    assert peak_memory(*arguments, "out.npz", "--memory", "100M") <= 100
    assert Path("out.npz").read_bytes() == run(*arguments, "-").stdout


@pytest.mark.parametrize("option", ["--stop-words", "--phrases"])
def test_a_list_that_cannot_fit_is_refused(option):
    path = write("list", "".join(f"word{n} other\n" for n in range(200_000)))
    assert "shorten the lists" in error("vocab", option, path, "--memory", "100M", stdin="a")


def test_a_document_that_cannot_fit_is_refused():
    assert "Raise --memory" in error(
        "vocab", write("big.txt", "word " * 4_000_000), "--memory", "100M"
    )


@pytest.mark.parametrize("command", ["hash", "tfidf --vocab v.json"])
@pytest.mark.parametrize("lines", [1, 200_000])
def test_rows_come_out_before_the_input_ends(command, lines):
    run("vocab", "-o", "v.json", stdin="some words\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *command.split(), "-q", "-j", "2"], **pipes) as process:
        (watchdog := threading.Timer(60, process.kill)).start()
        text = b'{"text": "some words"}\n' * lines
        threading.Thread(target=lambda: (process.stdin.write(text), process.stdin.flush())).start()
        rows = [process.stdout.readline() for _ in range(lines)]
        watchdog.cancel()
    assert json.loads(rows[-1])["id"] == f"(standard input):{lines}"
    assert process.returncode == 0


def test_a_worker_that_cannot_exit_does_not_hold_the_run_up(corpus):
    stuck = after(
        "import os, threading as t; from bowcli.runtime import pool; start = pool._start_worker\n"
        "def start_stuck(work):\n"
        "    start(work); os.write(2, b'stuck'); t.Thread(target=t.Event().wait).start()\n"
        "pool._start_worker = start_stuck"
    )
    result = run("vocab", corpus, "-j", 2, command=stuck)
    assert "stuck" in result.err
    assert result.out == run("vocab", corpus, "-j", 1).out


def test_a_containers_limits_count(monkeypatch):
    write("cgroup", "0::/pod/task\n")
    for name, content in {
        "pod/memory.max": "300000000",
        "pod/memory.current": "200000000",
        "pod/memory.stat": "anon 5\ninactive_file 20000000\nactive_file 30000000\n",
        "pod/task/memory.max": "max",
        "pod/task/cpu.max": "50000 100000",
    }.items():
        write(f"groups/{name}", content)
    monkeypatch.setattr(machine, "MEMBERSHIP", Path("cgroup"))
    monkeypatch.setattr(machine, "CGROUPS", Path("groups"))
    assert (machine.available_memory(), machine.available_cores()) == (150_000_000, 1)


def test_temporary_files_avoid_a_tmpfs_unless_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(machine, "MOUNTS", Path("mounts"))
    write("mounts", "/dev/sda1 / ext4 rw 0 0\ntmpfs /tmp tmpfs rw 0 0\n")
    assert machine.temporary_root() is None
    for name in ("TMPDIR", "TEMP", "TMP"):
        monkeypatch.delenv(name, raising=False)
    assert machine.temporary_root() == "/var/tmp"
    write("mounts", "/dev/sda1 / ext4 rw 0 0\n")
    assert machine.temporary_root() is None


def test_an_unreachable_scheduler():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert "Cannot reach" in error("vocab", "--scheduler", address, stdin="a")


@pytest.mark.parametrize(
    "options",
    [
        "--ngrams 1-3 --min-df 3",
        "--ngrams 3-4 --min-df 2 --max-features 900 --scheme bm25",
        "--ngrams 2 --min-df 300 --max-df 1% --break-at-punctuation --min-length 4",
    ],
)
def test_screening_rare_ngrams_changes_no_byte(options, corpus):
    arguments = "tfidf", corpus, *options.split(), "-o", "-"
    screening = after("import bowcli.counting.screen as s; s.WORTH_SCREENING = 0")
    plain, screened = run(*arguments), run(*arguments, command=screening)
    assert screened.stdout == plain.stdout
    assert run(*arguments, "--memory", "200M", "-j", 1, command=screening).stdout == plain.stdout
    rare = [
        re.search(r"([\d,]+) terms under", own.err)[1].replace(",", "") for own in (plain, screened)
    ]
    assert "pruned  about" in screened.err
    assert int(rare[1]) == pytest.approx(int(rare[0]), rel=0.15)


def test_near_duplicates_by_jaccard_fit_the_budget_or_are_refused(corpus):
    arguments = "similarity", "--ngrams", "5", "--metric", "jaccard", "--unique", "--memory"
    run(*arguments, "250M", corpus)  # compiling lies outside the budget
    assert peak_memory(*arguments, "250M", *[corpus] * 6, "-o", "out.jsonl") <= 250
    assert run(*arguments, "100M", stdin="a b c d e f\n" * 2).out == "a b c d e f\n"
    assert "Comparing so much text needs" in error(*arguments, "100M", *[corpus] * 6)
