"""Machine code for the few loops that numpy cannot express.

A kernel is a plain Python function of one named tuple of whole numbers and flat arrays, and allocates nothing.
numba compiles it once, and the object code is stored. Later processes load that through llvmlite alone, which
takes a fraction of the time that importing numba does. numba's own cache would not do: it is tied to one
processor and to the dates of source files, so it cannot be shipped in a bundle.
"""

import ctypes
import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, TypeAlias, TypeVar, get_type_hints

import numpy as np
from numpy.typing import NDArray

from dagstudio import progress
from dagstudio.disk import write_bytes
from dagstudio.graph import DagStudioError

Reals: TypeAlias = NDArray[np.float64]
Longs: TypeAlias = NDArray[np.int64]
Ints: TypeAlias = NDArray[np.int32]
Words: TypeAlias = NDArray[np.uint64]
Arguments = TypeVar("Arguments", bound=tuple[Any, ...])

FOLDER = "machine_code"  # in this package, and at the top of the bundle
_ENTRY = "dagstudio_kernel"
_ELEMENTS: dict[object, str] = {Reals: "float64", Longs: "int64", Ints: "int32", Words: "uint64"}
_lock = threading.Lock()


class Kernel(Generic[Arguments]):
    def __init__(self, function: Callable[[Arguments], None]) -> None:
        self.function: Any = function
        self.file_name = f"{function.__name__}.o"

    def bound(self, arguments: Arguments) -> Callable[[], None]:
        """A call of the machine code on these arrays, which it reads and writes in place."""
        self.load()
        packed = np.array(list(_fields(arguments)), np.int64)
        return partial(_call, self._address, packed.ctypes.data, (packed, arguments))

    def load(self) -> None:
        with _lock:
            if not hasattr(self, "_address"):
                llvm, machine = _machine()
                code = self._stored() or self._compiled_and_stored()
                self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
                self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                self._engine.finalize_object()
                signature = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
                self._address = signature(self._engine.get_function_address(_ENTRY))

    @cached_property
    def _paths(self) -> list[Path]:
        """Beside the source or, where that is read-only, in the user's cache."""
        if hasattr(sys, "frozen"):
            return [Path(getattr(sys, "_MEIPASS", ""), FOLDER, self.file_name)]
        sources = sorted({__file__, *(one.__code__.co_filename for one in _called_from(self.function))})
        version = hashlib.sha256(b"".join(Path(source).read_bytes() for source in sources)).hexdigest()
        name = f"{sys.platform}-{_processor()}-{version[:16]}-{self.file_name}"
        return [Path(__file__).with_name(FOLDER) / name, _cache_folder() / name]

    def _stored(self) -> bytes | None:
        for path in self._paths:
            with suppress(OSError):
                content = path.read_bytes()
                if hashlib.sha256(content[:-32]).digest() == content[-32:]:
                    return content[:-32]
        return None

    def file_content(self) -> bytes:
        """The object code and its checksum, as damaged code would crash the process."""
        code = self._stored() or _object_code(self.function)
        return code + hashlib.sha256(code).digest()

    def _compiled_and_stored(self) -> bytes:
        if hasattr(sys, "frozen"):
            raise DagStudioError(f"The file {self._paths[0]} is missing or damaged. Copy the bundle again.")
        progress.report(progress.Progress("Finishing the installation, which is needed only once"))
        content = self.file_content()
        for path in self._paths:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_bytes(path, content)
                break
        return content[:-32]


def _call(address: Callable[[int], None], packed: int, _kept_alive: object) -> None:
    address(packed)


def _cache_folder() -> Path:
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    named = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(named or os.path.expanduser(usual), "dagstudio")


def _fields(arguments: Any) -> Iterator[int]:
    """As a C structure holds them. Machine code checks no types, so they are checked here."""
    for value, (name, kind) in zip(arguments, type(arguments).__annotations__.items(), strict=True):
        if isinstance(value, tuple):
            yield from _fields(value)
        elif kind is int:
            yield int(value)
        elif value.dtype == _ELEMENTS[kind] and value.flags.c_contiguous:
            yield value.ctypes.data
        else:
            raise TypeError(f"{name} must be a contiguous array of {_ELEMENTS[kind]}.")


def _called_from(function: Any) -> list[Any]:
    found = [function]
    for caller in found:
        named = (caller.__globals__.get(name) for name in caller.__code__.co_names)
        found += [one for one in named if isinstance(one, FunctionType) and one not in found]
    return found


def _processor() -> str:
    """That of this Python, which the machine may only emulate, as Windows on Arm does."""
    import llvmlite.binding as llvm

    return llvm.get_process_triple().partition("-")[0]


def _machine() -> tuple[Any, Any]:
    """For the oldest processor that numpy runs on, so that the code can be copied and rounds alike everywhere."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    is_intel = _processor() == "x86_64"
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return llvm, target.create_target_machine(
        cpu="x86-64-v2" if is_intel else "", opt=3, reloc="static" if is_intel else "default", jit=True
    )


def _numba_type(kind: Any) -> Any:
    from numba import types

    if kind is int:
        return types.int64
    if kind in _ELEMENTS:
        return types.CPointer(getattr(types, _ELEMENTS[kind]))
    return types.NamedTuple([_numba_type(field) for field in kind.__annotations__.values()], kind)


def optimised_module(function: Any) -> Any:
    """LLVM's form of the function and all that it calls, with nothing left that needs numba or Python."""
    import numba

    options: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
    inner: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled: dict[Any, Any] = {}
    namespaces = {one: dict(one.__globals__) for one in _called_from(function)}
    for one, namespace in namespaces.items():
        copy = FunctionType(one.__code__, namespace, one.__name__)
        compiled[one] = numba.njit(copy, **options, **inner)
    for one, namespace in namespaces.items():
        for name in one.__code__.co_names:
            if isinstance(namespace.get(name), FunctionType):
                namespace[name] = compiled[namespace[name]]
    outermost, kind = compiled[function], next(iter(get_type_hints(function).values()))

    def entry(pointer: Any) -> None:
        outermost(pointer[0])

    callback = numba.cfunc(numba.types.void(numba.types.CPointer(_numba_type(kind))), **options)(entry)
    llvm, machine = _machine()
    module = llvm.parse_assembly(callback.inspect_llvm())
    for defined in (*module.functions, *module.global_variables):
        if defined.name == callback.native_name:
            defined.name = _ENTRY
        elif not defined.is_declaration:
            defined.linkage = "internal"  # This lets LLVM prove that no exception is raised.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
    passes.getModulePassManager().run(module, passes)
    return module


def _object_code(function: Any) -> bytes:
    return bytes(_machine()[1].emit_object(optimised_module(function)))
