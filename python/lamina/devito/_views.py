"""How the memory of one of Devito's functions lies on Lamina's grid.

A view is the part of a function that one field stands for: all of it, or one frequency, one
weight, one time level, or the real part. It may cover only a subdomain, or every n-th point.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lamina.devito._boxes import Box

Array = NDArray[Any]


class Time(Enum):
    """How a view stores its time levels."""

    NONE = auto()
    RING = auto()  # Level n is in slot n % size.
    FRAMES = auto()  # Level n is in frame n / period.


@dataclass(frozen=True)
class Span:
    """One dimension of an array, whose element `k` stands at `origin + k*stride` on the axis."""

    axis: int
    origin: int
    stride: int
    limits: tuple[int, int]  # The indices on the axis that the domain and the halo cover.


@dataclass(frozen=True)
class View:
    source: str  # The function or the Symbol.
    dtype: np.dtype[Any]
    picks: tuple[int | None, ...] = ()  # For each dimension of the array, any fixed index.
    spans: tuple[Span, ...] = ()  # The other dimensions, less time.
    component: str = ""  # "real" or "imag", of a complex function.
    time: Time = Time.NONE
    period: int = 1
    slots: int = 0
    is_scratch: bool = False  # It has no memory, and lives only within a step.

    @cached_property
    def axes(self) -> tuple[int, ...]:
        return tuple(sorted(span.axis for span in self.spans))

    @cached_property
    def ordered(self) -> list[Span]:
        return sorted(self.spans, key=lambda span: span.axis)

    def of(self, array: Array) -> Array:
        """Time comes first, and then the axes in their order. Nothing is copied."""
        index: Any = (*(slice(None) if pick is None else pick for pick in self.picks), ...)
        part = getattr(array[index], self.component) if self.component else array[index]
        first = int(self.time is not Time.NONE)
        return part.transpose(*range(first), *(first + self.spans.index(s) for s in self.ordered))

    def confined(self, box: Box) -> Box:
        """The part of `box` that has memory."""
        limits = {span.axis: span.limits for span in self.spans}
        return tuple(
            (max(ends[0], limits[axis][0]), min(ends[1], limits[axis][1]))
            if axis in limits
            else ends
            for axis, ends in enumerate(box)
        )

    def is_apart(self, other: "View") -> bool:
        """Whether the two surely share no memory."""
        if (self.source, self.component) != (other.source, other.component):
            return True
        pairs = zip(self.picks, other.picks, strict=True)
        return any(None not in (mine, theirs) and mine != theirs for mine, theirs in pairs)


class Views(dict[str, View]):
    """Those of one translation, by names like `u`, `weights[2]` and `modes[0].real`."""

    def __init__(self) -> None:
        super().__init__()
        self._names: dict[View, str] = {}

    def name(self, view: View) -> str:
        if view not in self._names:
            picks = "".join(f"[{pick}]" for pick in view.picks if pick is not None)
            name = view.source + picks + (f".{view.component}" if view.component else "")
            while name in self:
                name += "'"
            self._names[view], self[name] = name, view
        return self._names[view]
