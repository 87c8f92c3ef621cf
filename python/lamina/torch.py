"""Runs a program on PyTorch's tensors, as a step that autograd can differentiate.

rec = lamina.torch.run(op, outputs=["rec"], vp=vp)["rec"]
rec.square().sum().backward()
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lamina._derivatives import Pullback
from lamina._foreign import adopt
from lamina._frameworks import Call
from lamina._operator import Operator

try:
    import torch
except ImportError as error:
    raise ImportError("lamina.torch needs PyTorch: pip install 'lamina-stencil[torch]'") from error

__all__ = ["run"]


def run(op: Operator, /, **arguments: Any) -> dict[str, torch.Tensor]:
    """Runs the program, and gives its outputs as tensors by name.

    Any input can be a tensor, which has no axes if it stands for a number. Those that require
    a gradient get one. The outputs have the program's type, and lie on the inputs' device.

    Args:
      op: From `lamina.compile`.
      **arguments: Those of `op.vjp`, apart from `out`.
    """
    call = Call(op, arguments, torch.is_tensor, _setting)
    tensors = call.take_tensors()
    wanted = [name for name, t in zip(call.names, tensors, strict=True) if t.requires_grad]
    wrt = wanted if torch.is_grad_enabled() else []
    return dict(zip(call.outputs, _Run.apply(call, wrt, *tensors), strict=True))


def _setting(name: str, tensor: torch.Tensor) -> NDArray[Any]:
    is_dual = torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None
    if is_dual or (tensor.requires_grad and torch.is_grad_enabled()):
        raise ValueError(f"a run cannot be differentiated by '{name}': detach it")
    return _on_host(tensor).copy()


def _on_host(tensor: torch.Tensor) -> NDArray[Any]:
    """It shares the memory of a tensor on the CPU."""
    tensor = tensor.detach().cpu().resolve_conj().resolve_neg()
    if tensor.is_floating_point() and tensor.element_size() < 4:
        tensor = tensor.float()  # NumPy has no bfloat16.
    return np.from_dlpack(tensor)


def _array(name: str, tensor: torch.Tensor) -> object:
    """Floats on a CUDA GPU stay there."""
    # PyTorch calls AMD's GPUs "cuda" too.
    if not tensor.is_cuda or torch.version.hip or not tensor.is_floating_point():
        return _on_host(tensor)
    # It exports only from its current GPU, and converts and reorders faster than the host.
    with torch.cuda.device(tensor.device):
        tensor = tensor.detach().resolve_neg().contiguous()
        return adopt(name, tensor.float() if tensor.element_size() < 4 else tensor)


def _arrays(names: Sequence[str], tensors: Sequence[torch.Tensor | None]) -> dict[str, object]:
    return {name: _array(name, t) for name, t in zip(names, tensors, strict=True) if t is not None}


def _gradient_of(tensor: torch.Tensor, array: object) -> torch.Tensor:
    """One number stands for each sample that it fills."""
    whole = torch.from_dlpack(array)
    gradient = whole.reshape(tensor.shape) if tensor.ndim else whole.sum(dtype=torch.float64)
    return gradient.to(tensor.device, tensor.dtype)


class _Run(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        ctx: Any, call: Call, wrt: Sequence[str], *tensors: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        ctx.call, ctx.wrt = call, wrt
        ctx.device = next((t.device for t in tensors if t.device.type != "cpu"), "cpu")
        ctx.set_materialize_grads(False)
        ctx.save_for_forward(*tensors)
        arrays = _arrays(call.names, tensors)
        if wrt:
            # Autograd drops saved tensors after a backward pass that does not retain the graph,
            # so the tape hangs from one. It also notices if a saved input is changed in place.
            holder = torch.empty(0)
            result, holder.pullback = call.vjp(wrt, arrays)
            ctx.save_for_backward(holder, *tensors)
        else:
            result = call.run(arrays)
        return tuple(torch.from_dlpack(result[name]).to(ctx.device) for name in call.outputs)

    @staticmethod
    def backward(ctx: Any, *seeds: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        holder, *tensors = ctx.saved_tensors
        # Hooks on saved tensors, such as those of torch.utils.checkpoint, can lose the tape.
        pullback = getattr(holder, "pullback", None)
        if pullback is None:
            _, pullback = ctx.call.vjp(ctx.wrt, _arrays(ctx.call.names, tensors))
        return None, None, *_Pull.apply(ctx.call, pullback, *tensors, *seeds)

    @staticmethod
    def jvp(ctx: Any, *tangents: torch.Tensor | None) -> tuple[torch.Tensor, ...]:
        call = ctx.call
        changes = call.jvp(
            _arrays(call.names, tangents[2:]), _arrays(call.names, ctx.saved_tensors)
        )
        return tuple(torch.from_dlpack(changes[name]).to(ctx.device) for name in call.outputs)


class _Pull(torch.autograd.Function):  # type: ignore[misc]
    """A node of its own, so that a second derivative raises instead of lacking a term."""

    @staticmethod
    def forward(
        ctx: Any, call: Call, pullback: Pullback, *tensors_and_seeds: Any
    ) -> tuple[torch.Tensor | None, ...]:
        count = len(call.names)
        gradients = pullback(_arrays(call.outputs, tensors_and_seeds[count:]))
        return tuple(
            _gradient_of(t, gradients[name]) if name in gradients else None
            for name, t in zip(call.names, tensors_and_seeds[:count], strict=True)
        )

    @staticmethod
    def backward(ctx: Any, *seeds: torch.Tensor) -> None:
        raise NotImplementedError("lamina.torch.run has no second derivatives")
