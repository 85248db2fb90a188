"""Tells the user why the first large run of a kind takes a few seconds more."""

from collections.abc import Callable, Sequence

from bowcli.loops.machine_code import load
from bowcli.report import Report
from bowcli.runtime.resources import Runtime


def prepare_loops(
    loops: Sequence[Callable[..., int]], what: str, runtime: Runtime, report: Report
) -> None:
    def explain() -> None:
        runtime.progress(f"Compiling {what}, only this once", 0, None)
        report.facts["compiled"] = f"{what} for this processor; later runs start sooner"

    load(loops, explain)
