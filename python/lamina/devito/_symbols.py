"""The grid, functions and scalars that an operator's equations name."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import devito
import numpy as np

from lamina.devito._errors import unsupported

_SINC_RADIUS = 4  # Lamina's window is the one that Devito uses for this radius.


class Time(Enum):
    """How a function stores its time levels."""

    NONE = auto()
    RING = auto()  # Level n is in slot n % size.
    FRAMES = auto()  # Level n is in frame n / period.


@dataclass(frozen=True)
class Dense:
    function: Any
    time: Time
    period: int
    axes: tuple[int, ...]
    # For each of `axes`, the cells before and after the domain.
    halo: tuple[tuple[int, int], ...]
    margin: tuple[tuple[int, int], ...]  # The halo and any padding.

    @property
    def slots(self) -> int:
        return int(self.function.shape[0])


def margin_of(function: Any) -> tuple[tuple[int, int], ...]:
    sizes = zip(function.dimensions, function._size_nodomain, strict=True)
    return tuple((int(left), int(right)) for d, (left, right) in sizes if not d.is_Time)


def period_of(dimension: Any) -> int:
    if not dimension.is_Conditional or dimension.factor is None:
        return 1
    if not isinstance(dimension.factor, int):
        raise unsupported(f"the ConditionalDimension '{dimension}', whose factor is a Constant")
    return dimension.factor


class Symbols:
    def __init__(self, grid: Any) -> None:
        if grid.is_SubDomain:
            raise unsupported(f"Functions that are defined on the SubDomain '{grid.name}'")
        if grid.dim > 3 or any(d.is_Derived for d in grid.dimensions):
            raise unsupported(f"a Grid with the dimensions {grid.dimensions}")
        if grid.distributor.is_parallel:
            raise unsupported("a Grid that is distributed with MPI")
        self.grid = grid
        self.dtype: np.dtype[Any] | None = None
        self.dense: dict[str, Dense] = {}
        self.sparse: dict[str, Any] = {}
        self.scalars: dict[str, Any] = {}
        self._named: dict[str, Any] = {}

    def _claim(self, symbol: Any) -> bool:
        """Whether `symbol` is new."""
        if symbol.name not in self._named:
            self._named[symbol.name] = symbol
            return True
        known = self._named[symbol.name]
        if known is not symbol and (known.is_DiscreteFunction or known != symbol):
            raise unsupported(f"two different objects that are both named '{symbol.name}'")
        return False

    def _check(self, function: Any) -> None:
        dtype = np.dtype(function.dtype)
        if dtype not in (np.float32, np.float64):
            raise unsupported(f"'{function.name}', whose dtype is {dtype}")
        if self.dtype is not None and dtype != self.dtype:
            raise unsupported(f"mixed precision: '{function.name}' is {dtype}, not {self.dtype}")
        if function.grid is not None and function.grid.is_SubDomain:
            raise unsupported(f"'{function.name}', which is defined on a SubDomain")
        self.dtype = dtype

    def add_scalar(self, symbol: Any) -> None:
        if np.dtype(symbol.dtype).kind not in "iuf":
            raise unsupported(f"'{symbol.name}', whose dtype is {np.dtype(symbol.dtype)}")
        if self._claim(symbol):
            self.scalars[symbol.name] = symbol

    def add_sparse(self, function: Any) -> None:
        if not self._claim(function):
            return
        name = function.name
        if not isinstance(function, devito.SparseFunction):
            raise unsupported(f"the {type(function).__name__} '{name}'")
        self._check(function)
        if function.interpolation == "sinc" and function.r != _SINC_RADIUS:
            raise unsupported(f"sinc interpolation with r={function.r} for '{name}'")
        time = (self.grid.time_dim,) if function.is_SparseTimeFunction else ()
        on_grid = function.grid.dimensions == self.grid.dimensions
        if not on_grid or tuple(function.dimensions) != (*time, function._sparse_dim):
            raise unsupported(f"'{name}', whose dimensions are {tuple(function.dimensions)}")
        self.sparse[name] = function

    def add_dense(self, function: Any) -> Dense:
        if self._claim(function):
            if not isinstance(function, devito.Function):
                raise unsupported(f"the {type(function).__name__} '{function.name}'")
            self._check(function)
            self.dense[function.name] = self._describe(function)
        return self.dense[function.name]

    def _describe(self, function: Any) -> Dense:
        first, *rest = space = list(function.dimensions)
        if first is self.grid.stepping_dim:
            time, space = Time.RING, rest
        elif first is self.grid.time_dim or self._is_subsampled(first):
            time, space = Time.FRAMES, rest
        else:
            time = Time.NONE
        axes = tuple(axis for axis, d in enumerate(self.grid.dimensions) if d in space)
        if not axes or [self.grid.dimensions[axis] for axis in axes] != space:
            dimensions = tuple(function.dimensions)
            raise unsupported(f"'{function.name}', whose dimensions are {dimensions}")
        if time is not Time.NONE and len(axes) < self.grid.dim:
            raise unsupported(f"'{function.name}', which varies in time but lacks an axis")
        halo = tuple((int(left), int(right)) for left, right in function.halo[-len(axes) :])
        period = period_of(first) if time is Time.FRAMES else 1
        return Dense(function, time, period, axes, halo, margin_of(function))

    def _is_subsampled(self, dimension: Any) -> bool:
        return (
            dimension.is_Conditional
            and dimension.parent is self.grid.time_dim
            and dimension.factor is not None
            and dimension.condition is None
            and not dimension.indirect
        )
