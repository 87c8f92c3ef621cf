"""Compiles finite-difference equations to fast CPU and CUDA code.

op = lamina.compile("wave.stencil")
result = op.run(steps=500, m=m, src=wavelet, src_coordinates=where)
lamina.plot(result["rec"], "gather.png")
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from lamina._derivatives import Pullback
from lamina._device_array import DeviceArray
from lamina._display import Picture
from lamina._errors import InputError, ProgramWarning
from lamina._file import File
from lamina._library import version as _version
from lamina._operator import Operator, compile
from lamina._plot import plot
from lamina._read import Shot, read, read_survey
from lamina._result import Result
from lamina._write import write

__all__ = [
    "DeviceArray",
    "InputError",
    "Operator",
    "Picture",
    "ProgramWarning",
    "Pullback",
    "Result",
    "compile",
    "plot",
]
__all__ += ["File", "Shot", "read", "read_survey", "write"]
__version__ = _version()

if TYPE_CHECKING:
    from lamina import jax as jax
    from lamina import torch as torch
else:

    def __getattr__(name: str) -> object:
        """Imports `lamina.torch` or `lamina.jax` at its first use, since each takes seconds."""
        if name in ("jax", "torch"):
            return _import_module(f"lamina.{name}")
        raise AttributeError(f"module 'lamina' has no attribute '{name}'")
