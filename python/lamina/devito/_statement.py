"""What an operator does, in the order that it is written."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lamina.devito import _expression as ex
from lamina.devito import _tables
from lamina.devito._boxes import Box, Reach
from lamina.devito._expression import Expr, PointValue, Read


@dataclass(frozen=True)
class Points:
    """Positions with a value for each, as one statement uses them."""

    owner: str  # The sparse function with the coordinates.
    values: PointValue
    staggered: tuple[bool, ...]  # Whether the samples around them lie half a cell ahead.
    box: Box  # Devito ignores the samples that lie more than its radius outside this.


@dataclass(frozen=True)
class Timing:
    is_timed: bool
    period: int = 1  # A statement runs at the steps that this divides,
    conditions: tuple[Expr, ...] = ()  # and at which these hold.

    def due(self, steps: range, scalars: Mapping[str, Any]) -> Any:
        """A range, or an array."""
        due = steps[-steps.start % self.period :: self.period]
        if not self.conditions:
            return due
        numbers = np.array(due, np.int64)
        holds = _tables.evaluate(ex.apply("and", *self.conditions), scalars, {None: numbers})
        return numbers[np.broadcast_to(holds != 0, numbers.shape)]


@dataclass(frozen=True)
class Statement:
    value: Expr
    timing: Timing

    @cached_property
    def reads(self) -> list[tuple[Read, Reach]]:
        return list(dict.fromkeys(ex.reads(self.value)))


@dataclass(frozen=True)
class Assignment(Statement):
    target: Read
    box: Box  # It covers all of an axis that the target lacks.
    loops: tuple[Any, ...]  # Devito's dimension for each axis, or None for a fixed index.
    is_reduction: bool = False  # Whether Devito takes it for one, as it does `Inc`.


@dataclass(frozen=True)
class Reduction(Statement):
    """One number from a box, which a later assignment reads unless there is a `target`."""

    result: ex.Reduced
    operation: str
    box: Box
    loops: tuple[Any, ...]
    target: Read | None = None  # The host stores into it, after the run.
    combines: bool = False  # Whether that applies the operation once more.


@dataclass(frozen=True)
class Injection(Statement):
    target: Read
    points: Points


@dataclass(frozen=True)
class Sampling(Statement):
    points: Points
    adds: bool


Sweep = Assignment | Reduction
AtPoints = Injection | Sampling


def target_of(statement: Statement) -> Read | None:
    return statement.target if isinstance(statement, Sweep | Injection) else None
