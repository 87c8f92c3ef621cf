"""DLPack's structs, and the capsules that hold them."""

import contextlib
import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64
from typing import Any

import numpy as np

# The kinds of device. Pinned memory is the host's, and managed memory a GPU's.
CPU, CUDA = 1, 2
ON_HOST = (CPU, 3, 11)
ON_CUDA = (CUDA, 13)
# The codes of types.
TYPE_NAMES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
# The flags.
READ_ONLY, IS_COPIED = 1, 2

_VERSION = (1, 0)
_DEFAULT_STREAM = 1


class Tensor(ctypes.Structure):
    """DLTensor, which also starts what an unversioned capsule holds."""

    _fields_ = (
        ("data", c_uint64),
        ("device_kind", c_int32),
        ("device_number", c_int32),
        ("rank", c_int32),
        ("type_code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Versioned(ctypes.Structure):
    """DLManagedTensorVersioned."""

    _fields_ = (
        ("major", c_uint32),
        ("minor", c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


def _of_python(name: str, result: Any) -> Any:
    """A prototype of our own, since other modules change those of `ctypes.pythonapi`."""
    return ctypes.PYFUNCTYPE(result, ctypes.py_object, c_char_p)((name, ctypes.pythonapi))


_is_named = _of_python("PyCapsule_IsValid", ctypes.c_int)
_pointer = _of_python("PyCapsule_GetPointer", ctypes.c_void_p)


def _contents(capsule: object) -> Tensor | Versioned:
    for name, struct in ((b"dltensor_versioned", Versioned), (b"dltensor", Tensor)):
        if _is_named(capsule, name):
            return struct.from_address(_pointer(capsule, name))
    raise BufferError(f"its __dlpack__ gave {type(capsule).__name__}, and no unused capsule")


def _capsule_of(array: Any, version: tuple[int, int] | None, **more: Any) -> object:
    # A producer from before DLPack 1.0 does not know the keyword.
    with contextlib.suppress(TypeError):
        return array.__dlpack__(max_version=version, **more)
    return array.__dlpack__(**more)


def borrow(array: object) -> tuple[object, Tensor, int]:
    """A GPU array's capsule, tensor and flags. It is ready once the default stream is.

    The capsule is not marked as used. It therefore keeps the array alive, and calls the
    deleter itself when it is dropped, whatever has gone wrong by then.
    """
    capsule = _capsule_of(array, _VERSION, stream=_DEFAULT_STREAM)
    held = _contents(capsule)
    if isinstance(held, Tensor):
        return capsule, held, 0
    if held.major != _VERSION[0]:
        raise BufferError(f"it is of DLPack {held.major}.{held.minor}, and Lamina reads 1")
    return capsule, held.tensor, held.flags


def export(
    memory: object, device: tuple[int, int], version: tuple[int, int] | None, flags: int = 0
) -> object:
    """A capsule that keeps `memory` alive. That has an `__array_interface__`, and is not read.

    NumPy makes the capsule, because its deleter is C code, which is safe on any thread, during
    an exception and after Python has ended. Only the device has to be put right.
    """
    capsule = _capsule_of(np.asarray(memory), version)
    held = _contents(capsule)
    if isinstance(held, Versioned):
        held.flags |= flags
        held = held.tensor
    held.device_kind, held.device_number = device
    return capsule
