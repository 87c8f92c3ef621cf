"""Runs a program on Devito's data, through views wherever its memory has what Lamina needs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import lamina
from lamina.devito._arguments import Arguments, Array
from lamina.devito._fields import Port
from lamina.devito._phases import Phase
from lamina.devito._positions import Positions
from lamina.devito._statement import Injection, Points, Sampling
from lamina.devito._symbols import Symbols, Time
from lamina.devito._writer import Program


class Transfer:
    """The inputs and outputs of one run."""

    def __init__(
        self,
        program: Program,
        phase: Phase,
        symbols: Symbols,
        arguments: Arguments,
        steps: range,
        positions: Mapping[Points, Positions | None],
    ) -> None:
        self._program = program
        self._symbols = symbols
        self._arguments = arguments
        self._steps = steps
        self._inputs: dict[str, Any] = {**program.bounds}
        self._outputs: dict[str, Array] = {}
        # What to copy after the run: where to, where from, and whether to add.
        self._copies: list[tuple[Array, Array, bool]] = []
        # Lamina's step 0 is this one of Devito's, so that earlier rows and frames are left alone.
        period = math.lcm(*(statement.period for statement in phase.statements))
        self._base = steps.start - steps.start % period
        # The step whose levels are the inputs, and the one whose levels are the outputs.
        forward = phase.direction > 0
        self._ends = (steps.start, steps.stop) if forward else (steps.stop - 1, steps.start - 1)

        for port in program.ports:
            self._connect(port)
        for name, statement in program.points.items():
            found = positions[statement.points]
            assert found is not None
            self._connect_points(name, statement, found)
        for name, scalar in program.scalars.items():
            self._inputs[name] = float(arguments.scalars[scalar])
        for name, axis in program.indices.items():
            self._inputs[name] = np.arange(*program.layout.extent[axis], dtype=symbols.dtype)
        if program.first_step:
            self._inputs[program.first_step] = float(self._base)

    def _window(self, array: Array, spans: Sequence[tuple[int, int]], *, is_output: bool) -> Array:
        """A part of the leading axes. If it overhangs, a copy whose overhang is never used."""
        inside = array[tuple(slice(max(begin, 0), end) for begin, end in spans)]
        if all(size == e - b for size, (b, e) in zip(inside.shape, spans, strict=False)):
            return inside
        widths = [
            (max(-b, 0), max(e - n, 0)) for n, (b, e) in zip(array.shape, spans, strict=False)
        ]
        copy = np.pad(inside, widths + [(0, 0)] * (array.ndim - len(spans)), mode="edge")
        if is_output:
            core = tuple(slice(w, w + n) for n, (w, _) in zip(inside.shape, widths, strict=False))
            self._copies.append((inside, copy[core], False))
        return copy

    def _rows(self, level: int, period: int = 1) -> tuple[int, int]:
        return self._base // period + level, (self._steps.stop - 1) // period + level + 1

    def _connect(self, port: Port) -> None:
        dense, array = self._symbols.dense[port.function], self._arguments.arrays[port.function]
        extent = self._program.layout.extent
        spans = [
            (left + extent[axis][0], left + extent[axis][1])
            for axis, (left, _) in zip(dense.axes, dense.margin, strict=True)
        ]
        if port.has_frames:
            spans.insert(0, self._rows(port.level or 0, dense.period))
        if port.has_frames or port.level is None:
            given = taken = self._window(array, spans, is_output=port.is_output)
        else:
            first, after = (step + port.level for step in self._ends)
            if dense.time is Time.RING:
                first, after = first % dense.slots, after % dense.slots
            given = self._window(array[first], spans, is_output=False)
            taken = self._window(array[after], spans, is_output=True) if port.is_output else given
        # Frames before the first step keep their input.
        if port.is_input or self._base != self._steps.start:
            self._inputs[port.variable] = given
        if port.is_output:
            self._outputs[port.variable] = taken

    def _connect_points(self, name: str, statement: Injection | Sampling, found: Positions) -> None:
        corner = [begin for begin, _ in self._program.layout.extent]
        self._inputs[f"{name}.coordinates"] = (found.cells - corner) * self._arguments.spacing
        points, steps = statement.points, self._steps
        shape = (steps.stop - self._base, len(found.cells))
        array = self._arguments.arrays[points.values] if points.values else np.ones(shape[1])
        if isinstance(statement, Injection):
            self._inputs[name] = (
                np.broadcast_to(array, shape)
                if points.level is None
                else self._window(array, [self._rows(points.level)], is_output=False)
            )
            return
        rows = self._outputs[name] = np.empty(shape, array.dtype)
        first = steps.start + -steps.start % statement.period
        made = rows[first - self._base :: statement.period]
        level = points.level or 0
        kept = np.atleast_2d(array)[first + level : steps.stop + level : statement.period]
        self._copies.append((kept, made, statement.adds))

    def run(self, operator: lamina.Operator) -> lamina.Result:
        arguments, program = self._arguments, self._program
        result = operator.run(
            steps=range(self._steps.start - self._base, self._steps.stop - self._base),
            dt=arguments.scalars.get(program.step_size or "", 1),
            shape=[end - begin for begin, end in program.layout.extent],
            spacing=arguments.spacing,
            threads=arguments.threads,
            inputs=self._inputs,
            outputs=(),
            out=self._outputs,
        )
        for target, source, adds in self._copies:
            target[...] = target + source if adds else source
        return result
