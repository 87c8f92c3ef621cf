"""A wheel's `lamina` command. It is outside the package so that it need not import NumPy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "lamina", "bin", "lamina")
    os.execv(program, [program, *sys.argv[1:]])
