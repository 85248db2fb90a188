"""Runs tasks on a Dask cluster. Workers read their own pieces, and send back their parts."""

import logging
import math
import pickle
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from typing import Any

import bowcli
from bowcli.analysis.characters import unicode_version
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
            return self._client.submit(_run, _versions(), parcel, pure=False)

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
        """Dask's own report comes first, since other code may not even load on such a worker."""
        reports = self._client.get_versions(packages=["bowcli"])
        for worker, report in reports["workers"].items():
            theirs, ours = (_reported(r["packages"]) for r in (report, reports["client"]))
            if not report["packages"].get("bowcli"):
                theirs["bowcli"], ours["bowcli"] = "(none)", bowcli.__version__
            _require_same(f"The worker at {worker}", theirs, ours)
        for worker, theirs in self._client.run(_versions, on_error="return").items():
            theirs = theirs if isinstance(theirs, dict) else {"bowcli": "of another version"}
            _require_same(f"The worker at {worker}", theirs, _versions())


def _reported(packages: dict[str, str]) -> dict[str, str]:
    return {"Python": ".".join(packages["python"].split(".")[:2]), "Dask": packages["distributed"]}


def _versions() -> dict[str, str]:
    return {"bowcli": bowcli.__version__, "Unicode tables": unicode_version()}


def _require_same(worker: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    for name, version in ours.items():
        if theirs[name] != version:
            what = "Python and regex" if name == "Unicode tables" else name
            raise DataError(
                f"{worker} has {name} {theirs[name]}, and this machine has {version}.\n"
                f"Install the same {what} everywhere."
            )


def _run(versions: dict[str, str], parcel: bytes) -> Result:
    _require_same("A worker that joined later", _versions(), versions)
    work, task = pickle.loads(parcel)
    result: Result = work.run(task, Shelf(math.inf, str))
    return result
