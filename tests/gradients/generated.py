"""Builds what `lamina compile --wrt` writes, and calls it with NumPy arrays."""

import ctypes
import subprocess
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_int32, c_int64, c_void_p

import numpy as np

NO_MEMORY = 2


class Buffer(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("element_bytes", c_int32),
        ("rank", c_int32),
        *((name, c_int64 * 8) for name in ("extent", "offset", "stride", "before", "after")),
        ("pad", c_int64 * 6),
        ("gap_begin", c_int64 * 4 * 3),
        ("gap_size", c_int64 * 4 * 3),
    )

    def stored(self):
        """The values, and the indices in the whole that they have."""
        indices = [np.arange(extent) for extent in self.extent[: self.rank]]
        for axis in range(min(self.rank, 3)):
            for begin, size in zip(self.gap_begin[axis], self.gap_size[axis], strict=True):
                indices[axis] = np.setdiff1d(indices[axis], range(begin, begin + size))
        shape = [len(along) for along in indices]
        strides = [stride * self.element_bytes for stride in self.stride[: self.rank]]
        span = self.element_bytes + sum(n * s for n, s in zip(shape, strides, strict=True))
        memory = (ctypes.c_char * span).from_address(self.data)
        values = np.ndarray(shape, f"f{self.element_bytes}", memory, strides=strides)
        return values, np.ix_(*indices)


_KEY = (c_void_p, c_char_p, c_int32, c_int64)
_Lend = CFUNCTYPE(c_int, *_KEY, POINTER(Buffer))
_Seed = CFUNCTYPE(c_int, *_KEY, POINTER(Buffer), POINTER(Buffer))


class _Host(ctypes.Structure):
    _fields_ = (
        ("context", c_void_p),
        ("input", _Lend),
        ("seed", _Seed),
        ("gradient", _Lend),
        ("memory_bytes", c_double),
        ("device", c_void_p),
        ("paths", c_void_p),
    )


class _Program(ctypes.Structure):
    _fields_ = (("numbers", c_int32 * 2), ("kernel_names", c_void_p), ("defaults", c_void_p))


class Generated:
    def __init__(self, run, text, wrt, outputs, *flags, cxxflags=()):
        """Older levels are spelled `u.backward`, or `u.forward` if time runs backward."""
        self.older = ".forward" if "direction=backward" in text else ".backward"
        flags = [*flags, *(w for name in wrt for w in ("--wrt", name))]
        flags += [w for name in outputs for w in ("--seed", name)]
        files = run(text, *flags, "-o", ".", verb="compile").summary["files"]
        words = ["c++", "-std=c++17", "-march=native", "-shared", "-fPIC", "-w", *cxxflags]
        words += ["-x", "c++", *(file for file in files if not file.endswith(".h"))]
        subprocess.run([*words, "-o", "gradient.so"], cwd=run.folder, check=True)
        self.library = ctypes.CDLL(str(run.folder / "gradient.so"))
        self.library.p_forward_program.restype = POINTER(_Program)

    def __call__(self, inputs, seeds, like, memory=0):
        """The lamina_result, and gradients with the shapes of `like`."""
        gradients = {name: np.zeros(np.shape(values)) for name, values in like.items()}

        def find(arrays, name, level, frame):
            key = name.decode() + self.older * -level
            values = arrays[key if key in arrays else name.decode()]
            return values if frame < 0 else values[frame]

        def give(arrays):
            def callback(_, name, level, frame, *buffers):
                values, indices = buffers[-1].contents.stored()
                values[...] = find(arrays, name, level, frame)[indices]
                return 0

            return callback

        def take(_, name, level, frame, buffer):
            values, indices = buffer.contents.stored()
            find(gradients, name, level, frame)[indices] = values
            return 0

        host = _Host(None, _Lend(give(inputs)), _Seed(give(seeds)), _Lend(take), memory)
        setup = c_void_p(self.library.p_forward_program().contents.defaults)
        return self.library.p_gradient(setup, ctypes.byref(host)), gradients
