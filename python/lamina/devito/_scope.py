"""Reads the subscripts of one statement, as views and offsets from the point that it writes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import sympy

from lamina.devito import _expression as ex
from lamina.devito._boxes import Box
from lamina.devito._errors import unsupported
from lamina.devito._expression import Expr, Index, Number, PointValue, Read, Step
from lamina.devito._indices import Integers
from lamina.devito._loops import Loops, Pass, extent, own_dimensions
from lamina.devito._space import root_of
from lamina.devito._symbols import Symbols, component_dtype, has_factor, margin_of
from lamina.devito._views import Span, Time, View, Views

# An index that is not the loop's plus a constant becomes a choice between this many, at most.
_MOST_CHOICES = 33
# The offsets that an index takes along an axis, each with the place where it ends.
_Runs = list[tuple[int, int]]


@dataclass
class Context:
    """What the statements of one translation share."""

    symbols: Symbols
    integers: Integers
    shapes: Mapping[str, tuple[int, ...]]  # Of the functions' arrays.
    views: Views
    # Devito's conversion of an index to cells and steps is slow, and most indices recur.
    indices: dict[tuple[Any, ...], Any]
    # The views whose time index is more than the step plus a number.
    irregular: set[str]


class Scope:
    """Where and when one statement runs."""

    def __init__(self, context: Context, loops: Loops, current: Pass, *, is_sparse: bool) -> None:
        self.context = context
        self.symbols = context.symbols
        self.loops = loops
        self.is_sparse = is_sparse
        self._integers = context.integers
        self._space = self.symbols.space
        self._places = current.places
        # None where the statement lies nowhere on an axis.
        self._box = [d and extent(d, self._integers, current.part) for d in loops.axes]
        self._is_free = False  # Whether reads may still choose where it lies.
        self._origins: dict[tuple[str, int], int] = {}
        self._subscripts_read: dict[tuple[Any, ...], Any] = {}

    @property
    def is_placed(self) -> bool:
        return any(ends is not None for ends in self._box)

    def box(self, unplaced: Box) -> Box:
        return tuple(ends or other for ends, other in zip(self._box, unplaced, strict=True))

    def value_of(self, dimension: Any) -> Expr:
        """Of a dimension that is no ConditionalDimension."""
        if (name := root_of(dimension).name) in self._places:
            return Number(self._places[name])
        axis = self._space.axis(dimension)
        if self._space.is_time(dimension) and not dimension.is_Stepping:
            return Step()
        if axis is None or self.is_sparse:
            raise unsupported(f"the Dimension '{dimension}' as a value here")
        return Index(axis)

    def _subscripts(self, access: Any) -> list[Any]:
        """In cells and steps."""
        function, known = access.function, self.context.indices
        if access.is_Indexed:
            pairs = zip(access.indices, function.dimensions, strict=True)
            return [sympy.sympify(index).xreplace({d.spacing: 1}) for index, d in pairs]
        keys = list(zip(access.args, function.dimensions, function.origin, strict=True))
        if any(key not in known for key in keys):
            known.update(zip(keys, access.indexify().indices, strict=True))
        return [known[key] for key in keys]

    def _moving(self, index: Any) -> list[Any]:
        return [d for d in own_dimensions(index) if root_of(d).name not in self._places]

    def _affine(self, index: Any) -> tuple[Any, int] | None:
        """A dimension and a count, if the index is that count plus the loop's over its factor."""
        terms = sympy.Add.make_args(index)
        moving = [term for term in terms if self._moving(term)]
        if len(moving) != 1 or not getattr(dimension := moving[0], "is_Dimension", False):
            return None
        count = sum(self._integers.whole(t, self._places) for t in terms if t is not dimension)
        first, factor = self._integers.first(dimension), self._integers.factor(dimension)
        return dimension, count + -first // factor

    def point_value(self, access: Any, component: str) -> PointValue:
        function, (*indices, last) = access.function, self._subscripts(access)
        if last is not function._sparse_dim:
            raise unsupported(f"the point index of {access}")
        level, first = None, int(function.is_SparseTimeFunction)
        if first:
            level, rest = indices[0].as_coeff_Add()
            if rest is not function.dimensions[0] or not level.is_Integer:
                raise unsupported(f"the time index of {access}")
        picks = tuple(self._pick(access, i, indices[i]) for i in range(first, len(indices)))
        return PointValue(function.name, level if level is None else int(level), component, picks)

    def _timed(self, view: View, access: Any, index: Any) -> tuple[View, int, bool]:
        """Also gives the level, and whether the index is the usual kind."""
        own = access.function.dimensions[0]
        found = self._affine(index)
        is_ring = own.is_Stepping
        if not found or found[0].is_Stepping != is_ring or (is_ring and own.parent.is_Derived):
            raise unsupported(f"the time index of {access}")
        dimension, level = found
        view = replace(
            view,
            time=Time.RING if is_ring else Time.FRAMES,
            period=self._integers.factor(dimension),
            slots=self.context.shapes[view.source][0] * is_ring,
        )
        number, rest = index.as_coeff_Add()
        is_shifted = dimension.is_Conditional and (number != 0 or dimension.condition is not None)
        return view, level, rest is own and not is_shifted

    def _span(self, function: Any, position: int, axis: int, stride: int, start: int) -> Span:
        """`start` is where the first element of the domain stands."""
        before, after = margin_of(function)[position]
        left, right = map(int, function.halo[position])
        size = self.context.shapes[function.name][position] - before - after
        limits = (start - left * stride, start + (size + right) * stride)
        return Span(axis, start - before * stride, stride, limits)

    def _start(self, function: Any, position: int) -> int:
        if not function._is_on_subdomain:
            return 0
        return self._integers.whole(sympy.sympify(function._offset_subdomain[position]))

    def _pick(self, access: Any, position: int, index: Any) -> int:
        function = access.function
        before, after = margin_of(function)[position]
        left, right = function.halo[position]
        size = self.context.shapes[function.name][position] - before - after
        place = self._integers.whole(index, self._places)
        if not -left <= place < size + right:
            raise unsupported(f"the index {place} in {access}, which is beyond its memory")
        return before + place

    def _choices(self, index: Any, axis: int, start: int) -> _Runs:
        begin, end = self._box[axis]
        name = self._space.dimensions[axis].name
        if self.is_sparse or any(map(has_factor, self._moving(index))):
            raise unsupported(f"the index '{index}' here")

        def offset_at(place: int) -> int:
            return self._integers.whole(index, {**self._places, name: place}) + start - place

        places = range(begin, max(end, begin + 1))
        runs = [(offset, max(run) + 1) for offset, run in groupby(places, offset_at)]
        if len(runs) > _MOST_CHOICES:
            raise unsupported(f"the index '{index}' over more than {_MOST_CHOICES} cells")
        return runs

    def _fixed_axis(self, function: Any, position: int, *, is_target: bool) -> int | None:
        """The axis along which a fixed index is an offset. Otherwise it picks a view."""
        own = function.dimensions[position]
        axis = self._space.axis(own)
        if axis is None or has_factor(own) or self.is_sparse:
            return None
        ends = self._box[axis]
        if is_target:
            return axis if ends is None and not self.loops.reduces else None
        if self._space.dimensions[axis].name in self._places:
            return None
        # A sweep chooses among offsets, and every one of them must stay within the halo.
        is_near = (
            self._is_free if ends is None else ends[1] - ends[0] <= 1 + max(function.halo[position])
        )
        return axis if is_near and function.name in self.symbols.written else None

    def _subscript(
        self, access: Any, position: int, index: Any, taken: set[int | None], *, is_target: bool
    ) -> int | tuple[Span, _Runs]:
        """A fixed index into the array, or where the dimension lies and is read."""
        function = access.function
        start = self._origins.get((function.name, position), self._start(function, position))
        moving = self._moving(index)
        if not moving:
            axis = self._fixed_axis(function, position, is_target=is_target)
            if axis is None or axis in taken:
                return self._pick(access, position, index)
            if self._box[axis] is None:
                place = self._integers.whole(index, self._places) + start
                self._box[axis] = (place, place + 1)
            return self._span(function, position, axis, 1, start), self._choices(index, axis, start)

        axes = {self._space.axis(dimension) for dimension in moving}
        if len(axes) > 1 or (axis := axes.pop()) is None:
            raise unsupported(f"the index '{index}' of {access}")
        if (found := self._affine(index)) is None:
            if is_target:
                raise unsupported(f"the index '{index}' of the target {access}")
            return self._span(function, position, axis, 1, start), self._choices(index, axis, start)
        stride = self._integers.factor(found[0])
        offset = found[1] * stride + start
        if is_target and offset:
            # Lamina writes at the point itself, so the view moves instead.
            start, offset = start - offset, 0
            self._origins[function.name, position] = start
        return self._span(function, position, axis, stride, start), [(offset, self._box[axis][1])]

    def _locate(
        self, access: Any, component: str, *, is_target: bool
    ) -> tuple[Read, dict[int, _Runs]]:
        function, indices = access.function, self._subscripts(access)
        for own in function.dimensions:
            if own.is_Conditional and own not in self.loops.conditionals:
                raise unsupported(f"{access}, which does not run over its '{own}'")
        view = View(function.name, component_dtype(function), component=component)
        level, is_regular = None, True
        picks: list[int | None] = []
        if indices and any(map(self._space.is_time, self._moving(indices[0]))):
            view, level, is_regular = self._timed(view, access, indices[0])
            picks.append(None)
        taken = {self._space.axis(d) for index in indices for d in self._moving(index)}
        spans, runs = [], {}
        for position in range(len(picks), len(indices)):
            key = (function.name, position, indices[position], frozenset(taken))
            if is_target or key not in self._subscripts_read:
                self._subscripts_read[key] = self._subscript(
                    access, position, indices[position], taken, is_target=is_target
                )
            found = self._subscripts_read[key]
            picks.append(found if isinstance(found, int) else None)
            if not isinstance(found, int):
                spans.append(found[0])
                runs[found[0].axis] = found[1]
        if len(runs) < len(spans):
            raise unsupported(f"{access}, which runs along one axis twice")
        name = self.context.views.name(replace(view, picks=tuple(picks), spans=tuple(spans)))
        if not is_regular:
            self.context.irregular.add(name)
        offsets = tuple(0 if axis in runs else None for axis in range(self._space.rank))
        return Read(name, level, offsets), runs

    def target(self, access: Any, component: str) -> Read:
        """Places the statement at `access`. It comes before any `read`."""
        return self._locate(access, component, is_target=True)[0]

    def free(self) -> None:
        """For a target that lies nowhere: the statement goes to the first point that it reads."""
        self._is_free = True

    def read(self, access: Any, component: str = "") -> Expr:
        value: Expr
        value, runs = self._locate(access, component, is_target=False)
        choices = 1
        for axis, (*earlier, (last, _)) in runs.items():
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
