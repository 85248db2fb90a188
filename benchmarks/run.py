"""Times bowcli and its rivals as whole processes, in alternation, and prints a Markdown table.

Usage: run.py FOLDER [NAME ...]    The folder keeps the corpora; names select jobs by their start.
RUNS in the environment replaces each job's own number of runs.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
from corpora import Corpora
from jobs import JOBS, Job

PEERS = Path(__file__).resolve().with_name("peers.py")
OLDER_PYTHON = Path(sys.prefix, "older", "bin", "python")  # the Makefile puts sp_matmul_rs there
WORTH_A_SECOND_RUN = 20  # seconds; above this, sampling memory costs too little to matter


class Bench:
    def __init__(self, folder: Path) -> None:
        self.corpora, self.work = Corpora(folder), folder.resolve() / "work"
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = os.environ | {"PATH": path}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)  # both sides get cached bytecode

    def start(self, command: str, folder: Path) -> subprocess.Popen:
        script = re.sub(
            r"\{([\w.]+)\}", lambda m: shlex.quote(str(self.corpora.path(m[1]))), command
        )
        is_older = command.startswith(("peer sp_matmul_rs ", "task match "))
        python = str(OLDER_PYTHON) if is_older else sys.executable
        for word, program in (("peer ", PEERS), ("task ", PEERS.with_name("tasks.py"))):
            script = script.replace(word, shlex.join([python, str(program)]) + " ")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with (folder / "log").open("w") as log:
            arguments = ["bash", "-eo", "pipefail", "-c", script]
            return subprocess.Popen(arguments, cwd=folder, env=self.env, stdout=log, stderr=log)

    def measure(self, command: str, folder: Path, *, samples_memory: bool) -> tuple[float, int]:
        """Seconds, and the peak of the resident memory summed over the process tree."""
        process, started, peak = self.start(command, folder), time.perf_counter(), 0
        while samples_memory and process.poll() is None:
            with suppress(psutil.Error):
                tree = [root := psutil.Process(process.pid), *root.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in tree))
            time.sleep(min(0.005 + (time.perf_counter() - started) / 200, 0.05))
        if process.wait():
            sys.exit(f"{command} failed:\n{(folder / 'log').read_text()}")
        return time.perf_counter() - started, peak

    def row(self, job: Job) -> str:
        commands, own = {"bowcli": job.ours} | job.rivals, self.work / "run"
        self.measure(job.before, self.work, samples_memory=False)
        # The first run warms the caches and samples memory, which would slow a timed one.
        first = {name: self.measure(c, own, samples_memory=True) for name, c in commands.items()}
        times: dict[str, list[float]] = {name: [] for name in commands}
        for turn in range(int(os.environ.get("RUNS") or job.runs)):
            for name, command in commands.items():
                is_reused = turn == 0 and first[name][0] > WORTH_A_SECOND_RUN
                timed = (
                    first[name] if is_reused else self.measure(command, own, samples_memory=False)
                )
                times[name].append(timed[0])
        seconds = {name: median(values) for name, values in times.items()}
        cells = {name: f"{seconds[name]:.2f} s, {first[name][1] >> 20:,} MB" for name in commands}
        rivals = (f"{n} {cells[n]} (**{seconds[n] / seconds['bowcli']:.2f}×**)" for n in job.rivals)
        return f"| {job.name} | {cells['bowcli']} | {'; '.join(rivals)} |"


def main(folder: str, *names: str) -> None:
    bench = Bench(Path(folder))
    print("| Job | bowcli | Others, and their time over bowcli's |\n|---|---|---|", flush=True)
    for job in JOBS:
        if not names or job.name.startswith(names):
            print(bench.row(job), flush=True)
    if not names or "cluster" in names:
        bench.work.mkdir(exist_ok=True)
        corpora = map(bench.corpora.path, ("2gb.jsonl", "200mb.jsonl"))
        script = [sys.executable, PEERS.with_name("cluster.py"), *corpora]
        subprocess.run(script, cwd=bench.work, env=bench.env, check=True)
    shutil.rmtree(bench.work, ignore_errors=True)
    if not names or any(name.startswith("python") for name in names):
        corpus = bench.corpora.path("english.jsonl")
        subprocess.run(
            [sys.executable, PEERS.with_name("in_process.py"), corpus, *names], check=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
