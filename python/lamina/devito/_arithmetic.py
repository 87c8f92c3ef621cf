"""Reads a SymPy expression whose derivatives Devito has evaluated."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy
from devito.finite_differences.differentiable import EvalDerivative, SafeInv
from devito.types.basic import AbstractFunction
from devito.types.dimension import Thickness

from lamina.devito import _differences
from lamina.devito import _expression as ex
from lamina.devito._errors import unsupported
from lamina.devito._expression import Expr, Index, Number, Scalar, Spacing, Step
from lamina.devito._indices import Scope

_OPERATIONS = {
    **{sympy.Add: "+", sympy.Mul: "*", sympy.Pow: "**", sympy.Abs: "abs"},
    **{sympy.sin: "sin", sympy.cos: "cos", sympy.tan: "tan", sympy.tanh: "tanh"},
    **{sympy.exp: "exp", sympy.log: "log", sympy.Min: "min", sympy.Max: "max"},
    **{sympy.And: "and", sympy.Or: "or", sympy.Not: "not"},
}
_ZERO, _MINUS_ONE = Number(0), Number(-1)


def printed(number: Any) -> float:
    """The value in Devito's C code, which has only the digits of a Float's precision."""
    return float(str(number) if number.is_Float else number)


def _is_integer(expr: Any) -> bool:
    """Whether C would compute it in integers."""
    if expr.is_Symbol:
        return np.issubdtype(getattr(expr, "dtype", float), np.integer)
    closed = sympy.Add | sympy.Mul | sympy.Pow | sympy.Abs | sympy.Min | sympy.Max | sympy.sign
    return expr.is_Integer or (isinstance(expr, closed) and all(map(_is_integer, expr.args)))


class Reader:
    def __init__(self, scope: Scope, known: Mapping[Any, Expr] | None = None) -> None:
        """`known` has the meanings of accesses that are not on the grid."""
        self._scope = scope
        self._symbols = scope.symbols
        self._accesses = dict(known or {})

    def __call__(self, expr: Any) -> Expr:
        if isinstance(expr, AbstractFunction) or getattr(expr, "is_Indexed", False):
            if expr not in self._accesses:
                self._accesses[expr] = self._access(expr)
            return self._accesses[expr]
        if isinstance(expr, sympy.Symbol):
            return self._symbol(expr)
        if isinstance(expr, sympy.Number | sympy.NumberSymbol):
            if not expr.is_finite or not math.isfinite(printed(expr)):
                raise unsupported(f"the number {expr}")
            return Number(printed(expr))
        if expr is sympy.true or expr is sympy.false:
            return Number(float(bool(expr)))
        return self._compound(expr)

    def _access(self, access: Any) -> Expr:
        function = getattr(access, "function", None)
        if function is None or function.is_SparseFunction:
            raise unsupported(
                f"a read of {access} here: only an injection reads one sparse function"
            )
        return self._scope.read(access)

    def _symbol(self, symbol: Any) -> Expr:
        grid = self._symbols.grid
        if symbol is grid.time_dim:
            self._scope.is_timed = True
            return Step()
        if getattr(symbol, "is_Dimension", False):
            if symbol.is_Time or self._scope.is_sparse:
                raise unsupported(f"the Dimension '{symbol}' as a value here")
            return Index(self._scope.axis_of(symbol))
        if isinstance(symbol, Thickness):
            return self(sympy.sympify(symbol.value or 0))
        if symbol in grid.spacing_symbols:
            return Spacing(grid.spacing_symbols.index(symbol))
        if not hasattr(symbol, "_arg_values"):
            raise unsupported(f"the Symbol '{symbol}', which is neither a Constant nor a Scalar")
        self._symbols.add_scalar(symbol)
        return Scalar(symbol.name)

    def _compound(self, expr: Any) -> Expr:
        if isinstance(expr, EvalDerivative):
            return _differences.weighted_sum(list(map(self, expr.args)), self._symbols.grid.dim)
        if isinstance(expr, SafeInv):
            return self._safe_inverse(expr)
        if isinstance(expr, sympy.sign):
            value = self(expr.args[0])
            negative = ex.apply("*", _MINUS_ONE, ex.apply("<", value, _ZERO))
            return ex.apply("+", ex.apply(">", value, _ZERO), negative)
        if isinstance(expr, sympy.core.relational.Relational):
            if getattr(expr, "subdomain", None) is not None:
                raise unsupported(f"the condition {expr}, which has a subdomain of its own")
            return ex.apply(expr.rel_op, self(expr.lhs), self(expr.rhs))
        if isinstance(expr, sympy.Pow) and _is_integer(expr) and not expr.exp.is_positive:
            raise unsupported(f"the integer division or power {expr}")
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
        return ex.apply("where", too_small, _ZERO, ex.apply("**", value, _MINUS_ONE))
