"""Turns Devito's equations into statements.

Devito itself places the staggered terms and chooses every weight, so its conventions hold.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import devito
import sympy
from devito.operations import interpolators
from devito.symbolics import retrieve_function_carriers
from devito.tools import as_tuple, flatten, memoized_func

from lamina.devito import _expression as ex
from lamina.devito._arithmetic import Reader
from lamina.devito._errors import unsupported
from lamina.devito._expression import Expr
from lamina.devito._indices import Scope
from lamina.devito._statement import Assignment, Injection, Points, Sampling, Statement
from lamina.devito._symbols import Symbols, period_of


@dataclass(frozen=True)
class _Sparse:
    """An injection into `field`, or an interpolation if there is none."""

    operation: Any
    expr: Any
    field: Any = None


def _at(exprs: Sequence[Any], places: Sequence[Any]) -> list[Any]:
    # Numbers and subscripted values lie nowhere. Given one, Devito moves none of the others.
    with suppress(AttributeError):
        exprs = [e._eval_at(place).evaluate for e, place in zip(exprs, places, strict=True)]
    return [sympy.sympify(expr) for expr in exprs]


def _evaluate_one(equation: Any, interp_mode: str) -> Iterator[Any]:
    if isinstance(equation, interpolators.Injection):
        fields, exprs = as_tuple(equation.field), as_tuple(equation.expr)
        exprs = exprs * len(fields) if len(exprs) == 1 else exprs
        for field, expr in zip(fields, _at(exprs, fields), strict=True):
            yield _Sparse(equation, expr, field)
    elif isinstance(equation, interpolators.Interpolation):
        yield _Sparse(equation, *_at([equation.expr], [equation.interpolator.sfunction]))
    elif type(equation) in (devito.Eq, devito.Inc):
        yield from equation._evaluate(expand=True, interp_mode=interp_mode)._flatten
    elif isinstance(equation, devito.types.Evaluable):
        raise unsupported(f"the {type(equation).__name__} {equation}")
    else:
        raise TypeError(f"'expressions' must hold Devito's equations, not {equation!r}")


def evaluate(expressions: Any, interp_mode: str) -> list[Any]:
    """Scalar equations and sparse operations, with their derivatives as weighted sums."""
    try:
        return [e for one in flatten([expressions]) for e in _evaluate_one(one, interp_mode)]
    finally:
        memoized_func.clear_build_caches()  # They would keep the functions' data alive.


def find_grid(evaluated: Sequence[Any]) -> Any:
    for equation in evaluated:
        if isinstance(equation, _Sparse):
            return equation.operation.interpolator.grid
        if (grid := getattr(getattr(equation.lhs, "function", None), "grid", None)) is not None:
            return grid
    raise unsupported("an operator that writes to no Function on a Grid")


def _period(scope: Scope, named: set[int]) -> int:
    """Lamina skips steps only for the sake of the frames that a statement names."""
    period = math.lcm(*scope.periods)
    if any(period % factor for factor in named):
        raise unsupported("a ConditionalDimension's factor in an equation with no function on it")
    return period


def _conditions(dimensions: Sequence[Any], scope: Scope) -> list[Expr]:
    """Takes in an equation's `implicit_dims`."""
    conditions = []
    for dimension in dimensions:
        parent = dimension.parent if dimension.is_Conditional else dimension
        if parent in (scope.symbols.grid.time_dim, scope.symbols.grid.stepping_dim):
            scope.is_timed = True
        elif scope.is_sparse or period_of(dimension) > 1 or parent.is_Conditional:
            raise unsupported(f"the {type(dimension).__name__} '{dimension}' in implicit_dims")
        else:
            scope.axis_of(parent)
        if dimension.is_Conditional and dimension.condition is not None:
            if scope.is_sparse or dimension.indirect or dimension.relation is not sympy.And:
                raise unsupported(f"the condition of the ConditionalDimension '{dimension}'")
            conditions.append(Reader(scope)(dimension.condition))
    return conditions


class Translator:
    def __init__(self, symbols: Symbols, values: Mapping[str, int]) -> None:
        """`values` has the loop bounds, by their names."""
        self._symbols = symbols
        self._values = values
        self._guarded: set[str] = set()

    def __call__(self, equation: Any) -> Statement:
        if not isinstance(equation, _Sparse):
            return self._assignment(equation)
        scope = Scope(self._symbols, self._values, None, is_sparse=True)
        owner = equation.operation.interpolator.sfunction
        self._symbols.add_sparse(owner)
        dimensions = as_tuple(equation.operation.implicit_dims)
        _conditions(dimensions, scope)
        read = self._sampling if equation.field is None else self._injection
        statement = read(equation, scope, set(map(period_of, dimensions)))
        if statement.is_timed and not owner.is_SparseTimeFunction:
            # Devito gives each of its points a time loop of its own.
            raise unsupported(
                f"the SparseFunction '{owner.name}', which has no time, in a time loop"
            )
        return statement

    def _assignment(self, equation: Any) -> Assignment:
        if getattr(equation.subdomain, "is_MultiSubDomain", False):
            raise unsupported(f"the SubDomainSet '{equation.subdomain.name}'")
        function = getattr(equation.lhs, "function", None)
        is_access = equation.lhs.is_Indexed or getattr(equation.lhs, "is_AbstractFunction", False)
        if not is_access or function is None or function.is_SparseFunction:
            raise unsupported(f"an assignment to {equation.lhs}, which is not a grid's Function")
        scope = Scope(self._symbols, self._values, equation.subdomain, is_sparse=False)
        target = scope.target(equation.lhs)
        value = Reader(scope)(equation.rhs)
        if equation.is_Reduction:
            value = ex.apply("+", target, value)
        conditions = _conditions(equation.implicit_dims, scope)
        for condition in conditions:
            # Devito may test a condition once for several equations.
            if changed := self._guarded & {read.name for read, _ in ex.reads(condition)}:
                raise unsupported(f"a condition on '{min(changed)}', after a conditional write")
            value = ex.apply("where", condition, value, target)
        if conditions:
            self._guarded.add(target.name)
        period = _period(scope, set(map(period_of, equation.implicit_dims)))
        return Assignment(value, scope.is_timed, period, target, scope.box, scope.loops)

    def _row(self, access: Any, scope: Scope) -> int | None:
        """The time level of a sparse function's values."""
        self._symbols.add_sparse(access.function)
        if access.indices[-1] is not access.function._sparse_dim:
            raise unsupported(f"the point index of {access}")
        return scope.level(access) if access.function.is_SparseTimeFunction else None

    def _injection(self, sparse: _Sparse, scope: Scope, factors: set[int]) -> Injection:
        owner, expr = sparse.operation.interpolator.sfunction, sparse.expr
        scope.is_timed |= owner.is_SparseTimeFunction
        target = scope.target(sparse.field)
        values, level = None, None
        carriers = retrieve_function_carriers(expr)
        if found := {access for access in carriers if access.function.is_SparseFunction}:
            factor = min(found, key=str)
            if factor.function._sparse_dim is not owner._sparse_dim:
                raise unsupported(f"{factor} at the points of '{owner.name}'")
            values, level = factor.function.name, self._row(factor, scope)
            value = Reader(scope, {factor: ex.PointValue()})(expr)
        else:
            value = ex.apply("*", ex.PointValue(), Reader(scope)(expr))
        origin = sparse.field.function.origin[-len(target.offsets) :]
        points = Points(owner.name, values, level, tuple(bool(shift) for shift in origin))
        return Injection(value, scope.is_timed, _period(scope, factors), target, points)

    def _sampling(self, sparse: _Sparse, scope: Scope, factors: set[int]) -> Sampling:
        owner = sparse.operation.interpolator.sfunction
        level = self._row(owner.subs(sparse.operation.self_subs), scope)
        value = Reader(scope)(sparse.expr)
        points = Points(owner.name, owner.name, level, (False,) * owner.grid.dim)
        period = _period(scope, factors)
        return Sampling(value, scope.is_timed, period, points, sparse.operation.increment)
