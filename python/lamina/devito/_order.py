"""Refuses the programs in which Devito's order of work could show.

Lamina finishes one statement before the next, on copies of the data. Devito works in place,
fuses loops, and lets subscripts decide their direction.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations

from lamina.devito import _boxes
from lamina.devito import _expression as ex
from lamina.devito._boxes import Reach
from lamina.devito._equations import Piece
from lamina.devito._errors import unsupported
from lamina.devito._expression import Read, Stencil
from lamina.devito._phases import Phase, accesses_of
from lamina.devito._scope import Context
from lamina.devito._statement import (
    Assignment,
    Injection,
    Sampling,
    Statement,
    Sweep,
    target_of,
)
from lamina.devito._views import Time, Views

_MOST_PLANES = 64


def _same_memory(one: Read, other: Read, views: Views) -> bool:
    if one.name != other.name:
        return False
    view, apart = views[one.name], (one.level or 0) - (other.level or 0)
    return apart % view.slots == 0 if view.time is Time.RING else apart == 0


def _shared_axes(one: Sweep, other: Sweep) -> Iterator[int]:
    """Those of the outer loops that Devito may fuse."""
    theirs = (loop for loop in other.loops if loop is not None)
    for axis, loop in enumerate(one.loops):
        if loop is not None:
            if loop is not next(theirs, None):
                return
            yield axis


def _is_split(span: Sequence[Statement], reader: Sweep, writer: Assignment) -> bool:
    """Whether Devito sees that the two ends of `span` cannot share a loop."""
    if all(isinstance(s, Assignment) and s.loops == reader.loops for s in span):
        return reader is not writer
    # It compares only neighbours, and later moves aside whatever parts two that it can fuse.
    targets = [(s.target.name, s.target.level) for s in span[:-1] if isinstance(s, Assignment)]
    moved = [read for read, reach in writer.reads if _boxes.moves(reach)]
    return any((read.name, read.level) in targets for read in moved)


def _clashes(reader: Sweep, writer: Assignment, views: Views) -> list[tuple[Read, Reach]]:
    return [
        (read, reach)
        for read, reach in reader.reads
        if _same_memory(read, writer.target, views)
        and _boxes.overlap(_boxes.grown(reader.box, reach), writer.box)
    ]


def _check_order(span: Sequence[Statement], views: Views) -> None:
    """The first statement must read what the last one writes before it changes."""
    reader, writer = span[0], span[-1]
    if not isinstance(reader, Sweep) or not isinstance(writer, Assignment):
        return
    if not (clashes := _clashes(reader, writer, views)):
        return
    reach = reduce(_boxes.hull, (reach for _, reach in clashes))
    offsets = [reach[axis] for axis in _shared_axes(reader, writer) if any(reach[axis])]
    # With reads on one side only, Devito sweeps away from that side and gets the new values.
    # It cannot split the loop of a Symbol.
    has_scratch = any(views[a.name].is_scratch for s in span for a in accesses_of(s))
    is_split = not has_scratch and _is_split(span, reader, writer)
    if offsets and not (offsets[0][0] < 0 < offsets[0][1] and is_split):
        name = writer.target.name
        raise unsupported(f"a sweep that overwrites '{name}' while it reads its neighbours")


def _is_as_written(sweep: Assignment) -> bool:
    """Devito may store a nested or a repeated derivative before the sweep, from the old values."""
    nodes = list(ex.nodes(sweep.value))
    stencils = [node for node in nodes if isinstance(node, Stencil)]
    is_lone = len(stencils) <= 1 and all(isinstance(one.operand, Read) for one in stencils)
    return is_lone and not any(isinstance(node, ex.Index) for node in nodes)


def _in_plane(reach: Reach, axis: int) -> bool:
    """Whether it takes in other points of the reader's own plane."""
    low, high = reach[axis]
    return low <= 0 <= high and _boxes.moves(_boxes.with_ends(reach, axis, (0, 0)))


def _planes(sweep: Statement, views: Views) -> list[Statement]:
    """A short sweep that needs its own new values, as in a boundary layer, plane by plane."""
    if not isinstance(sweep, Assignment):
        return [sweep]
    clashes = [(read, r) for read, r in _clashes(sweep, sweep, views) if _boxes.moves(r)]
    axis = next((a for a in _shared_axes(sweep, sweep) if any(any(r[a]) for _, r in clashes)), None)
    if axis is not None and not sweep.is_reduction and len(range(*sweep.box[axis])) <= _MOST_PLANES:
        # Devito does not see that two levels share a slot.
        is_seen = all(read.level == sweep.target.level for read, _ in clashes)
        if is_seen and _is_as_written(sweep) and not any(_in_plane(r, axis) for _, r in clashes):
            is_forward = any(reach[axis][0] < 0 for _, reach in clashes)
            return [
                replace(sweep, box=_boxes.with_ends(sweep.box, axis, (i, i + 1)))
                for i in range(*sweep.box[axis])[:: 1 if is_forward else -1]
            ]
    _check_order([sweep], views)
    return [sweep]


def _check_sweeps(statements: Sequence[Statement], views: Views) -> None:
    readers: dict[str, list[int]] = defaultdict(list)
    for last, statement in enumerate(statements):
        if target := target_of(statement):
            for first in readers[target.name]:
                _check_order(statements[first : last + 1], views)
        for name in {read.name for read, reach in statement.reads if _boxes.moves(reach)}:
            readers[name].append(last)


def _check_views(phase: Phase, context: Context) -> None:
    """Each view is a copy, so none may overlap one that is written."""
    views = context.views
    by_source: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for name in {**phase.read, **phase.written}:
        view = views[name]
        layout = (view.spans, view.time, view.period, [pick is None for pick in view.picks])
        by_source[view.source].setdefault(repr(layout), []).append(name)
    for source, layouts in by_source.items():
        for ones, others in combinations(layouts.values(), 2):
            for one, other in ((a, b) for a in ones for b in others):
                is_written = one in phase.written or other in phase.written
                is_scratch = views[one].is_scratch or views[other].is_scratch
                if is_written and not is_scratch and not views[one].is_apart(views[other]):
                    raise unsupported(f"'{source}', which is written and indexed in two ways")
    for way, name in phase.ways:
        is_subsampled = views[name].period > 1
        if name in context.irregular and (way < 0 or not is_subsampled):
            raise unsupported(f"a step in time of '{name}', whose time index is shifted")


def _touch(one: Statement, other: Statement, views: Views) -> bool:
    """Whether `other` may read or write what `one` writes."""
    target = target_of(one)
    if target is None or views[target.name].is_scratch:
        return False
    if not isinstance(one, Assignment) or not isinstance(other, Assignment):
        return any(access.name == target.name for access in accesses_of(other))
    is_rewritten = _same_memory(other.target, target, views) and _boxes.overlap(one.box, other.box)
    return is_rewritten or bool(_clashes(other, one, views))


def _check_passes(pieces: Sequence[Piece], context: Context) -> None:
    """Devito may run the passes of two equations in turn, or in either direction."""
    views = context.views
    users = defaultdict(list)
    for piece in pieces:
        if piece.loops.others or piece.loops.parts is not None:
            for name in {access.name for access in accesses_of(piece.statement)}:
                users[name].append(piece)
    for name, group in users.items():
        if views[name].source in context.symbols.temporaries:
            continue
        writers = [p for p in group if (t := target_of(p.statement)) and t.name == name]
        own = {id(piece) for piece in writers}
        for one, other in ((a, b) for a in writers for b in group if a.current != b.current):
            if one.equation == other.equation and id(other) in own:
                continue
            is_shared = set(one.loops.others) & set(other.loops.others) or (
                one.loops.parts is not None and one.loops.parts is other.loops.parts
            )
            if is_shared and _touch(one.statement, other.statement, views):
                raise unsupported(f"a loop whose passes depend on each other through '{name}'")


def _check_lost_axes(pieces: Sequence[Piece], context: Context) -> None:
    """A sweep that Devito fuses with a sum along one axis would see that sum unfinished."""
    space = context.symbols.space
    lost: dict[str, set[int | None]] = defaultdict(set)
    for piece in pieces:
        if target := target_of(piece.statement):
            lost[target.name] |= {space.axis(d) for d in piece.loops.others} - {None}
    for piece in pieces:
        for access in accesses_of(piece.statement) if any(lost.values()) else ():
            if lost.get(access.name, set()).intersection(piece.loops.swept):
                raise unsupported(f"a sweep over '{access.name}' beside a loop that sums into it")


def _check_points(phase: Phase, views: Views) -> None:
    sampled = {s.points.values.name for s in phase.sparse if isinstance(s, Sampling)}
    for statement in phase.sparse:
        name = statement.points.values.name
        if isinstance(statement, Injection):
            if name in sampled:
                raise unsupported(f"'{name}', which is both interpolated and injected")
            target = views[statement.target.name].source
            for read, _ in statement.reads:
                sibling = replace(read, name=statement.target.name)
                if views[read.name].source == target and _same_memory(
                    sibling, statement.target, views
                ):
                    raise unsupported(f"an injection into '{target}' that also reads it")
        elif name is not None and len(phase.rows[name]) > 1:
            raise unsupported(f"interpolations into several time levels of '{name}'")


def checked(pieces: Sequence[Piece], context: Context) -> Phase:
    """The pieces are those of one phase."""
    statements = tuple(piece.statement for piece in pieces)
    phase = Phase(statements, statements[0].timing.is_timed)
    _check_views(phase, context)
    _check_sweeps(statements, context.views)
    _check_passes(pieces, context)
    _check_lost_axes(pieces, context)
    _check_points(phase, context.views)
    planes = [plane for s in statements for plane in _planes(s, context.views)]
    return Phase(tuple(planes), phase.is_timed)
