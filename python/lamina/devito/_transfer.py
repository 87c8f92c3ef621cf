"""Runs a program on Devito's data, through views wherever its memory has what Lamina needs."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

import lamina
from lamina.devito import _boxes, _tables
from lamina.devito._arguments import Arguments
from lamina.devito._errors import unsupported
from lamina.devito._expression import Expr, PointValue
from lamina.devito._fields import Kind, Port
from lamina.devito._phases import Phase
from lamina.devito._positions import Positions
from lamina.devito._scope import Context
from lamina.devito._statement import AtPoints, Injection, Points, Reduction
from lamina.devito._views import Array, Time, View
from lamina.devito._windows import Window, put, take, windows
from lamina.devito._writer import Program

_COMBINATIONS = {"+": np.add, "min": np.minimum, "max": np.maximum}


def staged_bytes(
    program: Program, phase: Phase, context: Context, positions: Mapping[Points, Positions | None]
) -> float:
    """For each step, the most that a run needs for copies of frames and rows."""
    extent = program.layout.extent
    has_window = any(statement.timing.conditions for statement in phase.statements)
    count = sum(len(found.cells) for found in positions.values() if found and found.taps) * 1.0
    for port in program.ports:
        view = context.views[port.view]
        if port.kind is Kind.FRAMES:
            is_whole = view.confined(extent) == extent and len(view.axes) == len(extent)
            is_dense = all(span.stride == 1 for span in view.spans)
            if has_window or not (is_whole and is_dense and view.dtype.kind == "f"):
                count += math.prod(_boxes.shape(extent)) / view.period
    return 8 * count


class Transfer:
    """The inputs and outputs of one run."""

    def __init__(
        self,
        program: Program,
        phase: Phase,
        context: Context,
        arguments: Arguments,
        steps: range,
        positions: Mapping[Points, Positions | None],
    ) -> None:
        self._program = program
        self._views = context.views
        self._dtype = context.symbols.dtype
        self._arguments = arguments
        self._steps = steps
        self._shape = _boxes.shape(program.layout.extent)
        self._inputs: dict[str, Any] = {**program.bounds}
        self._outputs: dict[str, Array] = {}
        self._stores: list[Callable[[], None]] = []  # What to do after the run.
        self._integers: list[tuple[View, Callable[[], Array]]] = []  # What must fit before that.
        # An integer that overflows is refused after the run, so nothing may have changed by then.
        written = [self._views[port.view] for port in program.ports if port.is_output]
        written += [self._views[s.target.name] for s in program.sums.values() if s.target]
        self._holds_back = any(view.dtype.kind != "f" for view in written)
        # Lamina's step 0 is this one of Devito's, so that earlier rows and frames are left alone.
        self._base = steps.start - steps.start % phase.period
        self._count = steps.stop - self._base
        self._is_forward = phase.direction > 0

        for port in program.ports:
            self._connect(port)
        for name, statement in program.points.items():
            found = positions[statement.points]
            assert found is not None
            self._connect_points(name, statement, found)
        for name, reduction in program.sums.items():
            self._connect_sum(name, reduction)
        for name, scalar in program.scalars.items():
            value = arguments.scalars[scalar.name]
            self._inputs[name] = float(getattr(value, scalar.component or "real"))
        for name, formula in program.tables.items():
            self._inputs[name] = self._table(formula)
        if program.first_step:
            self._inputs[program.first_step] = float(self._base)

    def _table(self, formula: Expr) -> Any:
        axes, extent = _tables.axes_of(formula), self._program.layout.extent
        indices = np.ix_(*(np.arange(*extent[axis]) for axis in axes))
        places: dict[int | None, Any] = dict(zip(axes, indices, strict=True))
        places[None] = np.arange(self._base, self._steps.stop)
        return np.asarray(_tables.evaluate(formula, self._arguments.scalars, places), self._dtype)

    def _level(self, view: View, level: int, *, is_after: bool) -> Window:
        """The slot or frame that is an input before the steps, or an output after them."""
        first, last = self._steps.start, self._steps.stop - 1
        if self._is_forward:
            index = level + (last + 1 if is_after else -(-first // view.period))
        else:
            index = level + (first - 1 if is_after else last // view.period)
        return Window(index % view.slots if view.time is Time.RING else index, 1)

    def _connect(self, port: Port) -> None:
        view, level = self._views[port.view], port.level or 0
        array = view.of(self._arguments.arrays[view.source])
        space = windows(view, self._program.layout.extent)
        if port.kind is Kind.SERIES:
            rows = Window(self._base + level * view.period, self._count, view.period)
            self._inputs[port.variable] = take(array, [rows])
            return
        if port.kind in (Kind.PROFILE, Kind.PARAMETER):
            self._inputs[port.variable] = take(array, space)
            return

        before = after = space
        if port.kind is Kind.FRAMES:
            count = (self._count - 1) // view.period + 1
            before = after = [Window(self._base // view.period + level, count), *space]
        elif view.time is not Time.NONE:
            before = [self._level(view, level, is_after=False), *space]
            after = [self._level(view, level, is_after=True), *space]
        # Frames before the first step keep their input.
        if port.is_input or self._base != self._steps.start:
            block = take(array, before)
            self._inputs[port.variable] = self._spread(block, view, port.kind)
        if port.is_output:
            self._connect_output(port, array, after)

    def _lacking(self, view: View) -> list[int]:
        """The axes that it lacks, counted from the end."""
        rank = len(self._shape)
        return [axis - rank for axis in range(rank) if axis not in view.axes]

    def _spread(self, block: Array, view: View, kind: Kind) -> Array:
        if lacking := self._lacking(view):
            block = np.expand_dims(block, lacking)
            block = np.broadcast_to(block, (*block.shape[: -len(self._shape)], *self._shape))
        return block[0] if kind is Kind.FIELD and view.time is not Time.NONE else block

    def _connect_output(self, port: Port, array: Array, parts: list[Window]) -> None:
        view = self._views[port.view]
        lacking = self._lacking(view)
        is_slice = all(map(Window.is_slice, parts, array.shape))
        if is_slice and not lacking and not self._holds_back:
            self._outputs[port.variable] = self._spread(take(array, parts), view, port.kind)
            return
        rows = [] if view.time is Time.NONE else [parts[0].count]
        copy = np.empty(rows + self._shape, self._dtype)
        self._outputs[port.variable] = copy[0] if rows and port.kind is Kind.FIELD else copy
        axes = range(-len(self._shape), 0)
        index: Any = (..., *(0 if axis in lacking else slice(None) for axis in axes))
        self._integers.append((view, lambda: copy[index]))
        self._stores.append(partial(put, array, parts, copy[index]))

    def _values(self, values: PointValue) -> Array:
        index: Any = (..., *values.picks, slice(None))
        array = self._arguments.arrays[values.name or ""][index]
        return getattr(array, values.component) if values.component else array

    def _connect_points(self, name: str, statement: AtPoints, found: Positions) -> None:
        corner = [begin for begin, _ in self._program.layout.extent]
        self._inputs[f"{name}.coordinates"] = (found.cells - corner) * self._arguments.spacing
        values, taps = statement.points.values, found.taps
        if isinstance(statement, Injection):
            count = len(self._arguments.coordinates[statement.points.owner])
            array = self._values(values) if values.name else np.ones(count)
            if values.level is not None:
                array = take(
                    array, [Window(self._base + values.level, self._count), Window(0, count)]
                )
            array = taps.spread(np.atleast_2d(array)) if taps else array
            self._inputs[name] = np.broadcast_to(array, (self._count, len(found.cells)))
            return
        rows = self._outputs[name] = np.empty((self._count, len(found.cells)), self._dtype)
        due = statement.timing.due(self._steps, self._arguments.scalars)
        kept = np.atleast_2d(self._values(values))

        def store() -> None:
            made = rows[_shifted(due, -self._base)]
            made = taps.gather(made) if taps else made
            where = _shifted(due, values.level or 0)
            kept[where] = kept[where] + made if statement.adds else made

        if len(due):
            self._stores.append(store)

    def _connect_sum(self, name: str, reduction: Reduction) -> None:
        assert reduction.target is not None
        view, level = self._views[reduction.target.name], reduction.target.level or 0
        array = view.of(self._arguments.arrays[view.source])
        rows = self._outputs[name] = np.empty(self._count, self._dtype)
        due = np.array(reduction.timing.due(self._steps, self._arguments.scalars), np.int64)
        combine = _COMBINATIONS[reduction.operation]
        where: Any = ... if view.time is Time.NONE else due // view.period + level

        def result() -> Array:
            made = rows[due[:: 1 if self._is_forward else -1] - self._base].astype(np.float64)
            if view.time is not Time.NONE:
                made = made[:: 1 if self._is_forward else -1]
            else:
                made = combine.reduce(made) if reduction.combines else made[-1]
            return combine(array[where], made) if reduction.combines else made

        if len(due):
            self._integers.append((view, result))
            self._stores.append(lambda: array.__setitem__(where, result()))

    def run(self, operator: lamina.Operator, *, check_finite: bool) -> lamina.Result:
        arguments, program = self._arguments, self._program
        result = operator.run(
            steps=range(self._steps.start - self._base, self._count),
            dt=arguments.scalars.get(program.step_size or "", 1),
            shape=self._shape,
            spacing=arguments.spacing,
            threads=arguments.threads,
            inputs=self._inputs,
            outputs=(),
            out=self._outputs,
            check_finite=check_finite,
        )
        for view, values in self._integers:
            if view.dtype.kind != "f":
                _check_fits(values(), view)
        for store in self._stores:
            store()
        return result


def _shifted(steps: Any, count: int) -> Any:
    """An index from a range or an array. A slice saves a copy."""
    if isinstance(steps, range):
        return slice(steps.start + count, steps.stop + count, steps.step)
    return steps + count


def _check_fits(values: Array, view: View) -> None:
    limits = np.iinfo(view.dtype)
    least, most = max(limits.min, 1 - 2**53), min(limits.max, 2**53 - 1)
    if not least <= values.min() <= values.max() <= most:
        raise unsupported(f"'{view.source}', whose integers overflow")
