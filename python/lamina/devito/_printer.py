"""Prints expressions as Lamina's text, with a `let` for each costly part that recurs."""

from collections import Counter
from collections.abc import Callable, Iterable

from lamina.devito import _differences
from lamina.devito import _expression as ex
from lamina.devito._expression import Apply, Expr, Number, Read, Stencil
from lamina.devito._names import Names

# How tightly each kind of text binds.
_LOGIC, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_SHORTEST_LET = 40


def number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _coefficient(term: Expr) -> float:
    first = ex.operands_of("*", term)[0]
    return first.value if isinstance(first, Number) else 1


def _varies_in_time(expr: Expr) -> bool:
    return any(isinstance(leaf, Read) and leaf.level is not None for leaf in ex.leaves(expr))


def _inverse(factor: Expr) -> Expr | None:
    match factor:
        case Apply("**", (base, Number(power))) if power < 0:
            return base if power == -1 else Apply("**", (base, Number(-power)))
    return None


class Printer:
    def __init__(self, roots: Iterable[Expr], names: Names, leaf: Callable[[Expr], str]) -> None:
        """`leaf` spells variables and reads, as atoms."""
        self._lets: list[str] = []
        self._names = names
        self._leaf = leaf
        self._named: dict[Expr, str] = {}
        self._uses: Counter[Expr] = Counter()
        for root in roots:
            self._count(root)

    def _count(self, expr: Expr) -> None:
        self._uses[expr] += 1
        if self._uses[expr] == 1:
            for child in ex.children(expr):
                self._count(child)

    def new_lets(self) -> list[str]:
        """Those that the texts since the last call need."""
        lets, self._lets = self._lets, []
        return lets

    def text(self, expr: Expr, binding: int = _LOGIC) -> str:
        if expr not in self._named:
            text, strength = self._spell(expr)
            if self._uses[expr] < 2 or len(text) < _SHORTEST_LET:
                return text if strength >= binding else f"({text})"
            self._named[expr] = self._names.take(f"e{len(self._named)}")
            self._lets.append(f"let {self._named[expr]} = {text}")
        return self._named[expr]

    def _spell(self, expr: Expr) -> tuple[str, int]:
        match expr:
            case Number(value):
                return number(value), _PRODUCT
            case Stencil():
                return _differences.spell(expr, self.text(expr.operand, _ATOM)), _ATOM
            case Apply("+", terms):
                return self._sum(terms), _SUM
            case Apply("*", factors):
                return self._product(factors), _PRODUCT
            case Apply("**") if _inverse(expr):
                return self._product([expr]), _PRODUCT
            case Apply("**", (base, Number(0.5))):
                return f"sqrt({self.text(base)})", _ATOM
            case Apply("**", (base, power)):
                exponent = self.text(power, _PRODUCT if isinstance(power, Number) else _ATOM)
                return f"{self.text(base, _ATOM)}**{exponent}", _POWER
            case Apply("not", (operand,)):
                return f"not {self.text(operand, _COMPARISON)}", _LOGIC
            case Apply("and" | "or" as word, operands):
                return f" {word} ".join(self.text(e, _COMPARISON) for e in operands), _LOGIC
            case Apply(function, operands) if function.isalpha():
                return f"{function}({', '.join(map(self.text, operands))})", _ATOM
            case Apply(comparison, operands):
                return f" {comparison} ".join(self.text(e, _SUM) for e in operands), _COMPARISON
        return self._leaf(expr), _ATOM

    def _sum(self, terms: Iterable[Expr]) -> str:
        first, *rest = sorted(terms, key=lambda term: _coefficient(term) < 0)
        text = self.text(first, _SUM)
        for term in rest:
            part = self.text(term, _SUM)
            text += f" - {part[1:]}" if part.startswith("-") else f" + {part}"
        return text

    def _product(self, factors: Iterable[Expr]) -> str:
        sign, above, below = "", [], []
        # Coefficients come first, so that Lamina can compute their product once.
        for factor in sorted(factors, key=_varies_in_time):
            if isinstance(factor, Number):
                sign = "-" * (factor.value < 0)
                above += [number(abs(factor.value))] * (abs(factor.value) != 1)
            elif inverse := _inverse(factor):
                below.append(self.text(inverse, _POWER))
            else:
                above.append(self.text(factor, _POWER))
        return sign + "/".join(["*".join(above) or "1", *below])
