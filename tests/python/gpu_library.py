"""Stands in for PyTorch or CuPy: it makes and takes DLPack capsules on the fake driver.

It works on streams of its own, whose work runs only when something waits for it.
"""

import ctypes
import functools
import os
import struct
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p, py_object
from typing import ClassVar

import numpy as np

driver = ctypes.CDLL(os.environ["LAMINA_CUDA_DRIVER"])
driver.FirstViolationOfFakeDriver.restype = c_char_p
driver.HostBytesOfFakeDriver.restype = c_size_t

_NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
_USED = {False: b"used_dltensor", True: b"used_dltensor_versioned"}
_TENSOR, _HEAD, _TAIL = struct.Struct("QiiiBBHQQQ"), struct.Struct("IIQQQ"), struct.Struct("QQ")
_Deleter = ctypes.CFUNCTYPE(None, c_void_p)


def _python(name, *types):
    return ctypes.PYFUNCTYPE(*types)((f"PyCapsule_{name}", ctypes.pythonapi))


class Gpu:
    def __init__(self, number):
        device, self.context, self.stream, self.event = c_int(), c_void_p(), c_void_p(), c_void_p()
        self._bare("cuInit", 0)
        self._bare("cuDeviceGet", byref(device), number)
        self._bare("cuDevicePrimaryCtxRetain", byref(self.context), device)
        self("cuStreamCreate", byref(self.stream), 1)
        self("cuEventCreate", byref(self.event), 0)

    @staticmethod
    def _bare(name, *arguments):
        address = c_void_p()
        driver.cuGetProcAddress_v2(name.encode(), byref(address), 12000, c_uint64(0), None)
        assert ctypes.CFUNCTYPE(c_int)(address.value)(*arguments) == 0, name

    def __call__(self, name, *arguments):
        self._bare("cuCtxPushCurrent", self.context)
        self._bare(name, *arguments)
        self._bare("cuCtxPopCurrent", byref(c_void_p()))

    def start_reading(self, address, values):
        size = c_size_t(values.nbytes)
        self("cuMemcpyDtoHAsync", values.ctypes, c_uint64(address), size, self.stream)

    def wait(self):
        self("cuStreamSynchronize", self.stream)


gpu_of = functools.cache(Gpu)


class Tensor:
    """A view of a GPU's copy of `base`. The copy is still under way."""

    made: ClassVar[list] = []  # None is freed, since the driver and capsules hold addresses.

    def __init__(self, base, view=lambda whole: whole, gpu=0, **claims):
        """`claims` replace what the capsule would say."""
        self._base, self._gpu = np.array(base, order="C"), gpu_of(gpu)
        self._view = view(self._base)
        self._start = c_uint64()
        size = c_size_t(max(self._base.nbytes, 1))
        self._gpu("cuMemAlloc", byref(self._start), size)
        self._gpu("cuMemcpyHtoDAsync", self._start, self._base.ctypes, size, self._gpu.stream)
        code = {"i": 0, "f": 2, "c": 5}[self._base.dtype.kind]
        self._claims = {"kind": 2, "number": gpu, "code": code, "major": 1, "flags": 0} | claims
        self._kept = []
        self.exported = self.deleted = 0
        self.made.append(self)

    @property
    def address(self):
        return self._start.value + self._view.ctypes.data - self._base.ctypes.data

    def whole(self):
        """All of its base, as it is now."""
        values = np.empty_like(self._base)
        self._gpu.start_reading(self._start.value, values)
        self._gpu.wait()
        return values

    def __dlpack_device__(self):
        return self._claims["kind"], self._claims["number"]

    def __dlpack__(self, *, stream=None, max_version=None):
        assert stream is not None and stream not in (-1, 0)
        self._gpu("cuEventRecord", self._gpu.event, self._gpu.stream)
        self._gpu("cuStreamWaitEvent", c_void_p(stream), self._gpu.event, 0)
        view, claims, versioned = self._view, self._claims, max_version is not None
        shape = np.array(view.shape, np.int64)
        strides = np.array(view.strides, np.int64) // view.itemsize
        tensor = _TENSOR.pack(
            claims.get("data", self._start.value),
            *self.__dlpack_device__(),
            *(view.ndim, claims["code"], 8 * view.itemsize, 1, shape.ctypes.data),
            0 if view.flags.c_contiguous and not versioned else strides.ctypes.data,
            self.address - self._start.value,
        )

        @_Deleter
        def deleter(_managed):
            self.deleted += 1

        @_Deleter
        def destructor(capsule):
            if _python("IsValid", c_int, c_void_p, c_char_p)(capsule, _NAMES[versioned]):
                deleter(None)

        delete = ctypes.cast(deleter, c_void_p).value
        head = _HEAD.pack(claims["major"], 0, 0, delete, claims["flags"])
        managed = head + tensor if versioned else tensor + _TAIL.pack(0, delete)
        self._kept.append((shape, strides, deleter, destructor, managed))
        self.exported += 1
        new = _python("New", py_object, c_char_p, c_char_p, _Deleter)
        return new(managed, _NAMES[versioned], destructor)


class OldTensor(Tensor):
    """From before DLPack 1.0."""

    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream=stream)


class Taken:
    """What a consumer holds of a dense array."""

    def __init__(self, array, *, versioned):
        self._gpu = gpu_of(array.__dlpack_device__()[1])
        more = {"max_version": (1, 1)} if versioned else {}
        capsule = array.__dlpack__(stream=self._gpu.stream.value, **more)
        get = _python("GetPointer", c_void_p, py_object, c_char_p)
        self._managed = get(capsule, _NAMES[versioned])
        _python("SetName", c_int, py_object, c_char_p)(capsule, _USED[versioned])
        if versioned:
            managed = ctypes.string_at(self._managed, _HEAD.size + _TENSOR.size)
            major, _, _, self._deleter, flags = _HEAD.unpack_from(managed)
            assert (major, flags) == (1, 0)
        else:
            managed = ctypes.string_at(self._managed, _TENSOR.size + _TAIL.size)
            _, self._deleter = _TAIL.unpack_from(managed, _TENSOR.size)
        tensor = _TENSOR.unpack_from(managed, _HEAD.size if versioned else 0)
        data, kind, number, rank, code, bits, lanes, shape, strides, offset = tensor
        assert (kind, number, code, lanes) == (*array.__dlpack_device__(), 2, 1)

        def sizes(address):
            return (ctypes.c_int64 * rank).from_address(address)[:] if rank else []

        self.address = data + offset
        self._values = np.zeros(sizes(shape), f"f{bits // 8}")
        assert not strides or sizes(strides) == [8 * n // bits for n in self._values.strides]

    def start_reading(self):
        self._gpu.start_reading(self.address, self._values)

    def values(self):
        self._gpu.wait()
        return self._values

    def delete(self):
        _Deleter(self._deleter)(self._managed)
