"""Groups statements as Devito does: those before the time loop, in it, and after it.

Lamina finishes one statement before the next. Devito fuses loops, and lets subscripts decide
their direction. Programs in which that could show are refused here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations_with_replacement, groupby

from lamina.devito import _boxes
from lamina.devito import _expression as ex
from lamina.devito._boxes import Reach
from lamina.devito._errors import unsupported
from lamina.devito._expression import Read
from lamina.devito._statement import Assignment, Injection, Sampling, Statement
from lamina.devito._symbols import Symbols, Time


def reads_of(statement: Statement) -> Iterator[tuple[Read, Reach]]:
    yield from statement.reads
    if isinstance(statement, Injection):
        yield from ex.reads(statement.target)


def _levels(accesses: Sequence[Read]) -> dict[str, set[int]]:
    levels: dict[str, set[int]] = {}
    for access in accesses:
        levels.setdefault(access.name, set()).add(access.level or 0)
    return levels


@dataclass(frozen=True)
class Phase:
    statements: tuple[Statement, ...]
    is_timed: bool

    @cached_property
    def read(self) -> dict[str, set[int]]:
        """Time levels, by function."""
        return _levels([read for s in self.statements for read, _ in reads_of(s)])

    @cached_property
    def written(self) -> dict[str, set[int]]:
        writers = [s for s in self.statements if isinstance(s, Assignment | Injection)]
        return _levels([statement.target for statement in writers])

    @cached_property
    def direction(self) -> int:
        """1 or -1: a level must be written before it is read."""
        ways = {
            1 if written > read else -1: name
            for name, levels in self.written.items()
            for written in levels
            for read in self.read.get(name, ())
            if written != read
        }
        if len(ways) > 1:
            raise unsupported(f"time that runs forward for '{ways[1]}' and back for '{ways[-1]}'")
        return next(iter(ways), 1)

    @cached_property
    def sparse(self) -> list[Injection | Sampling]:
        return [s for s in self.statements if isinstance(s, Injection | Sampling)]

    @cached_property
    def rows(self) -> dict[str, set[int]]:
        """Time levels, by sparse function."""
        points = [s.points for s in self.sparse]
        return _levels([Read(p.values, p.level, ()) for p in points if p.values is not None])


def _same_memory(one: Read, other: Read, symbols: Symbols) -> bool:
    if one.name != other.name:
        return False
    dense, apart = symbols.dense[one.name], (one.level or 0) - (other.level or 0)
    return apart % dense.slots == 0 if dense.time is Time.RING else apart == 0


def _shared_axes(one: Assignment, other: Assignment) -> Iterator[int]:
    """Those of the outer loops that Devito may fuse."""
    theirs = (loop for loop in other.loops if loop is not None)
    for axis, loop in enumerate(one.loops):
        if loop is not None:
            if loop is not next(theirs, None):
                return
            yield axis


def _is_split(span: Sequence[Statement], reader: Assignment, writer: Assignment) -> bool:
    """Whether Devito sees that the two ends of `span` cannot share a loop."""
    if all(isinstance(s, Assignment) and s.loops == reader.loops for s in span):
        return reader is not writer
    # It compares only neighbours, and later moves aside whatever parts two that it can fuse.
    targets = [(s.target.name, s.target.level) for s in span[:-1] if isinstance(s, Assignment)]
    moved = [read for read, reach in writer.reads if any(map(any, reach))]
    return any((read.name, read.level) in targets for read in moved)


def _check_order(span: Sequence[Statement], symbols: Symbols) -> None:
    """The first statement must read what the last one writes before it changes."""
    reader, writer = span[0], span[-1]
    if not isinstance(reader, Assignment) or not isinstance(writer, Assignment):
        return
    clashes = [
        reach
        for read, reach in reader.reads
        if _same_memory(read, writer.target, symbols)
        and _boxes.overlap(_boxes.grown(reader.box, reach), writer.box)
    ]
    if not clashes:
        return
    reach = reduce(_boxes.hull, clashes)
    offsets = [reach[axis] for axis in _shared_axes(reader, writer) if any(reach[axis])]
    # With reads on one side only, Devito sweeps away from that side and gets the new values.
    if offsets and not (offsets[0][0] < 0 < offsets[0][1] and _is_split(span, reader, writer)):
        name = writer.target.name
        raise unsupported(f"a sweep that overwrites '{name}' while it reads its neighbours")


def _check(phase: Phase, symbols: Symbols) -> None:
    for first, last in combinations_with_replacement(range(len(phase.statements)), 2):
        _check_order(phase.statements[first : last + 1], symbols)
    used = (symbols.dense[name] for name in (*phase.read, *phase.written))
    has_sweep = any(isinstance(statement, Assignment) for statement in phase.statements)
    if phase.is_timed and has_sweep and all(dense.time is Time.NONE for dense in used):
        raise unsupported("a time loop with no TimeFunction, which Devito may put innermost")
    sampled = {s.points.values for s in phase.sparse if isinstance(s, Sampling)}
    for statement in phase.sparse:
        name = statement.points.values
        if isinstance(statement, Injection):
            if name in sampled:
                raise unsupported(f"'{name}', which is both interpolated and injected")
            target = statement.target
            if any(_same_memory(read, target, symbols) for read, _ in statement.reads):
                raise unsupported(f"an injection into '{target.name}' that also reads it")
        elif name is not None and len(phase.rows[name]) > 1:
            raise unsupported(f"interpolations into several time levels of '{name}'")


def group(statements: Sequence[Statement], symbols: Symbols) -> list[Phase]:
    runs = groupby(statements, lambda statement: statement.is_timed)
    phases = [Phase(tuple(run), is_timed) for is_timed, run in runs]
    if sum(phase.is_timed for phase in phases) > 1:
        raise unsupported("an equation that has no time dimension between two that have")
    for phase in phases:
        _check(phase, symbols)
    return phases
