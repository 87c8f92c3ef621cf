"""Complex arithmetic on pairs of real expressions."""

from dataclasses import dataclass

from lamina.devito import _expression as ex
from lamina.devito._expression import ZERO, Expr, Number


def _sum(*terms: Expr) -> Expr:
    return ex.apply("+", *terms)


def _product(*factors: Expr) -> Expr:
    return ZERO if ZERO in factors else ex.apply("*", *factors)


def _negated(value: Expr) -> Expr:
    return _product(Number(-1), value)


@dataclass(frozen=True)
class Pair:
    real: Expr
    imag: Expr = ZERO

    def __add__(self, other: "Pair") -> "Pair":
        return Pair(_sum(self.real, other.real), _sum(self.imag, other.imag))

    def __mul__(self, other: "Pair") -> "Pair":
        a, b, c, d = self.real, self.imag, other.real, other.imag
        return Pair(
            _sum(_product(a, c), _negated(_product(b, d))), _sum(_product(a, d), _product(b, c))
        )

    def conjugate(self) -> "Pair":
        return Pair(self.real, _negated(self.imag))

    def _norm(self) -> Expr:
        return _sum(_product(self.real, self.real), _product(self.imag, self.imag))

    def modulus(self) -> "Pair":
        return Pair(ex.apply("**", self._norm(), Number(0.5)))

    def power(self, count: int) -> "Pair":
        if count < 0:
            inverse = self.conjugate() * Pair(ex.apply("**", self._norm(), Number(-1)))
            return inverse.power(-count)
        result = Pair(Number(1))
        for _ in range(count):
            result *= self
        return result

    def exp(self) -> "Pair":
        turn = Pair(ex.apply("cos", self.imag), ex.apply("sin", self.imag))
        return turn if self.real == ZERO else turn * Pair(ex.apply("exp", self.real))

    def _waves(self) -> tuple["Pair", "Pair"]:
        """exp(i z) and exp(-i z)."""
        return (self * Pair(ZERO, Number(1))).exp(), (self * Pair(ZERO, Number(-1))).exp()

    def cos(self) -> "Pair":
        ahead, back = self._waves()
        return (ahead + back) * Pair(Number(0.5))

    def sin(self) -> "Pair":
        ahead, back = self._waves()
        return ahead * Pair(ZERO, Number(-0.5)) + back * Pair(ZERO, Number(0.5))
