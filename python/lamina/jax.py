"""Runs a program on JAX's arrays, under `jax.jit`, `jax.grad` and `jax.vmap`.

def misfit(vp):
    return jnp.sum(lamina.jax.run(op, outputs=["rec"], vp=vp)["rec"] ** 2)
"""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lamina._derivatives import Pullback
from lamina._frameworks import Arrays, Call
from lamina._operator import Operator
from lamina._result import Result

try:
    import jax
    from jax.experimental.buffer_callback import buffer_callback
except ImportError as error:
    raise ImportError("lamina.jax needs JAX: pip install 'lamina-stencil[jax]'") from error

__all__ = ["run"]

# JAX adopts the host's memory without a copy only at this alignment, in bytes.
_ALIGNMENT = 64

Tensors = dict[str, jax.Array]
Layouts = Mapping[str, jax.ShapeDtypeStruct]


def run(op: Operator, /, **arguments: Any) -> dict[str, jax.Array]:
    """Runs the program, and gives its outputs as JAX arrays by name.

    Any input can be traced, and has no axes if it stands for a number. Settings, and parameters
    that decide a shape, must be static. After a `stop`, the rows that did not run are zeros.

    Args:
      op: From `lamina.compile`.
      **arguments: Those of `op.vjp`, apart from `out`.
    """
    call = Call(op, arguments, lambda value: isinstance(value, jax.Array), _setting)
    rules = _Rules(call)
    function = jax.custom_vjp(rules.run)
    function.defvjp(rules.forward, rules.backward, symbolic_zeros=True)
    outputs = function(dict(zip(call.names, call.take_tensors(), strict=True)))
    return {name: outputs[name] for name in call.outputs}


def _is_traced(value: object) -> bool:
    return isinstance(value, jax.core.Tracer)


def _can_stay_on_gpu(tensor: jax.Array) -> bool:
    platforms = [device.platform for device in tensor.devices()]
    return platforms == ["gpu"] and tensor.dtype in (np.float32, np.float64)


def _setting(name: str, tensor: jax.Array) -> NDArray[Any]:
    if _is_traced(tensor):
        raise ValueError(f"'{name}' cannot be traced or differentiated: make it static")
    return _array(tensor)


def _array(tensor: jax.Array) -> NDArray[Any]:
    """It shares the memory of an array on the CPU."""
    array = np.asarray(tensor)
    is_narrow = jax.numpy.issubdtype(array.dtype, jax.numpy.floating) and array.itemsize < 4
    return array.astype(np.float32) if is_narrow else array  # NumPy has no bfloat16.


def _aligned_zeros(layout: jax.ShapeDtypeStruct) -> NDArray[Any]:
    size = math.prod(layout.shape) * layout.dtype.itemsize
    memory = np.zeros(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(layout.dtype).reshape(layout.shape)


def _on_host(fill: Callable[..., None], layouts: Any, *arguments: Any) -> Any:
    """Calls `fill` with zeros of these layouts and then `arguments`, all as NumPy arrays.

    Gives what it filled. The call is made now if possible, so that errors keep their types.
    """

    def in_place(_context: object, buffers: Any, *tensors: Any) -> None:
        out = jax.tree.map(np.asarray, buffers)
        for array in jax.tree.leaves(out):
            array.fill(0)
        fill(out, *jax.tree.map(_array, tensors))

    def into_new(*tensors: Any) -> Any:
        out = jax.tree.map(_aligned_zeros, layouts)
        fill(out, *jax.tree.map(_array, tensors))
        return out

    leaves = jax.tree.leaves(arguments)
    if not any(map(_is_traced, leaves)):
        placed = [leaf for leaf in leaves if getattr(leaf, "committed", False)]
        devices = {device for leaf in placed for device in leaf.devices()}
        return jax.device_put(into_new(*arguments), devices.pop() if len(devices) == 1 else None)
    # On a CPU, pure_callback copies its arguments on the threads that run the callback, and
    # so deadlocks in a process with one core.
    if jax.default_backend() == "cpu":
        return buffer_callback(in_place, layouts, vmap_method="sequential")(*arguments)
    return jax.pure_callback(into_new, layouts, *arguments, vmap_method="sequential")


def _rows_that_ran(whole: NDArray[Any], output: NDArray[Any]) -> NDArray[Any]:
    return whole[: len(output)] if output.ndim else whole


class _Rules:
    """One call of `run`, and its derivative.

    Only arrays can pass from a forward rule to a backward one, so the tape stays here and a
    ticket passes instead. Compiled code may run the forward rule any number of times before
    the backward one, or never reach that. Only the latest tape is therefore kept, and the
    holder of another ticket records its own again.
    """

    def __init__(self, call: Call) -> None:
        self._call = call
        self._tickets = itertools.count()
        self._tapes: dict[int, tuple[Result, Pullback]] = {}

    def _layouts(self, tensors: Tensors, wrt: Sequence[str] = ()) -> Layouts:
        known = {name: _array(t) for name, t in tensors.items() if not _is_traced(t)}
        unknown = {name: t.shape for name, t in tensors.items() if _is_traced(t)}
        return {
            name: jax.ShapeDtypeStruct(shape, jax.dtypes.canonicalize_dtype(dtype))
            for name, (shape, dtype) in self._call.layouts(known, unknown, wrt).items()
        }

    def run(self, tensors: Tensors) -> Tensors:
        values = tensors.values()
        is_now = self._call.has_fixed_shapes_on_gpu and not any(map(_is_traced, values))
        if is_now and any(map(_can_stay_on_gpu, values)):
            given = {name: t if _can_stay_on_gpu(t) else _array(t) for name, t in tensors.items()}
            return {name: jax.dlpack.from_dlpack(a) for name, a in self._call.run(given).items()}

        def fill(out: Arrays, arrays: Arrays) -> None:
            self._call.run(arrays, out)

        return _on_host(fill, self._layouts(tensors), tensors)

    def _record(
        self, wrt: Sequence[str], arrays: Arrays, out: Arrays | None = None
    ) -> tuple[Result, Pullback]:
        self._tapes.clear()
        return self._call.vjp(wrt, arrays, out)

    def forward(self, primals: Mapping[str, Any]) -> tuple[Tensors, Any]:
        tensors = {name: jax.numpy.asarray(primal.value) for name, primal in primals.items()}
        varied = {name: tensors[name] for name, primal in primals.items() if primal.perturbed}
        fixed = {name: tensors[name] for name in tensors if name not in varied}
        wrt = list(varied)
        layouts = self._layouts(tensors, wrt)
        # A tape borrows its arrays, and compiled code reuses their memory after the callback.
        must_copy = any(map(_is_traced, tensors.values()))

        def fill(out: tuple[Arrays, NDArray[Any]], arrays: Arrays) -> None:
            outputs, ticket = out
            own = jax.tree.map(np.zeros_like, outputs)
            tape = self._record(wrt, jax.tree.map(np.copy, arrays) if must_copy else arrays, own)
            jax.tree.map(np.copyto, outputs, own)
            ticket.fill(next(self._tickets) % 2**32)
            self._tapes[int(ticket)] = tape

        outputs, ticket = _on_host(fill, (layouts, jax.ShapeDtypeStruct((), np.uint32)), tensors)
        return outputs, (ticket, varied, fixed)

    def backward(self, residuals: Any, seeds: Mapping[str, Any]) -> tuple[dict[str, Any]]:
        _, varied, fixed = residuals
        layouts = {name: jax.ShapeDtypeStruct(t.shape, t.dtype) for name, t in varied.items()}

        def fill(out: Arrays, ticket: Any, varied: Arrays, fixed: Arrays, seeds: Arrays) -> None:
            tape = self._tapes.pop(int(ticket), None)
            result, pullback = tape or self._record(list(varied), {**varied, **fixed})
            gradients = pullback({key: _rows_that_ran(seeds[key], result[key]) for key in seeds})
            for name, array in out.items():
                whole = np.asarray(gradients[name])
                # One number stands for each sample that it fills.
                array[...] = whole.reshape(array.shape) if array.ndim else whole.sum(dtype=float)

        zero = jax.custom_derivatives.SymbolicZero
        given = {name: seed for name, seed in seeds.items() if not isinstance(seed, zero)}
        return (dict.fromkeys(fixed) | _on_host(fill, layouts, *residuals, given),)
