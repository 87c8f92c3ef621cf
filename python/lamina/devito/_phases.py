"""Groups statements as Devito does: those before the time loop, in it, and after it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from lamina.devito import _expression as ex
from lamina.devito._boxes import Reach
from lamina.devito._errors import unsupported
from lamina.devito._expression import Read
from lamina.devito._statement import (
    Assignment,
    AtPoints,
    Injection,
    Reduction,
    Statement,
    target_of,
)
from lamina.devito._views import Time, Views


def reads_of(statement: Statement) -> Iterator[tuple[Read, Reach]]:
    yield from statement.reads
    if isinstance(statement, Injection):
        yield from ex.reads(statement.target)


def accesses_of(statement: Statement) -> list[Read]:
    return [read for read, _ in statement.reads] + list(filter(None, [target_of(statement)]))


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
        """Time levels, by view."""
        return _levels([read for s in self.statements for read, _ in reads_of(s)])

    @cached_property
    def written(self) -> dict[str, set[int]]:
        """Without the targets of reductions that the host stores."""
        writers = [s for s in self.statements if isinstance(s, Assignment | Injection)]
        return _levels([statement.target for statement in writers])

    @cached_property
    def ways(self) -> list[tuple[int, str]]:
        """The direction that each view asks for: a level must be written before it is read."""
        return [
            (1 if written > read else -1, name)
            for name, levels in self.written.items()
            for written in levels
            for read in self.read.get(name, ())
            if written != read
        ]

    @cached_property
    def direction(self) -> int:
        ways = dict(self.ways)
        if len(ways) > 1:
            raise unsupported(f"time that runs forward for '{ways[1]}' and back for '{ways[-1]}'")
        return next(iter(ways), 1)

    @cached_property
    def period(self) -> int:
        """The steps after which the same statements are due again."""
        return math.lcm(*(statement.timing.period for statement in self.statements))

    @cached_property
    def sparse(self) -> list[AtPoints]:
        return [s for s in self.statements if isinstance(s, AtPoints)]

    @cached_property
    def rows(self) -> dict[str, set[int]]:
        """Time levels, by sparse function."""
        values = [s.points.values for s in self.sparse]
        return _levels([Read(v.name, v.level, ()) for v in values if v.name is not None])


def leave_sums_to_host(phase: Phase, views: Views) -> Phase:
    """A reduction's target needs no field if nothing else names it, as with an energy a step."""
    uses = Counter(name for s in phase.statements for name in {a.name for a in accesses_of(s)})
    statements = list(phase.statements)
    places = {s.result: (i, s) for i, s in enumerate(statements) if isinstance(s, Reduction)}
    dropped = set()
    for position, store in enumerate(phase.statements if places else ()):
        results = [leaf for leaf in ex.leaves(store.value) if isinstance(leaf, ex.Reduced)]
        if not results or not isinstance(store, Assignment):
            continue
        target, (result,) = store.target, results
        if uses[target.name] == 1 and views[target.name].time is not Time.RING:
            combines = store.is_reduction and store.value != result
            place, reduction = places[result]
            statements[place] = replace(reduction, target=target, combines=combines)
            dropped.add(position)
    return Phase(tuple(s for i, s in enumerate(statements) if i not in dropped), phase.is_timed)
