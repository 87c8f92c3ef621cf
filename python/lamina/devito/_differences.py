"""Finds the derivatives in Devito's weighted sums, so that `cire-mode` can select them.

    -0.5*u[x-1]/h_x + 0.5*u[x+1]/h_x    --->    u.dx(order=2)

Weights that are not standard are spelt out, and a sum that is no stencil stays a sum.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from statistics import fmean

from lamina.devito import _expression as ex
from lamina.devito._expression import Apply, Expr, Index, Number, Read, Spacing, Stencil

# Devito keeps nine digits of a weight.
_BITS = 33
_TOLERANCE = 2e-8
_MOST_POINTS = 65


@cache
def _taylor(order: int, count: int, at: float) -> tuple[float, ...]:
    """Weights on 0 ... count - 1 for a derivative at `at`, from Lagrange's polynomials."""
    weights = []
    for point in range(count):
        # In powers of the distance from `at`, up to the one that is wanted.
        series = [Fraction(1)] + [Fraction(0)] * order
        for other in set(range(count)) - {point}:
            pairs = zip(series, [Fraction(0), *series], strict=False)
            series = [(a * (Fraction(at) - other) + b) / (point - other) for a, b in pairs]
        weights.append(float(series[order] * math.factorial(order)))
    return tuple(weights)


@dataclass(frozen=True)
class _Form:
    """A stencil of Lamina's own."""

    at: float  # Where it is evaluated, from its first point.
    accuracy: int
    side: str = ""


def _forms(order: int, count: int) -> list[_Form]:
    middle = (count - 1) / 2
    if count % 2 == 0:
        forms = [_Form(middle, count - 2 * (order // 2))]
    else:
        forms = [_Form(middle, count + 1 - 2 * ((order + 1) // 2))] if order else []
        if order == 1:
            forms += [_Form(middle + 1, count - 1, "l"), _Form(middle - 1, count - 1, "r")]
    return [form for form in forms if form.accuracy >= 2]


def _standard_form(stencil: Stencil) -> _Form | None:
    order, count = stencil.order, len(stencil.weights)
    matches = (f for f in _forms(order, count) if _taylor(order, count, f.at) == stencil.weights)
    return next(matches, None)


def _rounded(weight: float) -> float:
    mantissa, exponent = math.frexp(weight)
    return math.ldexp(round(math.ldexp(mantissa, _BITS)), exponent - _BITS)


def _scaled(stencil: Stencil) -> Expr:
    """A multiple of a standard stencil, if the weights are those of one."""
    given = stencil.weights
    largest = max(range(len(given)), key=lambda i: abs(given[i]))
    for form in _forms(stencil.order, len(given)):
        exact = _taylor(stencil.order, len(given), form.at)
        if exact[largest] == 0:
            continue
        scale = given[largest] / _rounded(exact[largest])
        if math.isclose(scale, short := float(f"{scale:.4g}"), rel_tol=_TOLERANCE):
            scale = short
        errors = (abs(a - scale * b) for a, b in zip(given, exact, strict=True))
        if max(errors) <= _TOLERANCE * abs(given[largest]):
            return ex.apply("*", Number(scale), replace(stencil, weights=exact))
    return stencil


def _split(term: Expr, axis: int) -> tuple[float, int, Expr]:
    """A term's number, the power of the spacing that divides it, and the rest."""
    weight, order, rest = 1.0, 0, []
    for factor in ex.operands_of("*", term):
        match factor:
            case Number(value):
                weight = value
            case Apply("**", (Spacing(a), Number(power))) if a == axis and -power in range(17):
                order -= int(power)
            case _:
                rest.append(factor)
    return weight, order, ex.apply("*", *rest)


def _along(terms: Sequence[Expr], axis: int) -> Stencil | None:
    """The stencil whose taps are `terms`. It starts at offset 0, so equal ones compare equal."""
    taps: dict[int, float] = {}
    shapes = set()
    for term in terms:
        weight, order, rest = _split(term, axis)
        parts = list(ex.leaves(rest))
        offsets = [o for e in parts if isinstance(e, Read) and (o := e.offsets[axis]) is not None]
        # Lamina has no index beyond the domain, where a stencil might ask for one.
        has_index = any(isinstance(e, Index) and e.axis == axis for e in parts)
        if has_index or not offsets or min(offsets) in taps:
            return None
        taps[min(offsets)] = weight
        shapes.add((order, ex.shifted(rest, axis, -min(offsets))))
    span = range(min(taps), max(taps) + 1)
    if len(shapes) > 1 or not 2 <= len(span) <= _MOST_POINTS:
        return None
    ((order, operand),) = shapes
    weights = tuple(taps.get(offset, 0.0) for offset in span)
    return Stencil(axis, order, weights, ex.shifted(operand, axis, span.start))


def _restored(terms: Sequence[Expr], rank: int) -> list[Expr]:
    """Gives a standard stencil's weights their last digits, wherever its taps now point.

    A mirrored plane must have the same weights as its neighbours, or an adjoint would not match.
    """
    for axis in range(rank):
        parts = [_split(term, axis) for term in terms]
        order = parts[0][1]
        count = len(terms) + (order % 2 == 1 and len(terms) % 2 == 0)  # A zero has no term.
        if not order or count > _MOST_POINTS:
            continue
        forms = [(n, form) for n in (len(terms), count) for form in _forms(order, n)]
        known = {sign * w for n, f in forms for w in _taylor(order, n, f.at) for sign in (1, -1)}
        exact = [min(known, key=lambda w: abs(w - given), default=0) for given, _, _ in parts]
        pairs = list(zip(exact, parts, strict=True))
        if all(math.isclose(w, part[0], rel_tol=_TOLERANCE) for w, part in pairs):
            return [
                ex.apply("*", Number(w), *ex.operands_of("*", term)[part[0] != 1 :])
                for (w, part), term in zip(pairs, terms, strict=True)
            ]
    return list(terms)


def weighted_sum(terms: Sequence[Expr], rank: int) -> Expr:
    for axis in range(rank):
        if stencil := _along(terms, axis):
            return _scaled(stencil)
    return ex.apply("+", *_restored(terms, rank))


def centred(expr: Expr) -> Expr:
    """Moves each stencil's operand to where its spelling evaluates it."""
    if isinstance(expr, Stencil):
        form = _standard_form(expr)
        at = form.at if form else (len(expr.weights) - 1) / 2
        # A midpoint has a sample on each side. Take the one that leaves smaller offsets.
        middle = fmean(
            fmean(reach[expr.axis])
            for read, reach in ex.reads(expr.operand)
            if read.offsets[expr.axis] is not None
        )
        cells = min(math.floor(at), math.ceil(at), key=lambda cells: abs(middle + cells))
        expr = replace(expr, operand=ex.shifted(expr.operand, expr.axis, cells), first=-cells)
    return ex.map_children(expr, centred)


def spell(stencil: Stencil, operand: str) -> str:
    """The text of a `centred` stencil, given that of its operand with any brackets."""
    axis, order = "xyz"[stencil.axis], stencil.order
    standard = _standard_form(stencil)
    usual = _forms(order, len(stencil.weights))[:1] if order in (1, 2) else []
    form = standard or next(iter(usual), None)
    weights = f"weights={list(stencil.weights)}"
    if form is None:
        text = f"stencil({operand}, {axis}, {weights}, first={stencil.first})"
        return f"({text}/h_{axis}**{order})" if order else text
    arguments = f"order={form.accuracy}"
    if shift := stencil.first + form.at:
        arguments += f", shift={shift}"
    if not standard:
        arguments += f", {weights}"
    if order == 0:
        return f"interp({operand}, {axis}, {arguments})"
    return f"{operand}.d{axis}{order if order > 1 else form.side}({arguments})"
