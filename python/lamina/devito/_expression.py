"""Expressions in index space, between SymPy's and Lamina's text.

Devito has resolved all staggering by the time that one is made, so every offset is whole.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from lamina.devito._boxes import Reach, with_ends


class Expr:
    @cached_property
    def key(self) -> str:
        """Orders operands in the same way in every process."""
        return repr(self)


@dataclass(frozen=True)
class Number(Expr):
    value: float


ZERO = Number(0)


@dataclass(frozen=True)
class Scalar(Expr):
    """A value that `apply` knows by name."""

    name: str
    component: str = ""  # "real" or "imag", of a complex one.


@dataclass(frozen=True)
class Reduced(Expr):
    """The result of an earlier reduction."""

    number: int


@dataclass(frozen=True)
class Spacing(Expr):
    axis: int


@dataclass(frozen=True)
class Index(Expr):
    """The index of the point along an axis, plus `offset`."""

    axis: int
    offset: int = 0


@dataclass(frozen=True)
class Step(Expr):
    """The number of the time step."""


@dataclass(frozen=True)
class PointValue(Expr):
    """The value of the point that is being injected."""

    name: str | None = None  # The sparse function. None stands for ones.
    level: int | None = None
    component: str = ""
    picks: tuple[int, ...] = ()  # Its indices between time and the points.


@dataclass(frozen=True)
class Read(Expr):
    name: str  # Of a view.
    level: int | None  # Relative to the step, if the function varies in time.
    offsets: tuple[int | None, ...]  # None on an axis that the view lacks.


@dataclass(frozen=True)
class Apply(Expr):
    """An operator or a function, as Lamina spells it."""

    operation: str
    operands: tuple[Expr, ...]


@dataclass(frozen=True)
class Stencil(Expr):
    """Weighted samples of `operand` from offset `first`, over the spacing to the power `order`."""

    axis: int
    order: int
    weights: tuple[float, ...]
    operand: Expr
    first: int = 0


def operands_of(operation: str, expr: Expr) -> tuple[Expr, ...]:
    """The terms of a sum, or the factors of a product."""
    return expr.operands if isinstance(expr, Apply) and expr.operation == operation else (expr,)


def _commuting(operation: str, operands: Iterable[Expr]) -> Expr:
    flat = [part for operand in operands for part in operands_of(operation, operand)]
    numbers = [part.value for part in flat if isinstance(part, Number)]
    number, neutral = (math.fsum(numbers), 0) if operation == "+" else (math.prod(numbers), 1)
    rest = sorted((part for part in flat if not isinstance(part, Number)), key=lambda e: e.key)
    if number != neutral or not rest:
        rest.insert(0, Number(float(number)))
    return rest[0] if len(rest) == 1 else Apply(operation, tuple(rest))


def apply(operation: str, *operands: Expr) -> Expr:
    """Sums and products are flattened and sorted, so that equal ones compare equal."""
    if operation in ("+", "*"):
        return _commuting(operation, operands)
    return Apply(operation, operands)


def children(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, Apply):
        return expr.operands
    return (expr.operand,) if isinstance(expr, Stencil) else ()


def map_children(expr: Expr, function: Callable[[Expr], Expr]) -> Expr:
    if isinstance(expr, Apply):
        return apply(expr.operation, *map(function, expr.operands))
    return replace(expr, operand=function(expr.operand)) if isinstance(expr, Stencil) else expr


def map_leaves(expr: Expr, function: Callable[[Expr], Expr]) -> Expr:
    if not children(expr):
        return function(expr)
    return map_children(expr, lambda child: map_leaves(child, function))


def nodes(expr: Expr) -> Iterator[Expr]:
    yield expr
    for child in children(expr):
        yield from nodes(child)


def leaves(expr: Expr) -> Iterator[Expr]:
    return (node for node in nodes(expr) if not children(node))


def shifted(expr: Expr, axis: int, cells: int) -> Expr:
    """The value of `expr` that many cells further along."""

    def move(leaf: Expr) -> Expr:
        if isinstance(leaf, Index) and leaf.axis == axis:
            return Index(axis, leaf.offset + cells)
        if isinstance(leaf, Read) and (offset := leaf.offsets[axis]) is not None:
            moved = (*leaf.offsets[:axis], offset + cells, *leaf.offsets[axis + 1 :])
            return Read(leaf.name, leaf.level, moved)
        return leaf

    return map_leaves(expr, move) if cells else expr


def reads(expr: Expr) -> Iterator[tuple[Read, Reach]]:
    """Each read, with the offsets that it takes under the stencils around it."""
    if isinstance(expr, Read):
        yield expr, tuple((offset or 0, offset or 0) for offset in expr.offsets)
    elif isinstance(expr, Stencil):
        axis, last = expr.axis, expr.first + len(expr.weights) - 1
        for read, reach in reads(expr.operand):
            low, high = reach[axis]
            wider = (low + expr.first, high + last) if read.offsets[axis] is not None else (0, 0)
            yield read, with_ends(reach, axis, wider)
    else:
        for child in children(expr):
            yield from reads(child)
