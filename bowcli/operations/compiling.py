"""Gets a run's loops compiled, and tells the user why that takes a few seconds more."""

from collections.abc import Callable, Sequence

from bowcli.loops.machine_code import fetched_ahead, load, were_ever_compiled
from bowcli.report import Report
from bowcli.runtime.resources import Runtime


def expect_loops(loops: Sequence[Callable[..., int]], runtime: Runtime) -> None:
    """Lets them compile beside the run's other work, where there is a core for that."""
    if runtime.budget.jobs > 1 and not runtime.scheduler and not were_ever_compiled(loops):
        runtime.cleanup.enter_context(fetched_ahead(loops))


def prepare_loops(
    loops: Sequence[Callable[..., int]], what: str, runtime: Runtime, report: Report
) -> None:
    def explain() -> None:
        runtime.progress(f"Compiling {what}, only this once", 0, None)
        report.facts["compiled"] = f"{what} for this processor; later runs start sooner"

    load(loops, explain)
