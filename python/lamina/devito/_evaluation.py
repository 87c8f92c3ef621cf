"""Has Devito evaluate the derivatives of its equations.

Devito itself places the staggered terms and chooses every weight, so its conventions hold.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import devito
import sympy
from devito.operations import interpolators
from devito.tools import as_tuple, flatten, memoized_func

from lamina.devito._errors import unsupported
from lamina.devito._mentions import Mentions

_REDUCTIONS = {devito.Inc: "+", devito.ReduceMin: "min", devito.ReduceMax: "max"}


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
