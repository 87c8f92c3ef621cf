"""Accera's side of tools/compare_openblas. It follows the plan that Lamina prints."""

import ast
import re
from ctypes import CDLL, c_void_p
from importlib.metadata import version
from pathlib import Path
from typing import Any

import accera
from measure.command import Json

from peers.matmul_side import MatmulSide
from peers.peer import serve

_SCHEDULING = ("split", "reorder")
_PLANNING = ("cache", "vectorize", "unroll", "parallelize")


def _directives(plan: str) -> list[tuple[str, str, ast.Call]]:
    """The name that each line defines (or ""), its verb and its call, which is valid Python."""
    directives = []
    for line in plan.strip().splitlines()[1:-1]:
        (statement,) = ast.parse(line.strip()).body
        assert isinstance(statement, ast.Assign | ast.Expr)
        call = statement.value
        assert isinstance(call, ast.Call)
        name = ast.unparse(statement.targets[0]) if isinstance(statement, ast.Assign) else ""
        directives.append((name, ast.unparse(call.func), call))
    return directives


def _apply(owner: Any, verb: str, call: ast.Call, names: dict[str, Any], **more: int) -> Any:
    def value(node: ast.expr) -> Any:
        return names[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)

    arguments = [value(node) for node in call.args]
    keywords = {str(keyword.arg): value(keyword.value) for keyword in call.keywords}
    if verb == "parallelize":
        return owner.parallelize(tuple(arguments), **more)
    return getattr(owner, verb)(*arguments, **keywords)


class AcceraSide(MatmulSide):
    def __init__(
        self, files: dict[str, str], plan: str, vector_bytes: int, threads: int, folder: str
    ) -> None:
        super().__init__(files)
        roles = (accera.Role.INPUT, accera.Role.INPUT, accera.Role.INPUT_OUTPUT)
        a, b, c = (accera.Array(role=role, shape=(self.size,) * 2) for role in roles)
        nest = accera.Nest(shape=(self.size,) * 3)
        i, j, k = nest.get_indices()

        def body() -> None:
            c[i, j] += a[i, k] * b[k, j]

        nest.iteration_logic(body)
        names = {"A": a, "B": b, "C": c, "i": i, "j": j, "k": k}
        names |= {layout.name: layout for layout in accera.Array.Layout}
        lanes = vector_bytes // 4
        directives = _directives(re.sub(r"vectors=(\d+)", lambda n: str(int(n[1]) * lanes), plan))
        self.left_out = [
            ast.unparse(d[2]) for d in directives if d[1] not in _SCHEDULING + _PLANNING
        ]

        schedule = nest.create_schedule()
        for name, verb, call in directives:
            if verb in _SCHEDULING:
                names[name] = _apply(schedule, verb, call, names)
        wide = vector_bytes == 64
        target = accera.Target(
            architecture=accera.Target.Architecture.X86_64,
            extensions=["AVX2", "FMA", *(["AVX512", "AVX512F"] if wide else [])],
            vector_bytes=vector_bytes,
            vector_registers=32 if wide else 16,
            num_threads=threads,
            num_cores=threads,
        )
        planned = schedule.create_plan(target)
        for name, verb, call in directives:
            if verb in _PLANNING:
                names[name] = _apply(planned, verb, call, names, max_threads=threads)

        package = accera.Package()
        function = package.add(planned, args=(a, b, c), base_name="matmul")
        package.build("matmul", format=accera.Package.Format.HAT_DYNAMIC, output_dir=folder)
        (library,) = Path(folder).glob("*.so")
        self.function = getattr(CDLL(str(library)), function.name)

    def describe(self) -> Json:
        plan = (
            f"the same plan less {', '.join(self.left_out)}" if self.left_out else "the same plan"
        )
        return {"label": f"Accera {version('accera')}, {plan}"}

    def multiply(self, a: c_void_p, b: c_void_p, c: c_void_p) -> None:
        self.function(a, b, c)


if __name__ == "__main__":
    serve(AcceraSide)
