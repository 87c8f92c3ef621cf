"""Reads the subscripts of one equation, as offsets from the point that it writes."""

import math
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import sympy
from devito.symbolics import Cast
from devito.types.dimension import Thickness

from lamina.devito import _expression as ex
from lamina.devito._boxes import Box
from lamina.devito._errors import unsupported
from lamina.devito._expression import Expr, Index, Number, Read
from lamina.devito._symbols import Symbols, Time, period_of

# An index that is not the loop's plus a constant becomes a choice between this many, at most.
_MOST_CHOICES = 33


def bound_values(grid: Any, shape: tuple[int, ...], bounds: Box) -> dict[str, int]:
    """`x_m`, `x_M`, `x_size` and the like."""
    values: dict[str, int] = {}
    for d, size, (begin, end) in zip(grid.dimensions, shape, bounds, strict=True):
        values |= {d.min_name: begin, d.max_name: end - 1, d.size_name: size}
    return values


def _whole(index: Any, values: Mapping[str, int]) -> int:
    if index.is_Integer:
        return int(index)
    if isinstance(index, Thickness) and index.value is not None:
        return _whole(sympy.sympify(index.value), values)
    if index.is_Symbol and index.name in values:
        return values[index.name]
    if isinstance(index, Cast):
        return _whole(index.base, values)
    for kind, function in ((sympy.Add, sum), (sympy.Mul, math.prod)):
        if isinstance(index, kind):
            return function([_whole(part, values) for part in index.args])
    if isinstance(index, sympy.Min | sympy.Max):
        choose = min if isinstance(index, sympy.Min) else max
        return choose(_whole(part, values) for part in index.args)
    if isinstance(index, sympy.Abs):
        return abs(_whole(index.args[0], values))
    raise unsupported(f"'{index}' in an index")


def _dimensions(index: Any) -> list[Any]:
    return [symbol for symbol in index.free_symbols if getattr(symbol, "is_Dimension", False)]


class Scope:
    """Where and when one statement runs. It learns that from the subscripts that it is shown."""

    def __init__(
        self, symbols: Symbols, values: Mapping[str, int], subdomain: Any, *, is_sparse: bool
    ) -> None:
        self.symbols = symbols
        self.is_sparse = is_sparse
        self.is_timed = False
        self.periods: set[int] = set()
        self._values = values
        self._dimensions = symbols.grid.dimensions
        self._inner = dict(subdomain.dimension_map) if subdomain is not None else {}
        self._indices: dict[tuple[Any, ...], Any] = {}
        self._offsets: dict[tuple[Any, int], list[tuple[int, int]]] = {}
        # Points may be anywhere, so their statements run over the grid's own dimensions.
        self.loops: tuple[Any, ...] = self._dimensions
        self.box: Box = tuple(self._extent(d) for d in self._dimensions)

    def _extent(self, dimension: Any) -> tuple[int, int]:
        if dimension.is_Derived and not (dimension.is_Sub and dimension.parent in self._dimensions):
            raise unsupported(f"the {type(dimension).__name__} '{dimension}' as an index")
        root = dimension.root
        begin, end = self._values[root.min_name], self._values[root.max_name] + 1
        if dimension is root:
            return begin, end
        left, right = (_whole(sympy.sympify(t.value or 0), {}) for t in dimension.thickness)
        if not 0 <= min(left, right) <= max(left, right) <= self._values[root.size_name]:
            raise unsupported(f"the SubDimension '{dimension}', whose thickness exceeds the grid")
        if dimension.is_left:
            return begin, begin + left
        return (end - right, end) if dimension.is_right else (begin + left, end - right)

    def _subscripts(self, access: Any) -> list[Any]:
        """In cells and steps. Devito's conversion is slow, and most indices recur."""
        function = access.function
        if access.is_Indexed:
            pairs = zip(access.indices, function.dimensions, strict=True)
            return [sympy.sympify(index).xreplace({d.spacing: 1}) for index, d in pairs]
        keys = list(zip(access.args, function.dimensions, function.origin, strict=True))
        if any(key not in self._indices for key in keys):
            self._indices.update(zip(keys, access.indexify().indices, strict=True))
        return [self._indices[key] for key in keys]

    def level(self, access: Any) -> int:
        """The time level of a function that has them."""
        dimension = access.function.dimensions[0]
        index = self._subscripts(access)[0]
        level, rest = index.as_coeff_Add()
        if rest is not dimension or not level.is_Integer or (dimension.is_Conditional and level):
            raise unsupported(f"the time index of {access}")
        self.is_timed = True
        self.periods.add(period_of(dimension))
        return int(level)

    def axis_of(self, dimension: Any) -> int:
        """The axis of a dimension that appears beside the target."""
        if dimension.root not in self._dimensions:
            raise unsupported(f"a loop over the Dimension '{dimension}'")
        axis = self._dimensions.index(dimension.root)
        if self._inner.get(dimension, dimension) is not self.loops[axis]:
            raise unsupported(f"'{dimension}' in an equation whose target does not run over it")
        return axis

    def target(self, access: Any) -> Read:
        """Places the statement at `access`. It comes before any `read`."""
        dense = self.symbols.add_dense(access.function)
        if len(dense.axes) < len(self._dimensions):
            raise unsupported(f"a write to '{access.function.name}', which lacks an axis")
        loops: list[Any] = []
        box = []
        for root, index in zip(
            self._dimensions, self._subscripts(access)[-len(dense.axes) :], strict=True
        ):
            if not _dimensions(index) and not self.is_sparse:
                place = _whole(index, self._values)
                loops.append(None)
                box.append((place, place + 1))
            elif index is root or (index.is_Symbol and index.root is root and not self.is_sparse):
                loops.append(self._inner.get(index, index))
                box.append(self._extent(loops[-1]))
            else:
                raise unsupported(f"the index '{index}' of the target {access}")
        self.loops, self.box = tuple(loops), tuple(box)
        level = None if dense.time is Time.NONE else self.level(access)
        return Read(access.function.name, level, (0,) * len(loops))

    def _runs(self, index: Any, axis: int) -> list[tuple[int, int]]:
        """The offsets that `index` takes along the axis, each with the place where it ends."""
        begin, end = self.box[axis]
        dimensions = _dimensions(index)
        if any(self.axis_of(dimension) != axis for dimension in dimensions):
            raise unsupported(f"the index '{index}', which belongs to another axis")
        offset, rest = index.as_coeff_Add()
        if [rest] == dimensions and offset.is_Integer:
            return [(int(offset), end)]
        if self.is_sparse:
            raise unsupported(f"the index '{index}' in an injection or an interpolation")

        def offset_at(place: int) -> int:
            return _whole(index, {**self._values, **{d.name: place for d in dimensions}}) - place

        places = range(begin, max(end, begin + 1))
        runs = [(offset, max(run) + 1) for offset, run in groupby(places, offset_at)]
        if len(runs) > _MOST_CHOICES:
            raise unsupported(f"the index '{index}' over more than {_MOST_CHOICES} cells")
        return runs

    def read(self, access: Any) -> Expr:
        dense = self.symbols.add_dense(access.function)
        level = None if dense.time is Time.NONE else self.level(access)
        origin = tuple(0 if axis in dense.axes else None for axis in range(len(self.box)))
        value: Expr = Read(access.function.name, level, origin)
        choices = 1
        subscripts = self._subscripts(access)[-len(dense.axes) :]
        for axis, index in zip(dense.axes, subscripts, strict=True):
            if (index, axis) not in self._offsets:
                self._offsets[index, axis] = self._runs(index, axis)
            *earlier, (last, _) = self._offsets[index, axis]
            choices *= len(earlier) + 1
            if choices > _MOST_CHOICES:
                raise unsupported(f"the indices of {access} over so many cells")
            # A mirror, for one, reads at another offset from each of the first few planes.
            chosen = ex.shifted(value, axis, last)
            for offset, end in reversed(earlier):
                before = ex.apply("<", Index(axis), Number(end))
                chosen = ex.apply("where", before, ex.shifted(value, axis, offset), chosen)
            value = chosen
        return value
