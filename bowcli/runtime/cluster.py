"""Runs tasks on a Dask cluster. Dask places them, moves their results, and redoes what is lost."""

import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

lazy from distributed import Client, KilledWorker

import bowcli
from bowcli.analysis.characters import unicode_version
from bowcli.arrays.shelf import Shelf, in_memory
from bowcli.errors import DataError, require_extra
from bowcli.runtime.executors import Done, Executor, Kept, Task, Work, made_ahead
from bowcli.runtime.folder import TemporaryFolder

PATIENCE = 5  # seconds to wait for the scheduler, and for a first worker
RECOVERY = 60  # seconds to wait for a worker, once all have gone


class Cluster(Executor):
    def __init__(self, folder: TemporaryFolder, cleanup: ExitStack, address: str) -> None:
        super().__init__(folder, cleanup)
        require_extra("dask", "distributed", "--scheduler")
        # Messages show the address, so it loses any name and password.
        self._address = re.sub(r"(?<=://).*@|^[^/]*@", "", address)
        try:
            self._client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise DataError(
                f"Cannot reach a Dask scheduler at {self._address}.\n"
                "Start one with `dask scheduler`, and give its address, as in tcp://host:8786."
            ) from error
        cleanup.callback(self._client.close, timeout=PATIENCE)
        self._await_worker(PATIENCE)
        self._check_versions()

    def workers(self, affordable: int) -> int:
        with self._failures_named():
            return max(int(sum(self._client.nthreads().values())), 1)

    def map[T: Task, R](
        self, work: Work[T, R], tasks: Iterator[T], workers: int, shelf: Callable[[], Shelf]
    ) -> Iterator[Done[R]]:
        shared = self.share(work)
        for result in self.fetch(self.submit(partial(_work_on, task), shared) for task in tasks):
            own = shelf()
            yield own.adopt(result), own.path

    def submit(self, function: Callable[..., Any], *inputs: Kept | Sequence[Kept]) -> Kept:
        return self._submit(function, inputs, is_shared=False)

    def share(self, value: Any) -> Kept:
        # As a task, since Dask cannot make scattered data again when its worker dies.
        return self._submit(partial(_itself, value), (), is_shared=True)

    def _submit(self, function: Any, inputs: Sequence[Any], *, is_shared: bool) -> Kept:
        # Pickled here, so that a worker checks its version before it unpacks anything.
        arguments = _versions(), pickle.dumps(function), is_shared
        name = getattr(getattr(function, "func", function), "__name__", "step").strip("_")
        with self._failures_named():
            return self._client.submit(_run, *arguments, *inputs, key=f"{name}-{uuid4().hex}")

    def fetch(self, kept: Iterable[Kept]) -> Iterator[Any]:
        """Tasks that are made on demand are asked for a few ahead, to keep all workers busy."""
        if not isinstance(kept, list):
            kept = made_ahead(kept, 2 * self.workers(1))
        return map(self._result, kept)

    def _result(self, future: Any) -> Any:
        with self._failures_named():
            while True:
                try:
                    return future.result(timeout=PATIENCE).value
                except TimeoutError:
                    self._await_worker(RECOVERY)

    @contextmanager
    def _failures_named(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise DataError(
                f"Workers at {self._address} keep dying on one part.\n"
                "Give them more memory, or set a lower --memory."
            ) from error
        except (CancelledError, OSError) as error:
            raise DataError(f"Lost the Dask scheduler at {self._address}.") from error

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


class _Sized:
    """Tells Dask a result's size, by which it decides what to move and what to spill."""

    def __init__(self, value: Any, *, is_shared: bool) -> None:
        self.value, self._size = value, 0
        # What is shared counts as nothing, so that Dask sends it to the rows and not the reverse.
        if not is_shared:
            pickle.Pickler(self, protocol=5).dump(value)

    def write(self, data: Any) -> None:
        """The pickler takes this object for a file, which counts the bytes and keeps none."""
        self._size += memoryview(data).nbytes

    def __sizeof__(self) -> int:
        return self._size


def _run(versions: dict[str, str], function: bytes, is_shared: bool, *inputs: Any) -> _Sized:
    _require_same("A worker that joined later", _versions(), versions)
    values = (own.value if isinstance(own, _Sized) else [o.value for o in own] for own in inputs)
    return _Sized(pickle.loads(function)(*values), is_shared=is_shared)


def _work_on[T: Task, R](task: T, work: Work[T, R]) -> R:
    return work(task, in_memory())


def _itself(value: Any) -> Any:
    return value
