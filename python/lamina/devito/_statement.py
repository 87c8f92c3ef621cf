"""What an operator does, in the order that it is written."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lamina.devito import _expression as ex
from lamina.devito._boxes import Box, Reach
from lamina.devito._expression import Expr, Read


@dataclass(frozen=True)
class Points:
    """Positions with a value for each, as one statement uses them."""

    owner: str  # The sparse function with the coordinates.
    values: str | None  # The one with the values. None stands for ones.
    level: int | None
    staggered: tuple[bool, ...]  # Whether the samples around them lie half a cell ahead.


@dataclass(frozen=True)
class Statement:
    value: Expr
    is_timed: bool
    period: int  # It runs at the steps that this divides.

    @cached_property
    def reads(self) -> list[tuple[Read, Reach]]:
        return list(dict.fromkeys(ex.reads(self.value)))


@dataclass(frozen=True)
class Assignment(Statement):
    target: Read
    box: Box
    loops: tuple[Any, ...]  # Devito's dimension for each axis, or None for a fixed index.


@dataclass(frozen=True)
class Injection(Statement):
    target: Read
    points: Points


@dataclass(frozen=True)
class Sampling(Statement):
    points: Points
    adds: bool
