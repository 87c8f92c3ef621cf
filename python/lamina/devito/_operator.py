"""The counterpart of `devito.Operator`."""

import pickle
import time
import warnings
from functools import cache, partial
from typing import Any

from devito.logger import info
from devito.operator.operator import Operator as DevitoOperator
from devito.tools import as_tuple, flatten

import lamina
from lamina.devito import _options, _pickling, _summary
from lamina.devito._runner import Compiled
from lamina.devito._translation import Translation


class Operator:
    """Runs Devito's equations on Lamina, in place on their functions' data.

    Args:
      expressions: `Eq`, `Inc`, injections and interpolations.
      **keywords: Those of `devito.Operator`. The dict in `opt` also takes 'cire-mode' and
        'gpu-flip-derivs'. `target` and `emulate` are those of `lamina.compile`.

    Raises:
      UnsupportedError: A construct has no exact translation.
      ValueError: A mode is invalid.
    """

    def __init__(self, expressions: Any, **keywords: Any) -> None:
        self._expressions = flatten([expressions])  # The caller may change its own list.
        self._keywords = keywords
        self._choices = _options.parse(keywords)
        theirs = self._choices.for_devito
        self._original = cache(partial(DevitoOperator, self._expressions, **theirs))
        self._build()

    def _build(self) -> None:
        self._translation = Translation(self._expressions, self._choices, self._original)

    @property
    def name(self) -> str:
        return self._choices.name

    @property
    def backend(self) -> str:
        """What runs it: "lamina", or after `install` perhaps "devito"."""
        return "lamina"

    def _compiled(self) -> list[Compiled]:
        return [runner.latest for runner in self._translation.latest if runner.latest]

    @property
    def programs(self) -> tuple[str, ...]:
        """The `.stencil` text for the latest arguments.

        Equations before and after the time loop have programs of their own.
        """
        return tuple(compiled.program.text for compiled in self._compiled())

    def explain(self) -> str:
        """What the compiler decided for `programs`."""
        return "\n".join(compiled.explain() for compiled in self._compiled())

    def apply(self, **arguments: Any) -> Any:
        """Runs the equations. The arguments and the summary are those of Devito's `apply`.

        Raises:
          UnsupportedError: An argument has no exact translation.
          ValueError: A name, a shape or a value is wrong, or a field stops being finite.
          TypeError: An argument has the wrong type.
        """
        return self._apply(arguments, check_finite=True)

    def _apply(self, arguments: dict[str, Any], *, check_finite: bool) -> Any:
        start = time.perf_counter()
        figures = self._translation.apply(arguments, check_finite=check_finite)
        info(f"Operator `{self.name}` ran on Lamina in {time.perf_counter() - start:.2f} s")
        return _summary.summarise(figures)

    def __call__(self, **arguments: Any) -> Any:
        return self.apply(**arguments)

    def __str__(self) -> str:
        return "\n# The next program:\n".join(self.programs)

    def __repr__(self) -> str:
        return f"<lamina.devito.Operator '{self.name}' on {self.backend}>"

    def __reduce__(self) -> tuple[Any, ...]:
        parts = _pickling.dump((self._expressions, self._keywords))
        return _restore, (_pickling.VERSION, type(self), *parts)


def _restore(version: int, kind: type[Operator], *parts: Any) -> Operator:
    if version > _pickling.VERSION:
        raise pickle.UnpicklingError("a later version of Lamina pickled this operator: upgrade")
    expressions, keywords = _pickling.load(*parts)
    return kind(expressions, **keywords)


_LOST_SHIFTS = (
    "an earlier version of Lamina pickled this operator, and stored every shifted function, "
    "such as u.forward, without its shift: build the operator again from its equations"
)


class _Damaged(Operator):
    """Lets the rest of a pickle, such as a solver's model, be opened."""

    def _build(self) -> None:
        pass

    def _compiled(self) -> list[Compiled]:
        return []

    def apply(self, **arguments: Any) -> Any:
        raise ValueError(_LOST_SHIFTS)


def _steps_in_time(equation: Any) -> bool:
    targets = as_tuple(getattr(equation, "lhs", getattr(equation, "field", None)))
    return any(getattr(f, "is_TimeFunction", False) and f.time_order > 0 for f in targets)


def _rebuild(kind: type[Operator], expressions: Any, keywords: dict[str, Any]) -> Operator:
    """Opens the pickles that have no version, which call it by this name.

    Nothing in them tells `u` from `u.forward`, but a step in time all but always had a shift.
    """
    warnings.warn(_LOST_SHIFTS, lamina.ProgramWarning, stacklevel=2)
    if any(map(_steps_in_time, flatten([expressions]))):
        kind = _Damaged
    return kind(expressions, **keywords)
