"""Devito's side of tools/compare_ranks. Every rank runs it, and the first prints the rates."""

import json
import math
import sys

import devito
from mpi4py import MPI

from peers.devito_worker import DevitoSide
from peers.materials import MATERIALS

# The usual winners of compare_devito's search.
_BLOCKS = [(8, 8), (16, 16), (32, 32), (64, 16), (128, 8)]


def _rate(mode: str, settings: dict[str, object]) -> float:
    devito.configuration["mpi"] = mode
    side = DevitoSide(spacing=10, dt=1, receivers=0, **settings)  # type: ignore[arg-type]
    for name, material in side.model.materials.items():
        material.data_with_halo[:] = MATERIALS[name]

    def seconds(steps: int, block: tuple[int, int]) -> float:
        own = side.loop_seconds(steps, block)
        return MPI.COMM_WORLD.allreduce(own, op=MPI.MAX)

    fitting = [block for block in _BLOCKS if block[0] <= min(side.model.grid.shape_local) - 16]
    block = min(MPI.COMM_WORLD.bcast(fitting), key=lambda block: seconds(3, block))
    return math.prod(side.shape) * side.steps / seconds(side.steps, block) / 1e9


if __name__ == "__main__":
    rates = {mode: _rate(mode, json.loads(sys.argv[1])) for mode in sys.argv[2:]}
    if MPI.COMM_WORLD.rank == 0:
        print(json.dumps(rates))
