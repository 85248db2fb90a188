"""Behaviour in pipelines, terminals and Makefiles, and when a run is cut short."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from rich.cells import cell_len
from rich.text import Text
from support import (
    COMMAND,
    REVIEWS,
    ROOT,
    after,
    error,
    full_disk,
    jsonl,
    on_terminal,
    run,
    shell,
    write,
    zipf_texts,
)

import bowcli
from bowcli.cli.help import COMMANDS


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize("command", sorted(set(COMMANDS) - {"merge"}))
def test_tables_fit_a_terminal_and_take_no_orders_from_the_text(command, columns):
    texts = [f"我喜欢 new york {text}" for text in zipf_texts(0, 30)]
    rows = [
        {"id": f"{'长/' * 50}\x1b[31m[red]{n}", "label": n % 2, "text": t}
        for n, t in enumerate(texts)
    ]
    path = jsonl("in.jsonl", rows)
    if command == "predict":
        run("classify", path, "--save", "model.npz")
    first = {"predict": "model.npz", "match": path}.get(command, "")
    status, shown = on_terminal(f"bowcli {command} {first} {path}", columns)
    assert status == 0, shown
    assert "\x1b[31m" not in shown
    assert "\x1b[36m" not in shown  # NO_COLOR
    table = Text.from_ansi(shown).plain
    assert "───" in table
    assert max(map(cell_len, table.splitlines())) <= columns


def test_a_terminal_gets_help_for_no_input_and_never_a_binary_matrix():
    status, shown = on_terminal("bowcli tfidf")
    assert (status, "Examples:" in shown) == (2, True)
    status, shown = on_terminal(f"bowcli tfidf {REVIEWS} -o -")
    assert (status, "cannot go to a terminal" in shown) == (2, True)


def test_help_loads_no_numpy_and_version_and_completion_work():
    imports = run("tfidf", "--help", command=[sys.executable, "-X", "importtime", "-m", "bowcli"])
    assert "numpy" not in imports.err
    assert "--min-df" in imports.out
    assert "tfidf [OPTIONS] [INPUT]... " in imports.out
    assert not re.search("<(bool|list)", imports.out + run("--help").out)
    assert run("--version").out == f"bowcli {bowcli.__version__}\n"
    asked = "_BOWCLI_COMPLETE=complete_bash COMP_WORDS='bowcli tfidf --sch' COMP_CWORD=2 bowcli"
    assert shell(asked).out.split() == ["--scheme", "--scheduler"]


def test_a_small_run_loads_no_slow_library_that_it_does_not_need():
    timed = [sys.executable, "-X", "importtime", "-m", "bowcli"]
    imports = run("tfidf", "--min-df", 1, "-o", "a.npz", "-q", stdin="some words", command=timed)
    loaded = {line.rpartition("|")[2].strip() for line in imports.err.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"pydantic", "rich", "scipy", "regex", "llvmlite", "multiprocessing"}


def test_a_closed_pipe_ends_quietly():
    jsonl("in.jsonl", zipf_texts(0, 40_000))
    result = shell("bowcli hash in.jsonl -j 2 | head -1; bowcli tfidf in.jsonl -o - | head -c 2")
    assert (result.err, result.out[-2:]) == ("", "PK")


def test_nobody_need_read_what_is_printed():
    for command in ("--help", f"tfidf {REVIEWS} --format table", f"tfidf {REVIEWS} 2>&1"):
        assert "Error" not in shell(f"bowcli {command} | true").err
    shell(f"bowcli tfidf {REVIEWS} -o a.npz 2>&-; bowcli tfidf {REVIEWS} -o b.npz 2>/dev/full <&-")
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes()
    assert "cannot write it" in shell(f"bowcli tfidf {REVIEWS} >&-", status=1).err


def test_files_are_written_even_if_a_pipe_closes():
    jsonl("in.jsonl", zipf_texts(0, 20_000, words=30_000))
    run("hash", "in.jsonl", "--features", 64, "--collisions", "whole.tsv", "-o", "whole.npz")
    shell(
        "bowcli hash in.jsonl --features 64 --collisions c.tsv | head -1; cmp c.tsv whole.tsv;"
        "bowcli hash in.jsonl --features 64 --collisions - -o m.npz | true; cmp m.npz whole.npz"
    )


def test_ctrl_c_does_not_wait_for_compiled_code():
    """The stand-in for training is one call that never returns to Python."""
    prelude = (
        "import hashlib, os, sklearn.svm\n"
        "sklearn.svm.LinearSVC.fit = lambda *_: "
        "(os.write(1, b'.'), hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1))"
    )
    process = subprocess.Popen(
        [*after(prelude), "classify", REVIEWS, "-o", "out.tsv"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b""
    finally:
        process.kill()
    assert (process.returncode, os.listdir()) == (-signal.SIGINT, [])


def test_a_replaced_output_keeps_its_mode_and_owner():
    os.chmod(write("out.npz", "old"), 0o600)
    os.chmod(write("out.vocab.json", "old"), 0o664)
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown("out.npz", *owner)
    run("tfidf", REVIEWS, "-o", "out.npz")
    matrix, vocabulary = os.stat("out.npz"), os.stat("out.vocab.json")
    assert (matrix.st_mode & 0o777, vocabulary.st_mode & 0o777) == (0o600, 0o664)
    assert (matrix.st_uid, matrix.st_gid) == owner


@pytest.mark.parametrize("command", ["hash", "similarity"])
def test_no_vocabulary_stays_beside_a_matrix_that_it_does_not_describe(command):
    run("tfidf", REVIEWS, "-o", "p.npz")
    run("vocab", REVIEWS, "-o", "q.vocab.json")
    run("tfidf", REVIEWS, "-o", "r.svm")
    for name in "pqrr":
        run(command, REVIEWS, "-o", f"{name}.npz")
    assert sorted(map(str, Path().glob("*.json"))) == ["q.vocab.json", "r.vocab.json"]


def test_a_quiet_run_still_says_what_it_left_out():
    jsonl("c/a.jsonl", ["a", {"other": 1}]), write("c/b.bin", b"\0\1\2")
    message = run("vocab", "c", "--on-error", "skip", "-q").err
    assert message.count("\n") == 1
    assert "1 bad document skipped, 1 binary file" in message
    queries = "--against", "c/a.jsonl", "--on-error", "skip", "-q"
    assert "1 bad document skipped" in run("similarity", REVIEWS, *queries).err
    assert run("vocab", REVIEWS, "-q").err == ""


def test_devices_pipes_links_and_the_umask():
    os.symlink("target.npz", "link.npz")
    shell(
        f"umask 027; bowcli tfidf {REVIEWS} -o /dev/null; bowcli tfidf {REVIEWS} -o link.npz;"
        f"bowcli tfidf {REVIEWS} -o >(cat > piped); wait $!; cmp piped target.npz"
    )
    assert sorted(os.listdir()) == ["link.npz", "link.vocab.json", "piped", "target.npz"]
    assert os.path.islink("link.npz")
    assert os.stat("target.npz").st_mode & 0o777 == 0o640


def test_an_unwritable_output_is_found_before_the_input_is_read():
    assert "no/x.npz: cannot write it" in error("tfidf", "-o", "no/x.npz", stdin='{"broken')
    os.mkdir("x.vocab.json")
    assert "x.vocab.json: cannot write it" in error("tfidf", "-o", "x.npz", stdin='{"broken')
    assert "must end in" in error("tfidf", "-o", "x.xlsx", stdin="a", status=2)


@pytest.mark.parametrize(
    "command",
    [
        "tfidf c/in.jsonl -o c/in.jsonl",
        "tfidf c -o c/in.jsonl",
        "tfidf c/in.jsonl -o link.jsonl",
        "tfidf -o c/in.jsonl < c/in.jsonl",
        "tfidf c/in.jsonl >> c/in.jsonl",
        "vocab --stop-words c/in.jsonl -o c/in.jsonl <<< a",
        "tfidf c -o x.npz --depfile c/in.jsonl",
    ],
)
def test_an_output_never_overwrites_an_input(command):
    before = Path(jsonl("c/in.jsonl", ["a"])).read_bytes()
    os.symlink("c/in.jsonl", "link.jsonl")
    assert "overwrite an input" in shell(f"bowcli {command}", status=2).err
    assert Path("c/in.jsonl").read_bytes() == before


def test_merge_does_not_overwrite_its_only_part():
    run("vectorize", REVIEWS, "-o", "part/")
    before = Path("part/manifest.json").read_bytes()
    assert "overwrite an input" in error("merge", "part/", "--min-df", 2, "-o", "part/", status=2)
    assert Path("part/manifest.json").read_bytes() == before


@pytest.fixture
def old_outputs():
    write("out.npz", "old"), write("out.vocab.json", "old")
    yield
    assert Path("out.npz").read_text() == Path("out.vocab.json").read_text() == "old"


@pytest.mark.usefixtures("old_outputs")
def test_a_full_disk_leaves_the_old_outputs():
    limited = full_disk(8000)  # the vocabulary fits
    assert "out.npz: cannot write it" in error("tfidf", REVIEWS, "-o", "out.npz", **limited)
    assert "No space left" in error("tfidf", REVIEWS, "-o", "/dev/full")


@pytest.mark.usefixtures("old_outputs")
@pytest.mark.parametrize(("victim", "status"), [("SIGINT", -2), ("SIGTERM", -15), ("worker", 1)])
def test_a_stopped_run_leaves_nothing_behind(victim, status):
    text = "\n".join(zipf_texts(0, 40_000)).encode()
    process = subprocess.Popen(
        [*COMMAND, "tfidf", "-j", "2", "-o", "out.npz"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        bufsize=0,
    )
    while len(workers := psutil.Process(process.pid).children()) < 2:
        process.stdin.write(text)
    if victim == "worker":
        workers[0].kill()
        message = process.communicate(text, timeout=60)[1]
        assert b"worker process was killed" in message
    else:
        (os.killpg if victim == "SIGINT" else os.kill)(process.pid, getattr(signal, victim))
        process.wait(60)
        assert process.stderr.read() == b""
    assert process.returncode == status
    assert not any(worker.is_running() for worker in workers)


def test_the_example_makefile_rebuilds_only_when_it_must():
    shutil.copytree(ROOT / "docs/example", ".", dirs_exist_ok=True)
    odd = [
        "a b",
        "c#d",
        "$(shell touch pwned).txt",
        "e:f",
        "g;h",
        "i=j",
        "k%l",
        "m\nn",
        "[o]*",
        "p\\",
        "q|é",
        "r ",
    ]
    for place, name in enumerate(["plain.txt", "deep/er.txt", *odd]):
        write(f"corpus/{name}", f"shared words {place}")

    def rebuilds():
        ran = shell("make -j2").out.count("bowcli tfidf")
        assert "bowcli" not in shell("make -j2").out
        time.sleep(0.02)  # file times are coarser than the clock
        return ran == 1

    assert rebuilds()
    assert not rebuilds()
    for name in (
        "corpus/deep/new.txt",
        "corpus/plain.txt",
        *(f"corpus/{name}" for name in odd[::3]),
    ):
        write(name, "shared edited")
        assert rebuilds(), name
    for name in ("plain.txt", *odd[1::3]):
        os.unlink(f"corpus/{name}")
        assert rebuilds(), name
    write("bowcli.yaml", "ngrams: 1\n")
    assert rebuilds()
    assert not Path("pwned").exists()


def test_make_never_remakes_an_input_unless_the_user_says_how():
    shutil.copytree(ROOT / "docs/example", ".", dirs_exist_ok=True)
    pairs = {"install": "install.sh", "a b": "a b.c", "x;y": "x;y.sh", "notes.txt": "notes.txt.y"}
    pairs |= {"lex.c": "lex.l", "log.out": "log", "old.txt": "s.old.txt", "doc.tex": "doc.w"}
    for name in [*pairs, "named.txt", "page.md"]:
        write(f"corpus/{name}", "shared original")
    own = "corpus/named.txt: named.in\n\tcp $< $@\ncorpus/%.md: %.in\n\tcp $< $@\n"
    write("named.in", "first"), write("page.in", "first")
    write("Makefile", Path("Makefile").read_text() + own)
    shell("make")
    time.sleep(0.02)
    for name in [*(f"corpus/{source}" for source in pairs.values()), "corpus.sh", "tool.sh"]:
        write(name, "shared newer")
    write("named.in", "shared second"), write("page.in", "shared second")
    assert "bowcli tfidf" in shell("make").out
    assert "bowcli" not in shell("make all tool").out
    assert {Path("corpus", name).read_text() for name in pairs} == {"shared original"}
    assert Path("corpus/named.txt").read_text() == Path("corpus/page.md").read_text()
    assert Path("corpus/page.md").read_text() == "shared second"
    assert Path("tool").read_text() == "shared newer"  # a built-in rule, for another target


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("sklearn", "classify", "ml"),
        ("matplotlib", "show --plot x.png", "plot"),
        ("pyarrow", "vocab --input-format parquet", "parquet"),
        ("distributed", "vocab --scheduler tcp://127.0.0.1:1", "dask"),
    ],
)
def test_a_missing_extra_is_one_line(module, arguments, extra):
    script = f"import sys; sys.modules['{module}'] = None; from bowcli.cli.main import main; main()"
    message = error(*arguments.split(), stdin="a", status=2, command=[sys.executable, "-c", script])
    assert message.count("\n") == 1
    assert f"pip install 'bowcli[{extra}]'" in message


def test_help_is_grouped_and_brief_help_fits_a_screen():
    overview = run("--help").out
    main = overview[overview.index("Main commands") :].partition("╰")[0]
    names = [line.split()[1] for line in main.splitlines()[1:] if line[2] != " "]
    assert names == ["tfidf", "similarity", "match", "classify", "topics"]
    for name in names:
        brief = Text.from_ansi(on_terminal(f"bowcli {name} -h")[1]).plain
        assert len(brief.splitlines()) <= 48
        assert brief.index("Examples:") < brief.index("--config")
        assert "--memory" not in brief
        assert "--memory" in run(name, "--help").out
    assert "--dtype" not in run("vocab", "--help").out


def test_progress_is_drawn_while_the_input_is_awaited():
    """The writer gives the first line only once the bar is on the terminal."""
    writer = "(until grep -qs Counting shown; do sleep 0.1; done; echo cat)"
    reader = f"{writer} | bowcli vocab -o out.tsv"
    shell(f"TERM=xterm timeout 60 script -qefc '{reader}' shown")
    assert "cat" in Path("out.tsv").read_text()


@pytest.mark.parametrize(("step", "status"), [("None", 0), ("1 / 0", 1)])
def test_the_quick_exit_keeps_the_status_the_output_and_a_librarys_cleanup(step, status):
    command = after(
        "import atexit, bowcli.cli.commands.vocab as c\n"
        f"c.run = lambda call: (atexit.register(print, 'cleaned', end=''), {step})"
    )
    result = subprocess.run([*command, "vocab", "-q"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (status, "cleaned")
    assert ("ZeroDivisionError" in result.stderr) == bool(status)


@pytest.mark.parametrize("arguments", ["--version", "--help", f"vocab {REVIEWS} --format table"])
def test_printing_to_a_full_disk_is_one_line(arguments):
    with open("/dev/full", "w") as full:
        command = [*COMMAND, *arguments.split()]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "No space left" in result.stderr
