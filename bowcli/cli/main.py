"""The entry point: runs a command, and turns whatever ends it into a message and an exit status."""

import atexit
import gc
import os
import sys
import time
from importlib import import_module
from typing import NoReturn
lazy import logging
lazy import warnings
lazy import zipfile

lazy from zlib_ng import zlib_ng

from bowcli.cli.interruption import cleaned_up_by, watch_signals
from bowcli.cli.standard_streams import prepare_standard_streams
from bowcli.errors import BowcliError, DataError
lazy from bowcli.cli.app import build_app
lazy from bowcli.cli.console import Display, print_error
lazy from bowcli.cli.invocation import Invocation
lazy from bowcli.cli.summary import conclude
lazy from bowcli.runtime.machine import keep_freed_memory
lazy from bowcli.settings.options import Settings
lazy from bowcli.settings.shared import Output


def main() -> NoReturn:
    gc.set_threshold(2_000_000)  # frequent collections would only walk records that form no cycles
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads slows NumPy's import
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own takes far more pages
    watch_signals()  # before the lazy imports, so that Ctrl-C finds none to break
    prepare_standard_streams()
    status = 1  # if a fault in bowcli itself ends the run
    atexit.register(lambda: _leave(status))  # the libraries' handlers come later, and so run first
    try:
        build_app(sys.argv[1:], _run)(prog_name="bowcli")
        status = 0
    except SystemExit as exit:
        status = exit.code if isinstance(exit.code, int) else 1
    except BowcliError as error:
        print_error(str(error))
        status = error.exit_status
    sys.exit(status)


def _leave(status: int) -> NoReturn:
    """Spares taking the interpreter apart, which is a twentieth of a small run."""
    try:
        sys.stdout.flush()
    except DataError:  # the write that first failed has said why
        status = status or 1
    sys.stderr.flush()
    os._exit(status)


def _run(command: str, settings: Settings, paths: list[str]) -> None:
    started, display = time.perf_counter(), Display(is_quiet=settings[Output].quiet)
    with cleaned_up_by(display.close):  # the bar starts before the slow imports do
        _run_on(display, started, command, settings, paths)


def _run_on(
    display: Display, started: float, command: str, settings: Settings, paths: list[str]
) -> None:
    try:
        call = Invocation(settings, paths, display)
        keep_freed_memory(call.runtime.budget.heap_block)
        # zlib's checksum takes six times as long, and a third of the time of writing a matrix.
        zipfile.crc32 = zlib_ng.crc32  # type: ignore[attr-defined]
        if call.runtime.scheduler:
            _silence_dask()
        with cleaned_up_by(call.close), call.files.committing():
            import_module(f"bowcli.cli.commands.{command}").run(call)
        display.close()
        conclude(call.report, [file.name for file in call.files.staging.files])
        call.report.facts["time"] = f"{time.perf_counter() - started:.2f} s"
        display.summary(call.report)
    except BrokenPipeError:
        pass  # the reader has all that it wants
    except MemoryError as error:
        raise DataError("Out of memory.\nSet --memory below what the system allows.") from error
    except OSError as error:
        raise DataError(f"{error.filename or command}: {error.strerror or error}.") from error


def _silence_dask() -> None:
    """Its logs and warnings would bury the one message that says what to do."""
    logging.disable(logging.ERROR)
    warnings.filterwarnings("ignore", module="distributed")
