"""A program that compiles one module's `LOOPS` with Numba, and writes out their machine code.

A loop may not allocate, use a closure, or do arithmetic on whole arrays.
"""

import gc
import inspect
import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

gc.disable()  # which saves a fifth of the time, imports included
for unused in ("scipy", "cffi", "yaml"):  # Numba would load them, if they are installed
    sys.modules[unused] = None  # type: ignore[assignment]

import numba  # noqa: E402
from llvmlite import binding as llvm  # noqa: E402
from numba.core import codegen, entrypoints, inline_closurecall, postproc  # noqa: E402
from numba.core.typing import npydecl  # noqa: E402
from numba.extending import register_jitable  # noqa: E402

from bowcli.loops.machine_code import dtype_of, parameter_kinds, this_machine  # noqa: E402

# Without Numba's runtime and without exceptions, the code calls nothing of Numba's or Python's.
# Its rewrites change nothing in such plain loops, and only take time.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_rewrites": True}
MOST_INLINED_BLOCKS = 30  # a larger function gains nothing, and is optimised again in each caller


def machine_code(loops: tuple[Callable[..., int], ...]) -> bytes:
    translated = _only_translate()
    for function in _with_helpers(loops):
        register_jitable(no_cfunc_wrapper=True, **OPTIONS)(function)
    exported = {_as_c_function(loop): loop.__name__ for loop in loops}
    module, *others = translated
    for other in others:
        module.link_in(other)
    for function in module.functions:
        if function.name in exported:
            function.name = exported[function.name]
        elif not function.is_declaration:
            function.linkage = "internal"
            if len(list(function.blocks)) > MOST_INLINED_BLOCKS:
                function.add_function_attribute("noinline")
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization, tuning.loop_unrolling = True, False
    builder = llvm.create_pass_builder(this_machine(), tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(this_machine().emit_object(module))


def _only_translate() -> list[Any]:
    """Turns off much of Numba's work, which these loops do not need.

    Gives a list, to which Numba then adds an LLVM module for each function that it translates.
    """
    translated: list[Any] = []
    codegen.CPUCodeLibrary.add_llvm_module = lambda _, module: translated.append(module)
    for owner, step in (
        # All functions are linked and optimised together afterwards, and run in another process.
        (codegen.CPUCodeLibrary, "add_linking_library"),
        (codegen.CPUCodeLibrary, "_optimize_final_module"),
        (codegen.JITCPUCodegen, "_add_module"),
        (codegen.JITCPUCodegen, "set_env"),
        # These serve only what a loop may not use, and other packages' extensions.
        (postproc.PostProcessor, "run"),
        (inline_closurecall.InlineClosureCallPass, "run"),
        (npydecl.NumpyRulesArrayOperator, "generic"),
        (entrypoints, "init_all"),
    ):
        setattr(owner, step, lambda *_, **__: None)
    return translated


def _with_helpers(loops: tuple[Callable[..., int], ...]) -> list[Any]:
    """The loops, and every function that they call, directly or not."""
    found: list[Any] = list(loops)
    for function in found:  # the list grows on the way
        for name in function.__code__.co_names:
            named = function.__globals__.get(name)
            if inspect.isfunction(named) and named not in found:
                found.append(named)
    return found


def _as_c_function(loop: Callable[..., int]) -> str:
    """Translates a C function that takes each tuple's fields separately, and gives its name."""
    types: list[Any] = []
    names: dict[str, Any] = {"loop": loop}

    def expression(kind: Any) -> str:
        if hasattr(kind, "_fields"):
            names[kind.__name__] = kind
            return f"{kind.__name__}({', '.join(map(expression, kind.__annotations__.values()))})"
        if kind in (int, float):
            types.append(numba.int64 if kind is int else numba.float64)
        else:
            types.append(numba.types.CPointer(getattr(numba, dtype_of(kind))))
        return f"field{len(types) - 1}"

    arguments = ", ".join(map(expression, parameter_kinds(loop)))
    fields = ", ".join(f"field{number}" for number in range(len(types)))
    entry = eval(f"lambda {fields}: loop({arguments})", names)
    return str(numba.cfunc(numba.int64(*types), **OPTIONS)(entry).native_name)


def _main() -> None:
    sys.stdout.buffer.write(machine_code(import_module(sys.argv[1]).LOOPS))
    sys.stdout.flush()
    os._exit(0)  # tidying up would add a tenth to the time


if __name__ == "__main__":
    # Python maps and unmaps its stack in small blocks, which Numba's deep calls would cross some
    # 70,000 times. A huge first frame makes it map one large block, with room to spare.
    _main.__code__ = _main.__code__.replace(co_stacksize=1 << 17)
    _main()
