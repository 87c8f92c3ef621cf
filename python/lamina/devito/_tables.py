"""Expressions of indices or of the step that the host works out, since Lamina has no `%`."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from lamina.devito import _expression as ex
from lamina.devito._expression import Apply, Expr, Index, Number, Scalar, Step

INTEGER_OPERATIONS = ("%", "//")
_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "*": operator.mul, "min": np.minimum, "max": np.maximum},
    **{"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal},
    **{"==": np.equal, "!=": np.not_equal, "and": np.logical_and, "or": np.logical_or},
    "%": np.fmod,  # C rounds toward zero.
    "//": lambda a, b: (a - np.fmod(a, b)) / b,
}
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {"abs": np.abs, "not": np.logical_not}


def is_exact(expr: Expr, is_integer: Callable[[Scalar], bool]) -> bool:
    """Whether `evaluate` surely gives what C and Lamina do: it has only whole numbers."""
    match expr:
        case Apply(operation, operands):
            is_known = operation in _FOLDS or operation in _FUNCTIONS
            return is_known and all(is_exact(operand, is_integer) for operand in operands)
        case Number(value):
            return float(value).is_integer()
        case Scalar():
            return is_integer(expr)
    return isinstance(expr, Index | Step)


def axes_of(expr: Expr) -> list[int]:
    return sorted({leaf.axis for leaf in ex.leaves(expr) if isinstance(leaf, Index)})


def evaluate(expr: Expr, scalars: Mapping[str, Any], places: Mapping[int | None, Any]) -> Any:
    """`places` has the indices for each axis, and the steps for None."""
    match expr:
        case Apply(operation, operands):
            values = [evaluate(operand, scalars, places) for operand in operands]
            if operation in _FUNCTIONS:
                return _FUNCTIONS[operation](*values) * 1.0
            return reduce(_FOLDS[operation], values) * 1.0
        case Number(value):
            return value
        case Scalar(name):
            return float(scalars[name])
        case Index(axis, offset):
            return places[axis] + offset
    return places[None]
