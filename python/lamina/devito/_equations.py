"""Turns Devito's equations into statements."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, groupby
from typing import Any

import numpy as np
import sympy

from lamina.devito import _boxes, _sparse, _tables
from lamina.devito import _expression as ex
from lamina.devito._arithmetic import Reader
from lamina.devito._errors import unsupported
from lamina.devito._evaluation import Equation
from lamina.devito._expression import ZERO, Apply, Expr, Number, Read, Scalar, Step
from lamina.devito._loops import Loops, Pass, find_loops, passes
from lamina.devito._scope import Context, Scope
from lamina.devito._space import root_of
from lamina.devito._statement import Assignment, Reduction, Statement, Timing
from lamina.devito._symbols import component_dtype, components, has_factor, is_integer
from lamina.devito._views import Span, View

_WHOLE_OPERATIONS = ("+", "*", "abs", "min", "max", *_tables.INTEGER_OPERATIONS)
_TRUTHS = ("<", "<=", ">", ">=", "==", "!=", "and", "or", "not")


@dataclass(frozen=True)
class Piece:
    """A statement, and where it comes from."""

    statement: Statement
    equation: int
    loops: Loops
    current: Pass


class Translator:
    def __init__(self, context: Context, shape: tuple[int, ...]) -> None:
        self._context = context
        self._symbols = context.symbols
        self._domain = _boxes.whole(shape)
        self._numbers = count()
        self._operations: dict[str, str] = {}  # Of the reductions into each view.
        self._guarded: dict[str, Equation] = {}
        # For each Symbol that has a value, the loops in which it was given one.
        self._defined: dict[str, Loops] = {}

    def translate(self, equations: Sequence[Equation]) -> list[Piece]:
        """Neighbours that share a loop that is written out take turns, as in Devito."""
        pieces = []
        numbered = list(enumerate(zip(equations, self._loops(equations), strict=True)))
        for _, run in groupby(numbered, lambda item: _outer(item[1][1])):
            group = list(run)
            for current in passes(group[0][1][1], self._context.integers):
                for number, (equation, loops) in group:
                    made = self._statements(equation, loops, current)
                    pieces += [Piece(statement, number, loops, current) for statement in made]
        return pieces

    def _loops(self, equations: Sequence[Equation]) -> Iterator[Loops]:
        axes: dict[Any, set[int]] = {}
        for equation in equations:
            loops = find_loops(equation, self._symbols.space, axes.get(equation.target))
            if equation.target.is_Symbol and equation.combination is None:
                axes[equation.target] = set(loops.swept)
            yield loops

    def _statements(self, equation: Equation, loops: Loops, current: Pass) -> list[Statement]:
        # A Symbol that differs from point to point lasts only as long as its loops.
        for name, earlier in list(self._defined.items()):
            if earlier.has_any and (earlier != loops or equation.sparse is not None):
                del self._defined[name]
        integers = self._context.integers
        for dimension in filter(has_factor, loops.conditionals):
            if current.places.get(root_of(dimension).name, 0) % integers.factor(dimension):
                return []
        scope = Scope(self._context, loops, current, is_sparse=equation.sparse is not None)
        read = Reader(scope, self._temporary)
        if equation.sparse is None:
            made = self._assignments(equation, scope, read)
        else:
            made = self._at_points(equation, scope, read)
        for statement in made:
            self._check_tables(statement.value)
        return made

    def _is_exact(self, expr: Expr) -> bool:
        return _tables.is_exact(expr, lambda s: is_integer(self._symbols.scalars[s.name]))

    def _check_tables(self, value: Expr) -> None:
        for node in ex.nodes(value):
            if isinstance(node, Apply) and node.operation in _tables.INTEGER_OPERATIONS:
                if not self._is_exact(node):
                    raise unsupported("'Mod' or 'IntDiv' of more than indices and integer scalars")
                if Step() in ex.leaves(node) and _tables.axes_of(node):
                    raise unsupported("'Mod' or 'IntDiv' of both time and space")

    def _conditions(self, scope: Scope, read: Reader) -> tuple[Timing, list[Expr]]:
        """Those of the timing are not among the others."""
        periods, others = [], []
        of_time: list[Expr] = []
        for dimension in sorted(scope.loops.conditionals, key=str):
            factor = self._context.integers.factor(dimension)
            if self._symbols.space.is_time(dimension):
                periods.append(factor)
            elif factor > 1 and not isinstance(place := read(dimension.parent), Number):
                others.append(ex.apply("==", ex.apply("%", place, Number(factor)), ZERO))
            if dimension.condition is not None:
                condition = read(sympy.sympify(dimension.condition))
                if not (isinstance(condition, Apply) and condition.operation in _TRUTHS):
                    condition = ex.apply("!=", condition, ZERO)
                is_known = self._is_exact(condition) and not _tables.axes_of(condition)
                (of_time if is_known else others).append(condition)
        return Timing(scope.loops.is_timed, math.lcm(*periods), tuple(of_time)), others

    def _at_points(self, equation: Equation, scope: Scope, read: Reader) -> list[Statement]:
        owner = equation.sparse
        timing, others = self._conditions(scope, read)
        if others:
            raise unsupported(f"a condition on more than the step at the points of '{owner.name}'")
        if timing.is_timed and not owner.is_SparseTimeFunction:
            # Devito gives each of its points a time loop of its own.
            raise unsupported(
                f"the SparseFunction '{owner.name}', which has no time, in a time loop"
            )
        if equation.is_sampling:
            return list(_sparse.samplings(equation, scope, read, timing))
        tests = list(timing.conditions)
        if timing.period > 1:
            tests.append(ex.apply("==", ex.apply("%", Step(), Number(timing.period)), ZERO))
        made = _sparse.injections(equation, scope, read, timing)
        return [replace(one, value=_where(tests, one.value, ZERO)) for one in made]

    def _scratch(
        self, name: str, dtype: np.dtype[Any], component: str, axes: Sequence[int]
    ) -> Read:
        unbounded = (-sys.maxsize, sys.maxsize)
        spans = tuple(Span(axis, 0, 1, unbounded) for axis in axes)
        view = View(name, dtype, (), spans, component, is_scratch=bool(axes))
        offsets = tuple(0 if axis in axes else None for axis in range(len(self._domain)))
        return Read(self._context.views.name(view), None, offsets)

    def _temporary(self, symbol: Any, component: str) -> Read:
        if symbol.name not in self._defined:
            raise unsupported(f"the Symbol '{symbol}' outside the loops in which it is assigned")
        axes = self._defined[symbol.name].swept
        return self._scratch(symbol.name, component_dtype(symbol), component, axes)

    def _is_whole(self, expr: Expr) -> bool:
        if isinstance(expr, Read):
            return self._context.views[expr.name].dtype.kind in "iu"
        match expr:
            case Apply("where", (_, *branches)):
                return all(map(self._is_whole, branches))
            case Scalar(name) if not is_integer(self._symbols.scalars[name]):
                return self._context.integers.is_whole(name, 1)
            case Apply("**", (Scalar(name), Number(power))):
                return self._context.integers.is_whole(name, power)
            case Apply("**", (base, Number(power))):
                return power in range(64) and self._is_whole(base)
            case Apply(operation, operands) if operation in _WHOLE_OPERATIONS:
                return all(map(self._is_whole, operands))
            case Apply(operation):
                return operation in _TRUTHS
        return self._is_exact(expr)

    def _assignments(self, equation: Equation, scope: Scope, read: Reader) -> list[Statement]:
        lhs, loops, combination = equation.target, scope.loops, equation.combination
        if lhs.is_Symbol:
            is_placed = scope.is_placed and not loops.reduces
            if not is_placed:
                scope.free()
            pair = read.pair(equation.value)
            if combination is None:
                self._defined[lhs.name] = loops
            elif combination != "+":
                if loops.is_timed or loops.others or loops.parts is not None or not loops.reduces:
                    raise unsupported(f"'{combination}' into the Symbol '{lhs}' in these loops")
                # Devito starts it afresh.
                self._defined[lhs.name] = _NO_LOOPS
            targets = [self._temporary(lhs, component) for component in components(lhs)]
        elif lhs.function.is_SparseFunction:
            raise unsupported(f"an assignment to {lhs}, which is not a grid's Function")
        else:
            targets = [scope.target(lhs, component) for component in components(lhs)]
            if not (is_placed := scope.is_placed and not loops.reduces):
                scope.free()
            pair = read.pair(equation.value)
        values = [pair.real, pair.imag][: len(targets)]
        if is_integer(lhs) and not self._is_whole(pair.real):
            raise unsupported(f"a value that may not be whole in the integer '{lhs.function.name}'")
        if combination in ("min", "max") and len(targets) > 1:
            raise unsupported(f"'{combination}' of complex values")

        timing, conditions = self._conditions(scope, read)
        for condition in conditions:
            # Devito may test a condition once for several equations.
            for found, _ in ex.reads(condition):
                writer = self._guarded.get(found.name)
                if writer is not None and (writer is not equation or loops.others):
                    raise unsupported(f"a condition on '{found.name}', after a conditional write")
        if conditions or timing.conditions:
            self._guarded |= dict.fromkeys((target.name for target in targets), equation)
        if is_placed or not scope.is_placed:
            return self._sweeps(equation, scope, timing, conditions, targets, values)
        make = partial(self._reduction, equation, scope, timing, conditions)
        pairs = [make(target, value) for target, value in zip(targets, values, strict=True)]
        # Every part is computed before any is stored.
        return [statement for stage in zip(*pairs, strict=True) for statement in stage]

    def _sweeps(
        self,
        equation: Equation,
        scope: Scope,
        timing: Timing,
        conditions: list[Expr],
        targets: list[Read],
        values: list[Expr],
    ) -> list[Statement]:
        box, combination = scope.box(self._domain), equation.combination
        made = []
        for target, value in zip(targets, values, strict=True):
            value = ex.apply(combination, target, value) if combination else value
            value = _where([*timing.conditions, *conditions], value, target)
            made.append(Assignment(value, timing, target, box, scope.loops.axes, bool(combination)))
        real, last = made[0], made[-1]
        if real is last:
            return [real]
        views = self._context.views
        view = views[real.target.name]
        for read, reach in (*real.reads, *last.reads):
            apart = (read.level or 0) - (real.target.level or 0)
            is_same_slot = not apart % (view.slots or math.inf)
            if views[read.name].source == view.source and is_same_slot and _boxes.moves(reach):
                raise unsupported(f"a sweep that overwrites the complex '{view.source}' in place")
        if all(read.name != real.target.name for read, _ in last.reads):
            return [real, last]
        # The imaginary part needs the old real one.
        held = self._scratch(f"{real.target.name} held", view.dtype, "", view.axes or (0,))
        return [replace(real, target=held), last, replace(real, value=held)]

    def _reduction(
        self,
        equation: Equation,
        scope: Scope,
        timing: Timing,
        conditions: list[Expr],
        target: Read,
        value: Expr,
    ) -> tuple[Reduction, Assignment]:
        """Also serves to read one point into a target that lies nowhere."""
        combination = equation.combination
        operation = combination or "+"
        box = scope.box(_boxes.whole([1] * len(self._domain)))
        views = self._context.views
        sources = {views[read.name].source for e in (value, *conditions) for read, _ in ex.reads(e)}
        if scope.loops.reduces and (source := views[target.name].source) in sources:
            raise unsupported(f"a reduction into '{source}' that also reads it")
        if scope.loops.reduces and self._operations.setdefault(target.name, operation) != operation:
            raise unsupported(f"reductions of two kinds into '{target.name}'")
        is_fresh = equation.target.is_Symbol and operation != "+"
        if _boxes.is_empty(box) or (is_fresh and (conditions or timing.conditions)):
            raise unsupported(f"a reduction into '{target.name}' that may have no terms")
        value = _where(conditions, value, ZERO if combination == "+" else target)
        result = ex.Reduced(next(self._numbers))
        stored = ex.apply(operation, target, result) if combination and not is_fresh else result
        stored = _where(list(timing.conditions), stored, target)
        nowhere = (None,) * len(box)
        return (
            Reduction(value, timing, result, operation, box, scope.loops.axes),
            Assignment(stored, timing, target, self._domain, nowhere, bool(combination)),
        )


_NO_LOOPS = Loops((), (), frozenset(), is_timed=False, reduces=False)


def _outer(loops: Loops) -> tuple[Any, ...]:
    return loops.others, id(loops.parts), loops.is_timed


def _where(conditions: list[Expr], value: Expr, otherwise: Expr) -> Expr:
    for condition in conditions:
        value = ex.apply("where", condition, value, otherwise)
    return value
