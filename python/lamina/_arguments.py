"""Checks Python's values, and puts them in the forms that the library takes."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lamina._device_array import DeviceArray
from lamina._foreign import adopt
from lamina._library import MAX_RANK, Array

_NATIVE = (np.dtype(np.float32), np.dtype(np.float64))


def real_array(argument: str, value: object) -> NDArray[Any]:
    """On the host."""
    value = adopt(argument, value)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"'{argument}' is not an array: {error}") from None
    if array.dtype.kind not in "biuf":
        found = array.dtype if isinstance(value, np.ndarray) else type(value).__name__
        raise TypeError(f"'{argument}' must hold real numbers, not {found}")
    if array.ndim > MAX_RANK:
        raise ValueError(f"'{argument}' has {array.ndim} axes, but at most {MAX_RANK} are allowed")
    if type(value) is not np.ndarray and np.ma.is_masked(value):
        raise ValueError(f"'{argument}' has masked values")
    return array


def numbers(argument: str, value: object) -> list[float]:
    """One number, or a sequence of them."""
    if isinstance(value, int | float) and abs(value) < 1e300:
        return [value]
    array = real_array(argument, value)
    if array.ndim > 1 or array.size == 0:
        raise ValueError(f"'{argument}' must be a number or a list of numbers, not {value!r}")
    return array.ravel().tolist()


def can_lend(array: NDArray[Any]) -> bool:
    return array.dtype in _NATIVE and array.flags.aligned


def lendable(array: NDArray[Any]) -> NDArray[Any]:
    """`array` itself if the library can read it, and otherwise a copy that it can."""
    if can_lend(array):
        return array
    with np.errstate(over="ignore"):  # The library names the value that did not fit.
        return array.astype(np.float32 if np.can_cast(array.dtype, np.float32) else np.float64)


def input_array(argument: str, value: object) -> NDArray[Any] | DeviceArray:
    """What the library can read. It stays on its GPU, unless it is one number or of float16."""
    if isinstance(value, DeviceArray) and value.ndim > 0 and value.dtype in _NATIVE:
        return value
    return lendable(real_array(argument, value))


def detached(value: object, destinations: Sequence[NDArray[Any]]) -> object:
    """An input, read into memory if a destination maps its file at other addresses.

    The library cannot see that overlap, and would read frames that it has replaced.
    """
    path = value.filename if isinstance(value, np.memmap) else value
    for array in destinations:
        mapped = getattr(array, "filename", None)
        if not mapped or not isinstance(path, str | os.PathLike):
            continue
        if not (os.path.isfile(path) and os.path.isfile(mapped) and os.path.samefile(path, mapped)):
            continue
        if not isinstance(value, np.memmap):
            return np.load(path)
        if not np.may_share_memory(value, array):
            return np.array(value)
    return value


def describe(array: NDArray[Any]) -> Array:
    """It does not keep `array` alive."""
    size = array.itemsize
    strides = tuple([stride // size for stride in array.strides])
    return Array(array.ctypes.data, size, array.ndim, array.shape, strides)


def check_destination(name: str, array: object) -> None:
    if isinstance(array, DeviceArray):
        return
    if not isinstance(array, np.ndarray) or array.dtype.kind != "f":
        found = array.dtype if isinstance(array, np.ndarray) else type(array).__name__
        raise TypeError(f"out['{name}'] must be an array of floats, not {found}")
    if not array.flags.writeable:
        raise ValueError(f"out['{name}'] is read-only")
    if array.ndim > MAX_RANK:
        raise ValueError(f"out['{name}'] has {array.ndim} axes, which no output has")
