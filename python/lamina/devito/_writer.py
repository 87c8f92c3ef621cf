"""Writes one phase as a `.stencil` program."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from lamina.devito import _boxes, _differences, _far, _tables
from lamina.devito import _expression as ex
from lamina.devito._arguments import Arguments
from lamina.devito._boxes import Box
from lamina.devito._expression import (
    Apply,
    Expr,
    Index,
    Number,
    PointValue,
    Read,
    Reduced,
    Scalar,
    Spacing,
    Step,
)
from lamina.devito._fields import Kind, Port, fields_for, widened
from lamina.devito._layout import Layout
from lamina.devito._names import Names
from lamina.devito._options import Options
from lamina.devito._phases import Phase
from lamina.devito._printer import Printer, number
from lamina.devito._scope import Context
from lamina.devito._statement import Assignment, AtPoints, Injection, Reduction, Statement, Sweep
from lamina.devito._symbols import is_complex
from lamina.devito._taps import has_own_weights

_ANY_SIZE = 64


@dataclass(frozen=True)
class Program:
    text: str
    # The same without its sizes and values, which would count in the key of the compiled code.
    general_text: str
    layout: Layout
    ports: list[Port]
    points: dict[str, AtPoints]
    # The rest are keyed by the program's names too.
    sums: dict[str, Reduction]  # Those that the host stores.
    scalars: dict[str, Scalar]
    bounds: dict[str, float]  # The regions' parameters.
    tables: dict[str, Expr]  # What the host works out from indices or from the step.
    step_size: str | None  # The scalar that is Lamina's `dt`.
    first_step: str | None  # The parameter that turns Lamina's step into Devito's.


@dataclass(frozen=True)
class _Line:
    """A statement's value with Lamina's names, and the text on either side."""

    before: str
    value: Expr
    after: str = ""


def _as_written(value: Expr) -> Expr:
    """Lamina does not rearrange the arithmetic that feeds a condition. Only a NaN fails this."""
    return ex.apply("where", ex.apply("==", value, value), value, Apply("*", (Number(-1), value)))


def _outside(rules: list[str]) -> list[str]:
    if len(set(rules)) == 1:
        return [f"outside={rules[0]}"] * (rules[0] != "zero")
    listed = ", ".join(f"{axis}: {rule}" for axis, rule in zip("xyz", rules, strict=False))
    return [f"outside={{{listed}}}"]


def _guarded(value: Expr, guard: Box) -> Expr:
    tests = [
        ex.apply(comparison, Index(axis), Number(bound))
        for axis, bounds in enumerate(guard)
        for comparison, bound in zip((">=", "<"), bounds, strict=True)
    ]
    return ex.apply("where", ex.apply("and", *tests), value, ex.ZERO)


def _call(name: str, arguments: list[str]) -> str:
    return f"{name}({', '.join(arguments)})" if arguments else name


def _joined(blocks: Iterable[list[str]]) -> str:
    return "\n".join("\n".join(block) + "\n" for block in blocks if block)


class Writer:
    def __init__(self, phase: Phase, context: Context, layout: Layout, options: Options) -> None:
        self._symbols = context.symbols
        self._views = context.views
        self._layout = layout
        self._phase = phase
        self._options = options
        self._names = Names()
        self._fields = {
            name: fields_for(name, view, phase, layout.extent, self._names)
            for name, view in context.views.items()
            if name in phase.read or name in phase.written
        }
        self._periods = {n: p for f in self._fields.values() for n, p in f.periods.items()}
        self._points: dict[str, AtPoints] = {}
        self._sums: dict[str, Reduction] = {}
        self._results: dict[Reduced, str] = {}
        self._scalars: dict[Scalar, str] = {}
        self._tables: dict[Expr, str] = {}
        self._relays: dict[str, list[str]] = {}  # Each one's rules beyond the ends.
        self._regions: dict[tuple[str, Box], str] = {}
        self._bounds: dict[str, float] = {}
        self._lines: list[_Line] = []
        self._first_step: str | None = None
        time = self._symbols.space.time
        is_real = time is not None and not is_complex(time.spacing)
        self._step_size = time.spacing.name if is_real else None

    def _table(self, formula: Expr, wish: str) -> str:
        if formula not in self._tables:
            self._tables[formula] = self._names.take(wish)
        return self._tables[formula]

    def _tabulated(self, expr: Expr) -> Expr:
        if isinstance(expr, Apply) and expr.operation in _tables.INTEGER_OPERATIONS:
            return Read(self._table(expr, "table"), None, ())
        return ex.map_children(expr, self._tabulated)

    def _leaf(self, leaf: Expr) -> str:
        match leaf:
            case Read(name, _, offsets):
                axes = zip("xyz", offsets, strict=False)
                places = [f"{axis}{offset:+}" if offset else axis for axis, offset in axes]
                return f"{name}[{', '.join(places)}]" if any(offsets) else name
            case Spacing(axis):
                return f"h_{'xyz'[axis]}"
            case Index(axis, offset):
                name = self._table(Index(axis), f"i{'xyz'[axis]}")
                return f"({name} {offset:+})" if offset else name
            case Reduced():
                return self._results[leaf]
            case Scalar(name, component) if name != self._step_size:
                if leaf not in self._scalars:
                    self._scalars[leaf] = self._names.take(f"{name} {component}".strip())
                return self._scalars[leaf]
        return f"(t + {self._first_step})" if isinstance(leaf, Step) else "dt"

    def _on(self, box: Box, purpose: str) -> str:
        if (purpose, box) not in self._regions:
            self._regions[purpose, box] = self._names.take(f"{purpose}{len(self._regions)}")
        return f" on {self._regions[purpose, box]}"

    def _rules(self, key: str) -> list[str]:
        """What a view's fields give beyond the ends of each axis."""
        own = "edge" if key in self._layout.edge else "zero"
        axes = self._views[key].axes
        return [own if axis in axes else "edge" for axis in range(len(self._layout.extent))]

    def _brought_near(self, read: Read, key: str, box: Box) -> Read:
        """Adds the statements that it needs."""
        extent, rules = self._layout.extent, self._rules(key)
        for axis, offset in enumerate(read.offsets):
            if offset is None or not _far.is_far(offset):
                continue
            relays, left = _far.relays(box, axis, offset, extent)
            for relay in relays:
                name = self._names.take("relay")
                rules[axis] = "periodic" if relay.is_periodic else rules[axis]
                self._relays[name] = list(rules)
                hop = tuple(relay.offset * (other == axis) for other in range(len(box)))
                planes = _boxes.with_ends(extent, axis, relay.ends)
                source = replace(read, offsets=hop)
                self._lines.append(_Line(f"{name} = ", source, self._on(planes, "far")))
                read = replace(read, name=name)
            read = replace(read, offsets=(*read.offsets[:axis], left, *read.offsets[axis + 1 :]))
        return read

    def _value(self, statement: Statement, points: str) -> Expr:
        """With Lamina's names."""
        value = _differences.centred(statement.value)
        guards = dict(self._layout.guards)
        if isinstance(statement, AtPoints) and statement.points in guards:
            value = _guarded(value, guards[statement.points])
        far: dict[Read, Box] = {}
        if isinstance(statement, Sweep) and not _boxes.is_empty(statement.box):
            for read, reach in ex.reads(value):
                if any(map(_far.is_far, read.offsets)):
                    # Where the stencils around it evaluate it.
                    pairs = zip(reach, read.offsets, strict=True)
                    spread = tuple((a - (o or 0), b - (o or 0)) for (a, b), o in pairs)
                    box = _boxes.grown(statement.box, spread)
                    far[read] = _boxes.hull(far.get(read, box), box)

        def rename(leaf: Read) -> Read:
            return replace(leaf, name=self._fields[leaf.name].read(leaf))

        near = {read: self._brought_near(rename(read), read.name, b) for read, b in far.items()}

        def spell(leaf: Expr) -> Expr:
            if isinstance(leaf, Read):
                return near.get(leaf) or rename(leaf)
            return Read(points, 0, ()) if isinstance(leaf, PointValue) else leaf

        value = self._tabulated(ex.map_leaves(value, spell))
        is_rounded = self._options.is_safe_math and ex.children(value)
        return _as_written(value) if is_rounded else value

    def _add_assignment(self, statement: Assignment) -> None:
        value = self._value(statement, "")
        target = self._fields[statement.target.name].write(statement.target)
        if _boxes.is_empty(statement.box):
            return
        extent = self._layout.extent
        box = widened(statement.box, self._views[statement.target.name], extent)
        after = self._on(box, "part") if box != extent else ""
        # A statement that names frames runs only with them anyway.
        named = [target, *(leaf.name for leaf in ex.leaves(value) if isinstance(leaf, Read))]
        if statement.timing.period != math.lcm(*(self._periods.get(n, 1) for n in named)):
            after += f" every {statement.timing.period}"
        self._lines.append(_Line(f"{target} = ", value, after))

    def _add_reduction(self, statement: Reduction) -> None:
        name = self._results[statement.result] = self._names.take("total")
        if statement.target is not None:
            self._sums[name] = statement
        word = "sum" if statement.operation == "+" else statement.operation
        after = self._on(statement.box, "part") if statement.box != self._layout.extent else ""
        self._lines.append(
            _Line(f"reduce {name} = {word}(", self._value(statement, ""), ")" + after)
        )

    def _add_points(self, statement: AtPoints) -> None:
        is_absent = statement.points in self._layout.absent
        name = self._names.take(statement.points.values.name or statement.points.owner)
        value, before = self._value(statement, name), f"sample {name} = "
        if isinstance(statement, Injection):
            before = f"inject {self._fields[statement.target.name].write(statement.target)} += "
        if not is_absent:
            self._points[name] = statement
            self._lines.append(_Line(before, value))

    def _statements(self) -> list[str]:
        for statement in self._phase.statements:
            if isinstance(statement, Assignment):
                self._add_assignment(statement)
            elif isinstance(statement, Reduction):
                self._add_reduction(statement)
            elif isinstance(statement, AtPoints):
                self._add_points(statement)
        values = [line.value for line in self._lines]
        if any(Step() in ex.leaves(value) for value in values):
            # Lamina has only the time, which is the step's number when `dt` is 1.
            self._first_step, self._step_size = self._names.take("first_step"), None
        printer = Printer(values, self._names, self._leaf)
        texts = []
        for line in self._lines:
            text = line.before + printer.text(line.value) + line.after
            texts += [*printer.new_lets(), text]
        return texts + [text for fields in self._fields.values() for text in fields.after]

    def _restorations(self) -> tuple[list[str], int]:
        """The statements, and how many clusters they form."""
        by_box: dict[Box, list[str]] = {}
        for fields in self._fields.values():
            for text, box in fields.before:
                by_box.setdefault(box, []).append(text)
        lines = [text + self._on(box, "stale") for box, texts in by_box.items() for text in texts]
        return lines, len(by_box)

    def _table_declaration(self, formula: Expr, name: str) -> str:
        axes = ", ".join("xyz"[axis] for axis in _tables.axes_of(formula))
        if not axes:
            return f"series {name}" if Step() in ex.leaves(formula) else f"param {name} = 1"
        declaration = f"field {name}(axes=({axes}), outside=edge)"
        if not isinstance(formula, Index):
            return declaration
        first = self._layout.extent[formula.axis][0]
        # Adding 2**52 rounds to a whole number: 3*0.1/0.1 is not quite one.
        return f"{declaration} = {axes}/h_{axes} + 2**52 - 2**52" + f" - {-first}" * bool(first)

    def _declarations(self) -> list[str]:
        lines = []
        for key, fields in self._fields.items():
            kinds = {port.kind for port in fields.ports}
            rules = self._rules(key)
            if Kind.PROFILE in kinds:
                rules = [rules[self._views[key].axes[0]]]
            lines += [f"field {_call(n, o + _outside(rules))}" for n, o in fields.declared.items()]
            lines += [f"series {p.variable}" for p in fields.ports if p.kind is Kind.SERIES]
            lines += [f"param {p.variable} = 1" for p in fields.ports if p.kind is Kind.PARAMETER]
        lines += [f"field {_call(name, _outside(rules))}" for name, rules in self._relays.items()]
        lines += [self._table_declaration(formula, name) for formula, name in self._tables.items()]
        for name, statement in self._points.items():
            function = self._symbols.sparse[statement.points.owner]
            is_sinc = not has_own_weights(function) and function.interpolation == "sinc"
            lines.append(f"points {_call(name, ['interpolation=sinc'] * is_sinc)}")
        for (_, box), name in self._regions.items():
            lines.append(self._region(name, box))
        return lines

    def _region(self, name: str, box: Box) -> str:
        """Its bounds are parameters, so that other thicknesses share the compiled code."""
        slices = []
        for axis, bounds, ends in zip("xyz", box, self._layout.extent, strict=False):
            texts = []
            for side, bound, end in zip(("begin", "end"), bounds, ends, strict=True):
                texts.append("None" if bound == end else self._names.take(f"{name}_{axis}_{side}"))
                if bound != end:
                    self._bounds[texts[-1]] = float(bound - ends[0])
            if bounds != ends:
                slices.append(f"{axis}=({', '.join(texts)})")
        return f"region {name}({', '.join(slices)})"

    def _head(
        self, shape: Iterable[int], spacing: Iterable[float], scalars: Mapping[str, Any]
    ) -> list[str]:
        """The lines with values that a run replaces."""
        sizes, spacings = (", ".join(map(number, values)) for values in (shape, spacing))
        lines = [f"grid(shape=({sizes}), spacing=({spacings}), dtype={self._symbols.dtype})"]
        if self._phase.is_timed:
            dt = number(scalars.get(self._step_size or "", 1))
            lines.append(f"time(dt={dt}{', direction=backward' * (self._phase.direction < 0)})")
        for scalar, name in self._scalars.items():
            value = getattr(scalars.get(scalar.name, 1), scalar.component or "real")
            lines.append(f"param {name} = {number(value)}")
        return lines + [f"param {self._first_step} = 0"] * bool(self._first_step)

    def program(self, arguments: Arguments) -> Program:
        """`arguments` only supplies the defaults that the text shows."""
        options = self._options
        restorations, clusters = self._restorations()
        statements = self._statements()

        keys: dict[str, object] = dict(options.flags)
        if modes := options.modes:
            # A tuple counts the user's clusters, which come after the restorations.
            keys["cire-mode"] = ("1pass",) * clusters + modes if len(modes) > 1 else modes[0]
        declarations = [f"options({keys})"] * bool(keys) + self._declarations()
        body = [declarations, restorations, statements]

        shape = _boxes.shape(self._layout.extent)
        head = self._head(shape, arguments.spacing, arguments.scalars)
        head += [f"param {name} = {number(value)}" for name, value in self._bounds.items()]
        general = self._head([_ANY_SIZE] * len(shape), [1] * len(shape), {})
        general += [f"param {name} = 0" for name in self._bounds]
        return Program(
            _joined([head, *body]),
            _joined([general, *body]),
            self._layout,
            [port for fields in self._fields.values() for port in fields.ports],
            self._points,
            self._sums,
            {name: scalar for scalar, name in self._scalars.items()},
            self._bounds,
            {name: formula for formula, name in self._tables.items()},
            self._step_size,
            self._first_step,
        )
