"""A wheel's `lamina` command. It is outside the package so that it need not import NumPy."""

import importlib.util
import os
import signal
import sys


def offer_zig() -> None:
    """Names the `compiler` extra's compiler, which Lamina takes if PATH has none."""
    package = importlib.util.find_spec("ziglang")
    if package is not None and package.origin is not None:
        os.environ.setdefault("LAMINA_ZIG", os.path.join(os.path.dirname(package.origin), "zig"))


def main() -> None:
    offer_zig()
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "lamina", "bin", "lamina")
    os.execv(program, [program, *sys.argv[1:]])
