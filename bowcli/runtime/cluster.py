"""Runs tasks on a Dask cluster. Workers read their own pieces, and send back their parts."""

import math
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack
from typing import Any

import bowcli
from bowcli.analysis.characters import unicode_version
from bowcli.arrays.shelf import Shelf
from bowcli.errors import DataError, require_extra
from bowcli.runtime.executors import Done, Executor, R, T, Work, submit_ahead
from bowcli.runtime.folder import TemporaryFolder

PATIENCE = 5  # seconds to wait for the scheduler, and for a first worker
RECOVERY = 60  # seconds to wait for a worker, once all have gone


class Cluster(Executor):
    def __init__(self, folder: TemporaryFolder, cleanup: ExitStack, address: str) -> None:
        super().__init__(folder, cleanup)
        require_extra("dask", "distributed", "--scheduler")
        from distributed import Client

        self._address = address
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DataError(
                f"Cannot reach a Dask scheduler at {address}.\n"
                "Start one with `dask scheduler`, and give its address, as in tcp://host:8786."
            ) from error
        cleanup.callback(self._client.close, timeout=PATIENCE)
        self._await_worker(PATIENCE)
        self._check_versions()

    def workers(self, affordable: int) -> int:
        return int(sum(self._client.nthreads().values()))

    def map(
        self, work: Work[T, R], tasks: Iterator[T], workers: int, shelf: Callable[[], Shelf]
    ) -> Iterator[Done[R]]:
        from distributed import KilledWorker

        def submit(task: T) -> Any:
            # Pickled here, so that a worker checks its version before it unpacks anything.
            parcel = pickle.dumps((work, task))
            return self._client.submit(_run, _versions(), parcel, pure=False)

        try:
            for future in submit_ahead(submit, tasks, 2 * workers):
                own = shelf()
                yield own.adopt(self._result(future)), own.path
        except KilledWorker as error:
            cure = "Give them more memory, or set a lower --memory."
            raise DataError(
                f"Workers at {self._address} keep dying on one part.\n{cure}"
            ) from error
        except (CancelledError, OSError) as error:
            raise DataError(f"Lost the Dask scheduler at {self._address}.") from error

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=PATIENCE)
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


def _run(versions: dict[str, str], parcel: bytes) -> Any:
    _require_same("A worker that joined later", _versions(), versions)
    work, task = pickle.loads(parcel)
    return work(task, Shelf(math.inf, str))
