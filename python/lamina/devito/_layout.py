"""Chooses how Lamina sees Devito's halos, from what they hold at the time of a call.

Halos of zeros, or of edge values, are Lamina's `outside` rules. For any other contents, and for
writes into a halo, Lamina's grid is enlarged to take the halos in.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

from lamina.devito import _boxes
from lamina.devito._arguments import Arguments
from lamina.devito._boxes import Box, Reach, with_ends
from lamina.devito._errors import unsupported
from lamina.devito._phases import Phase, reads_of
from lamina.devito._positions import Positions
from lamina.devito._statement import Assignment, Injection, Points, Statement, Sweep
from lamina.devito._views import Time, View, Views
from lamina.devito._windows import take, windows


@dataclass(frozen=True)
class Layout:
    extent: Box  # Lamina's grid, in Devito's indices.
    edge: frozenset[str]  # The views with `outside=edge`.
    absent: frozenset[Points]  # The sets that have no points.
    guards: tuple[tuple[Points, Box], ...]  # Those that reach where Devito ignores samples.


def _reaches(statement: Statement) -> dict[str, Reach]:
    reaches: dict[str, Reach] = {}
    for read, reach in reads_of(statement):
        reaches[read.name] = _boxes.hull(reach, reaches.get(read.name, reach))
    return reaches


def _halo_slabs(view: View, used: Box, domain: Box) -> Iterator[tuple[Box, Box]]:
    """Each part of `used` that lies beyond a face of the domain, and that face."""
    used = view.confined(used)
    for axis in view.axes:
        (first, last), (begin, end) = used[axis], domain[axis]
        for side, face in (((first, begin), begin), ((end, last), end - 1)):
            if side[0] < side[1]:
                yield with_ends(used, axis, side), with_ends(used, axis, (face, face + 1))


class Inspector:
    def __init__(self, phase: Phase, views: Views, shape: tuple[int, ...]) -> None:
        self._phase = phase
        self._views = views
        self._domain = _boxes.whole(shape)
        self._sparse = [(s, _reaches(s)) for s in phase.sparse]
        self._used: dict[str, Box] = {}
        self._written = self._domain
        # Those whose `outside` rule Lamina may consult.
        self._moved = {name for _, reaches in self._sparse for name in reaches}
        for statement in phase.statements:
            if isinstance(statement, Sweep) and not _boxes.is_empty(statement.box):
                self._written = _boxes.hull(self._written, statement.box)
                if isinstance(statement, Assignment):
                    self._use(self._used, statement.target.name, statement.box)
                for name, reach in _reaches(statement).items():
                    self._use(self._used, name, _boxes.grown(statement.box, reach))
                    if _boxes.moves(reach):
                        self._moved.add(name)
        self._moved -= phase.written.keys()

    def _use(self, used: dict[str, Box], name: str, box: Box) -> None:
        view = self._views[name]
        if view.confined(box) != box:
            source = view.source
            raise unsupported(f"an access beyond the halo of '{source}': raise its space_order")
        used[name] = _boxes.hull(used.get(name, self._domain), box)

    def _rule(self, name: str, used: Box, arguments: Arguments, steps: range) -> str | None:
        view = self._views[name]
        if view.is_scratch:
            return "zero"
        array = view.of(arguments.arrays[view.source])
        if view.time is Time.FRAMES:
            levels = self._phase.read.get(name, {0})
            first, last = steps.start // view.period, (steps.stop - 1) // view.period
            array = array[max(first + min(levels), 0) : max(last + max(levels) + 1, 0)]
        slabs = [
            [take(array, windows(view, box)) for box in pair]
            for pair in _halo_slabs(view, used, self._domain)
        ]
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
