"""Moves blocks between a function's array and a box of Lamina's grid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lamina.devito._boxes import Box
from lamina.devito._views import Array, View


@dataclass(frozen=True)
class Window:
    """The elements of an array that stand at `count` consecutive indices from `first`."""

    first: int
    count: int
    stride: int = 1

    def is_slice(self, size: int) -> bool:
        return self.stride == 1 and 0 <= self.first <= size - self.count


def windows(view: View, box: Box) -> list[Window]:
    return [
        Window(box[span.axis][0] - span.origin, box[span.axis][1] - box[span.axis][0], span.stride)
        for span in view.ordered
    ]


def _with_axes(array: Array, parts: Sequence[Window]) -> Iterator[tuple[int, Window]]:
    return enumerate(parts, start=array.ndim - len(parts))


def take(array: Array, parts: Sequence[Window]) -> Array:
    """A block of the last axes: a view if possible, and else a copy with nearest elements."""
    index: list[Any] = [slice(None)] * array.ndim
    others = []
    for axis, part in _with_axes(array, parts):
        if part.is_slice(array.shape[axis]):
            index[axis] = slice(part.first, part.first + part.count)
        else:
            others.append((axis, part))
    block = array[(*index, ...)]
    for axis, part in others:
        places = np.arange(part.first, part.first + part.count) // part.stride
        block = block[(slice(None),) * axis + (places.clip(0, array.shape[axis] - 1),)]
    return block


def put(array: Array, parts: Sequence[Window], block: Array) -> None:
    """Copies back those values of a block from `take` that have elements of their own."""
    to: list[Any] = [slice(None)] * array.ndim
    source = list(to)
    for axis, part in _with_axes(array, parts):
        begin = max(-(-part.first // part.stride), 0)
        end = min((part.first + part.count - 1) // part.stride + 1, array.shape[axis])
        if end <= begin:
            return
        to[axis] = slice(begin, end)
        start = begin * part.stride - part.first
        source[axis] = slice(start, start + (end - begin - 1) * part.stride + 1, part.stride)
    array[(*to, ...)] = block[(*source, ...)]
