"""Runs the real command, and makes corpora for it."""

import fcntl
import json
import os
import pty
import random
import resource
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import psutil

import bowcli

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_corpora"
CONFIGS = ROOT / "configs"
REVIEWS = SAMPLES / "reviews.jsonl"
COMMAND = [sys.executable, "-m", "bowcli"]
PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def run(*arguments, stdin=b"", status=0, env=None, command=COMMAND, **options):
    result = subprocess.run(
        [*command, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env=os.environ | (env or {}),
        timeout=300,
        **options,
    )
    result.out = result.stdout.decode(errors="replace")
    result.err = result.stderr.decode()
    assert "Traceback" not in result.err, result.err
    assert "Warning:" not in result.err, result.err
    assert status in (None, result.returncode), result.err
    return result


def full_disk(size, **env):
    """Options for `run`, by which no file can grow past the size."""
    return {
        "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        "env": env | {"PYTHONDONTWRITEBYTECODE": "1"},  # or Python would cache cut-off bytecode
    }


def after(prelude):
    """The command, in a process that has first run some Python."""
    return [sys.executable, "-c", f"{prelude}\nfrom bowcli.cli.main import main\nmain()"]


def peak_memory(*arguments):
    """In megabytes, over all the command's processes."""
    process, peak = psutil.Popen([*COMMAND, *arguments, "-q"]), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
        time.sleep(0.005)
    assert process.returncode == 0
    return peak >> 20


def error(*arguments, status=1, **options):
    return run(*arguments, status=status, **options).err


def records(*arguments, **options):
    out = run(*arguments, "--format", "jsonl", **options).out
    return [json.loads(line) for line in out.split("\n")[:-1]]


def terms(*arguments, **options):
    return [row["terms"] for row in records(*arguments, **options)]


def tokens(text, *options):
    return terms("tokens", *options, stdin=json.dumps({"text": text}))[0]


def vocabulary(*arguments, **options):
    return json.loads(run("vocab", *arguments, **options).stdout)


def matrix(*arguments, **options):
    run(*arguments, "-o", "result.npz", **options)
    return bowcli.load("result.npz")


def same_matrix(*paths):
    one, other = map(bowcli.load, paths)
    names = [(own.ids, own.labels, own.terms, own.matrix.dtype) for own in (one, other)]
    return names[0] == names[1] and (one.matrix != other.matrix).nnz == 0


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def jsonl(name, texts, first=0):
    rows = [
        t if isinstance(t, dict) else {"id": f"d{i}", "text": t} for i, t in enumerate(texts, first)
    ]
    return write(name, "".join(json.dumps(row) + "\n" for row in rows))


def zipf_texts(seed, documents, words=300, longest=25):
    """Texts whose words have a natural spread of frequencies; a few are empty."""
    rng = random.Random(seed)
    lexicon = ["".join(rng.choices("abcdefghijklmnoé", k=rng.randint(2, 12))) for _ in range(words)]
    weights = list(accumulate(1 / rank for rank in range(1, words + 1)))
    return [
        " ".join(rng.choices(lexicon, cum_weights=weights, k=rng.randint(0, longest)))
        for _ in range(documents)
    ]


PIECES = [
    *"abcIZ019     \n\t\0''’__..,,-#*!\"",
    *"éÅßİıΣςﬁǰŉＡ３．＇٣Ⅳ²½™©≠…—\u00a0\u3000\u00ad\u200b\u200d\u0301\u0307\u0338\ufe0f\ufe0e\u20e3",
    *"&&++..#-`‘ʻ´·ـ:;)(<3",
    *[" :) ", " :-D", "l·l", "c++", "a.b", "r&d", "\xad\n", "amp"],
    *"我喜欢のカーｶﾞ々。한글किताبَกน้ิﷺ",
    *[
        "👍",
        "🏽",
        "❤",
        "🇫",
        "🇷",
        "🈁",
        "👨",
        "ℹ",
        "☝",
        "the",
        "not",
        "x" * 9,
        "long" * 9,
        "é" * 130,
    ],
]


def random_texts(rng, number):
    return ["".join(rng.choices(PIECES, k=rng.choice([0, 1, 3, 12, 60]))) for _ in range(number)]


def shell(script, status=0):
    """Runs a script in which `bowcli` is the one under test."""
    return run(script, command=["bash", "-euo", "pipefail", "-c"], env=PATH, status=status)


def on_terminal(script, columns=80):
    """A script's exit status, and what it sends to a terminal."""
    master, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, columns, 0, 0))
    env = os.environ | PATH | {"NO_COLOR": "1", "TERM": "xterm", "COLUMNS": str(columns)}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen(["bash", "-eo", "pipefail", "-c", script], env=env, **streams) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(master, 1 << 16):
                shown += chunk
    os.close(master)
    return process.returncode, shown.decode().replace("\r\n", "\n")
