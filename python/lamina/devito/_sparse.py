"""Turns injections and interpolations into statements."""

from collections.abc import Iterator

from lamina.devito import _boxes
from lamina.devito import _expression as ex
from lamina.devito._arithmetic import Reader
from lamina.devito._errors import unsupported
from lamina.devito._evaluation import Equation
from lamina.devito._expression import ZERO, Apply, Expr, PointValue
from lamina.devito._scope import Scope
from lamina.devito._statement import Injection, Points, Sampling, Timing
from lamina.devito._symbols import components, is_integer
from lamina.devito._taps import has_own_weights


def _point_values(expr: Expr) -> list[PointValue]:
    return list(dict.fromkeys(leaf for leaf in ex.leaves(expr) if isinstance(leaf, PointValue)))


def _coefficient(expr: Expr, value: PointValue) -> Expr | None:
    """What multiplies `value`. None unless `expr` is linear in the values of points."""
    if isinstance(expr, PointValue):
        return ex.Number(expr == value)
    if not _point_values(expr):
        return None if value.name else expr
    if isinstance(expr, Apply) and expr.operation == "+":
        # Terms with no point's value are injected with ones.
        parts = [
            _coefficient(e, value) if _point_values(e) or not value.name else ZERO
            for e in expr.operands
        ]
        return None if None in parts else ex.apply("+", *filter(None, parts))
    if isinstance(expr, Apply) and expr.operation == "*":
        varying = [factor for factor in expr.operands if _point_values(factor)]
        if len(varying) == 1 and (inner := _coefficient(varying[0], value)) is not None:
            rest = [factor for factor in expr.operands if factor is not varying[0]]
            return ZERO if inner == ZERO else ex.apply("*", inner, *rest)
    return None


def _terms(expr: Expr, equation: Equation) -> Iterator[tuple[PointValue, Expr]]:
    """Each has the values of one set of points, as one of Lamina's injections does."""
    values = _point_values(expr)
    if len(values) == 1 and not has_own_weights(equation.sparse):
        yield values[0], expr
        return
    for value in [*values, PointValue()]:
        if (coefficient := _coefficient(expr, value)) is None:
            name = equation.sparse.name
            raise unsupported(f"an injection at '{name}' that is not linear in {equation.value}")
        if coefficient != ZERO:
            yield value, ex.apply("*", value, coefficient)


def _box(scope: Scope) -> _boxes.Box:
    return scope.box(_boxes.whole([0] * scope.symbols.space.rank))


def injections(
    equation: Equation, scope: Scope, read: Reader, timing: Timing
) -> Iterator[Injection]:
    owner, function = equation.sparse, equation.target.function
    rank = scope.symbols.space.rank
    for other in equation.mentions.functions.values():
        if other.is_SparseFunction and other._sparse_dim is not owner._sparse_dim:
            raise unsupported(f"'{other.name}' at the points of '{owner.name}'")
    if function.is_SparseFunction or is_integer(function):
        raise unsupported(f"an injection into '{function.name}'")
    targets = [scope.target(equation.target, part) for part in components(function)]
    view = scope.context.views[targets[0].name]
    if len(view.axes) < rank or any(span.stride > 1 for span in view.spans):
        raise unsupported(f"an injection into {equation.target}, which lacks some points")
    shifts = zip(function.dimensions, function.indices_ref, strict=True)
    staggered = tuple(i != d for d, i in shifts if scope.symbols.space.axis(d) is not None)
    pair = read.pair(equation.value)
    for target, whole in zip(targets, (pair.real, pair.imag), strict=False):
        for values, term in _terms(whole, equation):
            points = Points(owner.name, values, staggered, _box(scope))
            yield Injection(term, timing, target, points)


def samplings(equation: Equation, scope: Scope, read: Reader, timing: Timing) -> Iterator[Sampling]:
    owner = equation.sparse
    pair = read.pair(equation.value)
    if _point_values(pair.real) or _point_values(pair.imag):
        raise unsupported(f"an interpolation into '{owner.name}' that reads a sparse function")
    if unused := set(scope.loops.others) - set(owner.dimensions):
        raise unsupported(f"the Dimension '{min(unused, key=str)}' at the points of '{owner.name}'")
    on_nodes = (False,) * scope.symbols.space.rank
    for component, value in zip(components(owner), (pair.real, pair.imag), strict=False):
        points = Points(
            owner.name, scope.point_value(equation.target, component), on_nodes, _box(scope)
        )
        yield Sampling(value, timing, points, adds=equation.combination is not None)
