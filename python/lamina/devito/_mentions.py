"""Lists the functions, dimensions and symbols that Devito's expressions name."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy
from devito.symbolics import Cast
from devito.types.basic import AbstractFunction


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
