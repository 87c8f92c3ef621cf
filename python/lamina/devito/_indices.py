"""Works out the parts of an index that are known before the run."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy
from devito.symbolics import Cast, IntDiv
from devito.types.dimension import Thickness
from devito.types.relational import relational_min

from lamina.devito._errors import unsupported
from lamina.devito._space import root_of
from lamina.devito._symbols import is_integer

_FUNCTIONS: dict[Any, Callable[[list[int]], int]] = {
    **{sympy.Add: sum, sympy.Mul: math.prod, sympy.Min: min, sympy.Max: max},
    sympy.Abs: lambda values: abs(values[0]),
}


class Integers:
    """Loop bounds, factors and integer scalars, and a record of those that were consulted."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self.consulted: set[str] = set()

    def __getitem__(self, name: str) -> int:
        if name not in self._values:
            raise unsupported(f"'{name}' in an index, which is not known before the run")
        self.consulted.add(name)
        return int(self._values[name])

    def is_whole(self, name: str, power: float) -> bool:
        """Whether that power of a scalar is. One that has no value yet is asked again later."""
        self.consulted.add(name)
        value = self._values.get(name, 1)
        is_whole = isinstance(value, int | float) and value % 1 == 0 == power % 1
        return is_whole and (power >= 0 or abs(value) == 1)

    def factor(self, dimension: Any) -> int:
        if not dimension.is_Conditional or dimension.factor is None:
            return 1
        if (factor := self[dimension.symbolic_factor.name]) < 1:
            raise unsupported(f"the factor {factor} of '{dimension}'")
        return factor

    def first(self, dimension: Any) -> int:
        """Devito counts a ConditionalDimension from the lowest index that its condition allows."""
        if not dimension.is_Conditional or dimension.condition is None:
            return 0
        return self.whole(sympy.sympify(relational_min(dimension.condition, dimension.parent)))

    def whole(self, index: Any, places: Mapping[str, int] | None = None) -> int:
        """`places` has the indices of loops, by the names of their roots."""
        if index.is_Integer:
            return int(index)
        if isinstance(index, Thickness):
            return self.whole(sympy.sympify(index.value or 0))
        if getattr(index, "is_Dimension", False):
            if places and (name := root_of(index).name) in places:
                return (places[name] - self.first(index)) // self.factor(index)
        elif index.is_Symbol and is_integer(index):
            return self[index.name]
        elif isinstance(index, Cast):
            return self.whole(index.base, places)
        elif isinstance(index, IntDiv | sympy.Mod):
            a, b = (self.whole(sympy.sympify(part), places) for part in index.args)
            if b:
                rest = int(np.fmod(a, b))  # C rounds toward zero.
                return (a - rest) // b if isinstance(index, IntDiv) else rest
        for kind, function in _FUNCTIONS.items():
            if isinstance(index, kind):
                return function([self.whole(part, places) for part in index.args])
        raise unsupported(f"'{index}' in an index")
