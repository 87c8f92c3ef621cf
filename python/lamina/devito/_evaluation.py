"""Has Devito evaluate the derivatives of its equations, and lists what each one names.

Devito itself places the staggered terms and chooses every weight, so its conventions hold.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import devito
import numpy as np
import sympy
from devito.operations import interpolators
from devito.symbolics import Cast
from devito.tools import as_tuple, flatten, memoized_func
from devito.types.basic import AbstractFunction

from lamina.devito._errors import unsupported

_REDUCTIONS = {devito.Inc: "+", devito.ReduceMin: "min", devito.ReduceMax: "max"}


def is_access(expr: Any) -> bool:
    return isinstance(expr, AbstractFunction) or getattr(expr, "is_Indexed", False)


def parts_of(expr: Any) -> list[Any]:
    parts = [expr.base] if isinstance(expr, Cast) else expr.args
    return [part for part in parts if isinstance(part, sympy.Basic)]


@dataclass
class Mentions:
    """What some expressions name, in the order of appearance."""

    functions: dict[int, Any] = field(default_factory=dict)  # By identity.
    dimensions: dict[Any, None] = field(default_factory=dict)
    symbols: dict[Any, None] = field(default_factory=dict)
    _spacings: set[Any] = field(default_factory=set)
    _seen: dict[int, Any] = field(default_factory=dict)

    def add(self, expr: Any, *, is_index: bool = False) -> "Mentions":
        if id(expr) in self._seen and not expr.is_Symbol:
            return self
        self._seen[id(expr)] = expr
        if is_access(expr):
            if id(function := expr.function) not in self.functions:
                self.functions[id(function)] = function
                self._spacings |= {getattr(d.root, "spacing", None) for d in function.dimensions}
            for index in expr.indices if expr.is_Indexed else expr.args:
                self.add(sympy.sympify(index), is_index=True)
        elif getattr(expr, "is_Dimension", False):
            self._add_dimension(expr)
        elif expr.is_Symbol:
            # A spacing in an index only counts cells.
            is_integer = np.issubdtype(getattr(expr, "dtype", float), np.integer)
            if not is_index or (is_integer and expr not in self._spacings):
                self.symbols[expr] = None
        else:
            for part in parts_of(expr):
                self.add(part, is_index=is_index)
        return self

    def _add_dimension(self, dimension: Any) -> None:
        if dimension in self.dimensions:
            return
        self.dimensions[dimension] = None
        if dimension.is_Conditional:
            if getattr(dimension.parent, "is_Dimension", False):
                self._add_dimension(dimension.parent)
            if dimension.condition is not None:
                self.add(sympy.sympify(dimension.condition))


@dataclass(frozen=True)
class Equation:
    """One scalar equation, one injection into one field, or one interpolation."""

    target: Any
    value: Any
    combination: str | None  # How a reduction's value joins its target.
    implicit_dims: tuple[Any, ...]
    subdomain: Any
    sparse: Any  # The function that has the points, if any.
    mentions: Mentions

    @property
    def is_sampling(self) -> bool:
        return self.sparse is not None and self.target.function is self.sparse


def _equation(
    target: Any, value: Any, combination: str | None, source: Any, sparse: Any = None
) -> Equation:
    implicit_dims = as_tuple(source.implicit_dims)
    mentions = Mentions()
    for expr in (target, value, *implicit_dims):
        mentions.add(expr)
    subdomain = source.subdomain
    if sparse is not None:
        # Only the functions on the grid's side of the operation confine its points.
        fields = [f.function for f in as_tuple(getattr(source, "field", None))]
        grids = [getattr(f, "grid", None) for f in fields or mentions.functions.values()]
        subdomains = {grid for grid in grids if getattr(grid, "is_SubDomain", False)}
        if len(subdomains) > 1:
            raise unsupported(f"'{sparse.name}' with functions on several SubDomains")
        subdomain = next(iter(subdomains), None)
        mentions.add(sparse)
    return Equation(target, value, combination, implicit_dims, subdomain, sparse, mentions)


def _at(exprs: Sequence[Any], places: Sequence[Any]) -> list[Any]:
    # Numbers and subscripted values lie nowhere. Given one, Devito moves none of the others.
    with suppress(AttributeError):
        exprs = [e._eval_at(place).evaluate for e, place in zip(exprs, places, strict=True)]
    return [sympy.sympify(expr) for expr in exprs]


def _evaluate_one(source: Any, interp_mode: str) -> Iterator[Equation]:
    if isinstance(source, interpolators.Injection):
        fields, exprs = as_tuple(source.field), as_tuple(source.expr)
        exprs = exprs * len(fields) if len(exprs) == 1 else exprs
        for target, value in zip(fields, _at(exprs, fields), strict=True):
            yield _equation(target, value, "+", source, source.interpolator.sfunction)
    elif isinstance(source, interpolators.Interpolation):
        sparse = source.interpolator.sfunction
        (value,) = _at([source.expr], [sparse])
        combination = "+" if source.increment else None
        yield _equation(sparse.subs(source.self_subs), value, combination, source, sparse)
    elif type(source) is devito.Eq or type(source) in _REDUCTIONS:
        for one in source._evaluate(expand=True, interp_mode=interp_mode)._flatten:
            yield _equation(one.lhs, one.rhs, _REDUCTIONS.get(type(source)), one)
    elif isinstance(source, devito.types.Evaluable):
        raise unsupported(f"the {type(source).__name__} {source}")
    else:
        raise TypeError(f"'expressions' must hold Devito's equations, not {source!r}")


def evaluate(expressions: Any, interp_mode: str) -> list[Equation]:
    """Their derivatives are now weighted sums."""
    try:
        return [e for one in flatten([expressions]) for e in _evaluate_one(one, interp_mode)]
    finally:
        memoized_func.clear_build_caches()  # They would keep the functions' data alive.
