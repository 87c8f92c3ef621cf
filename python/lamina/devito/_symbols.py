"""The functions and scalars that an operator's equations name."""

from collections.abc import Sequence
from typing import Any

import devito
import numpy as np
from devito.types.dimension import Thickness

from lamina.devito._errors import unsupported
from lamina.devito._evaluation import Equation
from lamina.devito._mentions import is_access
from lamina.devito._space import find_space, root_of

_SPARSE_KINDS = (devito.SparseFunction, devito.PrecomputedSparseFunction)
# C's arithmetic on wider unsigned integers wraps around.
_DTYPES = (
    *(np.float32, np.float64, np.complex64, np.complex128),
    *(np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16),
)


def is_integer(symbol: Any) -> bool:
    return np.dtype(getattr(symbol, "dtype", float)).kind in "iub"


def is_complex(symbol: Any) -> bool:
    return np.dtype(getattr(symbol, "dtype", float)).kind == "c"


def components(symbol: Any) -> tuple[str, ...]:
    return ("real", "imag") if is_complex(symbol) else ("",)


def component_dtype(symbol: Any) -> np.dtype[Any]:
    return np.empty(0, symbol.dtype).real.dtype


def margin_of(function: Any) -> tuple[tuple[int, int], ...]:
    """For each dimension, the cells of halo and padding before and after the domain."""
    return tuple((int(left), int(right)) for left, right in function._size_nodomain)


def has_factor(dimension: Any) -> bool:
    return dimension.is_Conditional and dimension.factor is not None


def has_gridpoints(function: Any) -> bool:
    """Whether a sparse function's points are given as cells, and not by coordinates."""
    is_precomputed = isinstance(function, devito.PrecomputedSparseFunction)
    return is_precomputed and function.gridpoints is not None


class Symbols:
    def __init__(self, equations: Sequence[Equation]) -> None:
        self.space = find_space(equations)
        self.functions: dict[str, Any] = {}
        self.sparse: dict[str, Any] = {}
        self.scalars: dict[str, Any] = {}  # Those that `apply` supplies.
        self.temporaries: dict[str, Any] = {}  # The Symbols that equations assign.
        self.dimensions: dict[Any, None] = {}
        self.written: set[str] = set()
        self._named: dict[str, Any] = {}

        for equation in equations:
            self._add_target(equation.target)
        for equation in equations:
            mentions = equation.mentions
            self.dimensions |= mentions.dimensions
            for function in mentions.functions.values():
                self._add_function(function)
            for symbol in mentions.symbols:
                self._add_scalar(symbol)
        self.roots = {root.name: root for root in map(root_of, self.dimensions)}
        self.roots |= {d.name: d for d in self.space.dimensions}
        self.dtype = self._precision()
        for root in self.roots.values():
            if bounds := self.temporaries.keys() & {root.min_name, root.max_name, root.size_name}:
                raise unsupported(f"an assignment to the loop bound '{min(bounds)}'")

    def _claim(self, symbol: Any) -> bool:
        """Whether `symbol` is new."""
        if symbol.name not in self._named:
            self._named[symbol.name] = symbol
            return True
        known = self._named[symbol.name]
        if known is not symbol and (known.is_DiscreteFunction or known != symbol):
            raise unsupported(f"two different objects that are both named '{symbol.name}'")
        return False

    def _check_dtype(self, symbol: Any) -> None:
        if symbol.dtype not in _DTYPES:
            dtype = getattr(symbol.dtype, "__name__", symbol.dtype)
            raise unsupported(f"'{symbol.name}', whose dtype is {dtype}")

    def _add_target(self, target: Any) -> None:
        if is_access(target):
            self.written.add(target.function.name)
        elif type(target) in (devito.types.Symbol, devito.types.Scalar) and not target.is_const:
            self._check_dtype(target)
            if self._claim(target):
                self.temporaries[target.name] = target
                self.written.add(target.name)
        else:
            raise unsupported(f"an assignment to the {type(target).__name__} {target}")

    def _add_scalar(self, symbol: Any) -> None:
        if isinstance(symbol, Thickness):
            return
        if not hasattr(symbol, "dtype"):
            raise unsupported(f"the Symbol '{symbol}', which is neither a Constant nor a Scalar")
        if symbol.name in self.scalars and not isinstance(symbol, devito.Constant):
            return  # Such as the spacings of two grids.
        if self._claim(symbol):
            if not hasattr(symbol, "_arg_values"):
                raise unsupported(f"the Symbol '{symbol}', which no equation assigns")
            if np.dtype(symbol.dtype).kind not in "iufc":
                raise unsupported(f"'{symbol.name}', whose dtype is {np.dtype(symbol.dtype)}")
            self.scalars[symbol.name] = symbol

    def _add_function(self, function: Any) -> None:
        if not self._claim(function):
            return
        if not isinstance(function, (devito.Function, *_SPARSE_KINDS)):
            raise unsupported(f"the {type(function).__name__} '{function.name}'")
        self._check_dtype(function)
        if isinstance(function, devito.Function):
            self.functions[function.name] = function
            self.dimensions |= dict.fromkeys(function.dimensions)
            return
        space = self.space
        axes, (*others, last) = function.grid.dimensions, function.dimensions
        is_timed = function.is_SparseTimeFunction
        has_time = not is_timed or others.pop(0) == space.time
        is_odd = any(d.is_Derived or space.is_time(d) or space.axis(d) is not None for d in others)
        on_grid = [d.name for d in axes] == [d.name for d in space.dimensions]
        if is_odd or not (on_grid and has_time and last is function._sparse_dim):
            dimensions = tuple(function.dimensions)
            raise unsupported(f"'{function.name}', whose dimensions are {dimensions}")
        if function.r < 1:
            raise unsupported(f"'{function.name}', whose radius is {function.r}")
        if is_integer(function):
            raise unsupported(f"the integer sparse function '{function.name}'")
        self.sparse[function.name] = function

    def _precision(self) -> np.dtype[Any]:
        """The widest of the functions'. Integers that are computed get 53 exact bits."""
        every = {**self.functions, **self.sparse, **self.temporaries}
        is_wide = any(
            name in self.written if is_integer(symbol) else np.finfo(symbol.dtype).bits == 64
            for name, symbol in every.items()
        )
        return np.dtype(np.float64 if is_wide else np.float32)
