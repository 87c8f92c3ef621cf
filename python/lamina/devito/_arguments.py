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

from lamina.devito._arithmetic import printed
from lamina.devito._errors import unsupported
from lamina.devito._space import root_of, whole_grid
from lamina.devito._symbols import Symbols, has_factor, has_gridpoints, is_integer, margin_of
from lamina.devito._views import Array

# They tune the code that Devito generates, and change no result.
TUNING = re.compile(r"autotune|nthreads_\w+|npthreads|\w+_blk\d+_size")
# Devito knows these, but the bridge fixes them when it translates.
_FIXED = re.compile(r"\w+_[lr]tkn\d*|\w+_size")


@dataclass(frozen=True)
class Arguments:
    arrays: Mapping[str, Array]  # With their halos.
    coordinates: Mapping[str, Array]  # Or the cells, of a function that has gridpoints.
    weights: Mapping[str, Array]  # Of precomputed sparse functions.
    scalars: dict[str, Any]  # With the loops' bounds and the factors.
    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    origin: tuple[float, ...]
    threads: int | None


def whole_number(name: str, value: Any) -> int:
    value = value.data if isinstance(value, devito.Constant) else value
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"'{name}' must be an integer, not {value!r}")
    return int(value)


def _number(name: str, value: Any, dtype: Any) -> Any:
    value = value.data if isinstance(value, devito.Constant) else value
    if np.issubdtype(dtype, np.integer):
        return whole_number(name, value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    kind = numbers.Complex if np.dtype(dtype).kind == "c" else numbers.Real
    if not isinstance(value, kind) and not getattr(value, "is_Number", False):
        raise TypeError(f"'{name}' must be a number or a Constant, not {type(value).__name__}")
    return np.dtype(dtype).type(value).item()


def _memory(function: Any, *, allocate: bool) -> Array:
    if function._data is None and not allocate:
        return np.broadcast_to(np.zeros((), function.dtype), function.shape_allocated)
    return np.asarray(function._data_allocated)


def _positions_of(function: Any) -> Any:
    return function.gridpoints if has_gridpoints(function) else function.coordinates


def _form(function: Any) -> list[Any]:
    """What Devito's code takes from the function that it was built for."""
    subdomain = function.grid if function._is_on_subdomain else None
    kinds = [(has_factor(d), getattr(d, "condition", None)) for d in function.dimensions]
    return [subdomain, *kinds]


class Binder:
    def __init__(self, symbols: Symbols, subs: Mapping[str, Any]) -> None:
        self._symbols = symbols
        space = symbols.space
        self._subs = {name: printed(value) for name, value in subs.items()}
        self._spacing_names = [d.spacing.name for d in space.dimensions]
        # Devito prints a quotient with the digits of the spacing, not the spacing itself.
        self._subs |= {name: float(subs[name]) for name in self._spacing_names if name in subs}
        named = (*(d.spacing for d in space.dimensions), *symbols.scalars.values())
        self._constants = {s.name: s for s in named if isinstance(s, devito.Constant)}
        self._origin_names = [f"o_{d.name}" for d in space.dimensions]
        every = (*symbols.functions.values(), *symbols.sparse.values())
        self._grids = [grid for f in every if (grid := whole_grid(f)) is not None]
        self._factors = {d.symbolic_factor.name: d for d in symbols.dimensions if has_factor(d)}
        points = {function._sparse_dim.name for function in symbols.sparse.values()}
        self._roots = [
            root
            for name, root in symbols.roots.items()
            if not (space.is_time(root) or root.is_Conditional or root.is_Custom or name in points)
        ]
        self._fixed = {d.functions.name for d in symbols.dimensions if d.is_MultiSub}
        self._fixed |= {d.name for d in symbols.dimensions}
        for function in symbols.sparse.values():
            self._fixed |= {
                getattr(function, n).name
                for n in function._sub_functions
                if getattr(function, n) is not None
            }
        self.names = {
            *(*symbols.functions, *symbols.sparse, *symbols.scalars, *self._factors, "nthreads"),
            *(name for grid in self._grids for name in _geometry_of(grid)),
            *(grid.time_dim.spacing.name for grid in self._grids),
            *(name for d in self._roots for name in (d.name, d.min_name, d.max_name)),
        }

    def check_names(self, given: Mapping[str, Any]) -> None:
        for name in sorted(given.keys() - self.names):
            if TUNING.fullmatch(name):
                continue
            stem = re.sub(r"_[mM]$", "", name)
            if stem in self._fixed or (stem == name and _FIXED.fullmatch(name)):
                raise unsupported(f"the argument '{name}' of apply")
            if not devito.configuration["ignore-unknowns"]:
                close = difflib.get_close_matches(name, sorted(self.names), n=1)
                hint = f": did you mean '{close[0]}'?" if close else ""
                raise InvalidArgument(f"the operator has no argument '{name}'{hint}")

    def bind(self, given: Mapping[str, Any], *, allocate: bool = True) -> Arguments:
        """Without `allocate`, functions that have no data yet stand for zeros."""
        symbols = self._symbols
        arrays, coordinates, weights, constants = {}, {}, {}, {}
        for name, function in symbols.functions.items():
            value = given.get(name, function)
            if isinstance(value, numbers.Real | devito.Constant) and name not in symbols.written:
                constants[name] = _number(name, value, function.dtype)
            else:
                arrays[name] = self._dense(function, value, allocate=allocate)
        for name, function in symbols.sparse.items():
            value = given.get(name, function)
            arrays[name] = self._array(function, value, allocate=allocate)
            owner = value if hasattr(value, "coordinates") else function
            coordinates[name] = _positions(function, owner, arrays[name], allocate=allocate)
            if isinstance(function, devito.PrecomputedSparseFunction):
                weights[name] = _weights(function, owner, allocate=allocate)
        self._check_apart(arrays, given)

        owners = [given.get(n, f) for n, f in (symbols.functions | symbols.sparse).items()]
        grids = [grid for owner in owners if (grid := whole_grid(owner)) is not None] or self._grids
        grids = list({id(grid): grid for grid in grids}.values())
        scalars = self._geometry(grids, given) | self._subs | self._factor_values(given)
        sizes = self._sizes(arrays, grids, scalars, given)
        scalars |= self._bounds(sizes, given)
        for name, constant in constants.items():
            arrays[name] = _filled(symbols.functions[name], constant, sizes)
        for name, symbol in symbols.temporaries.items():
            arrays[name] = np.zeros((), symbol.dtype)
        for name, symbol in symbols.scalars.items():
            value = given.get(name, self._constants.get(name))
            if name not in scalars and value is not None:
                scalars[name] = _number(name, value, symbol.dtype)

        used = self._spacing_names if symbols.sparse else symbols.scalars
        spacing = [
            _spacing(name, scalars) if symbols.space.grid is not None and name in used else 1
            for name in self._spacing_names
        ]
        return Arguments(
            *(arrays, coordinates, weights, scalars),
            shape=tuple(sizes[d.name] for d in symbols.space.dimensions),
            spacing=tuple(spacing),
            origin=tuple(scalars.get(name, 0).real for name in self._origin_names),
            threads=whole_number("nthreads", given["nthreads"]) if "nthreads" in given else None,
        )

    def _array(self, function: Any, value: Any, *, allocate: bool) -> Array:
        name = function.name
        kinds = (devito.Function, devito.SparseFunction, devito.PrecomputedSparseFunction)
        kind = next(kind for kind in kinds if isinstance(function, kind))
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
        if allocate and name in self._symbols.written and not array.flags.writeable:
            raise InvalidArgument(f"'{name}' is written, but its array is read-only")
        return array

    def _dense(self, function: Any, value: Any, *, allocate: bool) -> Array:
        name = function.name
        array = self._array(function, value, allocate=allocate)
        if value is not function and isinstance(value, devito.Function):
            # Devito's code would go on using the first function's offsets.
            if margin_of(value) != margin_of(function):
                raise unsupported(f"a replacement for '{name}' that has another halo")
            if _form(value) != _form(function):
                raise unsupported(f"a replacement for '{name}' on another kind of dimensions")
        if function.dimensions[0].is_Stepping and len(array) != (slots := function.shape[0]):
            raise InvalidArgument(f"'{name}' must have {slots} time levels, not {len(array)}")
        if allocate and is_integer(function) and array.size:
            bits = np.finfo(self._symbols.dtype).nmant + 1
            if array.itemsize * 8 > bits and max(-int(array.min()), int(array.max())) > 2**bits:
                raise unsupported(f"'{name}', whose integers {self._symbols.dtype} cannot hold")
        return array

    def _check_apart(self, arrays: Mapping[str, Array], given: Mapping[str, Any]) -> None:
        """Lamina works on copies, so one function would not see the other's writes."""
        for name in sorted(self._symbols.written & arrays.keys()):
            for other, array in arrays.items():
                is_new = other != name and (name in given or other in given)
                if is_new and np.may_share_memory(arrays[name], array):
                    raise unsupported(f"'{name}' and '{other}' in the same memory")

    def _factor_values(self, given: Mapping[str, Any]) -> dict[str, int]:
        """A function that replaces another brings its own factor."""
        found: dict[str, set[int]] = {name: set() for name in self._factors}
        for name, function in self._symbols.functions.items() if found else ():
            dimensions = getattr(given.get(name), "dimensions", function.dimensions)
            for own, theirs in zip(function.dimensions, dimensions, strict=True):
                if has_factor(own):
                    found[own.symbolic_factor.name].add(int(theirs.factor_data))
        values = {}
        for name, dimension in self._factors.items():
            if name not in given and len(found[name]) > 1:
                raise unsupported(f"functions on '{dimension}' that differ in their factors")
            usual = next(iter(found[name]), dimension.factor_data)
            values[name] = whole_number(name, given.get(name, usual))
        return values

    def _sizes(
        self,
        arrays: Mapping[str, Array],
        grids: list[Any],
        factors: Mapping[str, int],
        given: Mapping[str, Any],
    ) -> dict[str, int]:
        """Whole functions decide them, and otherwise a grid or a subsampled function."""
        names = {root.name for root in self._roots}
        usual = {d.name: 1 for d in self._symbols.space.dimensions}
        usual |= {d.name: int(d.symbolic_size) for d in self._roots if d.is_Default}
        found: dict[str, tuple[int, str]] = {}
        for name, function in (self._symbols.functions | self._symbols.sparse).items():
            shape = arrays[name].shape if name in arrays else ()
            for d, size, margin in zip(
                function.dimensions, shape, margin_of(function), strict=False
            ):
                size -= sum(margin)
                if d.is_Derived and root_of(d).name in names:
                    factor = factors[d.symbolic_factor.name] if has_factor(d) else 1
                    usual[root_of(d).name] = size * factor
                if d.is_Derived or d.name not in names:
                    continue
                first, other = found.setdefault(d.name, (size, name))
                if size != first or size < 1:
                    is_raw = any(isinstance(given.get(n), np.ndarray) for n in (name, other))
                    raise InvalidArgument(
                        f"{'Override' if name in given else 'Default'} '{name}' has {size} points "
                        f"along {d.name}, and '{other}' has {first}"
                        + ("; an array must include the function's halo" if is_raw else "")
                    )
        for grid in grids:
            usual |= {d.name: int(n) for d, n in zip(grid.dimensions, grid.shape, strict=True)}
        return usual | {name: size for name, (size, _) in found.items()}

    def _geometry(self, grids: list[Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """Spacings and origins. One that is a Constant keeps its value, whatever the grid's."""
        values: dict[str, Any] = {}
        for grid in grids:
            for name, usual in _geometry_of(grid).items():
                own = self._constants.get(name)
                usual, dtype = (usual, grid.dtype) if own is None else (own, own.dtype)
                value = self._subs.get(name, _number(name, given.get(name, usual), dtype))
                is_used = self._symbols.sparse or name in self._symbols.scalars
                if values.setdefault(name, value) != value and is_used:
                    raise unsupported("functions on Grids that differ in spacing or origin")
        return values

    def _bounds(self, sizes: Mapping[str, int], given: Mapping[str, Any]) -> dict[str, int]:
        """`x_m`, `x_M`, `x_size` and the like."""
        values: dict[str, int] = {}
        for d in self._roots:
            if (size := sizes.get(d.name)) is not None:
                first = whole_number(d.min_name, given.get(d.min_name, 0))
                last = whole_number(d.max_name, given.get(d.max_name, given.get(d.name, size - 1)))
                if last < first - 1:
                    raise InvalidArgument(
                        f"'{d.max_name}' is {last}, below '{d.min_name}' at {first}"
                    )
                values |= {d.min_name: first, d.max_name: last, d.size_name: size}
        return values


def _geometry_of(grid: Any) -> dict[str, Any]:
    pairs = (*grid.spacing_map.items(), *zip(grid.origin_symbols, grid.origin, strict=True))
    return {symbol.name: value for symbol, value in pairs}


def _spacing(name: str, scalars: Mapping[str, Any]) -> float:
    if (spacing := scalars[name]).imag or not 0 < spacing.real < math.inf:
        raise unsupported(f"the spacing {name}={spacing}")
    return spacing.real


def _positions(function: Any, owner: Any, values: Array, *, allocate: bool) -> Array:
    name, where = _positions_of(function).name, _positions_of(owner)
    if len({(has_gridpoints(f), is_integer(_positions_of(f))) for f in (function, owner)}) > 1:
        raise unsupported(f"a replacement for '{function.name}' with another kind of positions")
    positions = _memory(where, allocate=allocate)
    shape = (values.shape[-1], function.grid.dim)
    if positions.shape != shape:
        found = positions.shape
        raise InvalidArgument(
            f"'{name}' has the shape {found}, but '{function.name}' needs {shape}"
        )
    if allocate and not np.isfinite(positions).all():
        raise InvalidArgument(f"'{name}' has a value that is not finite")
    return positions


def _weights(function: Any, owner: Any, *, allocate: bool) -> Array:
    weights = _memory(owner.interpolation_coeffs, allocate=allocate)
    points, axes, taps = weights.shape
    if weights.dtype.kind != "f" or (points, axes) != (owner.npoint, function.grid.dim):
        raise unsupported(f"the interpolation_coeffs of '{function.name}'")
    if taps < 2 * function.r:
        raise unsupported(f"'{function.name}', which has {taps} weights for r={function.r}")
    return weights


def _filled(function: Any, value: float, sizes: Mapping[str, int]) -> Array:
    """A number in place of a function, halo and all."""
    every = zip(function.dimensions, function.shape, margin_of(function), strict=True)
    shape = [sizes.get(d.name, size) + sum(margin) for d, size, margin in every]
    return np.broadcast_to(np.array(value, function.dtype), shape)
