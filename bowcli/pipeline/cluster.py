"""Runs tasks on a Dask cluster. Workers read their own pieces, and send back their parts."""

import logging
import math
import pickle
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

import bowcli
from bowcli.arrays.shelf import Shelf
from bowcli.errors import DataError, require_extra
from bowcli.pipeline.job import Job
from bowcli.pipeline.pool import submitted
from bowcli.pipeline.tasks import Result, Task, Work

PATIENCE = 5  # seconds to wait for the scheduler, and for a first worker
RECOVERY = 60  # seconds to wait for a worker, once all have gone


class Cluster:
    def __init__(self, job: Job, address: str) -> None:
        require_extra("dask", "distributed", "--scheduler")
        from distributed import Client

        self._address = address
        # Dask's own logs and warnings would bury the one message that says what to do.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module="distributed")
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DataError(
                f"Cannot reach a Dask scheduler at {address}.\n"
                "Start one with `dask scheduler`, and give its address, as in tcp://host:8786."
            ) from error
        job.cleanup.callback(self._client.close, timeout=PATIENCE)
        self._await_worker(PATIENCE)
        self._check_versions()
        self.workers: int = sum(self._client.nthreads().values())

    def results(self, work: Work, tasks: Iterator[Task]) -> Iterator[Result]:
        from distributed import KilledWorker

        def submit(task: Task) -> Any:
            # Pickled here, so that a worker checks its version before it unpacks anything.
            parcel = pickle.dumps((work, task))
            return self._client.submit(_run, bowcli.__version__, parcel, pure=False)

        try:
            yield from map(self._result, submitted(submit, tasks, 2 * self.workers))
        except KilledWorker as error:
            cure = "Give them more memory, or set a lower --memory."
            raise DataError(
                f"Workers at {self._address} keep dying on one part.\n{cure}"
            ) from error
        except (CancelledError, OSError) as error:
            raise DataError(f"Lost the Dask scheduler at {self._address}.") from error

    def _result(self, future: Any) -> Result:
        while True:
            try:
                return future.result(timeout=PATIENCE)  # type: ignore[no-any-return]
            except TimeoutError:
                self._await_worker(RECOVERY)

    def _await_worker(self, seconds: int) -> None:
        try:
            self._client.wait_for_workers(1, timeout=seconds)
        except TimeoutError as error:
            raise DataError(
                f"The scheduler at {self._address} has no workers.\n"
                f"Start some with `dask worker {self._address}`."
            ) from error

    def _check_versions(self) -> None:
        # A lambda travels by value, so a worker needs no bowcli to run it.
        found = self._client.run(lambda: __import__("bowcli").__version__, on_error="return")
        for worker, version in found.items():
            if version != bowcli.__version__:
                theirs = f"bowcli {version}" if isinstance(version, str) else "no bowcli"
                raise _mismatch(f"The worker at {worker} has {theirs}", bowcli.__version__)


def _run(version: str, parcel: bytes) -> Result:
    if version != bowcli.__version__:  # a worker that joined during the run
        raise _mismatch(f"A worker has bowcli {bowcli.__version__}", version)
    work, task = pickle.loads(parcel)
    result: Result = work.run(task, Shelf(math.inf, str))
    return result


def _mismatch(theirs: str, ours: str) -> DataError:
    return DataError(f"{theirs}, and this is {ours}.\nInstall bowcli {ours} on every worker.")
