"""Arrays in a GPU's memory."""

import ctypes
import math
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lamina import _dlpack
from lamina._library import MAX_RANK, Array, GpuMemoryHandle, check, library


def _dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


class DeviceArray:
    """A result on a GPU. It does not depend on the run or the operator that made it.

    `torch.from_dlpack`, `cupy.from_dlpack` and `jax.dlpack.from_dlpack` share its memory.
    `numpy.asarray` copies it to the host, and so does pickling.
    """

    def __init__(self, owner: object, gpu: int, layout: Array) -> None:
        """`owner` keeps the memory alive."""
        self._owner = owner
        self._gpu = gpu
        self._layout = layout

    @property
    def gpu(self) -> int:
        """The driver's number of the GPU that it lies on."""
        return self._gpu

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._layout.shape[: self.ndim])

    @property
    def ndim(self) -> int:
        return int(self._layout.rank)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"f{self._layout.element_bytes}")

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<lamina.DeviceArray of {self.dtype} on GPU {self.gpu}, with shape {self.shape}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(f"the array is on GPU {self.gpu}, so NumPy needs a copy")
        values = np.empty(self.shape, self.dtype)
        check(library.lamina_gpu_read(self._layout, self.gpu, None, values.ctypes.data))
        return np.asarray(values, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (np.asarray(self),)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CUDA, self.gpu

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """No `stream` has to wait, since a run returns only once its results are written."""
        device = self.__dlpack_device__()
        if dl_device == (_dlpack.CPU, 0) and copy is not False:
            return _dlpack.export(np.asarray(self), dl_device, max_version, _dlpack.IS_COPIED)
        if copy or dl_device not in (None, device):
            raise BufferError(
                f"the array can be shared on GPU {self.gpu}, or copied to the CPU: "
                "for any other copy, share it first"
            )
        layout = self._layout
        interface = {
            "version": 3,
            "data": (layout.data or 0, False),
            "typestr": self.dtype.str,
            "shape": self.shape,
            "strides": tuple(n * layout.element_bytes for n in layout.stride[: self.ndim]),
        }
        memory = SimpleNamespace(owner=self._owner, __array_interface__=interface)
        return _dlpack.export(memory, device, max_version)


def empty(name: str, shape: Sequence[int], dtype: DTypeLike, gpu: int) -> DeviceArray:
    size = np.dtype(dtype).itemsize
    data, memory = ctypes.c_void_p(), GpuMemoryHandle()
    try:
        check(library.lamina_gpu_allocate(gpu, math.prod(shape) * size, data, memory))
    except MemoryError:
        raise MemoryError(
            f"GPU {gpu} has no room for '{name}', of shape {tuple(shape)}: "
            "give on_device=False, or ask for fewer outputs"
        ) from None
    layout = Array(data, size, len(shape), tuple(shape), _dense_strides(shape))
    return DeviceArray(memory, gpu, layout)


def borrow(array: object, *, to_fill: bool) -> DeviceArray:
    """Shares another library's memory. BufferError says why that cannot be done."""
    capsule, tensor, flags = _dlpack.borrow(array)
    kind = _dlpack.TYPE_NAMES.get(tensor.type_code)
    if kind != "float" or tensor.bits not in (16, 32, 64) or tensor.lanes != 1:
        held = f"{kind}{tensor.bits}" if kind and tensor.lanes == 1 else "an unusual type"
        raise BufferError(f"it holds {held} on a GPU, so convert it to float32 or float64")
    if tensor.rank > MAX_RANK:
        raise BufferError(f"it has {tensor.rank} axes, but at most {MAX_RANK} are allowed")
    if to_fill and flags & (_dlpack.READ_ONLY | _dlpack.IS_COPIED):
        raise BufferError("it is read-only, so give an array that can be written")
    shape = tuple(tensor.shape[: tensor.rank])
    strides = tuple(tensor.strides[: tensor.rank]) if tensor.strides else _dense_strides(shape)
    layout = Array(tensor.data + tensor.byte_offset, tensor.bits // 8, tensor.rank, shape, strides)
    return DeviceArray(capsule, tensor.device_number, layout)


def first_rows(array: DeviceArray, rows: int) -> DeviceArray:
    layout = Array.from_buffer_copy(array._layout)
    layout.shape[0] = rows
    return DeviceArray(array._owner, array.gpu, layout)
