"""Reads a SymPy expression whose derivatives Devito has evaluated."""

import math
import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

import numpy as np
import sympy
from devito.finite_differences.differentiable import Conj, EvalDerivative, Imag, Real, SafeInv
from devito.symbolics import IntDiv
from devito.types.dimension import Thickness

from lamina.devito import _differences
from lamina.devito import _expression as ex
from lamina.devito._complex import Pair
from lamina.devito._errors import unsupported
from lamina.devito._expression import ZERO, Expr, Number, Scalar, Spacing
from lamina.devito._mentions import is_access
from lamina.devito._scope import Scope
from lamina.devito._symbols import components, is_complex, is_integer

_OPERATIONS = {
    **{sympy.Add: "+", sympy.Mul: "*", sympy.Abs: "abs"},
    **{sympy.sin: "sin", sympy.cos: "cos", sympy.tan: "tan", sympy.tanh: "tanh"},
    **{sympy.exp: "exp", sympy.Min: "min", sympy.Max: "max"},
    **{sympy.And: "and", sympy.Or: "or", sympy.Not: "not"},
}
_COMPLEX_FUNCTIONS: dict[Any, Callable[[Pair], Pair]] = {
    **{sympy.exp: Pair.exp, sympy.sin: Pair.sin, sympy.cos: Pair.cos, sympy.Abs: Pair.modulus},
    **{Conj: Pair.conjugate, Real: lambda z: Pair(z.real), Imag: lambda z: Pair(z.imag)},
}
_MINUS_ONE = Number(-1)
_COMPLEX_POWERS = range(-8, 9)


def printed(number: Any) -> float:
    """The value in Devito's C code, which has only the digits of a Float's precision."""
    return float(str(number) if number.is_Float else number)


def _is_integer(expr: Any) -> bool:
    """Whether C would compute it in integers."""
    if expr.is_Symbol or is_access(expr):
        return is_integer(expr)
    closed = sympy.Add | sympy.Mul | sympy.Pow | sympy.Abs | sympy.Min | sympy.Max | sympy.sign
    is_closed = isinstance(expr, closed | sympy.Mod | IntDiv)
    return expr.is_Integer or (is_closed and all(_is_integer(sympy.S(a)) for a in expr.args))


class Reader:
    def __init__(self, scope: Scope, temporary: Callable[[Any, str], Expr]) -> None:
        """`temporary` reads a component of a Symbol that has been assigned."""
        self._scope = scope
        self._symbols = scope.symbols
        self._temporary = temporary
        self._accesses: dict[tuple[Any, str], Expr] = {}
        self._complex: dict[int, tuple[bool, Any]] = {}
        self._divides = False

    def __call__(self, expr: Any) -> Expr:
        """Of a real expression."""
        value = self.pair(expr)
        if value.imag != ZERO:
            raise unsupported(f"the complex value {expr} here")
        return value.real

    def pair(self, expr: Any) -> Pair:
        if expr is sympy.I:
            return Pair(ZERO, Number(1))
        if is_access(expr) or isinstance(expr, sympy.Symbol):
            return Pair(*(self._leaf(expr, component) for component in components(expr)))
        if isinstance(expr, sympy.Number | sympy.NumberSymbol):
            return Pair(self._number(expr))
        if expr is sympy.true or expr is sympy.false:
            return Pair(Number(float(bool(expr))))
        return self._complex_compound(expr) if self._has_complex(expr) else Pair(self._real(expr))

    def _has_complex(self, expr: Any) -> bool:
        if is_access(expr) or expr.is_Symbol:
            return is_complex(expr)
        if id(expr) not in self._complex:
            is_own = expr is sympy.I or isinstance(expr, Real | Imag | Conj)
            parts = (part for part in expr.args if isinstance(part, sympy.Basic))
            self._complex[id(expr)] = is_own or any(map(self._has_complex, parts)), expr
        return self._complex[id(expr)][0]

    def _read(self, exprs: Iterable[Any], divides: bool) -> list[Expr]:
        """With `divides`, `a/49` is a division again, where SymPy has made it `(1/49)*a`."""
        outer, self._divides = self._divides, divides
        values = list(map(self, exprs))
        self._divides = outer
        return values

    def _number(self, number: Any) -> Expr:
        if not number.is_finite or not math.isfinite(printed(number)):
            raise unsupported(f"the number {number}")
        if self._divides and number.is_Rational and not number.is_Integer:
            return ex.apply("*", Number(number.p), ex.apply("**", Number(number.q), _MINUS_ONE))
        return Number(printed(number))

    def _leaf(self, leaf: Any, component: str) -> Expr:
        if not is_access(leaf):
            return self._symbol(leaf, component)
        if (leaf, component) not in self._accesses:
            self._accesses[leaf, component] = self._access(leaf, component)
        return self._accesses[leaf, component]

    def _access(self, access: Any, component: str) -> Expr:
        if not access.function.is_SparseFunction:
            return self._scope.read(access, component)
        if not self._scope.is_sparse:
            raise unsupported(f"a read of {access} outside an injection")
        return self._scope.point_value(access, component)

    def _symbol(self, symbol: Any, component: str) -> Expr:
        if getattr(symbol, "is_Dimension", False):
            return self._dimension(symbol)
        if isinstance(symbol, Thickness):
            return Number(self._scope.context.integers.whole(symbol))
        if symbol.name in self._symbols.temporaries:
            return self._temporary(symbol, component)
        space = self._symbols.space
        spacings = [d.spacing.name for d in space.dimensions] if space.grid is not None else []
        if symbol.name in spacings:
            return ZERO if component == "imag" else Spacing(spacings.index(symbol.name))
        return Scalar(symbol.name, component)

    def _dimension(self, dimension: Any) -> Expr:
        if not dimension.is_Conditional:
            return self._scope.value_of(dimension)
        integers = self._scope.context.integers
        count = ex.apply("+", self(dimension.parent), Number(-integers.first(dimension)))
        factor = integers.factor(dimension)
        return count if factor == 1 else ex.apply("//", count, Number(factor))

    def _complex_compound(self, expr: Any) -> Pair:
        if isinstance(expr, sympy.Add | sympy.Mul):
            parts = [self.pair(part) for part in expr.args]
            if not isinstance(expr, EvalDerivative):
                return reduce(operator.add if isinstance(expr, sympy.Add) else operator.mul, parts)
            sides = ([part.real for part in parts], [part.imag for part in parts])
            return Pair(*(_differences.weighted_sum(s, self._symbols.space.rank) for s in sides))
        if isinstance(expr, sympy.Pow) and expr.exp.is_Integer and int(expr.exp) in _COMPLEX_POWERS:
            return self.pair(expr.base).power(int(expr.exp))
        for kind, function in _COMPLEX_FUNCTIONS.items():
            if isinstance(expr, kind):
                return function(self.pair(expr.args[0]))
        return Pair(self._real(expr))  # Its operands may still be real, as in sqrt(Real(z)).

    def _real(self, expr: Any) -> Expr:
        if isinstance(expr, EvalDerivative):
            terms = self._read(expr.args, divides=False)
            return _differences.weighted_sum(terms, self._symbols.space.rank)
        if isinstance(expr, SafeInv):
            return self._safe_inverse(expr)
        if isinstance(expr, sympy.sign):
            (value,) = self._read(expr.args, divides=True)
            negative = ex.apply("*", _MINUS_ONE, ex.apply("<", value, ZERO))
            return ex.apply("+", ex.apply(">", value, ZERO), negative)
        if isinstance(expr, sympy.core.relational.Relational):
            if getattr(expr, "subdomain", None) is not None:
                raise unsupported(f"the condition {expr}, which has a subdomain of its own")
            return ex.apply(expr.rel_op, *self._read(expr.args, divides=True))
        if isinstance(expr, sympy.Mod | IntDiv) and _is_integer(expr):
            operands = self._read(map(sympy.S, expr.args), divides=False)
            return ex.apply("//" if isinstance(expr, IntDiv) else "%", *operands)
        if isinstance(expr, sympy.Pow) and _is_integer(expr) and not expr.exp.is_positive:
            raise unsupported(f"the integer division or power {expr}")
        # The last bit of these operands can take them out of the function's domain.
        if isinstance(expr, sympy.Pow):
            base = self._read([expr.base], self._divides or not expr.exp.is_Integer)
            return ex.apply("**", *base, *self._read([expr.exp], divides=False))
        if isinstance(expr, sympy.log):
            return ex.apply("log", *self._read(expr.args, divides=True))
        for kind, operation in _OPERATIONS.items():
            if isinstance(expr, kind):
                return ex.apply(operation, *map(self, expr.args))
        raise unsupported(f"the operation '{type(expr).__name__}', in {expr}")

    def _safe_inverse(self, expr: Any) -> Expr:
        """Zero where either argument is next to nothing, as in a harmonic average."""
        value, base = map(self, expr.args)
        least = Number(float(np.finfo(expr.base.dtype or np.float32).resolution) ** 2)
        tests = [ex.apply("<", operand, least) for operand in dict.fromkeys([value, base])]
        too_small = ex.apply("or", *tests) if len(tests) > 1 else tests[0]
        return ex.apply("where", too_small, ZERO, ex.apply("**", value, _MINUS_ONE))
