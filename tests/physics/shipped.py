"""The programs in kernels/, and what the tests of their physics share."""

from pathlib import Path

import numpy as np

FLOAT64 = ("--dtype", "float64")


def kernel(name, changes=None):
    """The program's text, with each key of `changes` replaced by its value."""
    text = Path(f"kernels/{name}.stencil").read_text()
    for old, new in (changes or {}).items():
        assert old in text, f"{name} no longer has `{old}`"
        text = text.replace(old, new)
    return text


def relative_error(got, want):
    assert got.shape == want.shape
    return np.abs(got - want).max() / np.abs(want).max()


def ricker(t, f0):
    """Late enough to start from 1e-8 of its peak."""
    r = np.pi * (f0 * t - 1.5)
    return (1 - 2 * r**2) * np.exp(-(r**2))
