"""Takes other libraries' arrays by DLPack, wherever they lie among a call's arguments."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lamina import _device_array, _dlpack
from lamina._device_array import DeviceArray


def _is_foreign(value: object) -> bool:
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray | DeviceArray)


def _take(array: Any, to_fill: bool) -> object:
    if getattr(array, "is_neg", bool)():
        raise BufferError("PyTorch would leave out its negation, so call resolve_neg()")
    kind = array.__dlpack_device__()[0]
    if kind in _dlpack.ON_CUDA:
        return _device_array.borrow(array, to_fill=to_fill)
    if kind not in _dlpack.ON_HOST:
        raise BufferError(
            f"its device is of kind {int(kind)}, so move it to the CPU or to a CUDA GPU"
        )
    return array if hasattr(array, "__array__") and not to_fill else np.from_dlpack(array)


def adopt(argument: object, value: Any, *, to_fill: bool = False) -> Any:
    """The same value, list or dict, with only DeviceArrays and arrays that NumPy can read."""
    if isinstance(value, Mapping):
        return {key: adopt(key, item, to_fill=to_fill) for key, item in value.items()}
    if isinstance(value, list | tuple) and any(map(_is_foreign, value)):
        return [adopt(argument, item) for item in value]
    if not _is_foreign(value):
        return value
    try:
        return _take(value, to_fill)
    except (BufferError, RuntimeError) as error:
        # Some libraries, such as JAX, copy any array to the host when NumPy asks for it.
        if hasattr(value, "__array__") and not to_fill:
            with contextlib.suppress(TypeError, RuntimeError):
                return np.asarray(value)
        raise TypeError(f"'{argument}' cannot be taken by DLPack: {error}") from None


def gpus_of(adopted: object) -> Iterator[int]:
    """The GPU of each array that lies on one."""
    if isinstance(adopted, DeviceArray):
        yield adopted.gpu
    elif isinstance(adopted, dict | list | tuple):
        for item in adopted.values() if isinstance(adopted, dict) else adopted:
            yield from gpus_of(item)
