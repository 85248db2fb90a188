"""Measures who does the work of a run on a Dask cluster, here one with a worker for each core.

Usage: cluster.py LARGE SMALL    Two corpora. It prints a table, and writes where it runs.
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from distributed import Client

BIN = Path(sys.executable).parent
JOB = "tfidf", "--ngrams", "1-2", "--min-df", "2", "-q", "-o", "shards/"
LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def start(stack, *arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = stack.enter_context(psutil.Popen([BIN / "dask", *arguments, *LOCAL], **quiet))
    stack.callback(process.terminate)
    return process


def cpu_of(processes):
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def timed(*arguments):
    """Seconds; CPU seconds, with those of its own workers; and the largest process's megabytes."""
    started, process = time.perf_counter(), subprocess.Popen([BIN / "bowcli", *JOB, *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit("The run failed.")
    shutil.rmtree("shards")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def on_cluster(corpus, *options):
    with ExitStack() as stack:
        scheduler = start(stack, "scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        client = stack.enter_context(Client(scheduler_file="scheduler.json", timeout=60))
        cores, address = len(os.sched_getaffinity(0)), client.scheduler.address
        worker = "worker", address, "--nthreads", "1", "--no-nanny"
        workers = [start(stack, *worker) for _ in range(cores)]
        client.wait_for_workers(cores)
        before = cpu_of([scheduler]), cpu_of(workers)
        seconds, own, memory = timed(corpus, *options, "--scheduler", address)
        return seconds, own, cpu_of([scheduler]) - before[0], cpu_of(workers) - before[1], memory


def main(large, small):
    print("\n| Job | Time | CPU time | Client | Scheduler | Client's memory |\n" + "|---" * 6 + "|")
    seconds, local, _ = timed(large)
    print(f"| cluster: none | {seconds:.0f} s | {local:.0f} s | | | |", flush=True)
    fixed = "--max-features", "1000000"
    for name, arguments in (
        ("2 GB", [large]),
        ("2 GB, a million terms", [large, *fixed]),
        ("a tenth, a million terms", [small, *fixed]),
    ):
        seconds, own, scheduler, workers, memory = on_cluster(*arguments)
        total = own + scheduler + workers
        ratio = f" (**{total / local:.2f}×**)" if arguments == [large] else ""
        print(
            f"| cluster: {name} | {seconds:.0f} s | {total:.0f} s{ratio} | {own:.1f} s "
            f"(**{own / total:.1%}**) | {scheduler:.1f} s | {memory:,} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
