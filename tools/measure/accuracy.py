"""The solved cases, and the test that a result must pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from measure import npy
from measure.command import Argument, Failure, Lamina, file_flags

# The largest relative error in the 2-norm.
TOLERANCES = {"float32": 1e-4, "float64": 1e-7}


def largest_within(errors: Mapping[str, float], tolerance: float) -> float:
    """Raises Failure unless every error is small enough."""
    wrong = [f"{n} by {e:.1e}" for n, e in errors.items() if not e <= tolerance]
    if wrong:
        raise Failure(f"wrong beyond {tolerance:.0e}: {', '.join(wrong)}")
    return max(errors.values())


def worst_error(actual: Mapping[str, Path], expected: Mapping[str, Path], dtype: str) -> float:
    """Raises Failure unless every expected array is matched."""
    errors = {name: npy.relative_error(actual[name], path) for name, path in expected.items()}
    return largest_within(errors, TOLERANCES[dtype])


@dataclass(frozen=True)
class Case:
    """A folder of tests/reference_cases."""

    folder: Path

    def _arrays(self, prefix: str) -> dict[str, Path]:
        arrays = {}
        for path in sorted(self.folder.glob(f"{prefix}*.npy")):
            name = path.stem.removeprefix(prefix)
            arrays[name.replace("_prev", ".backward").replace("_coords", ".coordinates")] = path
        return arrays

    def check(self, lamina: Lamina, dtype: str, scratch: Path, *flags: Argument) -> float:
        expected = self._arrays("out_")
        actual = {name: scratch / f"{name}.npy" for name in expected}
        files = [*file_flags("--in", self._arrays("in_")), *file_flags("--out", actual)]
        lamina("run", self.folder / "program.stencil", "--dtype", dtype, *files, *flags)
        return worst_error(actual, expected, dtype)
