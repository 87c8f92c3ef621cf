"""Asks Devito for its loops, in the few cases in which the equations do not settle them."""

from collections.abc import Callable, Sequence
from typing import Any

from devito.ir.iet import Expression, FindNodes, retrieve_iteration_tree

from lamina.devito._equations import Piece
from lamina.devito._errors import unsupported
from lamina.devito._evaluation import Equation
from lamina.devito._mentions import Mentions
from lamina.devito._phases import accesses_of
from lamina.devito._scope import Context
from lamina.devito._statement import Reduction, Sweep, target_of
from lamina.devito._views import Time


def _may_be_inside(
    pieces: Sequence[Piece], equations: Sequence[Equation], context: Context
) -> bool:
    """Whether Devito may put time inside another loop, and that could change the result."""
    timed = [piece for piece in pieces if piece.statement.timing.is_timed]
    numbers = {piece.equation for piece in timed}
    if len(numbers) == 1:
        equation = equations[numbers.pop()]
        if id(equation.target.function) not in Mentions().add(equation.value).functions:
            return False
    views = [context.views[a.name] for piece in timed for a in accesses_of(piece.statement)]
    # A function with time and every axis puts them in that order.
    rank = context.symbols.space.rank
    is_ordered = any(view.time is not Time.NONE and len(view.axes) == rank for view in views)
    sweeps = any(piece.loops.swept for piece in timed)
    return any(piece.loops.others for piece in timed) or (sweeps and not is_ordered)


def _may_be_split(pieces: Sequence[Piece], context: Context) -> bool:
    """Whether an equation reads a slot that only a later one fills.

    Devito does not see that the value comes from an earlier step, and may give each of the two
    a time loop of its own.
    """
    first_writes: dict[tuple[str, int | None], int] = {}
    for piece in pieces:
        if (target := target_of(piece.statement)) and context.views[target.name].time is Time.RING:
            first_writes.setdefault((target.name, target.level), piece.equation)
    return any(
        piece.equation < first_writes.get((read.name, read.level), 0)
        for piece in pieces
        for read, _ in piece.statement.reads
    )


def _reduced(pieces: Sequence[Piece], equations: Sequence[Equation]) -> set[str]:
    """The functions and Symbols that take the results of reductions."""
    numbers = {piece.equation for piece in pieces if isinstance(piece.statement, Reduction)}
    return {equations[number].target.function.name for number in numbers}


def _is_swept(piece: Piece) -> bool:
    return piece.loops.has_any and isinstance(piece.statement, Sweep)


def check(
    pieces: Sequence[Piece],
    equations: Sequence[Equation],
    context: Context,
    devito_operator: Callable[[], Any],
) -> None:
    space = context.symbols.space
    if _may_be_inside(pieces, equations, context) or _may_be_split(pieces, context):
        trees = retrieve_iteration_tree(devito_operator())
        outermost = {id(t[0]): t[0] for t in trees if any(space.is_time(i.dim) for i in t)}
        if len(outermost) > 1 or not all(space.is_time(i.dim) for i in outermost.values()):
            raise unsupported("a time loop that Devito puts inside another loop, or splits")

    for name in sorted(_reduced(pieces, equations)):
        named = {
            piece.equation
            for piece in filter(_is_swept, pieces)
            if any(context.views[a.name].source == name for a in accesses_of(piece.statement))
        }
        readers = [n for n in named if equations[n].target.function.name != name]
        for tree in retrieve_iteration_tree(devito_operator()) if readers else ():
            sweep = next((i for i in tree if not space.is_time(i.dim)), None)
            lines = FindNodes(Expression).visit(sweep) if sweep else []
            others = [line for line in lines if line.write.name != name]
            if len(others) < len(lines) and any(f.name == name for e in others for f in e.reads):
                raise unsupported(f"a loop that reads '{name}' while it reduces into it")
