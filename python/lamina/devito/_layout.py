"""Chooses how Lamina sees Devito's halos, from what they hold at the time of a call.

Halos of zeros, or of edge values, are Lamina's `outside` rules. For any other contents, and for
writes into a halo, Lamina's grid is enlarged to take the halos in.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

from lamina.devito import _boxes
from lamina.devito._arguments import Arguments, Array
from lamina.devito._boxes import Box, Reach
from lamina.devito._errors import unsupported
from lamina.devito._phases import Phase, reads_of
from lamina.devito._positions import Positions
from lamina.devito._statement import Assignment, Injection, Points, Statement
from lamina.devito._symbols import Dense, Symbols, Time


@dataclass(frozen=True)
class Layout:
    extent: Box  # Lamina's grid, in Devito's indices.
    edge: frozenset[str]  # The functions with `outside=edge`.
    absent: frozenset[Points]  # The sets that have no points.
    guards: tuple[tuple[Points, Box], ...]  # Those that reach where Devito ignores samples.


def _reaches(statement: Statement) -> dict[str, Reach]:
    reaches: dict[str, Reach] = {}
    for read, reach in reads_of(statement):
        reaches[read.name] = _boxes.hull(reach, reaches.get(read.name, reach))
    return reaches


def _halo_slabs(
    array: Array, dense: Dense, used: Box, domain: Box
) -> Iterator[tuple[Array, Array]]:
    """Each part of `used` that lies beyond a face of the domain, and that face."""
    spans = [
        (slice(left + used[axis][0], left + used[axis][1]), left, left + domain[axis][1])
        for axis, (left, _) in zip(dense.axes, dense.margin, strict=True)
    ]
    block = [span for span, _, _ in spans]

    def part(i: int, along: slice) -> Array:
        index: Any = (..., *block[:i], along, *block[i + 1 :])
        return array[index]

    for i, (span, begin, end) in enumerate(spans):
        sides = (slice(span.start, begin), begin), (slice(end, span.stop), end - 1)
        for side, face in sides:
            if side.start < side.stop:
                yield part(i, side), part(i, slice(face, face + 1))


class Inspector:
    def __init__(self, phase: Phase, symbols: Symbols, shape: tuple[int, ...]) -> None:
        self._phase = phase
        self._symbols = symbols
        self._domain = _boxes.whole(shape)
        self._sparse = [(s, _reaches(s)) for s in phase.sparse]
        self._used: dict[str, Box] = {}
        self._written = self._domain
        # Those whose `outside` rule Lamina may consult.
        self._moved = {name for _, reaches in self._sparse for name in reaches}
        for statement in phase.statements:
            if isinstance(statement, Assignment) and not _boxes.is_empty(statement.box):
                self._written = _boxes.hull(self._written, statement.box)
                self._use(self._used, statement.target.name, statement.box)
                for name, reach in _reaches(statement).items():
                    self._use(self._used, name, _boxes.grown(statement.box, reach))
                    if any(map(any, reach)):
                        self._moved.add(name)
        self._moved -= phase.written.keys()

    def _use(self, used: dict[str, Box], name: str, box: Box) -> None:
        dense = self._symbols.dense[name]
        for axis, (left, right) in zip(dense.axes, dense.halo, strict=True):
            if box[axis][0] < -left or box[axis][1] > self._domain[axis][1] + right:
                raise unsupported(f"an access beyond the halo of '{name}': raise its space_order")
        used[name] = _boxes.hull(used.get(name, self._domain), box)

    def _rule(self, name: str, used: Box, arguments: Arguments, steps: range) -> str | None:
        dense, array = self._symbols.dense[name], arguments.arrays[name]
        if dense.time is Time.FRAMES:
            levels = self._phase.read.get(name, {0})
            first, last = steps.start // dense.period, (steps.stop - 1) // dense.period
            array = array[max(first + min(levels), 0) : last + max(levels) + 1]
        slabs = list(_halo_slabs(array, dense, used, self._domain))
        if slabs and not any(slab.any() for slab, _ in slabs):
            return "zero"
        if name not in self._moved:
            return None if slabs else "zero"
        return "edge" if all((slab == face).all() for slab, face in slabs) else None

    def layouts(
        self, arguments: Arguments, steps: range, positions: Mapping[Points, Positions | None]
    ) -> list[Layout]:
        """Those that give Devito's answer, the faster first."""
        used, inside = dict(self._used), self._written
        guards = {}
        for statement, reaches in self._sparse:
            if (found := positions[statement.points]) is None:
                continue
            if not _boxes.contains(found.guard, found.support):
                guards[statement.points] = found.guard
            kept = _boxes.intersection(found.support, found.guard)
            for name, reach in reaches.items() if not _boxes.is_empty(kept) else ():
                self._use(used, name, _boxes.grown(kept, reach))
            # A sample may read beyond Lamina's grid, but its points must lie within it.
            is_write = isinstance(statement, Injection) or statement.points in guards
            inside = _boxes.hull(inside, found.support if is_write else found.cover)

        absent = frozenset(points for points, found in positions.items() if found is None)
        extent = reduce(_boxes.hull, used.values(), inside)
        layouts = [Layout(extent, frozenset(self._moved), absent, tuple(guards.items()))]
        if inside == self._domain and not guards:
            rules = {
                name: self._rule(name, box, arguments, steps)
                for name, box in used.items()
                if name in self._moved or box != self._domain
            }
            if None not in rules.values():
                edge = frozenset(name for name, rule in rules.items() if rule == "edge")
                layouts.insert(0, Layout(self._domain, edge, absent, ()))
        return layouts
