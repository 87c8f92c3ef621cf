"""Runs Devito's equations on Lamina.

from lamina.devito import Operator

op = Operator(equations, opt=("advanced", {"cire-mode": "x|y|z:stag"}))
op.apply(time_M=100, dt=0.001)
"""

from lamina.devito._errors import FallbackWarning, UnsupportedError
from lamina.devito._install import install, uninstall
from lamina.devito._operator import Operator

__all__ = ["FallbackWarning", "Operator", "UnsupportedError", "install", "uninstall"]
