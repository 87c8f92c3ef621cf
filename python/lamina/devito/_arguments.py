"""The keywords of `apply`, with Devito's defaults for those left out."""

import difflib
import math
import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import devito
import numpy as np
from devito.exceptions import InvalidArgument
from numpy.typing import NDArray

from lamina.devito._arithmetic import printed
from lamina.devito._boxes import Box
from lamina.devito._errors import unsupported
from lamina.devito._indices import bound_values
from lamina.devito._symbols import Dense, Symbols, Time, margin_of, period_of

Array = NDArray[Any]

# They tune the code that Devito generates, and change no result.
_TUNING = re.compile(r"autotune|nthreads_\w+|npthreads|\w+_blk\d+_size")
# Devito knows these, but the bridge fixes them when it translates.
_FIXED = re.compile(r"\w+_[lr]tkn\d*|p_\w+_[mM]|\w+_size")


@dataclass(frozen=True)
class Arguments:
    arrays: Mapping[str, Array]  # With their halos.
    coordinates: Mapping[str, Array]
    scalars: dict[str, float]
    shape: tuple[int, ...]
    bounds: Box
    spacing: tuple[float, ...]
    origin: tuple[float, ...]
    threads: int | None


def whole_number(name: str, value: Any) -> int:
    value = value.data if isinstance(value, devito.Constant) else value
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"'{name}' must be an integer, not {value!r}")
    return int(value)


def _number(name: str, value: Any, dtype: Any) -> float:
    value = value.data if isinstance(value, devito.Constant) else value
    if np.issubdtype(dtype, np.integer):
        return whole_number(name, value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real) and not getattr(value, "is_Number", False):
        raise TypeError(f"'{name}' must be a number or a Constant, not {type(value).__name__}")
    return float(dtype(value))


def _memory(function: Any, *, allocate: bool) -> Array:
    if function._data is None and not allocate:
        return np.broadcast_to(np.zeros((), function.dtype), function.shape_allocated)
    return np.asarray(function._data_allocated)


class Binder:
    def __init__(self, symbols: Symbols, written: set[str], subs: Mapping[str, Any]) -> None:
        self._symbols = symbols
        self._written = written
        self._subs = {name: printed(value) for name, value in subs.items()}
        grid = symbols.grid
        self._spacing_names = [symbol.name for symbol in grid.spacing_symbols]
        # Devito prints a quotient with the digits of the spacing, not the spacing itself.
        self._subs |= {name: float(subs[name]) for name in self._spacing_names if name in subs}
        self._origin_names = [symbol.name for symbol in grid.origin_symbols]
        self._fixed = {
            dense.function.dimensions[0].symbolic_factor.name
            for dense in symbols.dense.values()
            if dense.function.dimensions[0].is_Conditional
        }
        self._fixed |= {function.coordinates.name for function in symbols.sparse.values()}
        self.names = {
            *(*symbols.dense, *symbols.sparse, *symbols.scalars, *self._spacing_names),
            *(*self._origin_names, grid.time_dim.spacing.name, "nthreads"),
            *(name for d in grid.dimensions for name in (d.name, d.min_name, d.max_name)),
        }

    def check_names(self, given: Mapping[str, Any]) -> None:
        for name in sorted(given.keys() - self.names):
            if _TUNING.fullmatch(name):
                continue
            if name in self._fixed or _FIXED.fullmatch(name):
                raise unsupported(f"the argument '{name}' of apply")
            if not devito.configuration["ignore-unknowns"]:
                close = difflib.get_close_matches(name, sorted(self.names), n=1)
                hint = f": did you mean '{close[0]}'?" if close else ""
                raise InvalidArgument(f"the operator has no argument '{name}'{hint}")

    def bind(self, given: Mapping[str, Any], *, allocate: bool = True) -> Arguments:
        """Without `allocate`, functions that have no data yet stand for zeros."""
        symbols = self._symbols
        arrays, coordinates, constants = {}, {}, {}
        grids = []
        for name, dense in symbols.dense.items():
            value = given.get(name, dense.function)
            if isinstance(value, numbers.Real | devito.Constant) and name not in self._written:
                constants[name] = _number(name, value, dense.function.dtype)
            else:
                arrays[name] = self._dense(dense, value, allocate=allocate)
                grids.append(getattr(value, "grid", None))
        for name, function in symbols.sparse.items():
            value = given.get(name, function)
            arrays[name], coordinates[name] = self._sparse(function, value, allocate=allocate)
            grids.append(getattr(value, "grid", None))
        self._check_apart(arrays, given)

        shape = self._shape(arrays, given)
        for name, constant in constants.items():
            arrays[name] = _filled(symbols.dense[name], constant, shape)
        spacing, origin = self._geometry([g for g in grids if g is not None], given)
        bounds = self._bounds(shape, given)
        scalars: dict[str, float] = {**bound_values(symbols.grid, shape, bounds)}
        scalars |= dict(zip(self._origin_names, origin, strict=True)) | self._subs
        for name, symbol in symbols.scalars.items():
            value = given.get(name, symbol if isinstance(symbol, devito.Constant) else None)
            if name not in scalars and value is not None:
                scalars[name] = _number(name, value, symbol.dtype)
        threads = whole_number("nthreads", given["nthreads"]) if "nthreads" in given else None
        return Arguments(arrays, coordinates, scalars, shape, bounds, spacing, origin, threads)

    def _array(self, function: Any, value: Any, kind: type, *, allocate: bool) -> Array:
        name = function.name
        if isinstance(value, kind):
            array = _memory(value, allocate=allocate)
        elif isinstance(value, np.ndarray):
            array = np.asarray(value)
        else:
            found = type(value).__name__
            raise TypeError(f"'{name}' must be a {kind.__name__} or an array, not {found}")
        if array.dtype != function.dtype:
            raise TypeError(f"'{name}' must be {np.dtype(function.dtype)}, not {array.dtype}")
        if array.ndim != (rank := len(function.shape)):
            raise InvalidArgument(f"'{name}' must have {rank} axes, not {array.ndim}")
        if allocate and name in self._written and not array.flags.writeable:
            raise InvalidArgument(f"'{name}' is written, but its array is read-only")
        return array

    def _dense(self, dense: Dense, value: Any, *, allocate: bool) -> Array:
        name = dense.function.name
        array = self._array(dense.function, value, devito.Function, allocate=allocate)
        if value is not dense.function and isinstance(value, devito.Function):
            # Devito's code would go on using the first function's offsets.
            if margin_of(value) != dense.margin:
                raise unsupported(f"a replacement for '{name}' that has another halo")
            if period_of(value.dimensions[0]) != dense.period:
                raise unsupported(f"a replacement for '{name}' that is saved at another interval")
        if dense.time is Time.RING and len(array) != dense.slots:
            raise InvalidArgument(f"'{name}' must have {dense.slots} time levels, not {len(array)}")
        return array

    def _sparse(self, function: Any, value: Any, *, allocate: bool) -> tuple[Array, Array]:
        array = self._array(function, value, devito.SparseFunction, allocate=allocate)
        name = function.coordinates.name
        where = getattr(value, "coordinates", function.coordinates)
        coordinates = _memory(where, allocate=allocate)
        shape = (array.shape[-1], function.grid.dim)
        if coordinates.shape != shape:
            found = coordinates.shape
            raise InvalidArgument(
                f"'{name}' has the shape {found}, but '{function.name}' needs {shape}"
            )
        if allocate and not np.isfinite(coordinates).all():
            raise InvalidArgument(f"'{name}' has a value that is not finite")
        return array, coordinates

    def _check_apart(self, arrays: Mapping[str, Array], given: Mapping[str, Any]) -> None:
        """Lamina works on copies, so one function would not see the other's writes."""
        for name in sorted(self._written):
            for other, array in arrays.items():
                is_new = other != name and (name in given or other in given)
                if is_new and np.may_share_memory(arrays[name], array):
                    raise unsupported(f"'{name}' and '{other}' in the same memory")

    def _shape(self, arrays: Mapping[str, Array], given: Mapping[str, Any]) -> tuple[int, ...]:
        found: dict[int, tuple[int, str]] = {}
        for name, dense in self._symbols.dense.items():
            if name not in arrays:
                continue
            sizes = arrays[name].shape[-len(dense.axes) :]
            for axis, size, (left, right) in zip(dense.axes, sizes, dense.margin, strict=True):
                size -= left + right
                first, other = found.setdefault(axis, (size, name))
                if size != first or size < 1:
                    is_raw = any(isinstance(given.get(n), np.ndarray) for n in (name, other))
                    raise InvalidArgument(
                        f"'{name}' has {size} points along axis {axis}, and '{other}' has {first}"
                        + ("; an array must include the function's halo" if is_raw else "")
                    )
        usual = self._symbols.grid.shape
        return tuple(found[a][0] if a in found else int(size) for a, size in enumerate(usual))

    def _geometry(
        self, grids: list[Any], given: Mapping[str, Any]
    ) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The spacing and the origin."""
        names = self._spacing_names + self._origin_names
        dtype = self._symbols.grid.dtype
        choices = {
            tuple(
                self._subs[name] if name in self._subs else _number(name, given.get(name, v), dtype)
                for name, v in zip(names, (*grid.spacing, *grid.origin), strict=True)
            )
            for grid in {id(grid): grid for grid in grids or [self._symbols.grid]}.values()
        }
        if len(choices) > 1:
            raise unsupported("functions on Grids that differ in spacing or origin")
        (values,) = choices
        rank = len(self._spacing_names)
        for name, spacing in zip(names, values[:rank], strict=False):
            if not 0 < spacing < math.inf:
                raise unsupported(f"the spacing {name}={spacing}")
        return values[:rank], values[rank:]

    def _bounds(self, shape: tuple[int, ...], given: Mapping[str, Any]) -> Box:
        bounds = []
        for d, size in zip(self._symbols.grid.dimensions, shape, strict=True):
            first = whole_number(d.min_name, given.get(d.min_name, 0))
            last = whole_number(d.max_name, given.get(d.max_name, given.get(d.name, size - 1)))
            if last < first - 1:
                raise InvalidArgument(f"'{d.max_name}' is {last}, below '{d.min_name}' at {first}")
            bounds.append((first, last + 1))
        return tuple(bounds)


def _filled(dense: Dense, value: float, shape: tuple[int, ...]) -> Array:
    """A number in place of a function, halo and all."""
    space = [shape[axis] + sum(cells) for axis, cells in zip(dense.axes, dense.margin, strict=True)]
    time = [] if dense.time is Time.NONE else [dense.slots]
    return np.broadcast_to(np.array(value, dense.function.dtype), time + space)
