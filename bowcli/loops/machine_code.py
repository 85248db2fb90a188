"""Runs a module's `LOOPS` as machine code, which `compiler` makes once and a cache then keeps.

Numba has a cache of its own, but loading Numba takes half a second, and this takes a twentieth.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from glob import escape, glob
from pathlib import Path
from threading import Lock
from typing import Any, cast
from zlib import crc32
lazy from subprocess import DEVNULL, PIPE, Popen

lazy from llvmlite import binding as llvm

from bowcli.errors import DataError

_lock = Lock()
_engines: dict[str, Any] = {}  # by module
_coming: dict[str, bytes | Popen[bytes]] = {}  # by module: its code, or the process that makes it


def load(loops: Sequence[Callable[..., int]], before_compiling: Callable[[], None]) -> None:
    """Makes these loops' modules ready. Those not in the cache are compiled side by side."""
    with _lock, fetched_ahead(loops):
        coming = {module: _coming[module] for module in _unloaded_modules(loops)}
        if not all(isinstance(own, bytes) for own in coming.values()):
            before_compiling()
        for module, own in coming.items():
            _engines[module] = _engine(own if isinstance(own, bytes) else _code_from(own, module))


@contextmanager
def fetched_ahead(loops: Sequence[Callable[..., int]]) -> Iterator[None]:
    """Reads or starts to compile these loops' code, for a `load` within the block."""
    with ExitStack() as stack:
        for module in _unloaded_modules(loops).difference(_coming):
            _coming[module] = _cached_code(module) or stack.enter_context(_compiler(module))
            stack.callback(_coming.pop, module)
        yield


def _unloaded_modules(loops: Sequence[Callable[..., int]]) -> set[str]:
    return {loop.__module__ for loop in loops}.difference(_engines)


def compiled[Loop: Callable[..., int]](loop: Loop) -> Loop:
    """The loop as machine code, which releases the interpreter's lock while it runs."""
    load([loop], lambda: None)
    address = _engines[loop.__module__].get_function_address(loop.__name__)
    function, kinds = ctypes.CFUNCTYPE(ctypes.c_int64)(address), parameter_kinds(loop)

    def call(*arguments: Any) -> int:
        fields: list[Any] = []
        for kind, argument in zip(kinds, arguments, strict=True):
            fields += _fields(kind, argument)
        return int(function(*fields))

    return cast(Loop, call)


def as_it_is[Loop: Callable[..., int]](loop: Loop) -> Loop:
    """In place of `compiled`, for a small job."""
    return loop


def parameter_kinds(loop: Callable[..., int]) -> list[Any]:
    return [kind for name, kind in loop.__annotations__.items() if name != "return"]


def dtype_of(kind: Any) -> str:
    """For one of the array types in `kinds`."""
    return str(kind.__value__.__metadata__[0])


def _fields(kind: Any, value: Any) -> Iterator[Any]:
    """A tuple goes as its fields, and an array as its address."""
    if kind is int:
        yield ctypes.c_int64(value)
    elif kind is float:
        yield ctypes.c_double(value)
    elif isinstance(value, tuple):
        for pair in zip(kind.__annotations__.values(), value, strict=True):
            yield from _fields(*pair)
    elif value.dtype == dtype_of(kind) and value.flags.c_contiguous:
        yield ctypes.c_void_p(value.ctypes.data)
    else:
        raise TypeError(f"Expected a contiguous array of {dtype_of(kind)}.")


def this_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(*_processor(), opt=3, jit=True)


def _processor() -> tuple[str, str]:
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _engine(code: bytes) -> Any:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), this_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return engine


def were_ever_compiled(loops: Sequence[Callable[..., int]]) -> bool:
    """For any kind of machine. Telling which kind takes LLVM, and so 50 MB."""
    stems = (_cache_stem(loop.__module__) for loop in loops)
    return all(glob(f"{escape(str(stem))}-*") for stem in stems)


@cache
def _cache_file(module: str) -> Path:
    """Named after all that the code depends on: machines of several kinds may share a home."""
    machine = repr((llvm.get_process_triple(), _processor(), llvm.llvm_version_info)).encode()
    return Path(f"{_cache_stem(module)}-{crc32(machine):08x}")


@cache
def _cache_stem(module: str) -> Path:
    package = Path(__file__).parent.parent
    folders = (package / name for name in (module.split(".")[1], "loops", "arrays"))
    source = b"".join(file.read_bytes() for own in folders for file in sorted(own.glob("*.py")))
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(root, "bowcli", f"{module}-{crc32(source):08x}")


def _cached_code(module: str) -> bytes:
    """Empty if there is none. Damaged code would crash the process, so it ends with a checksum."""
    with suppress(OSError):
        content = _cache_file(module).read_bytes()
        if content == _sealed(content[:-8]):
            return content[:-8]
    return b""


def _sealed(code: bytes) -> bytes:
    return code + b"%08x" % crc32(code)


@contextmanager
def _compiler(module: str) -> Iterator[Popen[bytes]]:
    """It is another process, so that Numba's memory and our changes to it stay out of this one."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    command = [sys.executable, "-P", "-m", f"{__package__}.compiler", module]
    environment = inherited | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()  # if the run ended before it needed the code


def _code_from(compiler: Popen[bytes], module: str) -> bytes:
    code, errors = compiler.communicate()
    if compiler.returncode:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise DataError(f"Cannot compile {module}: {cause}\nInstall Numba again.")
    with suppress(OSError):  # the run goes on without a cache
        _cache_file(module).parent.mkdir(parents=True, exist_ok=True)
        _cache_file(module).write_bytes(_sealed(code))
    return code
