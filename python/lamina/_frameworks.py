"""What `lamina.torch` and `lamina.jax` share."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from lamina._derivatives import Pullback
from lamina._errors import InputError
from lamina._operator import Operator, _mapping
from lamina._result import Result

_TAPE_OPTIONS = ("memory", "scratch", "every", "tape_bits")
_SETTINGS = ("steps", "dt", "shape", "spacing", "origin", "threads", "keep_pad", "resample")
_AXES = "xyz"
_OUTSIDE = re.compile(
    r"of '(?P<points>\w+)' is outside the domain.*"
    r"note: (?P<axis>[xyz]) runs from (?P<first>\S+) to (?P<last>\S+);",
    re.DOTALL,
)

Arrays = Mapping[str, Any]
Layouts = dict[str, tuple[list[int], type[np.floating]]]


class Call:
    """A run whose arguments are fixed, apart from the inputs that are a framework's tensors."""

    def __init__(
        self,
        op: Operator,
        arguments: Mapping[str, Any],
        is_tensor: Callable[[object], bool],
        setting: Callable[[str, Any], object],
    ) -> None:
        """`setting` gives the value of a tensor that is not an input, such as `dt`."""
        if not isinstance(op, Operator):
            raise TypeError(f"'op' must come from lamina.compile, not be a {type(op).__name__}")
        rest = dict(arguments)
        if rest.pop("out", None) is not None:
            raise TypeError("'out' cannot be used here: the outputs are new tensors")
        self._op = op
        self._progress = rest.pop("progress", None)
        self._tape_options = {key: rest.pop(key) for key in _TAPE_OPTIONS if key in rest}
        self.outputs = tuple(op._destinations(rest.pop("outputs", None), None))
        self._settings = {key: rest.pop(key) for key in _SETTINGS if key in rest}
        for key, value in self._settings.items():
            if is_tensor(value):
                self._settings[key] = setting(key, value)

        self._fixed = dict(_mapping("inputs", rest.pop("inputs", None)))
        for name in rest.keys() & self._fixed.keys():
            raise TypeError(f"'{name}' is given twice, as a keyword and in 'inputs'")
        self._fixed |= rest
        self.names = tuple(name for name, value in self._fixed.items() if is_tensor(value))

    @property
    def has_fixed_shapes_on_gpu(self) -> bool:
        """Whether it runs on a GPU, and no `stop` can cut its outputs."""
        return self._op._devices is not None and not self._op._can_stop

    def take_tensors(self) -> list[Any]:
        """In the order of `names`. The call lets go of them, since a graph will hold it."""
        return [self._fixed.pop(name) for name in self.names]

    def _inputs(self, arrays: Arrays) -> dict[str, Any]:
        return {**self._settings, "inputs": {**self._fixed, **arrays}}

    def _arguments(self, arrays: Arrays, out: Arrays | None) -> dict[str, Any]:
        more = {"outputs": self.outputs, "out": out, "progress": self._progress}
        return self._inputs(arrays) | more

    def run(self, arrays: Arrays, out: Arrays | None = None) -> Result:
        return self._op.run(**self._arguments(arrays, out))

    def vjp(
        self, wrt: Sequence[str], arrays: Arrays, out: Arrays | None = None
    ) -> tuple[Result, Pullback]:
        return self._op.vjp(wrt, **self._arguments(arrays, out), **self._tape_options)

    def jvp(self, changes: Arrays, arrays: Arrays) -> Result:
        return self._op.jvp(changes, **self._arguments(arrays, None))[1]

    def layouts(
        self, arrays: Arrays, unknown: Mapping[str, Sequence[int]], wrt: Sequence[str]
    ) -> Layouts:
        """Each output's shape and type, without a run. Raises if an argument is wrong.

        `unknown` has the shapes of the inputs that have no values yet. Zeros stand in for such
        an array, and a number keeps its default.
        """
        zeros = {name: np.broadcast_to(0.0, shape) for name, shape in unknown.items() if shape}
        places = {}
        for name, array in zeros.items():
            points, _, part = self._op._names.input(name).partition(".")
            if part == "coordinates":
                zeros[name] = places[points] = array.copy()
        # The library gives no shapes while a point is outside the domain, and only its
        # refusal tells where the domain is, an axis at a time.
        for _ in range(len(_AXES) * len(places)):
            try:
                return self._layouts({**arrays, **zeros}, wrt)
            except InputError as error:
                found = _OUTSIDE.search(str(error))
                if not found or found["points"] not in places:
                    raise
                middle = (float(found["first"]) + float(found["last"])) / 2
                places[found["points"]][..., _AXES.index(found["axis"]) :] = middle
        return self._layouts({**arrays, **zeros}, wrt)

    def _layouts(self, arrays: Arrays, wrt: Sequence[str]) -> Layouts:
        op, arguments = self._op, self._inputs(arrays)
        if wrt:
            names = op._inputs(wrt).values()
            run = op._derivative(names, self.outputs, {}, arguments | self._tape_options)
        else:
            run = op._bind([], **arguments)
        return {name: run.layout(name) for name in self.outputs}
