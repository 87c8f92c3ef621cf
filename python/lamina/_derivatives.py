"""Derivatives of a run, in reverse and forward mode."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lamina._foreign import adopt
from lamina._progress import Observer, Progress
from lamina._result import Result
from lamina._run import Run

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator


class Pullback:
    """Turns seeds of a run's outputs into gradients. Dropping it frees the tape."""

    def __init__(
        self,
        run: Run,
        wrt: Mapping[str, str],
        outputs: Iterable[str],
        progress: bool | Observer | None,
    ) -> None:
        """`wrt` has the program's name for each of the caller's."""
        self._run = run
        self._wrt = wrt
        self._outputs = tuple(outputs)
        self._progress = progress
        self._lock = threading.Lock()

    def __call__(self, seeds: Mapping[str, Any]) -> Result:
        """The gradients of the sum of `output*seed`. An output with no seed has zeros."""
        if not isinstance(seeds, Mapping):
            raise TypeError(f"'seeds' must be a dict of outputs, not {type(seeds).__name__}")
        for name in seeds:
            if name not in self._outputs:
                known = ", ".join(self._outputs)
                raise ValueError(f"'{name}' is not among this run's outputs: {known}")
        run = self._run
        with self._lock, run.lending():
            for name, values in adopt("seeds", seeds).items():
                run.give_as("seed", name, values)
            arrays = {key: run.new_output(f"gradient:{name}") for key, name in self._wrt.items()}
            run.pull(Progress(self._progress))
            return Result.of_summary(arrays, run.report("summary.json"))


def linear_operator(
    shapes: Sequence[Sequence[int]],
    dtype: np.dtype[Any],
    forward: Callable[[NDArray[Any]], NDArray[Any]],
    transposed: Callable[[NDArray[Any]], NDArray[Any]],
) -> "LinearOperator":
    """`shapes` are those of the output and the input, which the operator takes flattened."""
    try:
        from scipy.sparse.linalg import LinearOperator
    except ImportError as error:
        raise ImportError("a Jacobian needs SciPy: pip install 'lamina-stencil[scipy]'") from error
    output, source = shapes
    return LinearOperator(
        (int(np.prod(output)), int(np.prod(source))),
        matvec=lambda change: np.ravel(forward(np.reshape(change, source))),
        rmatvec=lambda seed: np.ravel(transposed(np.reshape(seed, output))),
        dtype=dtype,
    )
