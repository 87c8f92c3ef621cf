"""The declarations of api/c/lamina.h. ctypes releases the GIL during every call."""

import ctypes
from collections.abc import Iterable, Mapping
from ctypes import POINTER, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from lamina_command import offer_zig

from lamina import _errors

MAX_RANK = 8


class Error(ctypes.Structure):
    _fields_ = (("kind", c_int32), ("message", c_char_p))


class Array(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("element_bytes", c_int32),
        ("rank", c_int32),
        ("shape", c_int64 * MAX_RANK),
        ("stride", c_int64 * MAX_RANK),
    )


class Progress(ctypes.Structure):
    _fields_ = (("done", c_int64), ("steps", c_int64), ("seconds", c_double))


Observer = ctypes.CFUNCTYPE(ctypes.c_int, POINTER(Progress))


_FALLIBLE = POINTER(Error)
_STRINGS = POINTER(c_char_p)
# The result, and then the arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "lamina_version": (c_char_p,),
    "lamina_error_free": (None, POINTER(Error)),
    "lamina_compile_observed": (
        *(_FALLIBLE, c_char_p, c_size_t, c_char_p, _STRINGS),
        *(Observer, c_void_p, POINTER(c_void_p)),
    ),
    "lamina_operator_describe": (c_char_p, c_void_p),
    "lamina_operator_free": (None, c_void_p),
    "lamina_run_create": (_FALLIBLE, c_void_p, POINTER(c_void_p)),
    "lamina_run_trim": (_FALLIBLE, c_void_p, _STRINGS),
    "lamina_run_set": (_FALLIBLE, c_void_p, c_char_p, POINTER(c_double), c_int32),
    "lamina_run_value": (_FALLIBLE, c_void_p, c_char_p, c_double),
    "lamina_run_input": (_FALLIBLE, c_void_p, c_char_p, POINTER(Array)),
    "lamina_run_gpu_input": (_FALLIBLE, c_void_p, c_char_p, POINTER(Array), c_int32, c_void_p),
    "lamina_run_file_as": (_FALLIBLE, c_void_p, c_char_p, c_char_p, _STRINGS),
    "lamina_run_shape": (_FALLIBLE, c_void_p, c_char_p, POINTER(Array)),
    "lamina_run_output": (_FALLIBLE, c_void_p, c_char_p, POINTER(Array)),
    "lamina_run_gpu_output": (_FALLIBLE, c_void_p, c_char_p, POINTER(Array), c_int32, c_void_p),
    "lamina_run_finish": (_FALLIBLE, c_void_p, Observer, c_void_p),
    "lamina_run_differentiate": (_FALLIBLE, c_void_p, _STRINGS),
    "lamina_run_survey": (_FALLIBLE, c_void_p, _STRINGS),
    "lamina_run_shot": (
        *(_FALLIBLE, c_void_p, c_int64, _STRINGS, Observer, c_void_p),
        *(POINTER(c_void_p), POINTER(c_size_t)),
    ),
    "lamina_run_accept": (_FALLIBLE, c_void_p, c_char_p, c_size_t),
    "lamina_run_pull": (_FALLIBLE, c_void_p, Observer, c_void_p),
    "lamina_run_withdraw": (_FALLIBLE, c_void_p),
    "lamina_run_report": (_FALLIBLE, c_void_p, c_char_p, POINTER(c_char_p)),
    "lamina_run_free": (None, c_void_p),
    "lamina_gpu_allocate": (_FALLIBLE, c_int32, c_size_t, POINTER(c_void_p), POINTER(c_void_p)),
    "lamina_gpu_free": (None, c_void_p),
    "lamina_gpu_read": (_FALLIBLE, POINTER(Array), c_int32, c_void_p, c_void_p),
    "lamina_file_open": (_FALLIBLE, c_char_p, _STRINGS, POINTER(c_void_p)),
    "lamina_file_describe": (c_char_p, c_void_p),
    "lamina_file_read": (_FALLIBLE, c_void_p, POINTER(Array)),
    "lamina_file_shot": (_FALLIBLE, c_void_p, c_int64, POINTER(Array), POINTER(Array)),
    "lamina_file_free": (None, c_void_p),
    "lamina_write": (_FALLIBLE, c_char_p, POINTER(Array), POINTER(Array), _STRINGS),
    "lamina_plot": (_FALLIBLE, POINTER(Array), c_char_p, _STRINGS),
}


def _load() -> ctypes.CDLL:
    package = Path(__file__).absolute().parent
    root = package.parent.parent
    # A wheel, a test's runfiles, and a checkout.
    for folder in (package / "lib", root / "api/c", root / "bazel-bin/api/c"):
        if (path := folder / "liblamina.so").exists():
            loaded = ctypes.CDLL(str(path))
            for name, (result, *arguments) in _SIGNATURES.items():
                function = getattr(loaded, name)
                function.restype, function.argtypes = result, arguments
            return loaded
    raise ImportError(
        "liblamina.so is missing: install lamina-stencil with pip, "
        "or in a checkout run `tools/bazel build //python:lamina`"
    )


offer_zig()
library = _load()


def version() -> str:
    return library.lamina_version().decode()


def check(error: Any, keywords: Mapping[str, str] | None = None) -> None:
    """Raises what a function returned, unless it is null."""
    if error:
        kind, message = error.contents.kind, error.contents.message
        library.lamina_error_free(error)
        raise _errors.exception(kind, message.decode(errors="replace"), keywords or {})


def encode(argument: str, text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"'{argument}' holds a null character")
    return text.encode(errors="surrogateescape")


def option_list(options: Iterable[tuple[str, object]]) -> ctypes.Array[c_char_p]:
    """Leaves out those whose value is None."""
    items = [encode(key, f"{key}={value}") for key, value in options if value is not None]
    return (c_char_p * (len(items) + 1))(*items, None)


class Handle(c_void_p):
    """A pointer that its subclass frees, even if the call that set it was interrupted."""

    _free: Any

    def __del__(self) -> None:
        self._free(self)


class OperatorHandle(Handle):
    _free = library.lamina_operator_free


class FileHandle(Handle):
    _free = library.lamina_file_free


class GpuMemoryHandle(Handle):
    _free = library.lamina_gpu_free


class RunHandle(Handle):
    _free = library.lamina_run_free
